//! Keeps track of the node's images, and removes unused ones when they are old or the disk is full.

mod catalog;
mod spared;

use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::kubelet::{ImageRetention, Signal};
use nodectl_host::runtime::cri;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};
use tracing::{info, warn};

use self::catalog::{Catalog, Unused};
use super::supplies::{Gauges, Supply};
use crate::Agent;
use crate::backoff::Backoff;

const SURVEY_INTERVAL: Duration = Duration::from_secs(15);
const LONGEST_FIRST_PAUSE: Duration = Duration::from_secs(120);
/// After a collection that could not free enough, the next is unlikely to do better at once.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(300);

pub struct Collector<'a> {
    agent: &'a Agent,
    /// Held for the whole of a collection, so that there is one at a time.
    catalog: Mutex<Catalog>,
}

impl<'a> Collector<'a> {
    pub fn new(agent: &'a Agent) -> Self {
        Self { agent, catalog: Mutex::default() }
    }

    pub async fn run(&self, gauges: &Gauges<'_>) {
        let mut backoff = Backoff::new("cannot list the runtime's images");
        // The images of a node that is being set up are unused only until its pods arrive.
        let (mut resting_since, mut rest) =
            (Instant::now(), self.agent.settings.images.minimum_age.clamp(super::WARM_UP, LONGEST_FIRST_PAUSE));
        loop {
            let mut catalog = self.catalog.lock().await;
            let pause = match self.survey(&mut catalog).await {
                Err(error) => backoff.failed(&error),
                Ok(()) => {
                    backoff.reset();
                    if resting_since.elapsed() >= rest
                        && let Err(error) = Box::pin(self.collect(&mut catalog, gauges)).await
                    {
                        self.agent.events.warning(self.agent.events.node(), "ImageGCFailed", format!("{error:#}"));
                        (resting_since, rest) = (Instant::now(), PAUSE_AFTER_FAILURE);
                    }
                    SURVEY_INTERVAL
                }
            };
            drop(catalog);
            sleep(pause).await;
        }
    }

    /// Removes all that can go, for a node that would otherwise evict a pod.
    pub async fn remove_unused(&self) -> Result<()> {
        let mut catalog = self.catalog.lock().await;
        self.survey(&mut catalog).await?;
        let unused = catalog.unused(self.agent.settings.images.minimum_age, Instant::now());
        for Unused { image, .. } in self.removable(unused).await? {
            self.remove(&image, "the node is short of disk").await;
        }
        self.survey(&mut catalog).await
    }

    async fn collect(&self, catalog: &mut Catalog, gauges: &Gauges<'_>) -> Result<()> {
        let (retention, disks) = (&self.agent.settings.images, gauges.disks().await);
        let supply = || gauges.read(Signal::ImageBytes, &disks);
        let is_full = supply().is_some_and(|supply| is_too_full(supply, retention));
        let excess = || supply().filter(|_| is_full).map_or(0, |supply| excess(supply, retention));
        let is_expired = |unused: &Unused| retention.maximum_age.is_some_and(|age| unused.idle > age);

        let mut unused = catalog.unused(retention.minimum_age, Instant::now());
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
            self.survey(catalog).await?;
        }
        anyhow::ensure!(
            is_enough(freed),
            "The images' disk is {wanted} bytes too full, and only {freed} bytes of images could go"
        );
        Ok(())
    }

    async fn survey(&self, catalog: &mut Catalog) -> Result<()> {
        let Agent { runtime, settings, pressure, .. } = self.agent;
        let (images, containers) = tokio::try_join!(runtime.all_images(), runtime.containers(&[]))?;
        let mut in_use = spared::of_pods(self.agent);
        in_use.extend(containers.into_iter().flat_map(|it| [it.image_ref, it.image.unwrap_or_default().image]));
        catalog.update(images, &in_use, Instant::now());
        pressure.images.send_replace(Some(catalog.largest(settings.images.most_reported)));
        Ok(())
    }

    async fn removable(&self, mut unused: Vec<Unused>) -> Result<Vec<Unused>> {
        if !unused.is_empty() {
            let spared = spared::irreplaceable(self.agent).await?;
            unused.retain(|unused| !catalog::is_among(&unused.image, &spared));
        }
        Ok(unused)
    }

    async fn remove(&self, image: &cri::Image, why: &str) -> bool {
        // Its pod may have arrived since the survey.
        if catalog::is_among(image, &spared::of_pods(self.agent)) {
            return false;
        }
        let name = image.repo_tags.first().unwrap_or(&image.id);
        let removed = self.agent.runtime.remove_image(&image.id).await;
        match &removed {
            Ok(()) => info!("removed the unused image {name}, since {why}"),
            Err(error) => warn!("cannot remove the unused image {name}: {error}"),
        }
        removed.is_ok()
    }
}

fn is_too_full(Supply { left, whole }: Supply, retention: &ImageRetention) -> bool {
    let used_percent = 100_u128.saturating_sub(u128::from(left) * 100 / u128::from(whole));
    retention.high_percent < 100 && used_percent >= retention.high_percent.into()
}

/// The bytes that are used beyond the low threshold.
fn excess(Supply { left, whole }: Supply, retention: &ImageRetention) -> u64 {
    (whole / 100 * u64::from(100 - retention.low_percent)).saturating_sub(left)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn collection_begins_at_the_high_threshold_and_aims_for_the_low() {
        for (high_percent, left, expected) in [(85, 160, None), (85, 150, Some(50)), (85, 0, Some(200)), (100, 0, None)]
        {
            let (supply, retention) =
                (Supply { left, whole: 1000 }, ImageRetention { high_percent, ..Default::default() });
            assert_eq!(is_too_full(supply, &retention).then(|| excess(supply, &retention)), expected, "{left}");
        }
    }
}
