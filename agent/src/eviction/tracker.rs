//! Follows each threshold through time. Nothing here touches the machine or the clock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use nodectl_cluster::kubelet::{Rule, Signal};
use tokio::time::Instant;

use super::signals::{Resource, SignalObservation};
use crate::allocation::Pressure;

/// A threshold that has been crossed for longer than its grace period.
#[derive(Debug, Clone, Copy)]
pub struct MetThreshold {
    pub rule: Rule,
    pub observation: SignalObservation,
}

impl MetThreshold {
    pub fn resource(&self) -> Resource {
        Resource::of(self.rule.signal)
    }

    pub fn is_resolved_by(&self, observation: SignalObservation) -> bool {
        observation.left >= goal(&self.rule, observation.whole)
    }
}

pub struct Tracker {
    /// The most urgent first.
    rules: Vec<(Rule, ThresholdState)>,
    transition_period: Duration,
    last_crossed: BTreeMap<Pressure, Instant>,
}

#[derive(Clone, Copy)]
enum ThresholdState {
    Kept,
    Crossed { since: Instant },
    Met,
}

impl Tracker {
    pub fn new(rules: Vec<Rule>, transition_period: Duration) -> Self {
        let rules = rules.into_iter().map(|rule| (rule, ThresholdState::Kept)).collect();
        Self { rules, transition_period, last_crossed: BTreeMap::new() }
    }

    /// Takes a reading for each threshold, and gives the most urgent one that is met.
    pub fn update(&mut self, read: impl Fn(Signal) -> Option<SignalObservation>, now: Instant) -> Option<MetThreshold> {
        let mut threshold = None;
        for (rule, state) in &mut self.rules {
            let needed = |whole| match state {
                ThresholdState::Met => goal(rule, whole),
                ThresholdState::Kept | ThresholdState::Crossed { .. } => rule.least.of(whole),
            };
            let Some(observation) =
                read(rule.signal).filter(|observation| observation.left < needed(observation.whole))
            else {
                *state = ThresholdState::Kept;
                continue;
            };
            self.last_crossed.insert(Resource::of(rule.signal).condition(), now);
            *state = match *state {
                ThresholdState::Kept if !rule.is_hard() => ThresholdState::Crossed { since: now },
                ThresholdState::Crossed { since } if now - since < rule.patience => continue,
                _ => {
                    threshold.get_or_insert(MetThreshold { rule: *rule, observation });
                    ThresholdState::Met
                }
            };
        }
        threshold
    }

    /// A condition holds from the first crossing, whatever its grace period, until a while after the last.
    pub fn conditions(&self, now: Instant) -> BTreeSet<Pressure> {
        let recent = self.last_crossed.iter().filter(|&(_, &at)| now - at < self.transition_period);
        recent.map(|(&condition, _)| condition).collect()
    }
}

/// How much must be left again before evictions end.
fn goal(rule: &Rule, whole: u64) -> u64 {
    rule.least.of(whole).saturating_add(rule.margin.map_or(0, |margin| margin.of(whole)))
}

#[cfg(test)]
mod tests {
    use nodectl_cluster::kubelet::Settings;
    use serde_json::json;

    use super::*;

    #[test]
    fn grace_periods_margins_and_the_transition_period_each_hold_something_back() {
        let settings = Settings::parse(&json!({
            "evictionHard": {"nodefs.available": "10%", "pid.available": "10%"},
            "evictionSoft": {"nodefs.available": "30"},
            "evictionSoftGracePeriod": {"nodefs.available": "10s"},
            "evictionMinimumReclaim": {"nodefs.available": "5"},
        }));
        let mut tracker = Tracker::new(settings.unwrap().eviction_rules(), Duration::from_secs(20));
        let (soft, hard) = (Some(false), Some(true));
        let steps = [
            (0, 30, None, false),
            (1, 29, None, true),
            (9, 31, None, true),
            (10, 29, None, true),
            (19, 29, None, true),
            (20, 29, soft, true),
            (21, 9, hard, true),
            (22, 14, hard, true),
            (23, 15, soft, true),
            (24, 34, soft, true),
            (25, 35, None, true),
            (43, 30, None, true),
            (44, 30, None, false),
        ];
        let start = Instant::now();
        for (second, left, is_hard, is_short) in steps {
            let now = start + Duration::from_secs(second);
            let threshold = tracker
                .update(|signal| (signal != Signal::Pids).then_some(SignalObservation { left, whole: 100 }), now);
            assert_eq!(threshold.map(|threshold| threshold.rule.is_hard()), is_hard, "at {second}");
            assert_eq!(
                tracker.conditions(now),
                is_short.then_some(Pressure::Disk).into_iter().collect(),
                "at {second}"
            );
        }
    }
}
