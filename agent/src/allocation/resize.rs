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

/// What an earlier run of the agent had granted, which only the pod's status remembers. `None` if that is as asked.
pub fn as_reported(pod: &Pod) -> Option<Pod> {
    let reported = |name: &str| pod.reported_containers().find(|status| status.name == name)?.resources.as_ref();
    let differs = |it: &Container| reported(&it.name).is_some_and(|granted| it.resources.as_ref() != Some(granted));
    let is_resized = pod.members().any(|(_, container)| differs(container));
    is_resized.then(|| with_resources(pod, |name| reported(name).cloned().map(Some)))
}

fn with_resources(pod: &Pod, of: impl Fn(&str) -> Option<Option<ResourceRequirements>>) -> Pod {
    let mut pod = pod.clone();
    for container in pod.spec.init_containers.iter_mut().flatten().chain(&mut pod.spec.containers) {
        container.resources = of(&container.name).unwrap_or_else(|| container.resources.take());
    }
    pod
}
