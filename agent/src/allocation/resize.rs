//! Tells apart the resources that a pod's spec asks for and those that it was granted.

use k8s_openapi::api::core::v1::{Container, ResourceRequirements};

use crate::pod::Pod;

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
