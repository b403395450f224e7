//! The phases that concern this machine's Node object.

use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::core::v1::{Node, NodeCondition, Taint};
use nodectl_cluster::node_setup::{self, CONTROL_PLANE_ROLE, NOT_BEHIND_LOAD_BALANCERS, SOCKET_ANNOTATION};
use nodectl_cluster::record::{NodeAgent, PodNetwork};
use nodectl_cluster::stored;
use nodectl_host::machine::{Identity, displacement};
use serde_json::json;
use tokio::time::sleep;

use super::{Setup, agent, surroundings};
use crate::clients::api::{Api, Refusal};
use crate::runner::Step;

/// A rerun of the whole command does not bring back a taint that the operator has taken off.
pub async fn mark_control_plane(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let wanted = node_setup::control_plane_taints(&setup.plan);
    let mark = |node: &Node| {
        let is_marked = node.metadata.labels.as_ref().is_some_and(|labels| labels.contains_key(CONTROL_PLANE_ROLE));
        let mut taints = taints_of(node).to_vec();
        if step.is_alone() || !is_marked {
            taints.retain(|taint| !wanted.iter().any(|own| own.key == taint.key && own.effect == taint.effect));
            taints.extend(wanted.iter().cloned());
        }
        let labels = json!({CONTROL_PLANE_ROLE: "", NOT_BEHIND_LOAD_BALANCERS: ""});
        json!({"metadata": {"labels": labels}, "spec": {"taints": taints}})
    };
    step.note(format!("marking {} as a control plane", setup.plan.name));
    api.update(step, setup.plan.name.as_str(), mark).await
}

/// Tells a kubeadm that still looks there which runtime the node uses.
pub async fn annotate_socket(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    if !node_setup::annotates_socket(&setup.plan, setup.release(step).await?) {
        return Ok(());
    }
    let annotate = |_: &Node| json!({"metadata": {"annotations": {SOCKET_ANNOTATION: setup.plan.runtime_socket()}}});
    api.update(step, setup.plan.name.as_str(), annotate).await
}

/// The cluster's choice. One that kubeadm made has none, and lets no node ask.
pub async fn pod_network(api: &Api, step: &Step) -> Result<PodNetwork> {
    match api.entry(step, stored::POD_NETWORK).await {
        Ok(choice) => Ok(choice.map(|choice| choice.trim().parse()).transpose()?.unwrap_or_default()),
        Err(error) if Refusal::code_of(&error) == Some(403) => Ok(PodNetwork::None),
        Err(error) => Err(error),
    }
}

/// Waits until nodectl's agent has made the Node this machine's, and fails if it has found another machine there.
pub async fn wait_until_own(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let (name, limit, files) = (&setup.plan.name, setup.timeouts.kubelet_health_check, &setup.environment.files);
    if setup.choices.agent != NodeAgent::Embedded {
        return Ok(());
    }
    step.waiting(format!("waiting for this machine to register as the Node {name}"));
    let own = Identity::of_this_machine();
    let obstacle = |node: &Node| (!own.has_reported(node)).then(|| "its status is not this machine's".into());
    let displaced = async {
        loop {
            if let Some(fault) = displacement::recall(files, name)? {
                return Err(fault.into());
            }
            sleep(Duration::from_millis(250)).await;
        }
    };
    let outcome = tokio::select! {
        refusal = displaced => return refusal,
        outcome = api.watch_until(None, name.as_str(), limit, obstacle) => outcome?,
    };
    let Err(why) = outcome else { return Ok(()) };
    Err(agent::blame(NodeAgent::Embedded, format!("the node {name} is not registered after {limit}: {why}"))
        .await
        .into())
}

/// Waits until pods can be scheduled to the node; or only until it exists, if it has yet to get a pod network.
pub async fn wait_until_ready(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let (name, limit) = (&setup.plan.name, setup.timeouts.kubelet_health_check);
    let has_network = pod_network(api, step).await? == PodNetwork::Builtin
        || surroundings::other_pod_network(&setup.environment, &setup.plan.runtime_socket()).await.is_some();
    wait_until_own(setup, api, step).await?;
    step.waiting(format!("waiting for the node {name}"));
    let obstacle = |node: &Node| if has_network { why_not_ready(node) } else { None };
    if let Err(why) = api.watch_until(None, name.as_str(), limit, obstacle).await? {
        return Err(agent::blame(setup.choices.agent, format!("the node {name} is not Ready after {limit}: {why}"))
            .await
            .into());
    }
    if has_network {
        step.note(format!("{name} is Ready"));
    } else {
        step.notice(format!("{name} will be Ready once a pod network add-on runs on it"));
    }
    Ok(())
}

pub fn is_ready(node: &Node) -> bool {
    ready_condition(node).is_some_and(|condition| condition.status == "True")
}

pub fn why_not_ready(node: &Node) -> Option<String> {
    if !is_ready(node) {
        return Some(
            ready_condition(node).and_then(|condition| condition.message.clone()).unwrap_or("it has no status".into()),
        );
    }
    let keeps_pods_away =
        |taint: &&Taint| ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"].contains(&&*taint.key);
    taints_of(node)
        .iter()
        .find(keeps_pods_away)
        .map(|taint| format!("the controller-manager has not taken off {}", taint.key))
}

pub fn ready_condition(node: &Node) -> Option<&NodeCondition> {
    node.status.as_ref()?.conditions.as_ref()?.iter().find(|condition| condition.type_ == "Ready")
}

fn taints_of(node: &Node) -> &[Taint] {
    node.spec.as_ref().and_then(|spec| spec.taints.as_deref()).unwrap_or_default()
}
