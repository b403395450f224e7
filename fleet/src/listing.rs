//! What the inventory said of a node last time. It tells a label that was taken out of the file from one that somebody
//! else has set, and how to reach a host that is no longer listed.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Taint;
use nodectl_cluster::config::{Arguments, SshDestination};
use nodectl_cluster::node_setup::{CONTROL_PLANE_ROLE, taint_text};
use serde::{Deserialize, Serialize};

use crate::protocol::NodeState;

/// In `kube-system`, with a key for each node. A node could write its own annotations, but not this.
pub const CONFIG_MAP: &str = "nodectl-inventory";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listing {
    pub ssh: Option<SshDestination>,
    pub labels: BTreeMap<String, String>,
    /// Unset, they are those of the node's role.
    pub taints: Option<Vec<Taint>>,
    pub kubelet_extra_args: Arguments,
}

/// What a Node has to change.
#[derive(Debug, Default, PartialEq)]
pub struct Marks {
    /// None takes one off.
    pub labels: BTreeMap<String, Option<String>>,
    pub added_taints: Vec<Taint>,
    pub removed_taints: Vec<Taint>,
}

impl Listing {
    pub fn marks_for(&self, node: &NodeState, last: &Self) -> Marks {
        let dropped =
            last.labels.keys().filter(|key| !self.labels.contains_key(*key) && node.labels.contains_key(*key));
        let due = self.labels.iter().filter(|(key, value)| node.labels.get(*key) != Some(value));
        let labels = dropped.map(|key| (key.clone(), None)).chain(due.map(|(key, it)| (key.clone(), Some(it.clone()))));
        let mut marks = Marks { labels: labels.collect(), ..Marks::default() };
        if self.taints.is_some() || last.taints.is_some() {
            let usual = Taint { key: CONTROL_PLANE_ROLE.into(), effect: "NoSchedule".into(), ..Taint::default() };
            let usual = Vec::from_iter(node.is_control_plane.then_some(usual));
            let [wanted, before] = [self, last].map(|listing| listing.taints.as_ref().unwrap_or(&usual));
            let has =
                |all: &[Taint], one: &Taint| all.iter().any(|it| is_alike(it, one) && value_of(it) == value_of(one));
            let is_ours = |taint: &Taint| before.iter().chain(wanted).any(|it| is_alike(it, taint));
            marks.added_taints = wanted.iter().filter(|taint| !has(&node.taints, taint)).cloned().collect();
            marks.removed_taints = node.taints.iter().filter(|it| is_ours(it) && !has(wanted, it)).cloned().collect();
        }
        marks
    }
}

impl Marks {
    pub fn lines(&self) -> Vec<String> {
        let label = |(key, value): (_, &Option<String>)| match value {
            Some(value) => format!("+ label {key}={value}"),
            None => format!("- label {key}"),
        };
        let removed = self.removed_taints.iter().map(|taint| format!("- taint {}", taint_text(taint)));
        let added = self.added_taints.iter().map(|taint| format!("+ taint {}", taint_text(taint)));
        self.labels.iter().map(label).chain(removed).chain(added).collect()
    }
}

/// A Node has one taint at most of each key and effect.
fn is_alike(one: &Taint, other: &Taint) -> bool {
    one.key == other.key && one.effect == other.effect
}

fn value_of(taint: &Taint) -> &str {
    taint.value.as_deref().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn listing(fields: serde_json::Value) -> Listing {
        serde_json::from_value(fields).unwrap()
    }

    fn node(is_control_plane: bool, fields: serde_json::Value) -> NodeState {
        let Listing { labels, taints, .. } = listing(fields);
        NodeState { is_control_plane, labels, taints: taints.unwrap_or_default(), ..NodeState::default() }
    }

    #[test]
    fn only_what_the_inventory_once_said_is_taken_off() {
        let (ours, theirs) = (json!({"key": "a", "effect": "NoSchedule"}), json!({"key": "b", "effect": "NoSchedule"}));
        let node = node(false, json!({"labels": {"old": "1", "theirs": "1", "rack": "a"}, "taints": [ours, theirs]}));
        let last = listing(json!({"labels": {"old": "1", "rack": "a"}, "taints": [ours]}));
        let marks = listing(json!({"labels": {"rack": "b"}})).marks_for(&node, &last);
        assert_eq!(marks.lines(), ["- label old", "+ label rack=b", "- taint a:NoSchedule"]);
    }

    #[test]
    fn a_control_planes_own_taint_follows_only_a_list() {
        let tainted = node(true, json!({"taints": [{"key": CONTROL_PLANE_ROLE, "effect": "NoSchedule"}]}));
        let (silent, none) = (Listing::default(), listing(json!({"taints": []})));
        assert_eq!(silent.marks_for(&node(true, json!({})), &silent), Marks::default());
        assert_eq!(none.marks_for(&tainted, &silent).removed_taints, tainted.taints);
        assert_eq!(silent.marks_for(&node(true, json!({})), &none).added_taints, tainted.taints);
    }

    #[test]
    fn a_taint_with_a_new_value_is_replaced() {
        let with = |value| json!({"taints": [{"key": "gpu", "value": value, "effect": "NoExecute"}]});
        let marks = listing(with("b")).marks_for(&node(false, with("a")), &Listing::default());
        assert_eq!(marks.lines(), ["- taint gpu=a:NoExecute", "+ taint gpu=b:NoExecute"]);
    }

    #[test]
    fn the_stored_format_opens() {
        let stored: Listing =
            serde_json::from_str(include_str!("../../testdata/stored/listing-format-1.json")).unwrap();
        assert_eq!(stored.ssh.unwrap().to_string(), "ops@w1.example:2222");
        assert_eq!((stored.labels.len(), stored.taints.unwrap().len()), (1, 1));
        assert_eq!(stored.kubelet_extra_args.get("max-pods"), Some("50"));
    }
}
