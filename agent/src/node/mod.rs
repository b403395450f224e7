//! This machine as a Node: registration, status and heartbeat.

mod claim;
mod conditions;
mod lease;
mod process;
mod status;

use std::sync::Arc;

use futures::StreamExt;
use k8s_openapi::api::core::v1::{Node, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use nodectl_cluster::names::NodeName;
use tokio::sync::watch;

pub use self::claim::{Claim, held};
pub use self::process::prepare_process;
use crate::backoff::Backoff;
use crate::waiting::found;
use crate::{Agent, health, network};

pub async fn run(agent: Arc<Agent>, network: watch::Receiver<network::State>) {
    tokio::join!(
        health::monitor(&agent, network),
        status::report(&agent),
        lease::renew(&agent),
        claim::announce_loss(&agent),
        follow(&agent),
        pass_on_pod_cidrs(&agent),
    );
}

/// The Node, once it is registered as this machine's.
pub async fn registered(agent: &Agent) -> Arc<Node> {
    let node = found(&mut agent.node.subscribe(), Option::clone).await;
    held(agent).await;
    agent.node.borrow().clone().unwrap_or(node)
}

/// Makes an object go when the Node goes.
pub fn as_owner(node: &Node) -> OwnerReference {
    OwnerReference {
        api_version: "v1".into(),
        kind: "Node".into(),
        name: node.metadata.name.clone().unwrap_or_default(),
        uid: node.metadata.uid.clone().unwrap_or_default(),
        ..Default::default()
    }
}

/// `kubectl describe node` finds a kubelet's events by the name in place of the uid.
pub fn reference(agent: &Agent) -> ObjectReference {
    named(&agent.name)
}

pub fn named(node: &NodeName) -> ObjectReference {
    let name = Some(node.to_string());
    ObjectReference { kind: Some("Node".into()), uid: name.clone(), name, ..Default::default() }
}

async fn follow(agent: &Agent) {
    let mut changes = agent.api.follow(kube::Api::<Node>::all, format!("metadata.name={}", agent.name));
    while let Some(change) = changes.next().await {
        let node = change.into_single();
        if node.as_ref().is_some_and(|node| claim::stranger_behind(agent, node).is_some()) {
            claim::doubt(agent);
        }
        agent.node.send_replace(node.map(Arc::new));
    }
}

async fn pass_on_pod_cidrs(agent: &Agent) {
    // They are assigned once, and cannot change.
    let assigned = |node: &Option<Arc<Node>>| Some(node.as_ref()?.spec.as_ref()?.pod_cidrs.as_ref()?.join(","));
    let cidrs = found(&mut agent.node.subscribe(), assigned).await;
    Backoff::new("cannot tell the runtime the pod CIDRs").until(|| agent.runtime.set_pod_cidrs(cidrs.clone())).await;
}
