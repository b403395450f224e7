//! When a node counts as short of something, and how it then treats its pods.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::settings::Source;
use super::{Finding, Settings};
use crate::duration;
use crate::quantity::Quantity;

/// Something of which a node can run out. Memory comes first, since it runs out fastest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub enum Signal {
    Memory,
    /// What is left below the limit on all pods together.
    AllocatableMemory,
    NodeBytes,
    NodeInodes,
    ImageBytes,
    ImageInodes,
    ContainerBytes,
    ContainerInodes,
    Pids,
}

impl Signal {
    const ALL: [Self; 9] = [
        Self::Memory,
        Self::AllocatableMemory,
        Self::NodeBytes,
        Self::NodeInodes,
        Self::ImageBytes,
        Self::ImageInodes,
        Self::ContainerBytes,
        Self::ContainerInodes,
        Self::Pids,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory.available",
            Self::AllocatableMemory => "allocatableMemory.available",
            Self::NodeBytes => "nodefs.available",
            Self::NodeInodes => "nodefs.inodesFree",
            Self::ImageBytes => "imagefs.available",
            Self::ImageInodes => "imagefs.inodesFree",
            Self::ContainerBytes => "containerfs.available",
            Self::ContainerInodes => "containerfs.inodesFree",
            Self::Pids => "pid.available",
        }
    }
}

impl From<Signal> for &str {
    fn from(signal: Signal) -> Self {
        signal.name()
    }
}

impl TryFrom<String> for Signal {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let unknown = || format!("{name:?} is none of the signals {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(|signal| signal.name() == name).ok_or_else(unknown)
    }
}

/// How little of something may be left: an amount, or a share of the whole.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Threshold {
    Amount(Quantity),
    Percent(f64),
}

impl Threshold {
    pub fn of(self, whole: u64) -> u64 {
        match self {
            Self::Amount(amount) => amount.units().unsigned_abs(),
            Self::Percent(percent) => (whole as f64 * percent / 100.0) as u64,
        }
    }

    fn is_off(self) -> bool {
        self.of(u64::MAX) == 0
    }
}

impl TryFrom<String> for Threshold {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parsed = match text.strip_suffix('%') {
            // Like 0%, it turns the signal off.
            Some("100") => Some(Self::Percent(0.0)),
            Some(number) => number.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).map(Self::Percent),
            None => text.parse().ok().map(Self::Amount),
        };
        parsed.ok_or_else(|| format!("{text:?} is neither a quantity nor a percentage"))
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Amount(amount) => amount.fmt(formatter),
            Self::Percent(percent) => write!(formatter, "{percent}%"),
        }
    }
}

impl From<Threshold> for String {
    fn from(threshold: Threshold) -> Self {
        threshold.to_string()
    }
}

/// All but `evictionHard`, which also bears on what is allocatable.
#[derive(Debug, Clone)]
pub struct Eviction {
    pub soft: BTreeMap<Signal, Threshold>,
    pub soft_grace_periods: BTreeMap<Signal, duration::Duration>,
    pub minimum_reclaim: BTreeMap<Signal, Threshold>,
    /// The most time to stop that a soft threshold leaves a pod. `None` for the pod's own grace period.
    pub max_pod_grace: Option<Duration>,
    /// How long a condition outlasts its cause.
    pub transition_period: Duration,
    pub merges_defaults: bool,
}

impl Default for Eviction {
    fn default() -> Self {
        Self {
            soft: BTreeMap::new(),
            soft_grace_periods: BTreeMap::new(),
            minimum_reclaim: BTreeMap::new(),
            max_pod_grace: Some(Duration::ZERO),
            transition_period: Duration::from_secs(300),
            merges_defaults: false,
        }
    }
}

/// One threshold, with all that is set for it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rule {
    pub signal: Signal,
    pub least: Threshold,
    /// How long there may be less before a pod is evicted.
    pub patience: Duration,
    /// How much more than `least` there must be again before evictions end.
    pub margin: Option<Threshold>,
}

impl Rule {
    pub fn is_hard(&self) -> bool {
        self.patience.is_zero()
    }
}

impl Settings {
    /// The thresholds that are on, the most urgent first.
    pub fn eviction_rules(&self) -> Vec<Rule> {
        let Eviction { soft, soft_grace_periods, minimum_reclaim, .. } = &self.eviction;
        let mut rules = Vec::new();
        for signal in Signal::ALL {
            let hard = self.pressure_thresholds.get(signal.name()).map(|&least| (least, Duration::ZERO));
            let soft = soft.get(&signal).zip(soft_grace_periods.get(&signal)).map(|(&least, grace)| (least, grace.0));
            for (least, patience) in hard.into_iter().chain(soft).filter(|(least, _)| !least.is_off()) {
                let rule = Rule { signal, least, patience, margin: minimum_reclaim.get(&signal).copied() };
                rules.push(rule);
                if signal == Signal::Memory && rule.is_hard() && self.enforces_allocatable {
                    rules.push(Rule { signal: Signal::AllocatableMemory, ..rule });
                }
            }
        }
        rules.sort_by_key(|rule| !rule.is_hard());
        rules
    }
}

pub(super) fn default_thresholds() -> BTreeMap<String, Threshold> {
    let defaults = [
        (Signal::Memory, Threshold::Amount(Quantity::from_units(100 << 20))),
        (Signal::NodeBytes, Threshold::Percent(10.0)),
        (Signal::NodeInodes, Threshold::Percent(5.0)),
        (Signal::ImageBytes, Threshold::Percent(15.0)),
        (Signal::ImageInodes, Threshold::Percent(5.0)),
    ];
    defaults.map(|(signal, least)| (signal.name().into(), least)).into()
}

/// Changes what `source` sets, and leaves the rest.
pub(super) fn amend(settings: &mut Settings, source: &Source) -> Result<(), Finding> {
    let Settings { pressure_thresholds, eviction, .. } = settings;
    let merges_defaults = source.get("mergeDefaultEvictionSettings")? == Some(true);
    eviction.merges_defaults |= merges_defaults;
    if let Some(hard) = source.even_if_zero::<BTreeMap<Signal, Threshold>>("evictionHard")? {
        pressure_thresholds.retain(|_, _| merges_defaults);
        pressure_thresholds.extend(hard.into_iter().map(|(signal, least)| (signal.name().into(), least)));
    }
    source.amend("evictionSoft", &mut eviction.soft)?;
    source.amend("evictionSoftGracePeriod", &mut eviction.soft_grace_periods)?;
    source.amend("evictionMinimumReclaim", &mut eviction.minimum_reclaim)?;
    if let Some(seconds) = source.even_if_zero::<i32>("evictionMaxPodGracePeriod")? {
        eviction.max_pod_grace = seconds.try_into().ok().map(Duration::from_secs);
    }
    source.amend_duration("evictionPressureTransitionPeriod", &mut eviction.transition_period)
}

pub(super) fn contradiction(eviction: &Eviction) -> Option<Finding> {
    let mut in_use = eviction.soft.iter().filter(|(_, least)| !least.is_off());
    let (signal, _) = in_use.find(|(signal, _)| !eviction.soft_grace_periods.contains_key(signal))?;
    Some(Finding::error("evictionSoftGracePeriod", format!("must have {}, since evictionSoft has it", signal.name())))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn rules(configuration: &Value) -> String {
        let describe = |Rule { signal, least, patience, margin }| {
            let margin = margin.map(|margin| format!("+{margin}")).unwrap_or_default();
            format!("{signal:?}<{least}{margin}/{}", patience.as_secs())
        };
        let rules = Settings::parse(configuration).unwrap().eviction_rules();
        rules.into_iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_defaults_hold_until_one_threshold_is_named() {
        let disks = "NodeBytes<10%/0 NodeInodes<5%/0 ImageBytes<15%/0 ImageInodes<5%/0";
        let cases = [
            (json!({}), format!("Memory<100Mi/0 AllocatableMemory<100Mi/0 {disks}")),
            (json!({"enforceNodeAllocatable": []}), format!("Memory<100Mi/0 {disks}")),
            (json!({"evictionHard": {}}), String::new()),
            (json!({"evictionHard": {"nodefs.available": "0%", "imagefs.available": "100%"}}), String::new()),
            (json!({"evictionHard": {"pid.available": "500"}}), "Pids<500/0".into()),
            (
                json!({"evictionHard": {"memory.available": "0%", "pid.available": "1%"}, "mergeDefaultEvictionSettings": true}),
                format!("{disks} Pids<1%/0"),
            ),
            (
                json!({
                    "evictionHard": {"nodefs.available": "1Gi"},
                    "evictionSoft": {"memory.available": "1Gi", "nodefs.available": "2Gi"},
                    "evictionSoftGracePeriod": {"memory.available": "1m", "nodefs.available": "2m"},
                    "evictionMinimumReclaim": {"nodefs.available": "5%"},
                }),
                "NodeBytes<1Gi+5%/0 Memory<1Gi/60 NodeBytes<2Gi+5%/120".into(),
            ),
        ];
        for (configuration, expected) in cases {
            assert_eq!(rules(&configuration), expected, "{configuration}");
        }
    }
}
