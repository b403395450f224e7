//! Replaces one static pod, and puts the old one back unless the new one is seen healthy.
//!
//! The way back is written down first. So whenever a run stops, the next one can settle the matter from the node's own
//! files, with the API server down.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::ByteString;
use nodectl_cluster::fault::Faults;
use nodectl_cluster::manifests::{Component, Manifest, etcd};
use nodectl_cluster::paths::{self, UPGRADE_UNDO};
use nodectl_cluster::pki::Issued;
use nodectl_cluster::upgrade::Undo;
use nodectl_host::durable::{PRIVATE, PUBLIC};
use nodectl_host::etcd_data;

use super::control_plane::Replacement;
use super::static_pod::StaticPod;
use super::{Upgrade, backup};
use crate::runner::{Step, faults_of};
use crate::setup::Setup;

pub async fn replace(
    upgrade: &Upgrade,
    setup: &Setup,
    Replacement { component, old, new, text }: &Replacement,
    renewals: &[Issued],
    step: &Step,
) -> Result<()> {
    let (environment, files) = (&upgrade.environment, &upgrade.environment.files);
    let (component, pod) = (*component, StaticPod::new(upgrade, *component)?);
    let is_only_member = component == Component::Etcd && backup::own_member(setup)?.members().await?.len() == 1;
    let undo = Undo {
        component,
        began: Timestamp::now(),
        pod_uid: pod.uid().await?,
        manifest: ByteString(files.read(component.manifest_path())?.unwrap_or_default()),
        credentials: credentials(setup, renewals)?,
        is_only_member,
    };
    if let Some(data) = data_directory(&undo) {
        environment
            .act(step, "clear away an earlier copy of etcd's data", async { etcd_data::drop_copy(&data) })
            .await?;
    }
    files.write(UPGRADE_UNDO, undo.to_json(), PRIVATE)?;

    let attempt = async {
        setup.keys.prepare(renewals.len());
        for &issued in renewals {
            let until = setup.pki().renew(issued).await?.not_after();
            step.note(format!("renewing {} until {until}", issued.name()));
        }
        if let Some(data) = data_directory(&undo) {
            let copy = async {
                pod.stop(step).await?;
                step.waiting("copying etcd's data");
                etcd_data::copy(&data).await
            };
            environment.act(step, "stop etcd and copy its data", copy).await?;
        }
        step.note(format!("starting {component} from {}", new.image()));
        files.write(component.manifest_path(), text, PRIVATE)?;
        let prove = pod.succeed(old.as_ref(), new, &undo, step);
        environment.act(step, &format!("wait for {component}, and roll it back if it fails"), prove).await
    };
    let Err(cause) = attempt.await else { return forget(upgrade, &undo, step).await };
    let recovered = format!("{component} is rolled back, and healthy again");
    Err(after_roll_back(&cause, roll_back(upgrade, &undo, step).await, &recovered).into())
}

/// The cause of a roll-back, and then how that went.
pub fn after_roll_back(cause: &anyhow::Error, outcome: Result<()>, recovered: &str) -> Faults {
    let mut faults = faults_of(cause);
    match (outcome, faults.last_mut()) {
        (Err(error), _) => faults.extend(faults_of(&error).into_iter().map(|fault| fault.about("after the roll-back"))),
        (Ok(()), Some(last)) => {
            let advice = last.help.as_deref().unwrap_or("mend the cause, and run the same command again");
            last.help = Some(format!("{recovered}; {advice}"));
        }
        (Ok(()), None) => {}
    }
    Faults(faults)
}

/// Keeps or rolls back the component that an interrupted run was replacing.
pub async fn resume(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let files = &upgrade.environment.files;
    let Some(bytes) = files.read(UPGRADE_UNDO)? else { return Ok(()) };
    let undo = Undo::from_json(&bytes).map_err(|fault| fault.at(UPGRADE_UNDO))?;
    let component = undo.component;
    let settle = async {
        step.notice(format!("an earlier run stopped while it was replacing {component}"));
        if let Some(written) = files.read(component.manifest_path())?.filter(|written| *written != undo.manifest.0) {
            let prove = async {
                let (old, new) = (Manifest::parse(&undo.manifest.0).ok(), Manifest::parse(&written)?);
                StaticPod::new(upgrade, component)?.succeed(old.as_ref(), &new, &undo, step).await
            };
            match prove.await {
                Ok(()) => return forget(upgrade, &undo, step).await,
                Err(cause) => faults_of(&cause).into_iter().for_each(|fault| step.warn(fault)),
            }
        }
        roll_back(upgrade, &undo, step).await
    };
    upgrade.environment.act(step, &format!("settle the interrupted replacement of {component}"), settle).await
}

async fn roll_back(upgrade: &Upgrade, undo: &Undo, step: &Step) -> Result<()> {
    let (environment, component) = (&upgrade.environment, undo.component);
    step.notice(format!("rolling {component} back"));
    for (path, content) in &undo.credentials {
        let is_public = path.extension().is_some_and(|extension| extension == "crt");
        environment.files.write(path, &content.0, if is_public { PUBLIC } else { PRIVATE })?;
    }
    let pod = StaticPod::new(upgrade, component)?;
    let restart = async || {
        let since = Timestamp::now();
        if undo.manifest.0.is_empty() {
            return Ok(pod.stop(step).await);
        }
        environment.files.write(component.manifest_path(), &undo.manifest.0, PRIVATE)?;
        let old = Manifest::parse(&undo.manifest.0)?;
        let prove = pod.come_back(&old, undo, since, step);
        anyhow::Ok(environment.act(step, &format!("wait for {component}"), prove).await)
    };
    let mut outcome = restart().await?;
    // The data that is there is the newer, so it gives way only if the old etcd cannot start on it.
    if let Some(data) = data_directory(undo).filter(|data| outcome.is_err() && etcd_data::has_copy(data)) {
        pod.stop(step).await?;
        let aside = etcd_data::restore_copy(&data)?;
        step.notice(format!(
            "etcd's data is back as of {:.0}; what it had become is in {}",
            undo.began,
            aside.display()
        ));
        outcome = restart().await?;
    }
    forget(upgrade, undo, step).await?;
    outcome.map_err(|error| {
        let help = format!("its manifest and certificates are as before; the backups are under {}", paths::BACKUPS_DIR);
        Faults(faults_of(&error).into_iter().map(|fault| fault.help(&help)).collect()).into()
    })
}

async fn forget(upgrade: &Upgrade, undo: &Undo, step: &Step) -> Result<()> {
    upgrade.environment.files.remove(UPGRADE_UNDO)?;
    let Some(data) = data_directory(undo) else { return Ok(()) };
    upgrade.environment.act(step, "delete the copy of etcd's data", async { etcd_data::drop_copy(&data) }).await
}

/// Where etcd's data is, if that may go back with it. A member with peers gets its data from them.
fn data_directory(undo: &Undo) -> Option<PathBuf> {
    etcd::data_directory(&undo.manifest.0).filter(|_| undo.is_only_member).map(PathBuf::from)
}

fn credentials(setup: &Setup, renewals: &[Issued]) -> Result<BTreeMap<PathBuf, ByteString>> {
    let pki = setup.pki();
    let files_of = |&issued: &Issued| match issued {
        Issued::Leaf(leaf) => <[_; 2]>::from(pki.pair_paths(leaf.stem())).into(),
        Issued::Kubeconfig(_) => vec![pki.path_of(issued)],
    };
    let read = |path: PathBuf| {
        let content = pki.files.require(&path).context("cannot renew the certificates")?;
        Ok((path, ByteString(content)))
    };
    renewals.iter().flat_map(files_of).map(read).collect()
}
