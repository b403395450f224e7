//! One step against a threshold that is met: free what nothing uses, and if that is not enough, evict one pod.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use futures::future::join_all;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::signals::{Contents, Disks};
use super::tracker::MetThreshold;
use super::{EvictionManager, notice, ranking, usage};
use crate::allocation::Pressure;
use crate::metrics::EVICTIONS;
use crate::pods::{PodHandle, Progress};

/// How long a pod's removal may take, after its grace period, before the next pod goes.
const REMOVAL_LIMIT: Duration = Duration::from_secs(30);
const PAUSE_WHEN_HELPLESS: Duration = Duration::from_secs(10);

pub async fn run(manager: &EvictionManager, threshold: MetThreshold) {
    let EvictionManager { settings, events, signals, .. } = manager;
    let message = format!("Making room, since {} fell below {}", threshold.rule.signal.name(), threshold.rule.least);
    events.warning(events.node(), "EvictionThresholdMet", message);
    let disks = signals.disks().await;
    let contents = disks.contents(threshold.rule.signal, &settings.pod_logs_dir);
    let round = Round { manager, disks, contents, threshold };
    round.reclaim().await;
    let outcome = round.evict().await.inspect_err(|error| warn!("cannot choose a pod to evict: {error:#}"));
    if !matches!(outcome, Ok(true)) {
        sleep(PAUSE_WHEN_HELPLESS).await;
    }
}

struct Round<'a> {
    manager: &'a EvictionManager,
    disks: Disks,
    contents: Contents,
    threshold: MetThreshold,
}

impl Round<'_> {
    /// Dead containers go first, since they hold on to images.
    async fn reclaim(&self) {
        let Contents { images, layers, logs, .. } = self.contents;
        let mut ended = self.manager.pods.all();
        ended.retain(|handle| (images || layers || logs) && handle.reclaim());
        if !ended.is_empty() {
            info!("removing the containers and logs of {} pods that have ended", ended.len());
            timeout(REMOVAL_LIMIT, join_all(ended.iter().map(|handle| handle.reach(Progress::Removed)))).await.ok();
            self.settle().await;
        }
        if images && self.remaining().is_some() {
            if let Err(error) = self.manager.images.remove_unused().await {
                warn!("cannot remove the unused images: {error:#}");
            }
            self.settle().await;
        }
    }

    /// False if a pod should go and none can.
    async fn evict(&self) -> Result<bool> {
        if self.remaining().is_none() {
            return Ok(true);
        }
        let resource = self.threshold.resource();
        let mut candidates = self.candidates();
        if candidates.is_empty() {
            return Ok(false);
        }
        let pods = candidates.iter().map(PodHandle::pod).collect();
        let usages = usage::measure(&self.manager.stats, pods, resource, self.contents).await?;
        // Measuring takes a while.
        let Some(threshold) = self.remaining() else { return Ok(true) };
        candidates.retain(|handle| handle.progress() == Progress::Running);
        candidates.sort_by_cached_key(|handle| {
            let pod = handle.pod();
            // One that is on its way out costs nothing more, if it can be hurried.
            (!handle.is_leaving(), ranking::rank(&pod, resource, usages.get(&pod.uid).map(|usage| usage.in_all)))
        });
        for handle in candidates {
            let pod = handle.pod();
            let eviction =
                notice::eviction(&threshold, &pod, usages.get(&pod.uid), self.manager.settings.eviction.max_pod_grace);
            let grace = eviction.grace_override.unwrap_or_default();
            if handle.evict(eviction) {
                EVICTIONS.add(&[threshold.rule.signal.name()], 1);
                if timeout(grace.saturating_add(REMOVAL_LIMIT), handle.reach(Progress::Removed)).await.is_err() {
                    warn!("the evicted pod {} is not gone yet", pod.full_name());
                }
                self.settle().await;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A pod with no status has not been looked at yet, and would pass for one that cannot be measured.
    fn candidates(&self) -> Vec<PodHandle> {
        let known: HashSet<_> = self.manager.cache.all().into_iter().map(|view| view.pod.uid.clone()).collect();
        let mut handles = self.manager.pods.all();
        handles.retain(|it| {
            it.progress() == Progress::Running && !it.pod().is_critical() && known.contains(&it.pod().uid)
        });
        handles
    }

    /// The threshold as it is now, unless it is over.
    fn remaining(&self) -> Option<MetThreshold> {
        let observation = self.manager.signals.read(self.threshold.rule.signal, &self.disks)?;
        (!self.threshold.is_resolved_by(observation)).then_some(MetThreshold { observation, ..self.threshold })
    }

    /// The runtime and the file system free space some time after they were told to. Waits while they do.
    async fn settle(&self) {
        if self.threshold.resource().condition() != Pressure::Disk {
            return;
        }
        let shrinking = async {
            let mut earlier = None;
            while let Some(left) =
                self.remaining().map(|threshold| threshold.observation.left).filter(|&it| Some(it) > earlier)
            {
                earlier = Some(left);
                sleep(Duration::from_secs(2)).await;
            }
        };
        timeout(REMOVAL_LIMIT, shrinking).await.ok();
    }
}
