//! Spreads CoreDNS, whose pods all start on the first node and would otherwise be lost with it.

use anyhow::Result;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::ListParams;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::pod_status::is_ready;
use nodectl_phases::clients::api::Api;
use nodectl_phases::runner::Step;

/// Evicts one of them if they share a node. Its anti-affinity takes the replacement elsewhere.
pub async fn spread(api: &Api, step: &Step) -> Result<()> {
    let mut pods =
        api.list::<Pod>(step, Some(SYSTEM_NAMESPACE), &ListParams::default().labels("k8s-app=kube-dns")).await?;
    pods.retain(|pod| pod.metadata.deletion_timestamp.is_none() && !pod.owner_references().is_empty());
    // One that serves is kept, if there is any.
    pods.sort_by_key(|pod| pod.status.as_ref().is_some_and(is_ready));
    let [spare, others @ ..] = &pods[..] else { return Ok(()) };
    let Some(node) = node_of(spare) else { return Ok(()) };
    if !others.is_empty() && others.iter().all(|other| node_of(other) == Some(node)) {
        match api.evict(spare).await? {
            None => step.note(format!("moving a pod of CoreDNS off {node}")),
            Some(why) => step.notice(format!("all pods of CoreDNS stay on {node}: {why}")),
        }
    }
    Ok(())
}

fn node_of(pod: &Pod) -> Option<&str> {
    pod.spec.as_ref()?.node_name.as_deref()
}
