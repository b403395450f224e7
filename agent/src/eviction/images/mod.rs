//! Keeps track of the node's images, and removes unused ones when they are old or the disk is full.

mod records;
mod spared;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::core::v1::ContainerImage;
use nodectl_cluster::kubelet::{ImageRetention, Settings, Signal};
use nodectl_host::runtime::{Runtime, cri};
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep};
use tracing::{info, warn};

use self::records::{ImageRecords, Unused};
use super::signals::{SignalObservation, Signals};
use crate::api::Events;
use crate::backoff::Backoff;
use crate::images::Verification;
use crate::pods::PodHandles;

const SURVEY_INTERVAL: Duration = Duration::from_secs(15);
const LONGEST_FIRST_PAUSE: Duration = Duration::from_secs(120);
/// After a collection that could not free enough, the next is unlikely to do better at once.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(300);

pub struct ImageGc {
    settings: Arc<Settings>,
    pub runtime: Runtime,
    pub runtime_name: String,
    pub events: Events,
    pub pods: PodHandles,
    verification: Option<Arc<Verification>>,
    /// The largest images, for the Node's status. `None` until they have been listed.
    pub reported: watch::Sender<Option<Vec<ContainerImage>>>,
    /// Held for the whole of a collection, so that there is one at a time.
    records: Mutex<ImageRecords>,
}

impl ImageGc {
    pub fn new(
        settings: Arc<Settings>,
        runtime: Runtime,
        runtime_name: String,
        events: Events,
        pods: PodHandles,
        verification: Option<Arc<Verification>>,
    ) -> Self {
        Self {
            settings,
            runtime,
            runtime_name,
            events,
            pods,
            verification,
            reported: watch::Sender::default(),
            records: Mutex::default(),
        }
    }

    pub fn reported(&self) -> watch::Receiver<Option<Vec<ContainerImage>>> {
        self.reported.subscribe()
    }

    pub async fn run(&self, signals: &Signals) {
        let mut backoff = Backoff::new("cannot list the runtime's images");
        // The images of a node that is being set up are unused only until its pods arrive.
        let (mut resting_since, mut rest) =
            (Instant::now(), self.settings.images.minimum_age.clamp(super::WARM_UP, LONGEST_FIRST_PAUSE));
        loop {
            let mut records = self.records.lock().await;
            let pause = match self.survey(&mut records).await {
                Err(error) => backoff.failed(&error),
                Ok(()) => {
                    backoff.reset();
                    if resting_since.elapsed() >= rest
                        && let Err(error) = Box::pin(self.collect(&mut records, signals)).await
                    {
                        self.events.warning(self.events.node(), "ImageGCFailed", format!("{error:#}"));
                        (resting_since, rest) = (Instant::now(), PAUSE_AFTER_FAILURE);
                    }
                    SURVEY_INTERVAL
                }
            };
            drop(records);
            sleep(pause).await;
        }
    }

    /// Removes all that can go, for a node that would otherwise evict a pod.
    pub async fn remove_unused(&self) -> Result<()> {
        let mut records = self.records.lock().await;
        self.survey(&mut records).await?;
        let unused = records.unused(self.settings.images.minimum_age, Instant::now());
        for Unused { image, .. } in self.removable(unused).await? {
            self.remove(&image, "the node is short of disk").await;
        }
        self.survey(&mut records).await
    }

    async fn collect(&self, records: &mut ImageRecords, signals: &Signals) -> Result<()> {
        let (retention, disks) = (&self.settings.images, signals.disks().await);
        let observation = || signals.read(Signal::ImageBytes, &disks);
        let is_full = observation().is_some_and(|observation| is_too_full(observation, retention));
        let excess = || observation().filter(|_| is_full).map_or(0, |observation| excess(observation, retention));
        let is_expired = |unused: &Unused| retention.maximum_age.is_some_and(|age| unused.idle > age);

        let mut unused = records.unused(retention.minimum_age, Instant::now());
        unused.retain(|unused| is_full || is_expired(unused));
        // An image's size and the room that it frees differ, either way. Collection ends when one of them is enough.
        let (wanted, mut freed, mut has_removed) = (excess(), 0, false);
        let is_enough = |freed| freed >= wanted || excess() == 0;
        for unused in self.removable(unused).await? {
            let why = match is_expired(&unused) {
                true => "it is past imageMaximumGCAge",
                false if is_enough(freed) => break,
                false => "the disk is past imageGCHighThresholdPercent",
            };
            if self.remove(&unused.image, why).await {
                (freed, has_removed) = (freed + unused.image.size, true);
            }
        }
        if has_removed {
            self.survey(records).await?;
        }
        anyhow::ensure!(
            is_enough(freed),
            "The images' disk is {wanted} bytes too full, and only {freed} bytes of images could go"
        );
        Ok(())
    }

    async fn survey(&self, records: &mut ImageRecords) -> Result<()> {
        let Self { runtime, settings, reported, .. } = self;
        let list = async { Ok(runtime.all_images().await?) };
        let images = match &self.verification {
            Some(verification) => verification.tidy(list).await?,
            None => list.await?,
        };
        let containers = runtime.containers(&[]).await?;
        let mut in_use = spared::of_pods(&self.pods);
        in_use.extend(containers.into_iter().flat_map(|it| [it.image_ref, it.image.unwrap_or_default().image]));
        records.update(images, &in_use, Instant::now());
        reported.send_replace(Some(records.largest(settings.images.most_reported)));
        Ok(())
    }

    async fn removable(&self, mut unused: Vec<Unused>) -> Result<Vec<Unused>> {
        if !unused.is_empty() {
            let spared = spared::irreplaceable(&self.runtime, &self.runtime_name, &self.settings).await?;
            unused.retain(|unused| !records::is_among(&unused.image, &spared));
        }
        Ok(unused)
    }

    async fn remove(&self, image: &cri::Image, why: &str) -> bool {
        // Its pod may have arrived since the survey.
        if records::is_among(image, &spared::of_pods(&self.pods)) {
            return false;
        }
        let name = image.repo_tags.first().unwrap_or(&image.id);
        let removed = self.runtime.remove_image(&image.id).await;
        match &removed {
            Ok(()) => info!("removed the unused image {name}, since {why}"),
            Err(error) => warn!("cannot remove the unused image {name}: {error}"),
        }
        removed.is_ok()
    }
}

fn is_too_full(SignalObservation { left, whole }: SignalObservation, retention: &ImageRetention) -> bool {
    let used_percent = 100_u128.saturating_sub(u128::from(left) * 100 / u128::from(whole));
    retention.high_percent < 100 && used_percent >= retention.high_percent.into()
}

/// The bytes that are used beyond the low threshold.
fn excess(SignalObservation { left, whole }: SignalObservation, retention: &ImageRetention) -> u64 {
    (whole / 100 * u64::from(100 - retention.low_percent)).saturating_sub(left)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn collection_begins_at_the_high_threshold_and_aims_for_the_low() {
        for (high_percent, left, expected) in [(85, 160, None), (85, 150, Some(50)), (85, 0, Some(200)), (100, 0, None)]
        {
            let (observation, retention) =
                (SignalObservation { left, whole: 1000 }, ImageRetention { high_percent, ..Default::default() });
            assert_eq!(
                is_too_full(observation, &retention).then(|| excess(observation, &retention)),
                expected,
                "{left}"
            );
        }
    }
}
