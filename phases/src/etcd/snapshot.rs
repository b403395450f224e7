//! `etcd snapshot`: all that it takes to bring this control plane back on another machine.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use nodectl_cluster::pki::{Ca, Identity};
use nodectl_host::control_plane::manifest;
use nodectl_host::durable::{self, Draft, PRIVATE};
use nodectl_host::files::Files;
use nodectl_host::pki::Installed;

use super::archive::{self, Contents, MAX_FILE_BYTES, Summary};
use crate::environment::Environment;
use crate::local::Local;
use crate::request::Options;
use crate::runner::Step;

pub async fn take(options: &Options, path: &Path, step: &Step) -> Result<()> {
    let environment = super::admit(options)?;
    // So that the files are those of the data, and not of an upgrade that is under way.
    environment.lock().await?;
    let (etcd, local) = (super::client(&environment.files)?, Local::examine(&environment)?);
    ensure!(!path.is_dir(), "{} is a directory: name a file in it", path.display());
    let own_url = manifest(&environment.files, Component::Etcd)?
        .and_then(|etcd| etcd.flag("initial-advertise-peer-urls").map(String::from));
    let roll = super::call_roll(&etcd).await?;
    if !roll.has_quorum() {
        step.warn(Fault::new("etcd has no quorum, so this member may lack the last changes"));
    }
    let others = roll.members().filter(|member| !own_url.as_ref().is_some_and(|own| member.is_at(own)));
    let other_members = others.map(|member| (member.label(), member.client_urls.clone())).collect();
    let files = gather(&environment, &local, step)?;
    let revision = etcd.status().await?.header.unwrap_or_default().revision;
    let summary = Summary { node: local.name, taken: Timestamp::now(), revision, other_members };
    let contents = Contents { summary, files };

    durable::remove_drafts(&std::path::absolute(path)?.with_file_name(""))?;
    let draft = Draft::new(path)?;
    let written = async {
        archive::write(draft.file(), &contents, async |data| etcd.snapshot(data, step).await).await?;
        verify(draft.file())
    };
    let bytes = written.await.with_context(|| format!("cannot write {}", path.display()))?;
    draft.commit(PRIVATE)?;
    let (count, size) = (contents.files.len(), bytes.div_ceil(1 << 20));
    step.output(format!("{} holds etcd's data and {count} files, in {size} MiB", path.display()));
    step.notice("It has the cluster's keys and every Secret: keep it safe, and on another machine.");
    Ok(())
}

/// Reads it all back, and says how long it is.
fn verify(mut file: &File) -> Result<u64> {
    file.rewind()?;
    archive::read(file, io::sink())?;
    Ok(file.metadata()?.len())
}

fn gather(environment: &Environment, local: &Local, step: &Step) -> Result<BTreeMap<PathBuf, (Vec<u8>, u32)>> {
    let mut files = BTreeMap::new();
    for path in wanted_paths(&environment.files, local)?.into_iter().filter(|path| path.is_file()) {
        let cannot = || format!("cannot read {}", path.display());
        let found = path.metadata().with_context(cannot)?;
        if found.len() > MAX_FILE_BYTES {
            step.warn(Fault::new(format!(
                "{} is left out, as it is over {} MiB",
                path.display(),
                MAX_FILE_BYTES >> 20
            )));
        } else {
            files.insert(
                path.clone(),
                (fs::read(&path).with_context(cannot)?, found.permissions().mode() & reach(&path)),
            );
        }
    }
    // With its certificate in it, in place of the link that it points at.
    let own = environment.kubeconfig(Path::new(paths::KUBELET_KUBECONFIG))?.to_yaml()?;
    files.insert(paths::KUBELET_KUBECONFIG.into(), (own.into(), PRIVATE));
    Ok(files)
}

/// The bits of a file's mode that count. A directory that shields it here is made anew without that.
fn reach(path: &Path) -> u32 {
    let is_closed = |directory: &Path| directory.metadata().is_ok_and(|found| found.permissions().mode() & 0o001 == 0);
    if path.ancestors().skip(1).any(is_closed) { 0o700 } else { 0o777 }
}

fn wanted_paths(files: &Files, local: &Local) -> Result<BTreeSet<PathBuf>> {
    let installed = Installed::find(&local.name)?;
    let pki = installed.pki();
    let of_node = [paths::KUBELET_CONFIG, paths::KUBELET_INSTANCE_CONFIG, paths::KUBELET_FLAGS, paths::NODE_RECORD];
    let mut wanted: BTreeSet<_> = of_node.map(PathBuf::from).into();
    wanted.extend(Identity::ALL.map(|identity| pki.kubeconfig_path(identity)));
    let of_authorities = Ca::ALL.map(|ca| pki.pair_paths(ca.stem()).0.with_file_name(""));
    for directory in of_authorities.into_iter().chain([paths::MANIFESTS_DIR.into()]) {
        let names = files.list(&directory)?.into_iter().filter(|name| !name.starts_with('.'));
        wanted.extend(names.map(|name| directory.join(name)));
    }
    // Such as the keys with which Secrets are encrypted, without which the data is of no use.
    for component in Component::ALL {
        let Some(manifest) = manifest(files, component)? else { continue };
        let inputs = manifest.named_paths().filter(|(flag, _)| !flag.ends_with("log-path"));
        wanted.extend(inputs.filter_map(|(_, path)| manifest.on_host(path)));
    }
    Ok(wanted)
}
