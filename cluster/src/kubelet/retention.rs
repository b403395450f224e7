//! How much a node keeps of unused images and of its containers' logs.

use std::time::Duration;

use super::settings::Source;
use super::{Finding, Settings};
use crate::duration;
use crate::quantity::Quantity;

const SHORTEST_LOG_INTERVAL: Duration = Duration::from_secs(3);

#[derive(Debug, Clone)]
pub struct ImageRetention {
    /// How full the images' file system is when collection begins. 100 is never.
    pub high_percent: u8,
    /// How full it is when collection ends.
    pub low_percent: u8,
    pub minimum_age: Duration,
    /// How long an image may go unused, however much room there is.
    pub maximum_age: Option<Duration>,
    /// How many the Node's status lists. `None` for all.
    pub most_reported: Option<usize>,
    /// `--pod-infra-container-image`
    pub sandbox_image: Option<String>,
}

impl Default for ImageRetention {
    fn default() -> Self {
        Self {
            high_percent: 85,
            low_percent: 80,
            minimum_age: Duration::from_secs(120),
            maximum_age: None,
            most_reported: Some(50),
            sandbox_image: None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct LogRetention {
    /// The size at which a log is rotated. `None` for never.
    pub max_size: Option<Quantity>,
    /// Of one run of a container, with the file that is being written.
    pub max_files: usize,
    pub workers: usize,
    pub interval: Duration,
}

impl Default for LogRetention {
    fn default() -> Self {
        Self {
            max_size: Some(Quantity::from_units(10 << 20)),
            max_files: 5,
            workers: 1,
            interval: Duration::from_secs(10),
        }
    }
}

/// Changes the defaults that `source` sets.
pub(super) fn amend(Settings { images, logs, .. }: &mut Settings, source: &Source) -> Result<(), Finding> {
    source.amend("imageGCHighThresholdPercent", &mut images.high_percent)?;
    source.amend("imageGCLowThresholdPercent", &mut images.low_percent)?;
    source.amend_duration("imageMinimumGCAge", &mut images.minimum_age)?;
    if let Some(age) = source.get::<duration::Duration>("imageMaximumGCAge")?.filter(|age| !age.is_zero()) {
        images.maximum_age = Some(age.0);
    }
    if let Some(most) = source.even_if_zero::<i64>("nodeStatusMaxImages")? {
        images.most_reported = most.try_into().ok();
    }

    if let Some(text) = source.get::<String>("containerLogMaxSize")? {
        let invalid = |_| Finding::error("containerLogMaxSize", format!("must be a size such as 10Mi, not {text:?}"));
        let size = text.strip_prefix('-').unwrap_or(&text).parse().map_err(invalid)?;
        logs.max_size = (!text.starts_with('-')).then_some(size);
    }
    source.amend("containerLogMaxFiles", &mut logs.max_files)?;
    source.amend("containerLogMaxWorkers", &mut logs.workers)?;
    source.amend_duration("containerLogMonitorInterval", &mut logs.interval)?;
    if logs.interval < SHORTEST_LOG_INTERVAL {
        return Err(Finding::error("containerLogMonitorInterval", "must be at least 3s"));
    }
    Ok(())
}

pub(super) fn contradiction(images: &ImageRetention) -> Option<Finding> {
    let &ImageRetention { high_percent, low_percent, minimum_age, maximum_age, .. } = images;
    if low_percent >= high_percent {
        let message = format!("is {low_percent}, and must be less than imageGCHighThresholdPercent, {high_percent}");
        return Some(Finding::error("imageGCLowThresholdPercent", message));
    }
    let message = format!("must be longer than imageMinimumGCAge, {}", duration::Duration(minimum_age));
    maximum_age.filter(|&age| age <= minimum_age).map(|_| Finding::error("imageMaximumGCAge", message))
}
