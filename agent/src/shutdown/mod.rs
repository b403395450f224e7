//! Graceful node shutdown: when the machine goes down, its pods get time to stop, the least important first.

mod logind;

use std::time::Duration;

use anyhow::{Result, bail};
use futures::future::join_all;
use nodectl_cluster::kubelet::ShutdownStage;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tracing::info;

use self::logind::{DelayLock, Logind};
use crate::api::Events;
use crate::backoff::Backoff;
use crate::pod::{Pod, PodSource};
use crate::pods::{Eviction, PodHandle, PodHandles, Progress};

/// For the last status of a pod to reach the API server, which may have stopped by then.
const LAST_REPORT: Duration = Duration::from_secs(2);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

pub struct Shutdown {
    /// At least one, from the lowest priority up.
    pub stages: Vec<ShutdownStage>,
    pub pods: PodHandles,
    pub events: Events,
    pub is_under_way: watch::Sender<bool>,
}

impl Shutdown {
    /// Returns only if a shutdown is called off: the static pods that it has stopped need a new run of the agent.
    pub async fn run(self) -> Result<()> {
        let mut backoff = Backoff::new("cannot delay a shutdown through systemd-logind");
        let (mut logind, lock) = loop {
            match Box::pin(self.until_it_begins()).await {
                Ok(begun) => break begun,
                Err(error) => {
                    let message = format!("pods will get no time to stop when the machine shuts down: {error:#}");
                    self.events.warning(self.events.node(), "FailedToDelayShutdown", message);
                    sleep(backoff.failed(&error).max(SHORTEST_PAUSE)).await;
                }
            }
        };
        info!("the machine is shutting down: stopping its pods");
        self.events.normal(self.events.node(), "Shutdown", "Shutdown manager detected shutdown event");
        self.is_under_way.send_replace(true);
        for stage in &self.stages {
            self.stop(stage).await;
        }
        drop(lock);
        if logind.until_shutting_down(false).await.is_ok() {
            bail!("the shutdown was called off: starting anew");
        }
        Ok(())
    }

    async fn until_it_begins(&self) -> Result<(Logind, DelayLock)> {
        let mut logind = Logind::connect().await?;
        let wanted = self.stages.iter().map(|stage| stage.period).sum();
        let allowed = logind.allow_delay(wanted).await?;
        if allowed < wanted {
            let message = format!(
                "pods need {wanted:?} to stop, and a setting of logind keeps InhibitDelayMaxSec at {allowed:?}"
            );
            self.events.warning(self.events.node(), "FailedToDelayShutdown", message);
        }
        let lock = logind.delay().await?;
        logind.until_shutting_down(true).await?;
        Ok((logind, lock))
    }

    async fn stop(&self, stage: &ShutdownStage) {
        let is_due =
            |pod: &PodHandle| pod.progress() == Progress::Running && stage_of(&self.stages, &pod.pod()) == Some(stage);
        let pods: Vec<_> = self.pods.all().into_iter().filter(is_due).collect();
        let stopping = pods.iter().map(|pod| async {
            pod.evict(Eviction::for_shutdown(stage.period));
            // A CSI driver stops in a later stage.
            pod.reach(Progress::Unmounted).await;
            if pod.pod().source == PodSource::Api {
                timeout(LAST_REPORT, pod.until_reported_as_ended()).await.ok();
            }
        });
        timeout(stage.period, join_all(stopping)).await.ok();
    }
}

/// A pod below the lowest stage stops with that.
fn stage_of<'a>(stages: &'a [ShutdownStage], pod: &Pod) -> Option<&'a ShutdownStage> {
    let priority = pod.spec.priority.unwrap_or_default();
    stages.iter().rfind(|stage| stage.priority <= priority).or(stages.first())
}
