//! Carries out the actions of a plan, and tells of them in events. It says when, never whether.

mod assignment;
mod containers;
mod start_order;

use std::net::IpAddr;
use std::sync::Arc;

use nodectl_host::cgroups::Limits;
use nodectl_host::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use tracing::warn;

pub use self::start_order::StartOrder;
use self::start_order::Step;
use super::Checkpoint;
use super::plan::Action;
use crate::allocation::Allocator;
use crate::api::Events;
use crate::cgroups::{self, PodCgroups};
use crate::containers::Containers;
use crate::dra::Dra;
use crate::images::Images;
use crate::metrics::{STARTED_PODS, STARTED_PODS_ERRORS};
use crate::pacing::Pacing;
use crate::pod::{Failure, Grant, resources};
use crate::probes::Probes;
use crate::sandboxes::Sandboxes;

pub const POST_START_HOOK_FAILED: &str = "PostStartHookError";

pub struct Executor {
    pub runtime: Runtime,
    pub events: Events,
    pub cgroups: PodCgroups,
    pub sandboxes: Sandboxes,
    pub images: Images,
    pub containers: Containers,
    pub dra: Arc<Dra>,
    pub allocator: Arc<Allocator>,
    pub checkpoint: Arc<Checkpoint>,
    pub probes: Arc<Probes>,
    pub pacing: Arc<Pacing>,
    pub start_order: StartOrder,
}

/// One action on one pod.
pub struct ActionTask {
    pub executor: Arc<Executor>,
    pub grant: Arc<Grant>,
    pub addresses: Vec<IpAddr>,
    /// Cuts short a pull, a postStart hook, or a wait for its turn.
    pub terminating: CancellationToken,
}

impl ActionTask {
    pub async fn carry_out(self, action: Action) -> Result<(), Failure> {
        let Executor { runtime, containers, dra, .. } = &*self.executor;
        match action {
            Action::SettleAssignment => {
                self.terminating.run_until_cancelled(Box::pin(self.settle_assignment())).await.unwrap_or(Ok(()))
            }
            Action::PrepareClaims => Box::pin(dra.prepare(&self.grant.pod)).await.map_err(|error| {
                self.warn("FailedPrepareDynamicResources", format!("Failed to prepare dynamic resources: {error:#}"))
            }),
            Action::UnprepareClaims => Box::pin(dra.unprepare(&self.grant.pod.uid)).await.map_err(|error| {
                self.warn("FailedKillPod", format!("Failed to unprepare dynamic resources: {error:#}"))
            }),
            Action::SetCpus { id, cpus } => containers.set_cpus(&id, &cpus).await.map_err(|error| {
                self.warn("ResizeError", format!("cannot move a container to the processors {cpus}: {error}"))
            }),
            Action::EnsurePodCgroup(limits) => self.ensure_pod_cgroup(limits).await,
            Action::RunSandbox { attempt } => self.run_sandbox(attempt).await,
            Action::StopSandbox { id } => {
                let stopped = runtime.stop_sandbox(&id).await;
                stopped.map_err(|error| self.warn("FailedKillPod", format!("error killing pod: {error}")))
            }
            Action::RemoveSandbox { id } => {
                runtime.remove_sandbox(&id).await.map_err(|error| self.untidy(error.into()))
            }
            Action::Start(start) => self.start(start).await,
            // These only fail, so that the status shows why and the next try is put off.
            Action::Postpone { why, .. } => Err(why),
            Action::Refuse { why, .. } => Err(self.warn(&why.reason, why.message)),
            Action::Resize { id, name, from, to } => self.resize(&id, &name, from, to).await,
            Action::RunPreStopHook { id, name, grace } => {
                self.run_pre_stop_hook(&id, &name, grace).await;
                Ok(())
            }
            Action::Stop { id, name, cause, grace, runs_pre_stop_hook } => {
                self.stop(&id, &name, cause, grace, runs_pre_stop_hook).await
            }
            Action::Remove { id, name, attempt } => {
                containers.remove(&self.grant.pod, &name, &id, attempt).await.map_err(|error| self.untidy(error))
            }
        }
    }

    async fn ensure_pod_cgroup(&self, limits: Limits) -> Result<(), Failure> {
        let Some(cgroup) = self.executor.cgroups.of_pod(&self.grant.pod) else { return Ok(()) };
        if let Some((limit, used)) = limits.memory.zip(cgroup.working_set()).filter(|(limit, used)| used > limit) {
            let message = format!(
                "cannot decrease memory limits: attempting to set pod memory limit ({limit}) \
                 below current usage ({used})"
            );
            return Err(self.warn("ResizeError", message));
        }
        let failed =
            |error| self.warn("FailedCreatePodContainer", format!("unable to ensure pod container exists: {error:#}"));
        cgroups::set(&cgroup, &limits).await.map_err(failed)?;
        let huge_pages =
            self.executor.containers.huge_pages(|resource| resources::peak_limit(&self.grant.pod, resource));
        // By default containerd leaves huge pages alone, so this is their only limit. It is 0 for a pod that asks for none.
        if self.executor.containers.has_huge_pages() {
            cgroup.limit_huge_pages(&huge_pages).map_err(failed)
        } else {
            Ok(())
        }
    }

    async fn run_sandbox(&self, attempt: u32) -> Result<(), Failure> {
        let (Executor { events, sandboxes, pacing, start_order, .. }, pod) = (&*self.executor, &*self.grant.pod);
        if attempt > 0 {
            events.normal(pod.reference(), "SandboxChanged", "Pod sandbox changed, it will be killed and re-created.");
        }
        self.terminating.run_until_cancelled(start_order.await_turn(pod, Step::Sandbox)).await;
        let start = Box::pin(sandboxes.run(&self.grant, attempt));
        let started = pacing.sandboxes.pass(pod.is_critical(), &self.terminating, start).await.transpose().map(drop);
        STARTED_PODS.add(&[], 1);
        STARTED_PODS_ERRORS.add(&[], started.is_err().into());
        started.map_err(|error| self.warn("FailedCreatePodSandBox", format!("Failed to create pod sandbox: {error:#}")))
    }

    fn warn(&self, reason: &str, message: String) -> Failure {
        self.executor.events.warning(self.grant.pod.reference(), reason, &message);
        Failure::new(reason, message)
    }

    fn untidy(&self, error: anyhow::Error) -> Failure {
        warn!("cannot remove what is left of an earlier run of {}: {error:#}", self.grant.pod.full_name());
        Failure::new("RemoveError", error)
    }
}
