//! Sees that the cluster knows this node's new state, and tells the operator what is left.

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::node_setup::{self, SOCKET_ANNOTATION};
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::upgrade::{Installed, some_of};
use serde_json::json;

use super::{Found, NAMES_SHOWN, Upgrade, addon};
use crate::runner::{Flag, Step};
use crate::settings;
use crate::setup::advice::{Carried, quoted_path};
use crate::setup::agent;
use crate::setup::stored::Stored;

pub async fn run(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let found @ Found { api, setup, target, .. } = upgrade.cluster(step).await?;
    let (name, version) = (upgrade.local.name.as_str(), &target.release.version);
    let socket = node_setup::annotates_socket(&setup.plan, &target.release).then_some(&upgrade.local.socket);
    api.update(step, name, |_: &Node| json!({"metadata": {"annotations": {SOCKET_ANNOTATION: socket}}})).await?;
    if upgrade.converges_node {
        // `upgrade apply` may have named etcd's version since this run first looked.
        let etcd = Stored::read(api, &Step::new(drop)).await?.cluster.etcd;
        let reached = found.stored.settings().with_cluster(&ClusterConfiguration { etcd, ..target.cluster.clone() });
        settings::note_reached(setup, api, reached, step).await?;
    }
    let own = match upgrade.local.agent() {
        NodeAgent::Embedded => wait_for_report(upgrade, found, step).await?,
        NodeAgent::Kubelet => Some(format!("Install the kubelet {version} on {name}, and restart it.")),
    };
    let rest = what_is_left(upgrade, found, step).await?;
    let say = async {
        let lines: Vec<_> = own.into_iter().chain(rest).collect();
        lines.iter().for_each(|line| step.output(line));
        upgrade.next_steps.replace(lines);
        Ok(())
    };
    upgrade.environment.act(step, "say what is left to upgrade", say).await
}

/// Gives the news, unless the phase that moves the agent has not run.
async fn wait_for_report(
    upgrade: &Upgrade,
    Found { api, setup, target, .. }: &Found,
    step: &Step,
) -> Result<Option<String>> {
    let (name, version, limit) = (&upgrade.local.name, &target.release.version, setup.timeouts.kubelet_health_check);
    if upgrade.environment.record()?.is_none_or(|record| record.kubernetes_version != *version) {
        return Ok(None);
    }
    step.waiting(format!("waiting for {name} to report {version}"));
    let obstacle = |node: &Node| {
        let info = node.status.as_ref().and_then(|status| status.node_info.as_ref());
        let reported = Installed::reported(info.map_or("", |info| &info.kubelet_version));
        (!reported.is(version)).then(|| format!("it reports {reported}"))
    };
    match api.watch_until(None, name.as_str(), limit, obstacle).await? {
        Ok(()) => Ok(Some(format!("{name} is at {version}."))),
        Err(why) => {
            let message = format!("the node {name} is not at {version} after {limit}: {why}");
            Err(agent::blame(NodeAgent::Embedded, message).await.into())
        }
    }
}

async fn what_is_left(upgrade: &Upgrade, found: &Found, step: &Step) -> Result<Vec<String>> {
    let Some(inventory) = addon::current(upgrade, step).await? else { return Ok(Vec::new()) };
    let version = &found.target.release.version;
    let mut control_planes = addon::control_planes_behind(upgrade, &inventory, step).await?;
    control_planes.retain(|name| name != upgrade.local.name.as_str());
    let mut workers = inventory.nodes_not_at(version);
    workers.retain(|name| !inventory.control_planes.contains_key(*name));

    let Upgrade { options, settings, .. } = upgrade;
    let on_workers = Carried::default().bundle(options.bundle.as_deref()).patches(&settings.patches);
    let on_control_planes = on_workers
        .clone()
        .turned_off_unless(Flag::EtcdUpgrade, settings.upgrades_etcd)
        .turned_off_unless(Flag::CertificateRenewal, settings.renews_certificates);
    let run = |carried: &Carried| format!("run `nodectl upgrade node{}`", carried.flags);
    let names = |names: &[_]| some_of(names, NAMES_SHOWN);

    let mut steps = Vec::new();
    let second_round = inventory.etcd_under_way(&found.target);
    if !control_planes.is_empty() {
        if let Some(bundle) = options.bundle.as_deref().filter(|_| !workers.is_empty()) {
            let (bundle, workers) = (quoted_path(bundle), names(&workers));
            steps
                .push(format!("run `nodectl bundle load {bundle}` on each worker, for the new kube-proxy: {workers}."));
        }
        let control_planes = some_of(&control_planes, NAMES_SHOWN);
        steps.push(format!("{} on each other control plane: {control_planes}.", run(&on_control_planes)));
    } else if !second_round.is_empty() {
        let (run, nodes) = (run(&on_control_planes), names(&second_round));
        steps.push(format!("to bring etcd to its next minor, {run} on each of these in turn: {nodes}."));
    }
    if !workers.is_empty() {
        steps.push(format!("{} on each worker: {}.", run(&on_workers), names(&workers)));
    }
    let in_order = |(index, step)| format!("{}, {step}", if index == 0 { "Next" } else { "After that" });
    let mut lines: Vec<_> = steps.into_iter().enumerate().map(in_order).collect();
    let files = on_workers.files().filter(|_| !lines.is_empty());
    lines.extend(files.map(|files| format!("Each of those hosts needs a copy of {files} at the same path.")));
    if options.bundle.is_some() && control_planes.is_empty() && !workers.is_empty() {
        lines.push("Until then, the new kube-proxy cannot start on a worker that has not loaded the bundle.".into());
    }
    Ok(lines)
}
