//! How a pod's devices are, by the word of their plugins and drivers.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Container, ResourceHealth, ResourceStatus};
use nodectl_cluster::kubelet::Feature;

use super::WorkerDeps;
use crate::dra;
use crate::pod::{Grant, claims};

pub fn is_told(deps: &WorkerDeps, grant: &Grant) -> bool {
    deps.machine.features.has(Feature::ResourceHealthStatus)
        && (claims::has_any(&grant.pod) || grant.assignment.devices().next().is_some())
}

/// By the container's name. As under the kubelet, only the main ones have it.
pub fn of(WorkerDeps { executor, .. }: &WorkerDeps, grant: &Grant) -> BTreeMap<String, Vec<ResourceStatus>> {
    let (inventory, reports) = (executor.containers.device_plugins.inventory(), executor.dra.health());
    let of_container = |container: &Container| {
        let of_plugins = grant.assignment.devices_of(&container.name).map(|(resource, share)| {
            let of_device = |id: &String| {
                let is_healthy = inventory.get(resource).and_then(|all| all.get(id)).is_some_and(|it| it.is_healthy);
                let health = Some(if is_healthy { "Healthy" } else { "Unhealthy" }.into());
                ResourceHealth { resource_id: id.clone(), health, message: None }
            };
            (resource.clone(), share.ids.iter().map(of_device).collect::<Vec<_>>())
        });
        let of_claims =
            dra::devices_of(&grant.pod, container).unwrap_or_default().into_iter().filter_map(|(used, devices)| {
                let name =
                    format!("claim:{}{}", used.alias?, used.request.map(|it| format!("/{it}")).unwrap_or_default());
                let by_id =
                    devices.iter().map(|device| reports.borrow().of(device)).map(|it| (it.resource_id.clone(), it));
                Some((name, BTreeMap::from_iter(by_id).into_values().collect()))
            });
        let some = of_plugins.chain(of_claims).filter(|(_, devices)| !devices.is_empty());
        some.map(|(name, devices)| ResourceStatus { name, resources: Some(devices) }).collect()
    };
    grant.pod.spec.containers.iter().map(|container| (container.name.clone(), of_container(container))).collect()
}
