//! Whether a node that is short of something still takes the pod.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Taint;

use super::placement::tolerates;
use crate::pod::resources::{QosClass, qos_class};
use crate::pod::{EVICTED, Failure, Pod};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pressure {
    Memory,
    Disk,
    Pids,
}

/// Those that the node is under. `None` until it has been looked at.
pub type Pressures = Option<BTreeSet<Pressure>>;

impl Pressure {
    /// That of the Node's condition.
    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "MemoryPressure",
            Self::Disk => "DiskPressure",
            Self::Pids => "PIDPressure",
        }
    }
}

/// Short of memory alone, it takes those that the scheduler would still send.
pub fn check_pressure(pod: &Pod, pressures: &BTreeSet<Pressure>) -> Result<(), Failure> {
    let is_welcome = |pressure: &Pressure| {
        let taint = Taint {
            key: "node.kubernetes.io/memory-pressure".into(),
            effect: "NoSchedule".into(),
            ..Default::default()
        };
        let is_tolerant = pod.spec.tolerations.iter().flatten().any(|toleration| tolerates(toleration, &taint));
        *pressure == Pressure::Memory && (is_tolerant || qos_class(pod) != QosClass::BestEffort)
    };
    if pod.is_critical() || pressures.iter().all(is_welcome) {
        return Ok(());
    }
    let names: Vec<_> = pressures.iter().map(|pressure| pressure.name()).collect();
    Err(Failure::new(EVICTED, format!("the node is under {}", names.join(" and "))))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_memory_pressure_lets_ordinary_pods_in() {
        let specs = [
            json!({"containers": [{"name": "c"}]}),
            json!({"containers": [{"name": "c"}], "tolerations": [{"operator": "Exists"}]}),
            json!({"containers": [{"name": "c", "resources": {"requests": {"cpu": "1"}}}]}),
            json!({"containers": [{"name": "c"}], "priority": 2_000_000_000}),
        ];
        let cases = [
            (vec![], [true, true, true, true]),
            (vec![Pressure::Memory], [false, true, true, true]),
            (vec![Pressure::Memory, Pressure::Disk], [false, false, false, true]),
            (vec![Pressure::Pids], [false, false, false, true]),
        ];
        for (pressures, expected) in cases {
            let pressures = pressures.into_iter().collect();
            let admitted = specs.clone().map(|spec| check_pressure(&Pod::example(spec), &pressures).is_ok());
            assert_eq!(admitted, expected, "{pressures:?}");
        }
    }
}
