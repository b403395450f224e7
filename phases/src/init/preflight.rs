//! Whether this machine can become a control plane.

use anyhow::Result;
use nodectl_cluster::config::Etcd;

use super::Init;
use crate::preflight::{Checks, external_etcd, machine, node, runtime};
use crate::runner::Step;
use crate::setup::agent::Instructions;
use crate::setup::virtual_address;

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    let (setup, plan) = (&init.setup, &init.setup.plan);
    let mut checks = Checks::new(step, &plan.registration.ignore_preflight_errors);
    machine::privileges(&mut checks);
    checks.conclude()?;

    let release = setup.release(step).await?;
    step.note(format!("setting up {} with Kubernetes {}", plan.name, release.version));
    let instructions = Instructions::new(setup, &init.kubelet, step).await?;
    let is_rerun = init.record.is_some();
    machine::any_node(&mut checks, setup.choices.agent).await?;
    machine::control_plane(&mut checks, setup, is_rerun).await?;
    if let Some(address) = init.options.virtual_address.flatten() {
        virtual_address::check(&mut checks, setup, address, true).await?;
    }
    if let Etcd::External(etcd) = &plan.cluster.etcd {
        external_etcd::check(&mut checks, &setup.environment.files, etcd).await;
    }
    // Before containerd is started, and in a dry run too.
    if let Some(bundle) = &setup.bundle {
        bundle.verify(step).await?;
        bundle.equip(&mut checks, &setup.environment, &plan.runtime_socket()).await?;
    }
    let runtime_info = runtime::check(&mut checks, &setup.environment, &plan.runtime_socket()).await?;
    node::check(&mut checks, setup, &instructions, runtime_info.as_ref(), is_rerun).await?;
    if let Some(runtime_info) = runtime_info {
        let images = plan.images(release);
        setup.provide_images(&mut checks, &runtime_info, &images.all(runtime_info.sandbox_image(images))).await?;
    }
    checks.conclude()?;
    setup.claim(step).await
}
