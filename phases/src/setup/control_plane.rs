//! The phases that write a control plane's static pods and wait for them.

use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::config::FeatureGate;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::etcd::Peer;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::paths;
use nodectl_cluster::upgrade::Installed;
use nodectl_host::control_plane::manifest;
use nodectl_host::durable::PRIVATE;
use nodectl_host::files::Files;
use nodectl_host::health::Prober;
use tokio::time::sleep;

use super::Setup;
use super::watch::Watch;
use crate::converge::{Replacement, stored_data, swap};
use crate::runner::Step;

const GLANCE: Duration = Duration::from_millis(50);

/// Finds, before any is written, the manifests that their patches would break.
pub async fn rehearse_manifests(setup: &Setup, step: &Step) -> Result<()> {
    if setup.patches.is_empty() || setup.plan.local_api().is_err() {
        return Ok(());
    }
    let manifest_inputs = setup.manifest_inputs(&[], step).await?;
    let mut faults = Faults::default();
    faults.extend(
        setup.components().filter_map(|component| manifest_inputs.render(component).err()).flat_map(|found| found.0),
    );
    Ok(faults.into_result()?)
}

/// Only an upgrade judges the skew, so no other command may do its work or undo it.
pub async fn refuse_what_is_an_upgrade(setup: &Setup, step: &Step) -> Result<()> {
    let files = &setup.environment.files;
    refuse_unfinished_upgrade(files)?;
    for component in
        [Component::Etcd, Component::ApiServer].into_iter().filter(|it| setup.components().any(|own| own == *it))
    {
        let Some(Ok(old)) = files.read(component.manifest_path())?.map(|bytes| Manifest::parse(&bytes)) else {
            continue;
        };
        let new = Manifest::parse(setup.manifest_inputs(&[], step).await?.render(component)?.as_bytes())?;
        let [old, new] = [old, new].map(|manifest| Installed::of_image(manifest.image()));
        let minors = old.numbers().zip(new.numbers()).map(|(old, new)| (old.1, new.1));
        if minors.is_some_and(|(old, new)| old != new) {
            let fault =
                Fault::new(format!("{component} is at {old} on this node, and only an upgrade takes it to {new}"));
            return Err(fault.help("`nodectl upgrade plan` says what to run").into());
        }
    }
    Ok(())
}

pub fn refuse_unfinished_upgrade(files: &Files) -> Result<()> {
    let unfinished = Fault::new("an upgrade of this node has not finished").help("run that again first");
    if swap::is_in_an_upgrade(files)? { Err(unfinished.into()) } else { Ok(()) }
}

/// Fails if the API server of the plan could not read what the one that is here has stored.
pub async fn refuse_unreadable(setup: &Setup, step: &Step) -> Result<()> {
    let environment = &setup.environment;
    let Ok(Some(old)) = manifest(&environment.files, Component::ApiServer) else { return Ok(()) };
    let text = setup.manifest_inputs(&[], step).await?.render(Component::ApiServer)?;
    let changed = Replacement::of(Component::ApiServer, Some(old), text)?.filter(|_| environment.is_this_machine());
    let Some(Replacement { new, .. }) = changed else { return Ok(()) };
    stored_data::refuse_unreadable(&environment.files, &new, &setup.plan.registration.ignore_preflight_errors, step)
        .await
}

pub async fn write_manifest(setup: &Setup, component: Component, etcd_peers: &[Peer], step: &Step) -> Result<()> {
    let files = &setup.environment.files;
    if component == Component::Etcd {
        let Some(etcd) = setup.plan.cluster.etcd.local() else {
            step.note("there is nothing to write, as etcd is external");
            return Ok(());
        };
        files.make_directory(&etcd.data_dir, 0o700)?;
    }
    let manifest = setup.manifest_inputs(etcd_peers, step).await?.render(component)?;
    files.make_directory(paths::MANIFESTS_DIR, 0o700)?;
    let verb = if files.write(component.manifest_path(), manifest, PRIVATE)? { "writing" } else { "keeping" };
    step.note(format!("{verb} {}", component.manifest_path()));
    Ok(())
}

pub async fn wait(setup: &Setup, step: &Step) -> Result<()> {
    let for_all = setup.plan.cluster.is_enabled(FeatureGate::WaitForAllControlPlaneComponents);
    let wait = async {
        let (watch, mut awaited) = (Watch::of(setup)?, Vec::new());
        step.marked("node agent", super::agent::wait_until_healthy(setup, step)).await?;
        for component in setup.components() {
            watch.stop_if_outdated(component, step).await?;
            if for_all || component == Component::ApiServer {
                awaited.push((component, health_url(setup, component, step).await?));
            }
        }
        watch.until_healthy(&awaited, setup.timeouts.control_plane_component_health_check, step).await
    };
    setup.environment.act(step, "wait for the control plane", wait).await
}

/// Waits, with no deadline, until this node's API server gives any answer.
pub async fn until_api_answers(setup: &Setup, step: &Step) -> Result<()> {
    let (prober, own) = (Prober::new()?, health_url(setup, Component::ApiServer, step).await?);
    while prober.status(&own).await.is_none() {
        sleep(GLANCE).await;
    }
    Ok(())
}

/// Where a component says that it has started. If a patch has moved its probe, only the written manifest knows.
async fn health_url(setup: &Setup, component: Component, step: &Step) -> Result<String> {
    let planned = setup.health(component, step).await?;
    let written = manifest(&setup.environment.files, component).ok().flatten().and_then(|it| it.health_url());
    Ok(written.filter(|url| *url != planned.ready_url()).unwrap_or_else(|| planned.url()))
}
