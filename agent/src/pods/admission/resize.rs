//! Whether a pod may have the resources that its spec has changed to. Until then it keeps those it was granted.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{Container, ResourceRequirements};
use nodectl_cluster::quantity::Quantity;

use super::fit::check_room;
use crate::pod::{Failure, Pod};

/// The pod as it may run, and why that is not as `wanted`, if it is not.
pub fn grant(
    wanted: &Arc<Pod>,
    granted: &Pod,
    others: &[Arc<Pod>],
    allocatable: &BTreeMap<String, Quantity>,
) -> (Arc<Pod>, Option<Failure>) {
    let infeasible = |why: Failure| Failure::new("Infeasible", why.message);
    let obstacle = if wanted.spec.resources != granted.spec.resources {
        Some(Failure::new("Infeasible", super::unsupported("resizing spec.resources").message))
    } else {
        let deferred =
            || check_room(wanted, others, allocatable).err().map(|why| Failure::new("Deferred", why.message));
        check_room(wanted, &[], allocatable).err().map(infeasible).or_else(deferred)
    };
    let Some(obstacle) = obstacle else { return (wanted.clone(), None) };
    let mut pod = with_resources(wanted, |name| granted.container(name).map(|container| container.resources.clone()));
    pod.spec.resources.clone_from(&granted.spec.resources);
    (Arc::new(pod), Some(obstacle))
}

pub fn is_resized(wanted: &Pod, granted: &Pod) -> bool {
    let differs = |((_, new), (_, old)): ((_, &Container), (_, &Container))| new.resources != old.resources;
    wanted.spec.resources != granted.spec.resources || wanted.members().zip(granted.members()).any(differs)
}

/// What an earlier run of the agent had granted, which only the pod's status remembers.
pub fn as_reported(pod: &Pod) -> Pod {
    let status = |name: &str| pod.reported_containers().find(|status| status.name == name);
    with_resources(pod, |name| status(name)?.resources.clone().map(Some))
}

fn with_resources(pod: &Pod, of: impl Fn(&str) -> Option<Option<ResourceRequirements>>) -> Pod {
    let mut pod = pod.clone();
    for container in pod.spec.init_containers.iter_mut().flatten().chain(&mut pod.spec.containers) {
        container.resources = of(&container.name).unwrap_or_else(|| container.resources.take());
    }
    pod
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::pod::resources::peak_request;

    #[test]
    fn a_resize_is_granted_deferred_or_infeasible() {
        let asking = |cpu: &str| {
            Arc::new(Pod::example(json!({"containers": [{"name": "c", "resources": {"requests": {"cpu": cpu}}}]})))
        };
        let allocatable = [("cpu".into(), Quantity::from_units(4))].into();
        for (cpu, expected) in [("2", (2, None)), ("3", (1, Some("Deferred"))), ("5", (1, Some("Infeasible")))] {
            let (pod, obstacle) = grant(&asking(cpu), &asking("1"), &[asking("2")], &allocatable);
            let reason = obstacle.as_ref().map(|obstacle| obstacle.reason.as_str());
            assert_eq!((peak_request(&pod, "cpu").units(), reason), expected);
            assert_eq!(is_resized(&asking(cpu), &pod), obstacle.is_some());
        }
    }
}
