//! What takes an answer from etcd or the API server, either of which may be down.

use std::path::Path;

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use nodectl_host::control_plane::manifest;
use nodectl_host::machine::displacement;

use super::{LocalNode, Seen};
use crate::preflight::Checks;
use crate::setup::node::why_not_ready;
use crate::{etcd, suspicions};

/// Long enough for the client to say what it suspects.
pub const API_TIMEOUT: Duration = Duration::seconds(4);

pub async fn etcd(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    if !local_node.is_control_plane() {
        return Ok(Seen::Not("a worker has no member"));
    }
    let member_health = etcd::check_members(&etcd::client(&local_node.environment.files)?).await?;
    member_health.faults().into_iter().for_each(|fault| checks.find(fault));
    Ok(Seen::Well(format!(
        "a quorum, with {}",
        member_health.members().map(|it| it.label()).collect::<Vec<_>>().join(", ")
    )))
}

pub async fn node(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    let (name, files) = (&local_node.name, &local_node.environment.files);
    displacement::recall(files, name)?.map_or(Ok(()), Err)?;
    let Ok(api) = local_node.environment.api_at(Path::new(paths::KUBELET_KUBECONFIG), API_TIMEOUT).await else {
        return Ok(Seen::Not("it has no usable kubelet.conf"));
    };
    let Some(node) = api.get::<Node>(checks.step(), None, name.as_str()).await? else {
        return Err(Fault::new(format!("the cluster has no Node {name}"))
            .help("restart the agent, which registers it")
            .into());
    };
    // The node's own API server has just answered, so this is about the way there.
    if let Some(own) = manifest(files, Component::ApiServer).ok().flatten().and_then(|it| it.api_endpoint())
        && let Some(fault) =
            suspicions::of_endpoint(&local_node.environment, Path::new(paths::ADMIN_KUBECONFIG), own).await
    {
        checks.find(fault);
    }
    if let Some(why) = why_not_ready(&node) {
        checks.find(
            Fault::new(format!("{name} is not Ready: {why}")).help("see the agent, the runtime and the pod network"),
        );
    }
    let conditions = node.status.and_then(|status| status.conditions).unwrap_or_default();
    for pressure in conditions.iter().filter(|it| it.type_.ends_with("Pressure") && it.status == "True") {
        checks
            .find(Fault::new(format!("{name} has {}", pressure.type_)).help("free some of it: pods are being evicted"));
    }
    Ok(Seen::Well(format!("{name} is Ready")))
}

/// A control plane's own API server has the same clock, so the shared endpoint is asked where there is one.
pub async fn clock(local_node: &LocalNode) -> Result<Seen> {
    for path in [paths::ADMIN_KUBECONFIG, paths::KUBELET_KUBECONFIG] {
        let Ok(kubeconfig) = local_node.environment.kubeconfig(Path::new(path)) else { continue };
        let server = &kubeconfig.cluster()?.server;
        if let Some(lead) = suspicions::clock_lead(server).await {
            suspicions::skewed(lead).map_or(Ok(()), Err)?;
            return Ok(Seen::Well(format!("within {} s of {server}", lead.as_secs().abs() + 1)));
        }
    }
    Ok(Seen::Not("no API server answers to compare it with"))
}
