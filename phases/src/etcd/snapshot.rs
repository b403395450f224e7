//! `etcd snapshot`: all that it takes to bring this control plane back on another machine.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::paths;
use nodectl_cluster::pki::{Ca, Identity};
use nodectl_host::control_plane::manifest;
use nodectl_host::durable::PRIVATE;
use nodectl_host::files::Files;
use nodectl_host::pki::Installed;
use tokio::task::spawn_blocking;

use super::archive::{self, Contents, MAX_FILE_BYTES, Summary};
use super::destination::Destination;
use crate::clients::etcd::Etcd;
use crate::environment::Environment;
use crate::local::Local;
use crate::request::Options;
use crate::runner::Step;
use crate::setup::agent::ExtraFlags;

/// Those outside `/etc/kubernetes` that a snapshot has.
pub(super) const NODE_FILES: [&str; 5] = [
    paths::KUBELET_CONFIG,
    paths::KUBELET_INSTANCE_CONFIG,
    paths::KUBELET_FLAGS,
    paths::NODE_RECORD,
    paths::APPLIED_SETTINGS,
];

/// A `path` of `-` stands for standard output.
pub async fn take(options: &Options, path: &Path, step: &Step) -> Result<()> {
    let environment = super::admit(options)?;
    // So that the files are those of the data, and not of an upgrade that is under way.
    environment.lock().await?;
    let etcd = super::client(&environment.files)?;
    let destination = Destination::open(path).await?;
    let contents = survey(&environment, &etcd, step).await?;
    let is_file = matches!(destination, Destination::File(_));
    let written = write(destination.draft(), &contents, &etcd, step);
    let place = if is_file { path.display().to_string() } else { format!("the snapshot in {}", paths::STATE_DIR) };
    let bytes = written.await.with_context(|| format!("cannot write {place}"))?;
    // A slow reader must not hold up the node's other commands.
    drop(environment);
    destination.deliver().await?;
    let holds = format!("holds etcd's data and {} files, in {} MiB", contents.files.len(), bytes.div_ceil(1 << 20));
    match is_file {
        true => step.output(format!("{place} {holds}")),
        false => step.notice(format!("The snapshot {holds}.")),
    }
    step.notice("It has the cluster's keys and every Secret: keep it safe, and on another machine.");
    Ok(())
}

/// All of a snapshot but etcd's data.
pub(super) async fn survey(environment: &Environment, etcd: &Etcd, step: &Step) -> Result<Contents> {
    let local = Local::examine(environment)?;
    let own_url = manifest(&environment.files, Component::Etcd)?
        .and_then(|etcd| etcd.flag("initial-advertise-peer-urls").map(String::from));
    let member_health = super::check_members(etcd).await?;
    if !member_health.has_quorum() {
        step.warn(Fault::new("etcd has no quorum, so this member may lack the last changes"));
    }
    let others = member_health.members().filter(|member| !own_url.as_ref().is_some_and(|own| member.is_at(own)));
    let other_members = others.map(|member| (member.label(), member.client_urls.clone())).collect();
    let files = gather(environment, &local, step)?;
    let revision = etcd.status().await?.header.unwrap_or_default().revision;
    let summary = Summary { node: local.name, taken: Timestamp::now(), revision, other_members };
    Ok(Contents { summary, files })
}

/// Says how long it is.
pub(super) async fn write(draft: &File, contents: &Contents, etcd: &Etcd, step: &Step) -> Result<u64> {
    archive::write(draft, contents, async |data| etcd.snapshot(data, step).await).await?;
    let draft = draft.try_clone()?;
    spawn_blocking(move || verify(&draft)).await?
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
    let mut wanted: BTreeSet<_> = NODE_FILES.map(PathBuf::from).into();
    wanted
        .extend(ExtraFlags::read(files).ok().filter(|extra| !extra.flags.0.is_empty()).map(|extra| extra.path.into()));
    wanted.extend(Identity::ALL.map(|identity| pki.kubeconfig_path(identity)));
    let of_authorities = Ca::ALL.map(|ca| pki.pair_paths(ca.stem()).0.with_file_name(""));
    for directory in of_authorities.into_iter().chain([paths::MANIFESTS_DIR.into()]) {
        let names = files.list(&directory)?.into_iter().filter(|name| !name.starts_with('.'));
        wanted.extend(names.map(|name| directory.join(name)));
    }
    for component in Component::ALL {
        wanted.extend(manifest(files, component)?.iter().flat_map(named_files));
    }
    Ok(wanted)
}

/// Those that a component's flags name, such as the keys without which no Secret in the data can be read.
pub(super) fn named_files(manifest: &Manifest) -> impl Iterator<Item = PathBuf> {
    let inputs = manifest.named_paths().filter(|(flag, _)| !flag.ends_with("log-path"));
    inputs.filter_map(|(_, path)| manifest.on_host(path))
}
