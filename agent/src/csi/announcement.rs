//! Tells the cluster of this node's drivers: in its CSINode, and in the Node's labels and an annotation.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Node;
use k8s_openapi::api::storage::v1::{CSINode, CSINodeDriver, VolumeNodeResources};
use kube::ResourceExt;
use kube::api::{Patch, PatchParams, PostParams};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::driver::Driver;
use super::{Csi, registry};
use crate::api::{as_owner, code, explain};
use crate::backoff::Backoff;
use crate::waiting::changed;

const NODE_IDS: &str = "csi.volume.kubernetes.io/nodeid";
const FORBIDDEN: u16 = 403;
const INVALID: u16 = 422;

/// What becomes of the drivers that are announced already, and not among those being written.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Keep,
    Remove,
}

/// Announces a newcomer. It waits out an API server that is away, and fails only if the driver cannot be accepted.
pub async fn introduce(csi: &Csi, driver: &Driver) -> Result<()> {
    let node = csi.node.registered().await;
    for (key, value) in driver.topology() {
        if let Some(present) = node.labels().get(key).filter(|present| *present != value) {
            bail!("topology value collision: the driver reports {key}={value}, but the node has {key}={present}");
        }
    }
    if registry::find(csi, &driver.name).is_some_and(|serving| serving.version > driver.version) {
        return Ok(());
    }
    let attempt = || async {
        let _turn = csi.announcing.lock().await;
        match write(csi, &[driver], Others::Keep).await {
            Err(error) if !matches!(code(&error), Some(FORBIDDEN | INVALID)) => Err(error),
            answer => Ok(answer),
        }
    };
    let answer = Backoff::new(format!("cannot announce the CSI driver {}", driver.name)).until(attempt).await;
    answer.map_err(explain).context("the API server does not accept the driver's node id or topology")
}

/// Follows the drivers that leave or take over, and a Node that is made anew or edited.
pub async fn maintain(csi: &Csi) {
    let (mut registry, mut nodes) = (csi.registry.subscribe(), csi.node.watch());
    let mut backoff = Backoff::new("cannot announce the node's CSI drivers");
    // The uid of the Node for which the registry, as it is now, has been written.
    let mut written_for = None;
    loop {
        let node = csi.node.registered().await;
        let turn = csi.announcing.lock().await;
        let drivers: Option<Vec<Arc<Driver>>> = {
            let registry = registry.borrow_and_update();
            written_for.take_if(|_| registry.has_changed());
            registry.is_settled().then(|| registry.chosen().into_values().cloned().collect())
        };
        if let Some(drivers) = &drivers {
            let drivers: Vec<_> = drivers.iter().map(Arc::as_ref).collect();
            if written_for != node.uid() || node_patch(&node, &drivers, Others::Remove).is_some() {
                if let Err(error) = Box::pin(write(csi, &drivers, Others::Remove)).await {
                    drop(turn);
                    sleep(backoff.failed(&explain(error))).await;
                    continue;
                }
                written_for = node.uid();
            }
        }
        backoff.reset();
        drop((turn, node));
        tokio::select! {
            () = changed(&mut registry) => written_for = None,
            () = changed(&mut nodes) => {}
        }
    }
}

/// The labels come first, since a provisioner looks for them as soon as the CSINode names their keys.
async fn write(csi: &Csi, drivers: &[&Driver], others: Others) -> kube::Result<()> {
    let name = csi.node.name.as_str();
    let node = csi.node.fetch().await?;
    if let Some(patch) = node_patch(&node, drivers, others).map(Patch::Merge) {
        let send = async |client| kube::Api::<Node>::all(client).patch(name, &PatchParams::default(), &patch).await;
        csi.api.request(send).await?;
    }

    let found = csi.api.request(async |client| kube::Api::<CSINode>::all(client).get_opt(name).await).await?;
    let mut wanted = found.clone().unwrap_or_default();
    wanted.metadata.name = Some(name.into());
    wanted.metadata.owner_references = Some(vec![as_owner(&node)]);
    let entries = &mut wanted.spec.drivers;
    entries.retain(|entry| others == Others::Keep && drivers.iter().all(|driver| driver.name != entry.name));
    entries.extend(drivers.iter().map(|driver| entry(driver)));
    entries.sort_by(|one, other| one.name.cmp(&other.name));
    match found {
        Some(found) if found == wanted => Ok(()),
        None => store(csi, &wanted).await.map(drop),
        Some(found) => match store(csi, &wanted).await {
            // An entry cannot be changed, only removed and added again.
            Err(error) if code(&error) == Some(INVALID) => {
                let mut between = wanted.clone();
                between.spec.drivers.retain(|entry| found.spec.drivers.contains(entry));
                wanted.metadata = store(csi, &between).await?.metadata;
                store(csi, &wanted).await.map(drop)
            }
            answer => answer.map(drop),
        },
    }
}

async fn store(csi: &Csi, object: &CSINode) -> kube::Result<CSINode> {
    let send = async |client| match (kube::Api::all(client), &object.metadata.resource_version) {
        (api, None) => api.create(&PostParams::default(), object).await,
        (api, Some(_)) => api.replace(csi.node.name.as_str(), &PostParams::default(), object).await,
    };
    csi.api.request(send).await
}

fn entry(driver: &Driver) -> CSINodeDriver {
    let (keys, limit): (Vec<_>, _) =
        (driver.topology().map(|(key, _)| key.clone()).collect(), driver.info.max_volumes_per_node);
    CSINodeDriver {
        name: driver.name.clone(),
        node_id: driver.info.node_id.clone(),
        topology_keys: (!keys.is_empty()).then_some(keys),
        allocatable: (limit > 0).then(|| VolumeNodeResources { count: Some(limit.try_into().unwrap_or(i32::MAX)) }),
    }
}

/// Labels outlast their driver, since volumes are bound to them.
fn node_patch(node: &Node, drivers: &[&Driver], others: Others) -> Option<Value> {
    let topology = drivers.iter().flat_map(|driver| driver.topology());
    let labels: BTreeMap<_, _> = topology.filter(|(key, _)| !node.labels().contains_key(*key)).collect();
    let shown = node.annotations().get(NODE_IDS).and_then(|text| serde_json::from_str(text).ok());
    let shown: BTreeMap<String, String> = shown.unwrap_or_default();
    let mut ids = if others == Others::Keep { shown.clone() } else { BTreeMap::new() };
    ids.extend(drivers.iter().map(|driver| (driver.name.clone(), driver.info.node_id.clone())));
    let annotation = (!ids.is_empty()).then(|| json!(ids).to_string());
    (ids != shown || !labels.is_empty())
        .then(|| json!({"metadata": {"labels": labels, "annotations": {NODE_IDS: annotation}}}))
}
