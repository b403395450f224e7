//! What saves time on a machine that holds nothing of a cluster, where no phase can find something in its way.

use anyhow::Result;
use futures::future::try_join;
use k8s_openapi::api::core::v1::{Namespace, Node};
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::controllers::{self, DEFAULT_NAMESPACE};
use nodectl_cluster::pki::{Ca, Identity};
use serde_json::json;

use super::Init;
use crate::clients::api::Api;
use crate::runner::Step;
use crate::setup::Setup;

/// The agent and etcd start as soon as their own files exist, and then the API server. etcd takes up to a second to
/// elect itself, and the remaining keys are made meanwhile.
pub const FIRST_PHASES: &[&str] = &[
    "certs/ca",
    "kubeconfig/kubelet",
    "kubelet-start",
    "certs/etcd-ca",
    "certs/etcd-server",
    "certs/etcd-peer",
    "etcd/local",
    "certs/apiserver",
    "certs/apiserver-kubelet-client",
    "certs/front-proxy-ca",
    "certs/front-proxy-client",
    "certs/apiserver-etcd-client",
    "certs/sa",
    "control-plane/apiserver",
];

/// The keys of those phases. The others are made one at a time, which leaves a core to the API server.
pub const FIRST_KEYS: usize = 11;

/// Whether there is no certificate, kubeconfig or stored object yet.
pub fn is_bare(setup: &Setup) -> bool {
    let (files, cluster) = (&setup.environment.files, &setup.plan.cluster);
    let is_empty = |directory: &str| files.list(directory).is_ok_and(|names| names.iter().all(|it| it == "lost+found"));
    is_empty(&cluster.certificates_dir)
        && cluster.etcd.local().is_some_and(|etcd| is_empty(&etcd.data_dir))
        && Identity::ALL.into_iter().all(|identity| !files.exists(setup.pki().kubeconfig_path(identity)))
}

/// Makes what the controller-manager would make first, while that cannot start yet. Flags and patches may change what
/// it makes, so then it is left to do so itself.
pub async fn make_first_objects(init: &Init, step: &Step) -> Result<()> {
    let setup = &init.setup;
    if !setup.plan.cluster.controller_manager.extra_args.0.is_empty() || !setup.patches.is_empty() {
        return Ok(());
    }
    let api = init.api(step).await?;
    try_join(store_objects(setup, api, step), give_node_its_ranges(setup, api, step)).await.map(drop)
}

async fn store_objects(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    for name in [SYSTEM_NAMESPACE, DEFAULT_NAMESPACE] {
        let appeared = api.watch_until::<Namespace>(None, name, setup.timeouts.kubernetes_api_call, |_| None).await?;
        appeared.map_err(anyhow::Error::msg)?;
    }
    let root_ca = setup.environment.files.require(setup.pki().pair_paths(Ca::Cluster.stem()).0)?;
    api.apply_all(step, &controllers::first_objects(str::from_utf8(&root_ca)?)).await
}

async fn give_node_its_ranges(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let networking = &setup.plan.cluster.networking;
    let ranges = networking.pod_subnet.and_then(|pods| controllers::first_node_ranges(pods, networking.service_subnet));
    let Some(ranges) = ranges else { return Ok(()) };
    // The API server refuses to change a range that the controller-manager has given meanwhile.
    let give = |_: &Node| json!({"spec": {"podCIDR": ranges.first(), "podCIDRs": ranges}});
    api.update(step, setup.plan.name.as_str(), give).await
}
