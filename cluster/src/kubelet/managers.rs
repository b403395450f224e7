//! The settings of the CPU, memory and topology managers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::settings::Source;
use super::{Finding, IdSet, Settings, Severity};
use crate::quantity::Quantity;

const CPU_OPTIONS: &str = "cpuManagerPolicyOptions";
const TOPOLOGY_OPTIONS: &str = "topologyManagerPolicyOptions";
const MOST_NUMA_NODES: &str = "max-allowable-numa-nodes";
const DEFAULT_MOST_NUMA_NODES: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Managers {
    pub has_static_cpus: bool,
    /// `reservedSystemCPUs`
    pub reserved_cpus: IdSet,
    pub has_static_memory: bool,
    pub reserved_memory: Vec<MemoryReservation>,
    pub topology_policy: TopologyPolicy,
    pub aligns_whole_pods: bool,
    /// As they were written. [`Self::has`] reads them.
    pub cpu_options: BTreeMap<String, String>,
    pub topology_options: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MemoryReservation {
    #[serde(default)]
    pub numa_node: u16,
    /// Of `memory`, and of each size of huge pages.
    pub limits: BTreeMap<String, Quantity>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TopologyPolicy {
    #[default]
    None,
    BestEffort,
    Restricted,
    SingleNumaNode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PolicyOption {
    FullCoresOnly,
    DistributeAcrossNuma,
    StrictReservation,
    AlignByUncoreCache,
    PreferClosestNumaNodes,
}

const OPTIONS: [(PolicyOption, &str, &str); 5] = [
    (PolicyOption::FullCoresOnly, CPU_OPTIONS, "full-pcpus-only"),
    (PolicyOption::DistributeAcrossNuma, CPU_OPTIONS, "distribute-cpus-across-numa"),
    (PolicyOption::StrictReservation, CPU_OPTIONS, "strict-cpu-reservation"),
    (PolicyOption::AlignByUncoreCache, CPU_OPTIONS, "prefer-align-cpus-by-uncorecache"),
    (PolicyOption::PreferClosestNumaNodes, TOPOLOGY_OPTIONS, "prefer-closest-numa-nodes"),
];

impl Managers {
    pub fn has(&self, option: PolicyOption) -> bool {
        let is_it = |field, name| OPTIONS.contains(&(option, field, name));
        self.options().any(|(field, name, value)| is_it(field, name) && boolean(value) == Some(true))
    }

    /// The topology manager tries every set of NUMA nodes, so it works only on a machine that has few.
    pub fn most_numa_nodes(&self) -> usize {
        let given = self.topology_options.get(MOST_NUMA_NODES).and_then(|most| most.parse().ok());
        given.unwrap_or(DEFAULT_MOST_NUMA_NODES)
    }

    /// Whether any of the three is at work.
    pub fn are_on(&self) -> bool {
        self.has_static_cpus || self.has_static_memory || self.topology_policy != TopologyPolicy::None
    }

    /// Each with its field.
    fn options(&self) -> impl Iterator<Item = (&'static str, &str, &str)> {
        let fields = [(CPU_OPTIONS, &self.cpu_options), (TOPOLOGY_OPTIONS, &self.topology_options)];
        fields.into_iter().flat_map(|(field, all)| all.iter().map(move |(name, value)| (field, &**name, &**value)))
    }
}

pub(super) fn amend(Settings { managers, reserved, .. }: &mut Settings, source: &Source) -> Result<(), Finding> {
    let is = |field, word, before| Ok::<_, Finding>(source.get::<String>(field)?.map_or(before, |it| it == word));
    managers.has_static_cpus = is("cpuManagerPolicy", "static", managers.has_static_cpus)?;
    managers.has_static_memory = is("memoryManagerPolicy", "Static", managers.has_static_memory)?;
    managers.aligns_whole_pods = is("topologyManagerScope", "pod", managers.aligns_whole_pods)?;
    managers.topology_policy = source.get("topologyManagerPolicy")?.unwrap_or(managers.topology_policy);
    source.amend(CPU_OPTIONS, &mut managers.cpu_options)?;
    source.amend(TOPOLOGY_OPTIONS, &mut managers.topology_options)?;
    source.amend("reservedMemory", &mut managers.reserved_memory)?;
    source.amend("reservedSystemCPUs", &mut managers.reserved_cpus)?;
    if !managers.reserved_cpus.is_empty() {
        reserved.insert("cpu".into(), Quantity::from_units(managers.reserved_cpus.len() as u64));
    }
    Ok(())
}

pub(super) fn contradictions(Settings { managers, reserved, .. }: &Settings) -> Vec<Finding> {
    let mut findings: Vec<_> = managers.options().filter_map(check_option).collect();
    let mut refuse = |holds: bool, field, message| findings.extend(holds.then(|| Finding::error(field, message)));
    refuse(
        managers.has_static_cpus && reserved.get("cpu").is_none_or(|cpu| *cpu == Quantity::ZERO),
        "cpuManagerPolicy",
        "static needs processors for the system: set reservedSystemCPUs, or cpu in kubeReserved or systemReserved",
    );
    refuse(!managers.has_static_cpus && !managers.cpu_options.is_empty(), CPU_OPTIONS, "need cpuManagerPolicy: static");
    refuse(
        managers.has(PolicyOption::AlignByUncoreCache) && managers.has(PolicyOption::DistributeAcrossNuma),
        CPU_OPTIONS,
        "cannot have both prefer-align-cpus-by-uncorecache and distribute-cpus-across-numa",
    );
    refuse(
        managers.has_static_memory && managers.reserved_memory.is_empty(),
        "memoryManagerPolicy",
        "Static needs reservedMemory",
    );
    findings
}

fn check_option((field, name, value): (&str, &str, &str)) -> Option<Finding> {
    let path = format!("{field}.{name}");
    if (field, name) == (TOPOLOGY_OPTIONS, MOST_NUMA_NODES) {
        let is_valid = value.parse().is_ok_and(|most: usize| most >= DEFAULT_MOST_NUMA_NODES);
        (!is_valid).then(|| Finding::error(path, format!("must be a whole number, at least 8, not {value:?}")))
    } else if OPTIONS.iter().any(|option| (option.1, option.2) == (field, name)) {
        boolean(value).is_none().then(|| Finding::error(path, format!("must be true or false, not {value:?}")))
    } else if matches!(name, "align-by-socket" | "distribute-cpus-across-cores") {
        Some(Finding::not_honoured(path, Severity::Error))
    } else {
        Some(Finding::error(path, "is not an option of that policy"))
    }
}

/// In the spellings that the kubelet takes.
pub(super) fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "t" | "T" | "1" => Some(true),
        "false" | "False" | "FALSE" | "f" | "F" | "0" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kubelet::review;

    #[test]
    fn the_first_processor_alone_can_be_reserved_and_replaces_the_other_reservations() {
        let settings = Settings::parse(&json!({"reservedSystemCPUs": "0", "kubeReserved": {"cpu": "3"}})).unwrap();
        assert_eq!(settings.reserved["cpu"].units(), 1);
    }

    #[test]
    fn what_a_policy_lacks_or_does_not_know_is_named() {
        let with = |options| json!({"cpuManagerPolicy": "static", "reservedSystemCPUs": "0", CPU_OPTIONS: options});
        for (configuration, start) in [
            (json!({"cpuManagerPolicy": "static"}), "cpuManagerPolicy static needs processors"),
            (json!({"reservedSystemCPUs": "one"}), "reservedSystemCPUs is not valid"),
            (json!({"memoryManagerPolicy": "Static"}), "memoryManagerPolicy Static needs reservedMemory"),
            (json!({CPU_OPTIONS: {"full-pcpus-only": "true"}}), "cpuManagerPolicyOptions need cpuManagerPolicy"),
            (with(json!({"full-pcpus-only": "yes"})), "cpuManagerPolicyOptions.full-pcpus-only must be true or"),
            (with(json!({"full-cpus-only": "true"})), "cpuManagerPolicyOptions.full-cpus-only is not an option"),
            (with(json!({"align-by-socket": "true"})), "cpuManagerPolicyOptions.align-by-socket is not honoured"),
        ] {
            let findings = review(&configuration, &[]);
            assert!(matches!(&findings[..], [only] if only.to_string().starts_with(start)), "{findings:?}");
        }
    }
}
