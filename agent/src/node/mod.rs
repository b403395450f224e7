//! This machine as a Node: registration, status and heartbeat.

mod capacity;
mod conditions;
mod lease;
pub mod ownership;
mod process;
mod status;

use std::sync::Arc;

use futures::StreamExt;
use k8s_openapi::api::core::v1::Node;

pub use self::process::prepare_process;
use crate::Agent;
use crate::backoff::Backoff;
use crate::waiting::found;

pub async fn run(agent: Arc<Agent>) {
    tokio::join!(
        status::report(&agent),
        lease::renew(&agent),
        capacity::follow(&agent.machine, &agent.settings, &agent.allocator),
        ownership::announce_loss(&agent.node, &agent.machine, &agent.events),
        follow(&agent),
        pass_on_pod_cidrs(&agent),
    );
}

async fn follow(agent: &Agent) {
    let mut changes = agent.api.follow(kube::Api::<Node>::all, format!("metadata.name={}", agent.name));
    while let Some(change) = changes.next().await {
        let node = change.into_single();
        if node.as_ref().is_some_and(|node| ownership::stranger_behind(&agent.machine, node).is_some()) {
            agent.node.doubt();
        }
        agent.node.publish(node);
    }
}

async fn pass_on_pod_cidrs(agent: &Agent) {
    // They are assigned once, and cannot change.
    let assigned = |node: &Option<Arc<Node>>| Some(node.as_ref()?.spec.as_ref()?.pod_cidrs.as_ref()?.join(","));
    let cidrs = found(&mut agent.node.watch(), assigned).await;
    Backoff::new("cannot tell the runtime the pod CIDRs").until(|| agent.runtime.set_pod_cidrs(cidrs.clone())).await;
}
