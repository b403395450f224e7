//! Keeps the node from running out of memory, disk and process ids.
//!
//! Reading the node's [`signals`] costs a few small reads. Pods are measured only once the [`tracker`] finds a
//! threshold crossed. A [`round`] then frees what is unused before it evicts the pod that [`ranking`] puts first.

mod images;
mod notice;
mod ranking;
mod round;
mod signals;
mod storage_limits;
mod tracker;
mod usage;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Fuse, FusedFuture, OptionFuture};
use nodectl_cluster::kubelet::Settings;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

pub use self::images::ImageGc;
pub use self::signals::Signals;
use self::tracker::Tracker;
use crate::allocation::Pressures;
use crate::api::Events;
use crate::metrics::EVICTIONS;
use crate::pod_cache::PodCache;
use crate::pods::PodHandles;
use crate::stats::{Sources, Stats};
use crate::waiting::tell;

const LOOK_INTERVAL: Duration = Duration::from_secs(2);
/// Under `kernelMemcgNotification`. cgroup v2 cannot tell when a threshold is crossed, so the agent looks more often.
const CLOSE_LOOK_INTERVAL: Duration = Duration::from_millis(200);
/// A new agent must first learn of its pods, or it would rank only some and take their images for unused.
const WARM_UP: Duration = Duration::from_secs(10);

pub struct EvictionManager {
    pub settings: Arc<Settings>,
    pub events: Events,
    pub pods: PodHandles,
    pub cache: PodCache,
    pub stats: Arc<Sources>,
    pub signals: Signals,
    pub images: ImageGc,
    /// For the Node's status and for admission.
    pub pressures: watch::Sender<Pressures>,
}

impl EvictionManager {
    pub async fn run(self) {
        let limits = || storage_limits::enforce(&self.pods, Stats::new(self.stats.clone()));
        tokio::join!(
            self.keep_watch(),
            self.images.run(&self.signals),
            OptionFuture::from(self.settings.isolates_storage.then(limits)),
        );
    }

    /// Deals with one threshold at a time, and goes on looking meanwhile.
    async fn keep_watch(&self) {
        let mut tracker = Tracker::new(self.settings.eviction_rules(), self.settings.eviction.transition_period);
        let (started, mut round, mut is_round_hard) = (Instant::now(), pin!(Fuse::terminated()), false);
        let interval = if self.settings.watches_memory_closely { CLOSE_LOOK_INTERVAL } else { LOOK_INTERVAL };
        self.settings.eviction_rules().iter().for_each(|rule| EVICTIONS.add(&[rule.signal.name()], 0));
        loop {
            let disks = self.signals.disks().await;
            let threshold = tracker.update(|signal| self.signals.read(signal, &disks), Instant::now());
            let pressures = Some(tracker.conditions(Instant::now()));
            tell(&self.pressures, pressures);

            // A hard threshold does not wait for a pod that a soft one has given time to stop.
            if let Some(threshold) = threshold.filter(|_| started.elapsed() >= WARM_UP)
                && (round.is_terminated() || (threshold.rule.is_hard() && !is_round_hard))
            {
                is_round_hard = threshold.rule.is_hard();
                round.set(Box::pin(round::run(self, threshold)).fuse());
            }
            tokio::select! {
                () = sleep(interval) => {}
                () = &mut round => {}
            }
        }
    }
}
