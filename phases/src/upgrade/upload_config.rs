//! Stores what the other nodes will follow, and brings the cluster's own rights up to date.

use anyhow::Result;
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::config::{Etcd, LocalEtcd};
use nodectl_cluster::pod_network::Tuning;
use nodectl_cluster::record::PodNetwork;
use nodectl_cluster::{access, stored};

use super::{Found, Upgrade, preflight};
use crate::runner::Step;
use crate::settings::store;
use crate::setup::node;

pub async fn cluster(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let found @ Found { api, stored: old, target, inventory, .. } = upgrade.cluster(step).await?;
    let mut cluster = target.cluster.clone();
    if let Some(inventory) = inventory {
        preflight::refuse_the_impossible(upgrade, found, inventory)?;
        // Else the other control planes, and any that joins later, would run an etcd that this one does not.
        let running = inventory.etcd_left_behind(target, upgrade.bundle.is_some());
        if let Some((running, old)) = running.zip(old.cluster.etcd.local()) {
            step.notice(format!("etcd.local.imageTag now names the etcd that runs, {running}"));
            cluster.etcd = Etcd::Local(LocalEtcd { image_tag: Some(running.to_string()), ..old.clone() });
        }
    }
    step.note(format!("storing {}", stored::CLUSTER.config_map));
    api.apply_all(step, &stored::upgraded_cluster(&old.cluster_document, &cluster)?).await
}

pub async fn kubelet(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let Found { api, stored: old, .. } = upgrade.cluster(step).await?;
    step.note(format!("storing {}", stored::KUBELET.config_map));
    api.apply_all(step, &stored::kubelet(&old.kubelet)?).await
}

pub async fn rights(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let api = &upgrade.cluster(step).await?.api;
    let mut objects = access::joining();
    objects.push(access::kubelet_client());
    objects.extend(ApiServers::rights());
    if node::pod_network(api, step).await? == PodNetwork::Builtin {
        let tuning = Tuning::of(&store::own_key_texts(api, step).await?)?;
        objects.extend(stored::pod_network_readers().into_iter().chain(tuning.objects()));
    }
    step.note("bringing the nodes' rights up to date");
    api.apply_all(step, &objects).await
}
