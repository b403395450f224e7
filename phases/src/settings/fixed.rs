//! The settings that the cluster's data, or its other nodes, depend on. No flag lets them change.

use anyhow::Result;
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::{self, Component};
use nodectl_cluster::upgrade::Installed;

use crate::local;
use crate::runner::Step;
use crate::setup::Setup;
use crate::setup::control_plane::refuse_what_is_an_upgrade;

pub const VERSION: &str = "Kubernetes version";
pub const ADDRESS: &str = "advertise address";

const FLAGS: [(&str, Component, &str); 4] = [
    ("service subnet", Component::ApiServer, "service-cluster-ip-range"),
    ("pod subnet", Component::ControllerManager, "cluster-cidr"),
    (ADDRESS, Component::ApiServer, "advertise-address"),
    ("CA", Component::ApiServer, "client-ca-file"),
];
const PEER_URL: (&str, Component, &str) = ("etcd peer URL", Component::Etcd, "initial-advertise-peer-urls");

/// Each of them, as this node's files have it and as the plan does. The plan may be the very thing that is wrong.
pub async fn compare(setup: &Setup, step: &Step) -> Result<Vec<(&'static str, String, String)>> {
    let (files, version) = (&setup.environment.files, setup.release(step).await?.version.to_string());
    let api_server = local::manifest(files, Component::ApiServer).ok().flatten();
    let running = api_server.and_then(|manifest| Installed::of_image(manifest.image()).version().cloned());
    let recorded = setup.environment.record()?.map(|record| record.kubernetes_version);
    let mut settled = Vec::from_iter(recorded.or(running).map(|old| (VERSION, old.to_string(), version)));
    if !setup.is_control_plane() {
        return Ok(settled);
    }
    let manifest_inputs = setup.manifest_inputs(&[], step).await?;
    let data = files.read(Component::Etcd.manifest_path())?.and_then(|etcd| manifests::etcd::data_directory(&etcd));
    let wanted_data = setup.plan.cluster.etcd.local().map(|_| manifest_inputs.render(Component::Etcd)).transpose()?;
    let wanted_data = wanted_data.and_then(|etcd| manifests::etcd::data_directory(etcd.as_bytes()));
    // A manifest that is missing or damaged does not make the member an external one.
    let data = data.or(wanted_data.clone().filter(|it| files.exists(format!("{it}/member"))));
    let store = |directory: Option<String>| directory.unwrap_or("an external one".into());
    settled.push(("etcd", store(data), store(wanted_data)));
    // An `init` that was cut short may have started only etcd.
    let is_unfinished = !files.exists(Component::ApiServer.manifest_path());
    let only_etcd = setup.plan.cluster.etcd.local().filter(|_| is_unfinished).map(|_| PEER_URL);
    for (what, component, flag) in FLAGS.into_iter().chain(only_etcd) {
        let old = files.read(component.manifest_path())?.and_then(|manifest| manifests::flag(&manifest, flag));
        let new = manifests::flag(manifest_inputs.render(component)?.as_bytes(), flag).unwrap_or("none".into());
        settled.extend(old.map(|old| (what, old, new)));
    }
    Ok(settled)
}

/// For `config apply`, on a node that was last brought to `earlier`.
pub async fn refuse_changes(setup: &Setup, earlier: &ClusterConfiguration, step: &Step) -> Result<()> {
    let (mut settled, cluster) = (compare(setup, step).await?, &setup.plan.cluster);
    settled.push(("DNS domain", earlier.networking.dns_domain.clone(), cluster.networking.dns_domain.clone()));
    if let (Some(old), None) = (&earlier.control_plane_endpoint, &cluster.control_plane_endpoint) {
        settled.push(("controlPlaneEndpoint", old.to_string(), "none".into()));
    }
    let changed = settled.into_iter().filter(|(_, old, new)| old != new).map(|(what, old, new)| {
        let fault = Fault::new(format!("the {what} is {old} on this node, and this command cannot make it {new}"));
        match what {
            VERSION => fault.help("`nodectl upgrade plan`, on a control plane, says what to run"),
            ADDRESS => fault.help(format!("`nodectl move --address {new}` can")),
            _ => fault.help("put it back as it was, in the file or in the ConfigMap kubeadm-config"),
        }
    });
    Faults(changed.collect()).into_result()?;
    if setup.is_control_plane() { refuse_what_is_an_upgrade(setup, step).await } else { Ok(()) }
}
