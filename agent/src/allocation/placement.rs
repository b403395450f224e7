//! Whether this is a node that the pod asked for.

use k8s_openapi::api::core::v1::{Node, PodSpec, Taint, Toleration};

use crate::pod::{Failure, affinity};

pub fn check_os(spec: &PodSpec) -> Result<(), Failure> {
    if spec.os.as_ref().is_some_and(|os| os.name != "linux") {
        return Err(Failure::new("PodOSNotSupported", "Failed to admit pod as the OS field doesn't match node OS"));
    }
    Ok(())
}

pub fn check_placement(spec: &PodSpec, node: &Node) -> Result<(), Failure> {
    let failed = |predicate, why| Err(Failure::new(predicate, format!("Predicate {predicate} failed: node(s) {why}")));
    let mut taints = node.spec.iter().flat_map(|spec| spec.taints.iter().flatten());
    let is_tolerated = |taint| spec.tolerations.iter().flatten().any(|toleration| tolerates(toleration, taint));
    if !selects(spec, node) {
        failed("NodeAffinity", "didn't match Pod's node affinity/selector")
    } else if taints.any(|taint| taint.effect == "NoExecute" && !is_tolerated(taint)) {
        failed("TaintToleration", "had taints that the pod didn't tolerate")
    } else {
        Ok(())
    }
}

/// An operator that compares numbers is left to the scheduler and the eviction controller.
pub fn tolerates(toleration: &Toleration, taint: &Taint) -> bool {
    let text = |field: &Option<String>| field.clone().unwrap_or_default();
    let covers = |field, value: &String| text(field).is_empty() || text(field) == *value;
    let compares_values = matches!(toleration.operator.as_deref(), None | Some("" | "Equal"));
    covers(&toleration.effect, &taint.effect)
        && covers(&toleration.key, &taint.key)
        && (!compares_values || text(&toleration.value) == text(&taint.value))
}

fn selects(spec: &PodSpec, node: &Node) -> bool {
    let label = |key: &str| node.metadata.labels.as_ref()?.get(key);
    let affinity = spec.affinity.as_ref().and_then(|affinity| affinity.node_affinity.as_ref());
    let required = affinity.and_then(|affinity| affinity.required_during_scheduling_ignored_during_execution.as_ref());
    spec.node_selector.iter().flatten().all(|(key, value)| label(key) == Some(value))
        && required.is_none_or(|selector| affinity::selects(selector, node))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::pod::Pod;

    #[test]
    fn one_whole_term_must_match() {
        let node = serde_json::from_value(json!({"metadata": {"name": "n", "labels": {"size": "10"}}})).unwrap();
        let rule =
            |key: &str, operator: &str, value: &str| json!({"key": key, "operator": operator, "values": [value]});
        let cases = [
            (json!([{"matchFields": [rule("metadata.name", "In", "n")]}]), true),
            (json!([{}, {"matchExpressions": [rule("size", "Gt", "9"), rule("zone", "NotIn", "a")]}]), true),
            (json!([{"matchExpressions": [rule("size", "Gt", "9"), rule("zone", "In", "a")]}]), false),
            (json!([{}]), false),
        ];
        for (terms, expected) in cases {
            let required = json!({"nodeSelectorTerms": terms});
            let affinity = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}});
            assert_eq!(selects(&Pod::example(json!({"affinity": affinity})).spec, &node), expected, "{terms}");
        }
    }
}
