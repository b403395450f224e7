//! Upgrades CoreDNS and kube-proxy, once no control plane is behind. Their configuration is the operator's, and stays.

use anyhow::Result;
use k8s_openapi::api::apps::v1::Deployment;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::addons::{coredns, kube_proxy};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::stored;
use nodectl_cluster::upgrade::{Installed, Inventory, some_of};
use serde_json::json;

use super::{Found, NAMES_SHOWN, Upgrade, survey};
use crate::local;
use crate::runner::Step;

pub async fn coredns(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let Found { api, setup, target, .. } = upgrade.cluster(step).await?;
    let is_wanted = |inventory: &Inventory| inventory.coredns.is_some();
    let Some(inventory) = if_due(upgrade, "CoreDNS", is_wanted, step).await? else { return Ok(()) };
    // Preflight has named a Corefile that cannot be migrated. Its pods would not start, so this never goes on past it.
    let migrated = inventory.migrated_corefile(target).transpose()?;
    if let Some(migrated) = migrated.filter(|migrated| !migrated.changes.is_empty()) {
        migrated.changes.iter().for_each(|change| step.notice(format!("in the Corefile, {change}")));
        let data = json!({stored::COREFILE.key: migrated.corefile, "Corefile-backup": inventory.corefile});
        api.apply(step, &stored::config_map(coredns::NAME, data)).await?;
    }
    let deployment = api.get::<Deployment>(step, Some(SYSTEM_NAMESPACE), coredns::NAME).await?;
    let replicas = deployment.and_then(|found| found.spec.replicas).unwrap_or(coredns::DEFAULT_REPLICAS);
    step.note(format!("moving CoreDNS to {}", target.images().coredns().reference));
    api.apply_all(step, &coredns::objects(&setup.plan, &target.release, &setup.patches, replicas)?).await
}

pub async fn kube_proxy(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let Found { api, setup, target, .. } = upgrade.cluster(step).await?;
    let is_wanted = |inventory: &Inventory| inventory.kube_proxy.is_some();
    if if_due(upgrade, kube_proxy::NAME, is_wanted, step).await?.is_none() {
        return Ok(());
    }
    step.note(format!("moving kube-proxy to {}", target.images().kubernetes(kube_proxy::NAME)));
    api.apply_all(step, &kube_proxy::patched(kube_proxy::workload(&setup.plan, &target.release), &setup.patches)?).await
}

/// The cluster as it now is, if this is the node and the time to upgrade the add-on.
async fn if_due(
    upgrade: &Upgrade,
    name: &str,
    is_wanted: impl Fn(&Inventory) -> bool,
    step: &Step,
) -> Result<Option<Inventory>> {
    let Some(inventory) = current(upgrade, step).await? else { return Ok(None) };
    if !is_wanted(&inventory) {
        step.note(format!("leaving out {name}, which this cluster does without"));
        return Ok(None);
    }
    let behind = control_planes_behind(upgrade, &inventory, step).await?;
    if !behind.is_empty() {
        step.note(format!("leaving {name} to the last control plane; still to go: {}", some_of(&behind, NAMES_SHOWN)));
    }
    Ok(behind.is_empty().then_some(inventory))
}

/// Read anew, as other control planes and the operator have had minutes to change it. A worker gets none.
pub async fn current(upgrade: &Upgrade, step: &Step) -> Result<Option<Inventory>> {
    let Found { api, target, inventory: Some(_), .. } = upgrade.cluster(step).await? else { return Ok(None) };
    survey::inventory(api, &upgrade.environment, &target.cluster, step).await.map(Some)
}

/// One with no API server to be seen may be in the midst of replacing it.
pub async fn control_planes_behind(upgrade: &Upgrade, inventory: &Inventory, step: &Step) -> Result<Vec<String>> {
    let (version, own_name) = (&upgrade.cluster(step).await?.target.release.version, upgrade.local.name.as_str());
    let mut behind = inventory.control_planes_not_at(version);
    let unseen =
        inventory.control_planes.iter().filter(|(_, plane)| !plane.components.contains_key(&Component::ApiServer));
    behind.extend(unseen.map(|(name, _)| name.as_str()));
    // This node's manifest is ahead of its mirror pod, and is all that a dry run has changed.
    behind.retain(|name| *name != own_name);
    let own = local::manifest(&upgrade.environment.files, Component::ApiServer)?;
    let own = own.map(|manifest| Installed::of_image(manifest.image()));
    behind.extend(own.is_some_and(|own| own.version().is_some() && !own.is(version)).then_some(own_name));
    behind.sort_unstable();
    behind.dedup();
    Ok(behind.into_iter().map(String::from).collect())
}
