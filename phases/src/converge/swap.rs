//! Replaces one static pod, and puts the old one back unless the new one is seen healthy.
//!
//! The way back is written down first. So whenever a run stops, the next one can settle the matter from the node's own
//! files, with the API server down.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::ByteString;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::manifests::{Component, Manifest, etcd};
use nodectl_cluster::paths::{self, UPGRADE_UNDO};
use nodectl_cluster::pki::Issued;
use nodectl_cluster::upgrade::{Installed, Undo};
use nodectl_host::durable::{PRIVATE, PUBLIC};
use nodectl_host::etcd_data;
use nodectl_host::files::Files;
use nodectl_host::virtual_address;

use super::Replacement;
use super::static_pod::{NotHealthy, StaticPod};
use crate::clients::api::Api;
use crate::runner::{Step, faults_of};
use crate::setup::Setup;

/// After an interruption, the new etcd may have served for long. To drop all that is the operator's decision.
const COPY_IS_FRESH: SignedDuration = SignedDuration::from_hours(1);

pub async fn replace(
    setup: &Setup,
    api: &Api,
    Replacement { component, old, new, text, renewals }: &Replacement,
    step: &Step,
) -> Result<()> {
    let (environment, files) = (&setup.environment, &setup.environment.files);
    let (component, pod) = (*component, StaticPod::new(setup, *component)?);
    let is_only_member = component == Component::Etcd && super::etcd::reach(setup, api, step).await?.1.len() == 1;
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
    let _guard = ManifestGuard(files, step);

    let attempt = async {
        setup.keys.prepare(renewals.len());
        for &issued in renewals {
            let until = setup.pki().renew(issued).await?.not_after();
            step.note(format!("renewing {} until {until}", issued.name()));
        }
        if matches!(component, Component::Etcd | Component::ApiServer)
            && environment.files.exists(paths::VIRTUAL_ADDRESS)
        {
            environment.act(step, "pass the virtual address on", virtual_address::hand_over()).await?;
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
        let prove = pod.succeed(old.as_ref(), new, undo.pod_uid.as_deref(), undo.began, step);
        environment.act(step, &format!("wait for {component}, and roll it back if it fails"), prove).await
    };
    let Err(cause) = attempt.await else { return forget(setup, &undo, step).await };
    let recovered = format!("{component} is rolled back, and healthy again");
    Err(after_roll_back(&cause, roll_back(setup, &undo, step).await, &recovered).into())
}

/// For an old pod that could not run again, as when its address is gone.
pub async fn replace_for_good(setup: &Setup, replacement: &Replacement, step: &Step) -> Result<()> {
    let Replacement { component, old, new, text, .. } = replacement;
    let (pod, since) = (StaticPod::new(setup, *component)?, Timestamp::now());
    let forerunner = pod.uid().await?;
    step.note(format!("starting {component} from {}", new.image()));
    setup.environment.files.write(component.manifest_path(), text, PRIVATE)?;
    let prove = pod.succeed(old.as_ref(), new, forerunner.as_deref(), since, step);
    setup.environment.act(step, &format!("wait for {component}"), prove).await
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

/// Whether the interrupted run, if there is one, was an upgrade: it renews certificates, or changes the version.
pub fn is_in_an_upgrade(files: &Files) -> Result<bool> {
    let Some(bytes) = files.read(UPGRADE_UNDO)? else { return Ok(false) };
    let undo = Undo::from_json(&bytes).map_err(|fault| fault.at(UPGRADE_UNDO))?;
    let version = |bytes: &[u8]| Manifest::parse(bytes).ok().map(|manifest| Installed::of_image(manifest.image()));
    let (old, new) =
        (version(&undo.manifest.0), files.read(undo.component.manifest_path())?.and_then(|it| version(&it)));
    let is_other_version = undo.component != Component::Etcd && old.zip(new).is_some_and(|(old, new)| old != new);
    Ok(!undo.credentials.is_empty() || is_other_version)
}

/// Keeps or rolls back the component that an interrupted run was replacing.
pub async fn resume(setup: &Setup, step: &Step) -> Result<()> {
    let files = &setup.environment.files;
    let Some(bytes) = files.read(UPGRADE_UNDO)? else { return Ok(()) };
    let undo = Undo::from_json(&bytes).map_err(|fault| fault.at(UPGRADE_UNDO))?;
    let (component, _guard) = (undo.component, ManifestGuard(files, step));
    let settle = async {
        step.notice(format!("an earlier run stopped while it was replacing {component}"));
        if let Some(written) = files.read(component.manifest_path())?.filter(|written| *written != undo.manifest.0) {
            let prove = async {
                let (old, new) = (Manifest::parse(&undo.manifest.0).ok(), Manifest::parse(&written)?);
                StaticPod::new(setup, component)?
                    .succeed(old.as_ref(), &new, undo.pod_uid.as_deref(), undo.began, step)
                    .await
            };
            match prove.await {
                Ok(()) => return forget(setup, &undo, step).await,
                Err(cause) => faults_of(&cause).into_iter().for_each(|fault| step.warn(fault)),
            }
        }
        roll_back(setup, &undo, step).await
    };
    setup.environment.act(step, &format!("settle the interrupted replacement of {component}"), settle).await
}

/// Forgets the way back of an interrupted run.
pub fn give_up(setup: &Setup) -> Result<()> {
    setup.environment.files.remove(UPGRADE_UNDO).map(drop)
}

/// A run that is stopped while etcd's data is being copied must not leave the cluster without etcd.
struct ManifestGuard<'a>(&'a Files, &'a Step);

impl Drop for ManifestGuard<'_> {
    fn drop(&mut self) {
        restore_missing_manifest(self.0).unwrap_or_else(|error| self.1.warn(Fault::new(format!("{error:#}"))));
    }
}

pub fn restore_missing_manifest(files: &Files) -> Result<()> {
    let Some(undo) = files.read(UPGRADE_UNDO)?.map(|bytes| Undo::from_json(&bytes)).transpose()? else { return Ok(()) };
    if !files.exists(undo.component.manifest_path()) && !undo.manifest.0.is_empty() {
        files.write(undo.component.manifest_path(), &undo.manifest.0, PRIVATE)?;
    }
    Ok(())
}

async fn roll_back(setup: &Setup, undo: &Undo, step: &Step) -> Result<()> {
    let (files, component) = (&setup.environment.files, undo.component);
    step.notice(format!("rolling {component} back"));
    let restore = |(path, content): (&PathBuf, &ByteString)| {
        let is_public = path.extension().is_some_and(|extension| extension == "crt");
        files.write(path, &content.0, if is_public { PUBLIC } else { PRIVATE }).map(drop)
    };
    // The manifest goes back even if these cannot, as on a full disk: the renewed ones serve it as well.
    let credentials = undo.credentials.iter().map(restore).fold(Ok(()), Result::and);
    let pod = StaticPod::new(setup, component)?;
    let mut outcome = bring_back(setup, &pod, undo, step).await;

    // The data that is there is the newer, so it gives way only if the old etcd cannot start on it.
    let copied = || data_directory(undo).filter(|data| etcd_data::has_copy(data));
    let is_fresh = Timestamp::now().duration_since(undo.began) < COPY_IS_FRESH;
    if let (Err(NotHealthy::KeepsExiting(_)), Some(data), true) = (&outcome, copied(), is_fresh) {
        pod.stop(step).await?;
        let aside = etcd_data::restore_copy(&data)?;
        step.notice(format!(
            "etcd's data is back as of {:.0}; what it had become is in {}",
            undo.began,
            aside.display()
        ));
        outcome = bring_back(setup, &pod, undo, step).await;
    }
    credentials?;
    let Err(unproven) = outcome else { return forget(setup, undo, step).await };
    let help = match copied() {
        Some(data) => format!("a copy of its data as of {:.0} is beside that, in {}", undo.began, data.display()),
        // A component that was failing before must not keep every later run from mending it.
        None => forget(setup, undo, step).await.map(|()| format!("the backups are under {}", paths::BACKUPS_DIR))?,
    };
    let advise = |fault: Fault| fault.help(format!("its manifest and certificates are as before; {help}"));
    Err(Faults(faults_of(&unproven.into_error()).into_iter().map(advise).collect()).into())
}

async fn bring_back(setup: &Setup, pod: &StaticPod<'_>, undo: &Undo, step: &Step) -> Result<(), NotHealthy> {
    if undo.manifest.0.is_empty() {
        return Ok(pod.stop(step).await?);
    }
    let (since, last) = (Timestamp::now(), pod.uid().await.unwrap_or_default());
    let is_written = setup.environment.files.write(undo.component.manifest_path(), &undo.manifest.0, PRIVATE)?;
    let (old, failed) =
        (Manifest::parse(&undo.manifest.0)?, last.filter(|last| is_written && Some(last) != undo.pod_uid.as_ref()));
    let prove = async { Ok(pod.prove(&old, failed.as_deref(), since, step).await.err()) };
    setup.environment.act(step, &format!("wait for {}", undo.component), prove).await?.map_or(Ok(()), Err)
}

async fn forget(setup: &Setup, undo: &Undo, step: &Step) -> Result<()> {
    setup.environment.files.remove(UPGRADE_UNDO)?;
    let Some(data) = data_directory(undo) else { return Ok(()) };
    setup.environment.act(step, "delete the copy of etcd's data", async { etcd_data::drop_copy(&data) }).await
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
