//! What an evicted pod is told. The first sentence and the annotations are what alerts and dashboards match.

use std::time::Duration;

use nodectl_cluster::quantity::Quantity;

use super::signals::Resource;
use super::tracker::MetThreshold;
use super::usage::Usage;
use crate::pod::{EVICTED, Failure, Pod, resources};
use crate::pods::Eviction;

/// What a hard threshold leaves a pod, and the least that a soft one does.
const SHORTEST_GRACE: Duration = Duration::from_secs(1);

pub fn eviction(threshold: &MetThreshold, pod: &Pod, usage: Option<&Usage>, soft_grace: Option<Duration>) -> Eviction {
    let MetThreshold { rule, observation } = threshold;
    let resource = threshold.resource().name();
    let is_in_bytes = matches!(threshold.resource(), Resource::Memory | Resource::Storage);
    let amount = |units| if is_in_bytes { Quantity::from_units(units).to_string() } else { units.to_string() };
    let (least, left) = (amount(rule.least.of(observation.whole)), amount(observation.left));
    let mut message = format!("The node was low on resource: {resource}. {left} was left, of {least} needed.");

    let (mut names, mut amounts) = (Vec::new(), Vec::new());
    for (name, used) in usage.iter().flat_map(|usage| &usage.containers).filter(|_| is_in_bytes) {
        // An ephemeral container can request nothing, and is not blamed for that.
        let Some((_, container)) = pod.members().find(|(_, container)| container.name == *name) else { continue };
        let (used, request) =
            (Quantity::from_units(*used), resources::request(container, resource).unwrap_or_default());
        if used > request {
            message += &format!(" Container {name} used {used} and requested {request}.");
            names.push(name.as_str());
            amounts.push(used.to_string());
        }
    }
    let annotations = [
        ("offending_containers", names.join(",")),
        ("offending_containers_usage", amounts.join(",")),
        ("starved_resource", resource.into()),
    ];
    let grace = if rule.is_hard() { Duration::ZERO } else { soft_grace.unwrap_or(Duration::MAX).min(pod.grace()) };
    Eviction {
        grace_override: Some(grace.max(SHORTEST_GRACE)),
        annotations: annotations.map(|(key, value)| (key.into(), value)).into(),
        ..Eviction::for_room(Failure::new(EVICTED, message))
    }
}

#[cfg(test)]
mod tests {
    use nodectl_cluster::kubelet::{Rule, Signal, Threshold};
    use serde_json::json;

    use super::*;
    use crate::eviction::signals::SignalObservation;

    fn threshold(signal: Signal, patience: u64) -> MetThreshold {
        let (least, patience) = (Threshold::Percent(50.0), Duration::from_secs(patience));
        MetThreshold {
            rule: Rule { signal, least, patience, margin: None },
            observation: SignalObservation { left: 1024, whole: 4096 },
        }
    }

    #[test]
    fn only_containers_above_their_request_offend() {
        let asking = |name| json!({"name": name, "resources": {"requests": {"memory": "1Ki"}}});
        let spec =
            json!({"containers": [asking("a"), asking("b"), {"name": "c"}], "ephemeralContainers": [{"name": "d"}]});
        let containers = [("a", 2048), ("b", 1024), ("c", 5), ("d", 9)].map(|(name, used)| (name.into(), used));
        let (pod, usage) = (Pod::example(spec), Usage { in_all: 0, containers: containers.into() });

        let Eviction { why, annotations, .. } = eviction(&threshold(Signal::Memory, 0), &pod, Some(&usage), None);
        let expected = "The node was low on resource: memory. 1Ki was left, of 2Ki needed. \
                        Container a used 2Ki and requested 1Ki. Container c used 5 and requested 0.";
        assert_eq!(why.message, expected);
        assert_eq!(annotations.into_values().collect::<Vec<_>>(), ["a,c", "2Ki,5", "memory"]);

        let Eviction { why, annotations, .. } = eviction(&threshold(Signal::NodeInodes, 0), &pod, Some(&usage), None);
        assert_eq!(why.message, "The node was low on resource: inodes. 1024 was left, of 2048 needed.");
        assert_eq!(annotations.into_values().collect::<Vec<_>>(), ["", "", "inodes"]);
    }

    #[test]
    fn only_a_soft_threshold_leaves_time_to_stop() {
        let pod = Pod::example(json!({"containers": []}));
        for (patience, most, expected) in [
            (0, Some(9), Some(1)),
            (5, Some(9), Some(9)),
            (5, Some(0), Some(1)),
            (5, Some(99), Some(30)),
            (5, None, Some(30)),
        ] {
            let eviction = eviction(&threshold(Signal::Pids, patience), &pod, None, most.map(Duration::from_secs));
            assert_eq!(eviction.grace_override, expected.map(Duration::from_secs));
        }
    }
}
