//! This machine as a Node: registration, status and heartbeat.

mod capacity;
mod conditions;
mod lease;
pub mod ownership;
mod process;
mod status;

use std::sync::Arc;

use futures::StreamExt;
use k8s_openapi::api::core::v1::{ContainerImage, Node};
use nodectl_cluster::kubelet::Settings;
use nodectl_host::runtime::Runtime;
use tokio::sync::watch;

pub use self::process::prepare_process;
use crate::allocation::{Allocator, Pressures};
use crate::api::{Api, Events, OwnNode};
use crate::backoff::Backoff;
use crate::health::Health;
use crate::machine::Machine;
use crate::waiting::found;

pub struct NodeManager {
    pub settings: Arc<Settings>,
    pub machine: Arc<Machine>,
    pub api: Api,
    pub node: OwnNode,
    pub events: Events,
    pub runtime: Runtime,
    pub allocator: Arc<Allocator>,
    pub health: watch::Receiver<Health>,
    pub pressures: watch::Receiver<Pressures>,
    pub images: watch::Receiver<Option<Vec<ContainerImage>>>,
}

impl NodeManager {
    pub async fn run(self) {
        let Self { settings, machine, api, node, events, runtime, allocator, .. } = &self;
        tokio::join!(
            status::report(&self),
            lease::renew(api, node, settings.lease_duration),
            capacity::follow(machine, settings, allocator),
            ownership::announce_loss(node, machine, events),
            follow(api, node, machine),
            pass_on_pod_cidrs(node, runtime),
        );
    }
}

async fn follow(api: &Api, own: &OwnNode, machine: &Machine) {
    let mut changes = api.follow(kube::Api::<Node>::all, format!("metadata.name={}", own.name));
    while let Some(change) = changes.next().await {
        let node = change.into_single();
        if node.as_ref().is_some_and(|node| ownership::stranger_behind(machine, node).is_some()) {
            own.doubt();
        }
        own.publish(node);
    }
}

async fn pass_on_pod_cidrs(node: &OwnNode, runtime: &Runtime) {
    // They are assigned once, and cannot change.
    let assigned = |node: &Option<Arc<Node>>| Some(node.as_ref()?.spec.as_ref()?.pod_cidrs.as_ref()?.join(","));
    let cidrs = found(&mut node.watch(), assigned).await;
    Backoff::new("cannot tell the runtime the pod CIDRs").until(|| runtime.set_pod_cidrs(cidrs.clone())).await;
}
