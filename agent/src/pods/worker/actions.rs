//! Carries out one action of a plan, and tells of it in events.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::{Container, Lifecycle, LifecycleHandler};
use nodectl_host::cgroups::Limits;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use crate::containers::Launch;
use crate::pod::{Failure, Pod, RestartPolicy};
use crate::pods::plan::{Action, Cause};
use crate::pods::precedence::{Step, await_turn};
use crate::probes::Target;
use crate::{Agent, allocation};

/// However little is left of the grace period, a container gets this long between SIGTERM and SIGKILL.
const SHORTEST_GRACE: Duration = Duration::from_secs(2);

pub struct Job {
    pub agent: Arc<Agent>,
    pub pod: Arc<Pod>,
    pub sandbox_attempt: u32,
    pub addresses: Vec<IpAddr>,
    pub stopping: CancellationToken,
    /// The id of the container whose processes an ephemeral one is to see.
    pub target: Option<String>,
    /// False when a stop is asked for a second time.
    pub run_pre_stop: bool,
}

impl Job {
    pub async fn carry_out(self, action: Action) -> Result<(), Failure> {
        let runtime = &self.agent.runtime;
        match action {
            Action::Enclose(limits) => self.enclose(limits).await,
            Action::Resize { id, name, from, to } => self.resize(&id, &name, from, to).await,
            Action::Forewarn { id, name, grace } => {
                self.pre_stop(&id, &name, grace).await;
                Ok(())
            }
            Action::RunSandbox { attempt } => self.run_sandbox(attempt).await,
            Action::StopSandbox { id } => runtime
                .stop_sandbox(&id)
                .await
                .map_err(|error| self.warn("FailedKillPod", format!("error killing pod: {error}"))),
            Action::RemoveSandbox { id } => {
                runtime.remove_sandbox(&id).await.map_err(|error| self.untidy(error.into()))
            }
            Action::Start { name, sandbox, attempt, streak } => self.start(&name, &sandbox, attempt, streak).await,
            Action::Stop { id, name, cause, grace } => self.stop(&id, &name, cause, grace).await,
            Action::Remove { id, name, attempt } => {
                self.agent.containers.remove(&self.pod, &name, &id, attempt).await.map_err(|error| self.untidy(error))
            }
            Action::Fail(verdict) => Err(verdict),
        }
    }

    async fn enclose(&self, limits: Limits) -> Result<(), Failure> {
        let cgroup = self.agent.cgroups.of_pod(&self.pod);
        if let Some((limit, used)) = limits.memory.zip(cgroup.working_set()).filter(|(limit, used)| used > limit) {
            let message = format!(
                "cannot decrease memory limits: attempting to set pod memory limit ({limit}) \
                 below current usage ({used})"
            );
            return Err(self.warn("ResizeError", message));
        }
        let failed =
            |error| self.warn("FailedCreatePodContainer", format!("unable to ensure pod container exists: {error:#}"));
        cgroup.set(&limits).await.map_err(failed)
    }

    async fn run_sandbox(&self, attempt: u32) -> Result<(), Failure> {
        if attempt > 0 {
            let message = "Pod sandbox changed, it will be killed and re-created.";
            self.agent.events.normal(self.pod.reference(), "SandboxChanged", message);
        }
        self.stopping.run_until_cancelled(await_turn(&self.agent, &self.pod, Step::Sandbox)).await;
        let start = Box::pin(self.agent.sandboxes.run(&self.pod, attempt));
        let started =
            self.agent.pacing.sandboxes.pass(self.pod.is_critical(), &self.stopping, start).await.transpose().map(drop);
        started.map_err(|error| self.warn("FailedCreatePodSandBox", format!("Failed to create pod sandbox: {error:#}")))
    }

    async fn start(&self, name: &str, sandbox_id: &str, attempt: u32, streak: u32) -> Result<(), Failure> {
        let (agent, pod) = (&*self.agent, &*self.pod);
        let Some(container) = pod.container(name) else { return Ok(()) };
        let about = || pod.container_reference(name);
        let failed = |reason: &str, error: anyhow::Error| {
            agent.events.warning(about(), "Failed", format!("Error: {error:#}"));
            Failure::new(reason, error)
        };
        let prepare = async {
            if pod.ephemeral.contains(container) {
                allocation::check_ephemeral(container)
                    .map_err(|refusal| self.warn(&refusal.reason, refusal.message))?;
            }
            let image = agent.images.ensure(pod, container).await?;
            let launch = Launch {
                containers: &agent.containers,
                pod,
                container,
                image: &image,
                addresses: &self.addresses,
                target: self.target.as_deref(),
                attempt,
                streak,
            };
            let configs =
                async { anyhow::Ok((agent.sandboxes.config(pod, self.sandbox_attempt)?, launch.config().await?)) };
            configs.await.map_err(|error| failed("CreateContainerConfigError", error))
        };
        let Some(prepared) = self.stopping.run_until_cancelled(prepare).await else { return Ok(()) };
        let (sandbox, config) = prepared?;

        let create_and_start = async {
            let created = agent.runtime.create_container(sandbox_id, sandbox, config).await;
            let id = created.map_err(|error| failed("CreateContainerError", error.into()))?;
            agent.events.normal(about(), "Created", format!("Created container: {name}"));
            // Before the start, which may outlast this run of the agent.
            if let Err(error) = agent.containers.link_log(pod, name, &id, attempt) {
                warn!("cannot link the log of {name} of {}: {error}", pod.full_name());
            }
            if self.stopping.run_until_cancelled(await_turn(agent, pod, Step::Container)).await.is_none() {
                return Ok(None);
            }
            agent.runtime.start_container(&id).await.map_err(|error| failed("RunContainerError", error.into()))?;
            Ok(Some(id))
        };
        let started = agent.pacing.containers.pass(pod.is_critical(), &self.stopping, create_and_start).await;
        let Some(id) = started.transpose()?.flatten() else { return Ok(()) };
        agent.events.normal(about(), "Started", format!("Started container {name}"));
        info!("started {name} of {} (attempt {attempt})", pod.full_name());

        let hook = self.hook(container, &id, |lifecycle| &lifecycle.post_start);
        if let Some(Err(error)) = self.stopping.run_until_cancelled(hook).await {
            agent.events.warning(about(), "FailedPostStartHook", format!("PostStartHook failed: {error:#}"));
            self.stop(&id, name, Cause::PodEnding, pod.grace()).await?;
            return Err(Failure::new("PostStartHookError", error));
        }
        Ok(())
    }

    async fn stop(&self, id: &str, name: &str, cause: Cause, grace: Duration) -> Result<(), Failure> {
        let began = Instant::now();
        let is_sidecar = self.pod.container(name).is_some_and(|container| container.restart_policy.is_some());
        let is_last_run = self.pod.restart_policy() == RestartPolicy::Never && !is_sidecar;
        let told = if is_last_run && matches!(cause, Cause::ProbeFailed(_)) { Cause::PodEnding } else { cause };
        self.agent.events.normal(self.pod.container_reference(name), "Killing", told.explain(name));
        info!("stopping {name} of {} ({cause:?})", self.pod.full_name());
        self.pre_stop(id, name, grace).await;
        let left = grace.saturating_sub(began.elapsed()).max(SHORTEST_GRACE);
        let stopped = self.agent.runtime.stop_container(id, left).await;
        stopped.map_err(|error| self.warn("FailedKillPod", format!("error killing container {name}: {error}")))
    }

    async fn pre_stop(&self, id: &str, name: &str, grace: Duration) {
        if let Some(container) = self.pod.container(name).filter(|_| self.run_pre_stop && !grace.is_zero())
            && let Ok(Err(error)) = timeout(grace, self.hook(container, id, |lifecycle| &lifecycle.pre_stop)).await
        {
            let message = format!("PreStopHook failed: {error:#}");
            self.agent.events.warning(self.pod.container_reference(name), "FailedPreStopHook", message);
        }
    }

    async fn resize(&self, id: &str, name: &str, from: Limits, to: Limits) -> Result<(), Failure> {
        let (agent, pod) = (&*self.agent, &*self.pod);
        let Some(container) = pod.container(name) else { return Ok(()) };
        // cgroup v2 would take the new limit, and kill the container to keep it.
        if let Some(limit) = to.memory.filter(|&limit| from.memory.is_none_or(|earlier| limit < earlier))
            && let Some(used) = agent.cgroups.of_pod(pod).working_set_of(id).filter(|&used| used >= limit)
        {
            let message = format!(
                "cannot decrease memory limits: attempting to set container {name:?} memory limit ({limit}) \
                 below current usage ({used})"
            );
            return Err(self.warn("ResizeError", message));
        }
        let resized = agent.containers.resize(pod, container, id).await;
        resized.map_err(|error| self.warn("ResizeError", format!("cannot resize container {name}: {error}")))
    }

    async fn hook(
        &self,
        container: &Container,
        id: &str,
        which: fn(&Lifecycle) -> &Option<LifecycleHandler>,
    ) -> anyhow::Result<()> {
        let Some(handler) = container.lifecycle.as_ref().and_then(|lifecycle| which(lifecycle).as_ref()) else {
            return Ok(());
        };
        Target::new(&self.agent.probes, container, id, self.addresses.first().copied()).run_hook(handler).await
    }

    fn warn(&self, reason: &str, message: String) -> Failure {
        self.agent.events.warning(self.pod.reference(), reason, &message);
        Failure::new(reason, message)
    }

    fn untidy(&self, error: anyhow::Error) -> Failure {
        warn!("cannot remove what is left of an earlier run of {}: {error:#}", self.pod.full_name());
        Failure::new("RemoveError", error)
    }
}
