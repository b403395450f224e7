//! Whether a node is one that a pod or a PersistentVolume asks for.

use k8s_openapi::api::core::v1::{Node, NodeSelector, NodeSelectorRequirement};

pub fn selects(selector: &NodeSelector, node: &Node) -> bool {
    let label = |key: &str| node.metadata.labels.as_ref()?.get(key);
    selector.node_selector_terms.iter().any(|term| {
        let by_label = term.match_expressions.iter().flatten().map(|rule| holds(rule, label(&rule.key)));
        let by_name = term.match_fields.iter().flatten().map(|rule| holds(rule, node.metadata.name.as_ref()));
        by_label.chain(by_name).reduce(|all, this| all && this).unwrap_or(false)
    })
}

fn holds(rule: &NodeSelectorRequirement, value: Option<&String>) -> bool {
    let values = rule.values.as_deref().unwrap_or_default();
    let number = |text: Option<&String>| text?.parse::<i64>().ok();
    let numbers = number(value).zip(number(values.first()));
    match rule.operator.as_str() {
        "In" => value.is_some_and(|value| values.contains(value)),
        "NotIn" => value.is_none_or(|value| !values.contains(value)),
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers.is_some_and(|(value, bound)| value > bound),
        "Lt" => numbers.is_some_and(|(value, bound)| value < bound),
        _ => false,
    }
}
