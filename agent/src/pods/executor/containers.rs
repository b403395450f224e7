//! Starts, resizes and stops one container, with its hooks.

use std::time::Duration;

use k8s_openapi::api::core::v1::{Container, Lifecycle, LifecycleHandler};
use nodectl_host::cgroups::Limits;
use tokio::time::{Instant, timeout};
use tracing::{info, warn};

use super::start_order::Step;
use super::{ActionTask, Executor, POST_START_HOOK_FAILED};
use crate::containers::Launch;
use crate::pod::Failure;
use crate::pods::plan::{Cause, Start};
use crate::probes::Target;

/// However little is left of the grace period, a container gets this long between SIGTERM and SIGKILL.
const SHORTEST_GRACE: Duration = Duration::from_secs(2);

impl ActionTask {
    pub(super) async fn start(&self, start: Start) -> Result<(), Failure> {
        let Executor { runtime, events, sandboxes, images, containers, pacing, start_order, .. } = &*self.executor;
        let (pod, &Start { ref name, ref handler, attempt, streak, round, .. }) = (&*self.grant.pod, &start);
        let Some(container) = pod.container(name) else { return Ok(()) };
        let about = || pod.container_reference(name);
        let failed = |reason: &str, error: anyhow::Error| {
            events.warning(about(), "Failed", format!("Error: {error:#}"));
            Failure::new(reason, error)
        };

        let prepare = async {
            let unfit = |error| failed("CreateContainerConfigError", error);
            let sandbox = sandboxes.config(&self.grant, start.sandbox_attempt).map_err(unfit)?;
            let image = &images.of_container(pod, container, &sandbox).await?;
            let volume_images = &images.of_volumes(pod, container, &sandbox).await?;
            let (addresses, target) = (&self.addresses, start.target.as_deref());
            let launch = Launch {
                containers,
                grant: &self.grant,
                container,
                image,
                volume_images,
                handler,
                addresses,
                target,
                attempt,
                streak,
                round,
            };
            Ok::<_, Failure>((sandbox, launch.config().await.map_err(unfit)?))
        };
        let Some(prepared) = self.terminating.run_until_cancelled(prepare).await else { return Ok(()) };
        let (sandbox, config) = prepared?;

        let [created_message, started_message] = match containers.machine.features.minor {
            ..=34 => [format!("Created container: {name}"), format!("Started container {name}")],
            _ => ["Container created".into(), "Container started".into()],
        };
        let create_and_start = async {
            let created = runtime.create_container(&start.sandbox, sandbox, config).await;
            let id = created.map_err(|error| failed("CreateContainerError", error.into()))?;
            events.normal(about(), "Created", created_message);
            // Before the start, which may outlast this run of the agent.
            if let Err(error) = containers.link_log(pod, name, &id, attempt) {
                warn!("cannot link the log of {name} of {}: {error}", pod.full_name());
            }
            if self.terminating.run_until_cancelled(start_order.await_turn(pod, Step::Container)).await.is_none() {
                return Ok(None);
            }
            runtime.start_container(&id).await.map_err(|error| failed("RunContainerError", error.into()))?;
            Ok(Some(id))
        };
        let started = pacing.containers.pass(pod.is_critical(), &self.terminating, create_and_start).await;
        let Some(id) = started.transpose()?.flatten() else { return Ok(()) };
        events.normal(about(), "Started", started_message);
        info!("started {name} of {} (attempt {attempt})", pod.full_name());

        let hook = self.run_hook(container, &id, |lifecycle| &lifecycle.post_start);
        if let Some(Err(error)) = self.terminating.run_until_cancelled(hook).await {
            events.warning(about(), "FailedPostStartHook", format!("PostStartHook failed: {error:#}"));
            return Err(Failure::new(POST_START_HOOK_FAILED, error));
        }
        Ok(())
    }

    pub(super) async fn stop(
        &self,
        id: &str,
        name: &str,
        cause: Cause,
        grace: Duration,
        runs_pre_stop_hook: bool,
    ) -> Result<(), Failure> {
        let began = Instant::now();
        self.executor.events.normal(self.grant.pod.container_reference(name), "Killing", cause.explain(name));
        info!("stopping {name} of {} ({cause:?})", self.grant.pod.full_name());
        if runs_pre_stop_hook {
            self.run_pre_stop_hook(id, name, grace).await;
        }
        let left = grace.saturating_sub(began.elapsed()).max(SHORTEST_GRACE);
        let stopped = self.executor.runtime.stop_container(id, left).await;
        stopped.map_err(|error| self.warn("FailedKillPod", format!("error killing container {name}: {error}")))
    }

    pub(super) async fn run_pre_stop_hook(&self, id: &str, name: &str, grace: Duration) {
        if let Some(container) = self.grant.pod.container(name)
            && let Ok(Err(error)) = timeout(grace, self.run_hook(container, id, |lifecycle| &lifecycle.pre_stop)).await
        {
            let message = format!("PreStopHook failed: {error:#}");
            self.executor.events.warning(self.grant.pod.container_reference(name), "FailedPreStopHook", message);
        }
    }

    pub(super) async fn resize(&self, id: &str, name: &str, from: Limits, to: Limits) -> Result<(), Failure> {
        let (Executor { cgroups, containers, .. }, pod) = (&*self.executor, &*self.grant.pod);
        let Some(container) = pod.container(name) else { return Ok(()) };
        // cgroup v2 would take the new limit, and kill the container to keep it.
        if let Some(limit) = to.memory.filter(|&limit| from.memory.is_none_or(|earlier| limit < earlier))
            && let Some(used) = cgroups.parent_for(pod).working_set_of(id).filter(|&used| used >= limit)
        {
            let message = format!(
                "cannot decrease memory limits: attempting to set container {name:?} memory limit ({limit}) \
                 below current usage ({used})"
            );
            return Err(self.warn("ResizeError", message));
        }
        let resized = containers.resize(&self.grant, container, id, to).await;
        resized.map_err(|error| self.warn("ResizeError", format!("cannot resize container {name}: {error}")))
    }

    async fn run_hook(
        &self,
        container: &Container,
        id: &str,
        which: fn(&Lifecycle) -> &Option<LifecycleHandler>,
    ) -> anyhow::Result<()> {
        let Some(handler) = container.lifecycle.as_ref().and_then(|lifecycle| which(lifecycle).as_ref()) else {
            return Ok(());
        };
        Target::new(&self.executor.probes, container, id, self.addresses.first().copied()).run_hook(handler).await
    }
}
