//! How long pods get to stop when the machine shuts down.

use std::time::Duration;

use serde::Deserialize;

use super::Finding;
use super::settings::Source;

const BY_PRIORITY: &str = "shutdownGracePeriodByPodPriority";
const OF_CRITICAL: &str = "shutdownGracePeriodCriticalPods";
/// The lowest priority of the system's own classes.
const SYSTEM_CRITICAL: i32 = 2_000_000_000;

/// The pods from this priority up to that of the next stage stop together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShutdownStage {
    pub priority: i32,
    pub period: Duration,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    priority: i32,
    shutdown_grace_period_seconds: u32,
}

/// From the lowest priority up. With none, the node does not delay a shutdown.
pub(super) fn stages(source: &Source) -> Result<Vec<ShutdownStage>, Finding> {
    let (whole, of_critical) = (source.duration("shutdownGracePeriod", 0)?, source.duration(OF_CRITICAL, 0)?);
    let of_others = whole
        .checked_sub(of_critical)
        .ok_or_else(|| Finding::error(OF_CRITICAL, "cannot exceed shutdownGracePeriod"))?;
    let stage = |priority, period| ShutdownStage { priority, period };
    match source.get::<Vec<Written>>(BY_PRIORITY)? {
        None if whole.is_zero() => Ok(Vec::new()),
        None => Ok(vec![stage(0, of_others), stage(SYSTEM_CRITICAL, of_critical)]),
        Some(_) if !whole.is_zero() => Err(Finding::error(BY_PRIORITY, "cannot be set beside shutdownGracePeriod")),
        Some(written) => {
            let period = |it: &Written| Duration::from_secs(it.shutdown_grace_period_seconds.into());
            let mut stages: Vec<_> = written.iter().map(|it| stage(it.priority, period(it))).collect();
            stages.sort();
            Ok(stages)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kubelet::Settings;

    #[test]
    fn both_forms_give_stages_and_they_exclude_each_other() {
        let listed = json!([{"priority": 9, "shutdownGracePeriodSeconds": 5}, {"shutdownGracePeriodSeconds": 7}]);
        for (configuration, expected) in [
            (json!({"shutdownGracePeriod": "0s"}), Some(vec![])),
            (json!({"shutdownGracePeriod": "30s", OF_CRITICAL: "10s"}), Some(vec![(0, 20), (SYSTEM_CRITICAL, 10)])),
            (json!({BY_PRIORITY: listed}), Some(vec![(0, 7), (9, 5)])),
            (json!({OF_CRITICAL: "10s"}), None),
            (json!({"shutdownGracePeriod": "30s", BY_PRIORITY: listed}), None),
        ] {
            let stages = Settings::parse(&configuration).ok().map(|settings| settings.shutdown);
            let stages = stages.map(|all| Vec::from_iter(all.iter().map(|it| (it.priority, it.period.as_secs()))));
            assert_eq!(stages, expected, "{configuration}");
        }
    }
}
