//! How often each control plane takes a snapshot, and how many it keeps.

use std::collections::BTreeMap;

use crate::duration::Duration;
use crate::fault::Fault;
use crate::stored::POD_NETWORK;

const SHORTEST_INTERVAL: Duration = Duration::seconds(1);
const MOST_KEPT: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SnapshotSchedule {
    pub interval: Duration,
    pub kept: usize,
}

impl SnapshotSchedule {
    /// Its keys in `nodectl-config`.
    pub const INTERVAL: &str = "snapshotInterval";
    pub const KEPT: &str = "snapshotsKept";
    pub const OF_NEW_CLUSTERS: Self = Self { interval: Duration::hours(6), kept: 8 };

    /// None where the cluster wants no snapshots: it names no interval, or one of 0.
    pub fn of(data: &BTreeMap<String, String>) -> Result<Option<Self>, Fault> {
        let placed = |key| move |fault: Fault| fault.about(key).at(format!("the ConfigMap {}", POD_NETWORK.config_map));
        let interval = data.get(Self::INTERVAL).map(|text| Self::parse_interval(text)).transpose();
        let Some(interval) = interval.map_err(placed(Self::INTERVAL))?.filter(|interval| !interval.is_zero()) else {
            return Ok(None);
        };
        let kept = data.get(Self::KEPT).map(|text| Self::parse_kept(text)).transpose().map_err(placed(Self::KEPT))?;
        Ok(Some(Self { interval, kept: kept.unwrap_or(Self::OF_NEW_CLUSTERS.kept) }))
    }

    pub fn parse_interval(text: &str) -> Result<Duration, Fault> {
        let interval: Duration = text.trim().parse()?;
        if !interval.is_zero() && interval.0 < SHORTEST_INTERVAL.0 {
            return Err(
                Fault::new(format!("{interval} is shorter than {SHORTEST_INTERVAL}")).help("0 turns snapshots off")
            );
        }
        Ok(interval)
    }

    pub fn parse_kept(text: &str) -> Result<usize, Fault> {
        let kept = text.trim().parse().ok().filter(|kept| (1..=MOST_KEPT).contains(kept));
        kept.ok_or_else(|| Fault::new(format!("{text:?} is not a number from 1 to {MOST_KEPT}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_interval_turns_them_on_and_a_mistake_is_named() {
        let of = |interval: &str, kept: &str| {
            let entries = [(SnapshotSchedule::INTERVAL, interval), (SnapshotSchedule::KEPT, kept)];
            let given = entries.into_iter().filter(|(_, value)| !value.is_empty());
            SnapshotSchedule::of(&given.map(|(key, value)| (key.into(), value.into())).collect())
        };
        assert_eq!((of("", "3"), of("0", "3")), (Ok(None), Ok(None)));
        assert_eq!(of("1h\n", ""), Ok(Some(SnapshotSchedule { interval: Duration::hours(1), kept: 8 })));
        assert!(of("1h", "0").unwrap_err().message.starts_with("snapshotsKept: \"0\" is not a number"));
        assert!(of("daily", "").unwrap_err().message.starts_with("snapshotInterval: "));
    }
}
