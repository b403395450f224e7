//! Whether a node that is short of something still takes the pod.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Taint;

use super::placement::tolerates;
use crate::pod::resources::{QosClass, qos_class};
use crate::pod::{EVICTED, Failure, Pod};
use crate::pressure::Condition;

/// Short of memory alone, it takes those that the scheduler would still send.
pub fn check_pressure(pod: &Pod, conditions: &BTreeSet<Condition>) -> Result<(), Failure> {
    let is_welcome = |condition: &Condition| {
        let taint = Taint {
            key: "node.kubernetes.io/memory-pressure".into(),
            effect: "NoSchedule".into(),
            ..Default::default()
        };
        let is_tolerant = pod.spec.tolerations.iter().flatten().any(|toleration| tolerates(toleration, &taint));
        *condition == Condition::Memory && (is_tolerant || qos_class(pod) != QosClass::BestEffort)
    };
    if pod.is_critical() || conditions.iter().all(is_welcome) {
        return Ok(());
    }
    let names: Vec<_> = conditions.iter().map(|condition| condition.name()).collect();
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
            (vec![Condition::Memory], [false, true, true, true]),
            (vec![Condition::Memory, Condition::Disk], [false, false, false, true]),
            (vec![Condition::Pids], [false, false, false, true]),
        ];
        for (conditions, expected) in cases {
            let conditions = conditions.into_iter().collect();
            let admitted = specs.clone().map(|spec| check_pressure(&Pod::example(spec), &conditions).is_ok());
            assert_eq!(admitted, expected, "{conditions:?}");
        }
    }
}
