//! Finding containers in a pod's status.

use k8s_openapi::api::core::v1::{ContainerStatus, PodStatus};

pub fn of_containers(pod: &PodStatus) -> impl Iterator<Item = &ContainerStatus> {
    let lists = [&pod.init_container_statuses, &pod.container_statuses, &pod.ephemeral_container_statuses];
    lists.into_iter().flatten().flatten()
}

/// A status puts the runtime's name before the id: `containerd://ID`.
pub fn runtime_id(id: &str) -> &str {
    id.split_once("://").map_or(id, |(_runtime, id)| id)
}
