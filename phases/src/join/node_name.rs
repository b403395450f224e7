//! Whether this machine may have the name under which it joins.

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;
use nodectl_cluster::fault::Fault;
use nodectl_host::machine::id as machine_id;

use super::{Found, Join, discovery};
use crate::runner::Step;
use crate::setup::node;

/// Two machines under one name would take each other's pods. The check cannot be ignored.
pub async fn refuse_taken(join: &Join, found: &Found, step: &Step) -> Result<()> {
    let name = &join.name;
    let Some(existing) = found.api.get::<Node>(step, None, name.as_str()).await? else { return Ok(()) };
    let its_machine =
        existing.status.as_ref().and_then(|status| status.node_info.as_ref()).map(|info| &info.machine_id);
    let has_certificate = discovery::own_kubeconfig_for(join, found.kubeconfig.cluster()?)?.is_some();
    if has_certificate && its_machine == Some(&machine_id().unwrap_or_default()) {
        step.note(format!("{name} is this very node, joining again"));
    } else if node::is_ready(&existing) {
        let help =
            format!("choose another name with --node-name; or if that node is gone, run `kubectl delete node {name}`");
        return Err(Fault::new(format!("the cluster already has a Ready node named {name}")).help(help).into());
    } else {
        step.notice(format!("taking over the Node {name}, which exists but is not Ready"));
    }
    Ok(())
}
