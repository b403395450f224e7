//! This machine as a Node: registration, status and heartbeat.

mod capacity;
mod conditions;
mod extended_resources;
mod features;
pub mod host;
pub mod label;
mod lease;
pub mod ownership;
mod process;
mod status;
mod system_oom;

use std::sync::Arc;

use futures::StreamExt;
use k8s_openapi::api::core::v1::{ContainerImage, Node};
use nodectl_cluster::kubelet::Settings;
use nodectl_host::runtime::{Abilities, Runtime};
use tokio::sync::watch;

pub use self::process::prepare_process;
use crate::allocation::{Allocator, Pressures};
use crate::api::{Api, Events, OwnNode};
use crate::backoff::Backoff;
use crate::devices::DevicePlugins;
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
    pub device_plugins: Arc<DevicePlugins>,
    pub health: watch::Receiver<Health>,
    pub abilities: watch::Receiver<Abilities>,
    pub is_shutting_down: watch::Receiver<bool>,
    pub pressures: watch::Receiver<Pressures>,
    pub images: watch::Receiver<Option<Vec<ContainerImage>>>,
}

impl NodeManager {
    pub async fn run(self) {
        let Self { settings, machine, api, node, events, runtime, allocator, device_plugins, .. } = &self;
        events.normal(events.node(), "Starting", "Starting kubelet.");
        // A busy node must not pass for a dead one.
        let unlimited = api.limited_to(None);
        tokio::join!(
            extended_resources::follow(node, device_plugins, allocator),
            host::maintain(settings),
            system_oom::announce(events),
            status::report(&self),
            lease::renew(&unlimited, node, settings.lease_duration),
            capacity::follow(machine, settings, allocator),
            ownership::announce_loss(node, machine, events),
            follow(api, node, machine, events),
            pass_on_pod_cidrs(node, runtime),
        );
    }
}

async fn follow(api: &Api, own: &OwnNode, machine: &Machine, events: &Events) {
    let mut changes = api.follow(kube::Api::<Node>::all, format!("metadata.name={}", own.name));
    while let Some(change) = changes.next().await {
        let node = change.into_single();
        if node.as_ref().is_some_and(|node| ownership::stranger_behind(machine, node).is_some()) {
            own.doubt();
        }
        let is_cordoned = |node: &Node| node.spec.as_ref().is_some_and(|spec| spec.unschedulable == Some(true));
        let was_cordoned = own.watch().borrow().as_deref().is_some_and(is_cordoned);
        if let Some(is_cordoned) = node.as_ref().map(is_cordoned).filter(|&it| it != was_cordoned) {
            let reason = if is_cordoned { "NodeNotSchedulable" } else { "NodeSchedulable" };
            events.normal(events.node(), reason, format!("Node {} status is now: {reason}", own.name));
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
