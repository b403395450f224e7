//! Whether this machine can become a control plane.

use anyhow::Result;
use nodectl_cluster::config::Etcd;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::{self, Component};
use nodectl_cluster::record::{NodeRecord, PodNetwork, Role};

use super::Init;
use crate::preflight::{Checks, external_etcd, machine, runtime};
use crate::runner::Step;
use crate::setup::agent::Instructions;

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    let (setup, plan) = (&init.setup, &init.setup.plan);
    let mut checks = Checks::new(step, &plan.registration.ignore_preflight_errors);
    machine::privileges(&mut checks);
    checks.conclude()?;

    let release = setup.release(step).await?;
    step.note(format!("setting up {} with Kubernetes {}", plan.name, release.version));
    let instructions = Instructions::new(setup, &init.kubelet, step).await?;
    if let Some(record) = &init.record {
        refuse_other_cluster(init, record, step).await?;
    }
    let is_rerun = init.record.is_some();
    machine::any_node(&mut checks, setup.choices.agent).await?;
    machine::agent_port(&mut checks, instructions.port(), is_rerun).await;
    machine::control_plane(&mut checks, setup, is_rerun).await?;
    machine::forwarding(&mut checks, plan.cluster.networking.families());
    if let Etcd::External(etcd) = &plan.cluster.etcd {
        external_etcd::check(&mut checks, &setup.environment.files, etcd).await;
    }
    if let Some(working) = runtime::check(&mut checks, &setup.environment, &plan.runtime_socket()).await? {
        if setup.choices.pod_network == PodNetwork::Builtin {
            working.check_pod_network(&mut checks);
        }
        let images = plan.images(release);
        working.provide(&mut checks, &images.all(working.sandbox_image(images)), &plan.registration).await?;
    }
    checks.conclude()?;
    setup.claim(step).await
}

/// A second run converges on the cluster that is here. It must not turn it into another, so these cannot be ignored.
async fn refuse_other_cluster(init: &Init, record: &NodeRecord, step: &Step) -> Result<()> {
    let (files, plan) = (&init.setup.environment.files, &init.setup.plan);
    let start_over = "to make a new cluster here, run `nodectl reset` first";
    if record.role != Role::FirstControlPlane {
        return Err(Fault::new(format!("this host has joined a cluster as {}", record.name)).help(start_over).into());
    }
    let has_data = plan.cluster.etcd.local().is_none_or(|etcd| files.exists(format!("{}/member", etcd.data_dir)));
    let Some(api_server) = files.read(Component::ApiServer.manifest_path())?.filter(|_| has_data) else {
        return Ok(());
    };
    let wanted = init.setup.blueprint(&[], step).await?.render(Component::ApiServer)?;
    let services = |manifest: &[u8]| manifests::flag(manifest, "service-cluster-ip-range").unwrap_or_default();
    let settled = [
        ("node name", record.name.to_string(), plan.name.to_string()),
        (
            "Kubernetes version",
            record.kubernetes_version.to_string(),
            init.setup.release(step).await?.version.to_string(),
        ),
        ("service subnet", services(&api_server), services(wanted.as_bytes())),
    ];
    let changed = settled.into_iter().filter(|(_, old, new)| old != new).map(|(what, old, new)| {
        Fault::new(format!("init cannot change this cluster's {what} from {old} to {new}"))
            .help(format!("keep {old}; or {start_over}"))
    });
    Ok(Faults(changed.collect()).into_result()?)
}
