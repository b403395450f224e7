//! Whether the cluster's network policies are enforced.

use std::path::Path;

use anyhow::Result;
use k8s_openapi::api::core::v1::{ConfigMap, Node};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;
use kube::api::ListParams;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::paths;
use nodectl_cluster::pod_network::{NAMESPACE, POLICY_KEY, PUBLISHED_LABEL};

use super::LocalNode;
use super::cluster::API_TIMEOUT;
use crate::clients::api::{Api, Refusal};
use crate::preflight::Checks;
use crate::settings::store;

/// Says nothing where the API server does not: another check tells of that.
pub async fn check(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<()> {
    let Ok(api) = strongest_api(local_node).await else { return Ok(()) };
    let (step, one) = (checks.step(), ListParams::default().limit(1));
    let example = match api.list::<NetworkPolicy>(step, None, &one).await {
        Err(error) if Refusal::code_of(&error).is_some_and(|code| code != 403) => return Err(error),
        listed => listed.unwrap_or_default().pop(),
    };
    let Some(example) = example else { return Ok(()) };
    let such_as =
        format!("network policies such as {}/{}", example.namespace().unwrap_or_default(), example.name_any());
    let keys = store::own_keys(&api, step).await?;
    let setting = keys[POLICY_KEY].as_str().map(str::trim);
    if setting != Some("true") {
        let fault = Fault::new(format!("the cluster has {such_as}, and nothing enforces them"))
            .help("run `nodectl config apply --network-policy` on a control plane");
        // Somebody chose that.
        if setting.is_some() {
            checks.suspect([fault])
        } else {
            checks.find(fault)
        }
        return Ok(());
    }
    if Path::new("/sys/class/net/kube-ipvs0").exists() {
        let fault = Fault::new(format!("the cluster has {such_as}, and kube-proxy's ipvs mode gets round them"));
        checks.find(
            fault.help(
                "set kube-proxy's mode to nftables or iptables with `nodectl config apply`, and reboot each node",
            ),
        );
    }
    let all = ListParams::default();
    let published = api.list::<ConfigMap>(step, Some(NAMESPACE), &all).await?;
    let unlabelled = api.list::<Node>(step, None, &all.labels(&format!("!{PUBLISHED_LABEL}"))).await?;
    let mut behind: Vec<_> = unlabelled.iter().map(Node::name_any).collect();
    behind.retain(|node| published.iter().all(|it| it.name_any() != *node));
    if !behind.is_empty() {
        let fault =
            Fault::new(format!("the cluster has {such_as}, and nothing enforces them on {}", behind.join(", ")));
        checks.find(fault.help("install this release of nodectl there, and restart its agent"));
    }
    Ok(())
}

/// The administrator's on a control plane, and else the node's own.
pub async fn strongest_api(local_node: &LocalNode) -> Result<Api> {
    let kubeconfig = if local_node.is_control_plane() { paths::ADMIN_KUBECONFIG } else { paths::KUBELET_KUBECONFIG };
    local_node.environment.api_at(Path::new(kubeconfig), API_TIMEOUT).await
}
