//! The order in which pods are evicted, which is the kubelet's.

use std::cmp::Reverse;

use super::signals::Resource;
use crate::pod::{Pod, resources};

/// The pod with the least of these goes first. `used` is `None` for one that could not be measured.
pub fn rank(pod: &Pod, resource: Resource, used: Option<u64>) -> impl Ord + use<> {
    let requested = i128::from(resources::peak_request(pod, resource.name()).units());
    let excess = used.map(|used| i128::from(used) - requested);
    // Nobody can request process ids, so there priority comes before all else.
    let is_within_request = (resource != Resource::Pids).then(|| excess.map(|excess| excess <= 0));
    (is_within_request, pod.spec.priority.unwrap_or(0), excess.map(Reverse))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn excess_then_priority_then_the_size_of_the_excess() {
        let pods = [
            ("within", -5, "100", Some(100)),
            ("thrifty", -5, "100", Some(10)),
            ("important", 9, "0", Some(900)),
            ("barely", 0, "500", Some(501)),
            ("greedy", 0, "10", Some(90)),
            ("unknown", 5, "0", None),
        ];
        let cases = [
            (Resource::Memory, "unknown greedy barely important within thrifty"),
            (Resource::Storage, "unknown greedy barely important within thrifty"),
            (Resource::Inodes, "unknown within thrifty barely greedy important"),
            (Resource::Pids, "within thrifty barely greedy unknown important"),
        ];
        for (resource, expected) in cases {
            let mut pods = pods;
            pods.sort_by_key(|&(_, priority, request, used)| {
                let resources = json!({"requests": {"memory": request, "ephemeral-storage": request}});
                let spec = json!({"priority": priority, "containers": [{"name": "c", "resources": resources}]});
                rank(&Pod::example(spec), resource, used)
            });
            assert_eq!(pods.map(|(name, ..)| name).join(" "), expected, "{resource:?}");
        }
    }
}
