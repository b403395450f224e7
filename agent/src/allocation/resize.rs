//! Tells apart the resources that a pod's spec asks for and those that it was granted.

use k8s_openapi::api::core::v1::{Container, ResourceRequirements};

use nodectl_cluster::kubelet::Feature;

use super::Policy;
use super::providers::Providers;
use crate::pod::resources::{can_be_pinned, limit, may_swap, request};
use crate::pod::{Failure, Pod};

const POD_LEVEL: Feature = Feature::InPlacePodLevelResourcesVerticalScaling;

/// The latest version of a pod, with the resources that it was granted before.
pub fn with_resources_of(wanted: &Pod, granted: &Pod) -> Pod {
    let mut pod = with_resources(wanted, |name| granted.container(name).map(|container| container.resources.clone()));
    pod.spec.resources.clone_from(&granted.spec.resources);
    pod
}

pub fn is_resized(wanted: &Pod, granted: &Pod) -> bool {
    let differs = |((_, new), (_, old)): ((_, &Container), (_, &Container))| new.resources != old.resources;
    wanted.spec.resources != granted.spec.resources || wanted.members().zip(granted.members()).any(differs)
}

/// Refuses a change that no amount of room would allow.
pub fn check_feasible(wanted: &Pod, granted: &Pod, providers: &Providers, policy: &Policy) -> Result<(), Failure> {
    let pairs = || wanted.members().zip(granted.members()).map(|((_, new), (_, old))| (new, old));
    let changes = |resource| pairs().any(|(new, old)| request(new, resource) != request(old, resource));
    let swaps_in_place = |(new, old): (&Container, &Container)| {
        let mut policies = new.resize_policy.iter().flatten();
        let restarts = policies.any(|it| it.resource_name == "memory" && it.restart_policy == "RestartContainer");
        let amounts = |it| (request(it, "memory"), limit(it, "memory"));
        !restarts && amounts(new) != amounts(old) && (may_swap(wanted, new) || may_swap(granted, old))
    };
    let message = if wanted.spec.resources != granted.spec.resources && !policy.features.has(POD_LEVEL) {
        "InPlacePodLevelResourcesVerticalScaling is disabled"
    } else if policy.has_limited_swap && pairs().any(swaps_in_place) {
        "In-place resize of containers with swap is not supported."
    } else if providers.cpus.is_some() && can_be_pinned(granted) && changes("cpu") {
        "Resize is infeasible for Guaranteed Pods alongside CPU Manager policy \"static\""
    } else if providers.memory.is_some() && can_be_pinned(granted) && changes("memory") {
        "Resize is infeasible for Guaranteed Pods alongside Memory Manager policy \"Static\""
    } else {
        return Ok(());
    };
    Err(Failure::new("Infeasible", message))
}

/// What an earlier run of the agent had granted, which only the pod's status remembers. `None` if that is as asked.
pub fn as_reported(pod: &Pod) -> Option<Pod> {
    let reported = |name: &str| pod.reported_containers().find(|status| status.name == name)?.resources.as_ref();
    let differs = |it: &Container| reported(&it.name).is_some_and(|granted| it.resources.as_ref() != Some(granted));
    let of_pod = pod.spec.resources.as_ref().map(|asked| pod.api_status.resources.as_ref().unwrap_or(asked));
    if of_pod == pod.spec.resources.as_ref() && !pod.members().any(|(_, container)| differs(container)) {
        return None;
    }
    let mut granted = with_resources(pod, |name| reported(name).cloned().map(Some));
    granted.spec.resources = of_pod.cloned();
    Some(granted)
}

fn with_resources(pod: &Pod, of: impl Fn(&str) -> Option<Option<ResourceRequirements>>) -> Pod {
    let mut pod = pod.clone();
    for container in pod.spec.init_containers.iter_mut().flatten().chain(&mut pod.spec.containers) {
        container.resources = of(&container.name).unwrap_or_else(|| container.resources.take());
    }
    pod
}
