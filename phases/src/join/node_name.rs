//! Whether this machine may have the name under which it joins.

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;
use kube::ResourceExt;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::paths::{BOOTSTRAP_KUBECONFIG, KUBELET_KUBECONFIG};
use nodectl_cluster::record::NodeAgent;
use nodectl_host::machine::Identity;
use nodectl_host::{addresses, services};
use serde_json::json;

use super::{Found, Join, discovery};
use crate::clients::api::Api;
use crate::runner::Step;
use crate::setup::node;

/// The boot id of the machine that last joined under this name with the stock kubelet.
const JOINED_BY: &str = "nodectl/joined-by";

/// Two machines under one name would take each other's pods. The check cannot be ignored.
///
/// It refuses early what is plain to see. Machines that join at the same moment all pass it, and meet at [`claim`].
pub async fn refuse_taken(join: &Join, found: &Found, step: &Step) -> Result<()> {
    join.predecessor.get_or_try_init(|| predecessor(join, found, step)).await.map(drop)
}

/// The value of [`JOINED_BY`] that this join may replace.
async fn predecessor(join: &Join, found: &Found, step: &Step) -> Result<Option<String>> {
    let (name, own) = (&join.name, Identity::of_this_machine());
    let Some(existing) = found.api.get::<Node>(step, None, name.as_str()).await? else { return Ok(None) };
    let its_machine =
        existing.status.as_ref().and_then(|status| status.node_info.as_ref()).map(|info| &info.machine_id);
    let has_certificate = discovery::own_kubeconfig_for(join, found.kubeconfig.cluster()?)?.is_some();
    let help =
        format!("choose another name with --node-name; or if that node is gone, run `kubectl delete node {name}`");
    if has_certificate && its_machine == Some(&own.machine_id) {
        step.note(format!("{name} is this very node, joining again"));
    } else if node::is_ready(&existing) {
        return Err(Fault::new(format!("the cluster already has a Ready node named {name}")).help(help).into());
    } else if let Some(stranger) = own.stranger_behind(&existing, &addresses::all_addresses().await?)
        && node::ready_condition(&existing).is_some_and(|condition| condition.status == "False")
    {
        // The status of a machine that is gone turns Unknown within a minute.
        return Err(Fault::new(format!("{name} is not Ready, but {stranger} still reports it")).help(help).into());
    } else {
        step.notice(format!("taking over the Node {name}, which exists but is not Ready"));
    }
    Ok(existing.annotations().get(JOINED_BY).cloned())
}

/// Fails unless the Node is this machine's. Of several machines that want it, one gets it.
pub async fn claim(join: &Join, found: &Found, as_node: &Api, step: &Step) -> Result<()> {
    match found.setup.choices.agent {
        NodeAgent::Embedded => node::wait_until_own(&found.setup, as_node, step).await,
        NodeAgent::Kubelet => claim_for_kubelet(join, as_node, step).await,
    }
}

/// The kubelet takes any Node of its name, so the join itself must claim it, and stop a kubelet that came second.
async fn claim_for_kubelet(join: &Join, as_node: &Api, step: &Step) -> Result<()> {
    let (name, own) = (join.name.as_str(), Identity::of_this_machine().boot_id);
    let Some(predecessor) = join.predecessor.get() else { return Ok(()) };
    let rival = |node: &Node| {
        node.annotations().get(JOINED_BY).filter(|&it| *it != own && Some(it) != predecessor.as_ref()).cloned()
    };
    let annotate = |node: &Node| json!({"metadata": {"annotations": {JOINED_BY: rival(node).unwrap_or(own.clone())}}});
    as_node.update(step, name, annotate).await?;
    if as_node.get::<Node>(step, None, name).await?.as_ref().and_then(rival).is_none() {
        return Ok(());
    }
    // With either of them, it would be back after a reboot.
    for kubeconfig in [BOOTSTRAP_KUBECONFIG, KUBELET_KUBECONFIG] {
        join.environment.files.remove(kubeconfig)?;
    }
    services::stop_kubelet().await?;
    Err(Fault::new(format!("another machine has just joined as {name}, so the kubelet here is stopped"))
        .help("run `nodectl reset` here, and join under another --node-name")
        .into())
}
