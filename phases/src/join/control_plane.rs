//! The phases that only a joining control plane has, but for etcd's.

use anyhow::Result;
use k8s_openapi::api::core::v1::Secret;
use nodectl_cluster::access::{self, SYSTEM_NAMESPACE};
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::pki::{Ca, Identity, Leaf, shared_files};
use nodectl_cluster::stored::SHARED_FILES;
use nodectl_host::durable::{PRIVATE, PUBLIC};

use super::Join;
use crate::clients::api::Refusal;
use crate::runner::{Step, faults_of};
use crate::setup::{certificates, control_plane, node};

pub async fn download_certificates(join: &Join, step: &Step) -> Result<()> {
    let Some(setup) = join.control_plane(step).await? else { return Ok(()) };
    let Some(key) = join.configuration.control_plane.as_ref().and_then(|own| own.certificate_key.as_ref()) else {
        step.note("fetching nothing, as --certificate-key was not given");
        return Ok(());
    };
    let (files, shared) = (&join.environment.files, shared_files(&setup.plan.cluster));
    let api = join.environment.api(&join.cluster(step).await?.joiner, setup.timeouts.kubernetes_api_call).await?;
    let uploaded = match api.get::<Secret>(step, Some(SYSTEM_NAMESPACE), SHARED_FILES).await {
        Err(error) if matches!(Refusal::code_of(&error), Some(401 | 403)) => None,
        found => found?.and_then(|secret| secret.data),
    };
    let Some(uploaded) = uploaded else {
        if shared.iter().all(|file| file.is_optional || files.exists(&file.path)) {
            step.note("keeping the shared certificates that are here");
            return Ok(());
        }
        let help =
            "run `nodectl init phase upload-certs --upload-certs` on a control plane, and pass the key that it prints";
        return Err(Fault::new("the cluster holds no uploaded certificates: they last two hours").help(help).into());
    };

    // All are opened and compared before any is written.
    let mut missing = Vec::new();
    for file in shared {
        let content = match uploaded.get(&file.entry).filter(|sealed| !sealed.0.is_empty()) {
            Some(sealed) => key.open(&sealed.0)?,
            None if file.is_optional => continue,
            None => return Err(Fault::new(format!("the uploaded certificates lack {}", file.entry)).into()),
        };
        match files.read(&file.path)? {
            None => missing.push((file, content)),
            Some(here) if here.trim_ascii() == content.trim_ascii() || !file.is_private => {}
            Some(_) => {
                let fault = Fault::new(format!("{} is not the one that the cluster uses", file.path));
                return Err(fault.help("nodectl replaces no key: move it away, or run `nodectl reset`").into());
            }
        }
    }
    for (file, content) in missing {
        files.write(&file.path, content, if file.is_private { PRIVATE } else { PUBLIC })?;
        step.note(format!("writing {}", file.path));
    }
    Ok(())
}

/// The CAs and the service-account key are the cluster's, so they are checked and never made.
pub async fn certificates(join: &Join, step: &Step) -> Result<()> {
    let Some(setup) = join.control_plane(step).await? else { return Ok(()) };
    let mut outcomes = Vec::new();
    for ca in Ca::ALL.into_iter().filter(|&ca| setup.pki().is_external(ca)) {
        outcomes.push(certificates::authority(setup, ca, step).await);
    }
    for leaf in Leaf::ALL {
        outcomes.push(certificates::leaf(setup, leaf, step).await);
    }
    outcomes.push(certificates::service_account_key(setup, false, step).await);
    together(outcomes)
}

pub async fn kubeconfigs(join: &Join, step: &Step) -> Result<()> {
    let Some(setup) = join.control_plane(step).await? else { return Ok(()) };
    let mut outcomes = Vec::new();
    for identity in [Identity::Admin, Identity::ControllerManager, Identity::Scheduler] {
        outcomes.push(certificates::kubeconfig(setup, identity, step).await);
    }
    together(outcomes)
}

pub async fn manifests(join: &Join, step: &Step) -> Result<()> {
    let Some(setup) = join.control_plane(step).await? else { return Ok(()) };
    control_plane::refuse_unreadable(setup, step).await?;
    for component in setup.components().filter(|&component| component != Component::Etcd) {
        control_plane::write_manifest(setup, component, &[], step).await?;
    }
    Ok(())
}

pub async fn mark(join: &Join, step: &Step) -> Result<()> {
    let Some(setup) = join.control_plane(step).await? else { return Ok(()) };
    let api = join.admin_api().await?;
    // A cluster that kubeadm or an earlier nodectl made lacks these, and this node makes them matter.
    api.apply_all(step, &[&[access::kubelet_client()][..], &ApiServers::rights()].concat()).await?;
    node::mark_control_plane(setup, &api, step).await
}

pub async fn wait(join: &Join, step: &Step) -> Result<()> {
    let Some(setup) = join.control_plane(step).await? else { return Ok(()) };
    control_plane::wait(setup, step).await
}

fn together(outcomes: Vec<Result<()>>) -> Result<()> {
    let mut faults = Faults::default();
    faults.extend(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).flat_map(faults_of));
    Ok(faults.into_result()?)
}
