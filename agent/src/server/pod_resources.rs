//! The socket on which monitors learn which container has which devices, processors and memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::kubelet::IdSet;
use tonic::{Request, Response, Status};

use self::wire::pod_resources_lister_server::{PodResourcesLister, PodResourcesListerServer};
use crate::allocation::{Allocator, Assignable};
use crate::devices::{Device, Inventory};
use crate::dra::{self, UsedDevice};
use crate::plugins;
use crate::pod::assignment::Share;
use crate::pod::{Grant, Pod, Role};
use crate::root_dir;

mod wire {
    tonic::include_proto!("v1");
}

const SOCKET: &str = "pod-resources/kubelet.sock";

/// Some monitors still ask the first version, whose answer is a part of today's.
const ALIASES: [(&str, &str); 1] = [("/v1alpha1.PodResourcesLister/List", "/v1.PodResourcesLister/List")];

pub async fn serve(allocator: Arc<Allocator>) -> Result<()> {
    let listener = plugins::listen(&root_dir::path().join(SOCKET))?;
    match plugins::serve(listener, PodResourcesListerServer::new(Lister(allocator)), &ALIASES).await {}
}

struct Lister(Arc<Allocator>);

#[tonic::async_trait]
impl PodResourcesLister for Lister {
    async fn list(&self, _: Request<wire::Nothing>) -> Result<Response<wire::Pods>, Status> {
        let inventory = self.0.assignable().devices;
        Ok(Response::new(wire::Pods { pods: self.0.grants().iter().map(|it| describe(it, &inventory)).collect() }))
    }

    async fn get(&self, request: Request<wire::PodName>) -> Result<Response<wire::OnePod>, Status> {
        let wire::PodName { name, namespace } = request.into_inner();
        let grant =
            self.0.grants().into_iter().find(|grant| grant.pod.name == name && grant.pod.namespace == namespace);
        let grant = grant.ok_or_else(|| Status::unknown(format!("pod {name} in namespace {namespace} not found")))?;
        Ok(Response::new(wire::OnePod { pod: Some(describe(&grant, &self.0.assignable().devices)) }))
    }

    async fn get_allocatable_resources(
        &self,
        _: Request<wire::Nothing>,
    ) -> Result<Response<wire::Allocatable>, Status> {
        let Assignable { cpus, memory: by_node, devices } = self.0.assignable();
        let all = devices.iter().flat_map(|(resource, all)| all.iter().map(move |(id, it)| (resource, id, it)));
        Ok(Response::new(wire::Allocatable {
            devices: all
                .filter(|(.., it)| it.is_healthy)
                .map(|(resource, id, it)| device(resource, id, Some(it)))
                .collect(),
            cpu_ids: cpus.iter().map(|&id| id.into()).collect(),
            memory: by_node.iter().flat_map(|(&node, bytes)| memory(&[node].into_iter().collect(), bytes)).collect(),
        }))
    }
}

/// An init container is left out, since it holds nothing once it has ended.
fn describe(Grant { pod, assignment, .. }: &Grant, inventory: &Inventory) -> wire::Pod {
    let container = |container: &Container| {
        let Share { cpus, memory: pinned, devices, .. } =
            assignment.containers.get(&container.name).cloned().unwrap_or_default();
        let ids = devices.iter().flat_map(|(resource, share)| share.ids.iter().map(move |id| (resource, id)));
        let known = |resource: &String, id: &String| inventory.get(resource)?.get(id);
        wire::Container {
            name: container.name.clone(),
            devices: ids.map(|(resource, id)| device(resource, id, known(resource, id))).collect(),
            cpu_ids: cpus.iter().map(|&id| id.into()).collect(),
            memory: pinned.iter().flat_map(|share| memory(&share.numa_nodes, &share.bytes)).collect(),
            claims: claims(pod, container),
        }
    };
    let containers = pod.members().filter(|(role, _)| *role != Role::Init).map(|(_, it)| container(it)).collect();
    wire::Pod { name: pod.name.clone(), namespace: pod.namespace.clone(), containers }
}

fn device(resource: &str, id: &str, device: Option<&Device>) -> wire::Devices {
    wire::Devices {
        resource_name: resource.into(),
        ids: vec![id.into()],
        topology: device.and_then(|it| topology(&it.numa_nodes)),
    }
}

fn memory(numa_nodes: &IdSet, bytes: &BTreeMap<String, u64>) -> Vec<wire::Memory> {
    let some = bytes.iter().filter(|(_, size)| **size > 0);
    some.map(|(resource, &size)| wire::Memory { memory_type: resource.clone(), size, topology: topology(numa_nodes) })
        .collect()
}

fn topology(numa_nodes: &IdSet) -> Option<wire::TopologyInfo> {
    let nodes: Vec<_> = numa_nodes.iter().map(|&id| wire::NumaNode { id: id.into() }).collect();
    (!nodes.is_empty()).then_some(wire::TopologyInfo { nodes })
}

fn claims(pod: &Pod, container: &Container) -> Vec<wire::Claim> {
    let device = |UsedDevice { driver, device }| wire::ClaimedDevice {
        cdi_devices: device.cdi_ids.into_iter().map(|name| wire::CdiDevice { name }).collect(),
        driver_name: driver,
        pool_name: device.pool,
        device_name: device.name,
        share_id: device.share_id,
    };
    let uses = dra::devices_of(pod, container).unwrap_or_default().into_iter();
    uses.map(|(used, devices)| wire::Claim {
        name: used.claim.into(),
        namespace: pod.namespace.clone(),
        devices: devices.into_iter().map(device).collect(),
    })
    .collect()
}
