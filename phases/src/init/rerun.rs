//! A second run converges on the cluster that is here. Whatever is ignored or skipped, it never makes another.

use anyhow::Result;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::{self, Component};
use nodectl_cluster::paths;
use nodectl_cluster::record::{NodeRecord, Role};
use nodectl_host::pki::read_kubeconfig;

use crate::runner::Step;
use crate::setup::Setup;
use crate::setup::control_plane::refuse_what_is_an_upgrade;

const VERSION: &str = "Kubernetes version";
const START_OVER: &str = "to make a new cluster here, run `nodectl reset` first";

/// The flags whose values the cluster's data, or its other nodes, depend on.
const SETTLED_FLAGS: [(&str, Component, &str); 4] = [
    ("service subnet", Component::ApiServer, "service-cluster-ip-range"),
    ("pod subnet", Component::ControllerManager, "cluster-cidr"),
    ("advertise address", Component::ApiServer, "advertise-address"),
    ("CA", Component::ApiServer, "client-ca-file"),
];

pub async fn refuse_other_cluster(setup: &Setup, record: &NodeRecord, step: &Step) -> Result<()> {
    let (files, plan) = (&setup.environment.files, &setup.plan);
    if record.role != Role::FirstControlPlane {
        return Err(Fault::new(format!("this host has joined a cluster as {}", record.name)).help(START_OVER).into());
    }
    // The manifests say where the data is. This run's configuration may be the very thing that is wrong.
    let data = files.read(Component::Etcd.manifest_path())?.and_then(|etcd| manifests::etcd::data_directory(&etcd));
    let has_data = data.as_ref().is_none_or(|directory| files.exists(format!("{directory}/member")));
    if !has_data || !files.exists(Component::ApiServer.manifest_path()) {
        return Ok(());
    }

    let blueprint = setup.blueprint(&[], step).await?;
    let wanted_data = plan.cluster.etcd.local().map(|_| blueprint.render(Component::Etcd)).transpose()?;
    let wanted_data = wanted_data.and_then(|etcd| manifests::etcd::data_directory(etcd.as_bytes()));
    let store = |directory: Option<String>| directory.unwrap_or("an external one".into());
    let mut settled = vec![
        ("node name", record.name.to_string(), plan.name.to_string()),
        (VERSION, record.kubernetes_version.to_string(), setup.release(step).await?.version.to_string()),
        ("etcd", store(data), store(wanted_data)),
    ];
    for (what, component, flag) in SETTLED_FLAGS {
        let old = files.read(component.manifest_path())?.and_then(|manifest| manifests::flag(&manifest, flag));
        let new = manifests::flag(blueprint.render(component)?.as_bytes(), flag).unwrap_or("none".into());
        settled.extend(old.map(|old| (what, old, new)));
    }
    if plan.cluster.control_plane_endpoint.is_none() {
        let administrator = read_kubeconfig(files, paths::ADMIN_KUBECONFIG).ok().flatten();
        let old = administrator.and_then(|kubeconfig| Some(kubeconfig.cluster().ok()?.server.clone()));
        let new = plan.cluster_api()?.url();
        settled.extend(old.map(|old| ("endpoint", old, new)));
    }
    let changed = settled.into_iter().filter(|(_, old, new)| old != new).map(|(what, old, new)| {
        let other_way = if what == VERSION { "run `nodectl upgrade plan`" } else { START_OVER };
        Fault::new(format!("init cannot change this cluster's {what} from {old} to {new}"))
            .help(format!("pass the flags and the configuration of the first run; or {other_way}"))
    });
    Faults(changed.collect()).into_result()?;
    refuse_what_is_an_upgrade(setup, step).await
}
