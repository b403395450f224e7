//! What is put by before a control plane changes: its manifests, and a snapshot of etcd.

use std::path::Path;

use anyhow::{Context, Result};
use nodectl_cluster::config;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, etcd};
use nodectl_cluster::paths;
use nodectl_host::backup::Backup;
use nodectl_host::durable::PRIVATE;

use super::local;
use crate::clients::etcd::Etcd;
use crate::runner::Step;
use crate::setup::Setup;

pub async fn control_plane(setup: &Setup, step: &Step) -> Result<()> {
    let save = async {
        let manifests = setup.environment.files.list(paths::MANIFESTS_DIR)?;
        let backup = Backup::of(manifests.iter().map(|name| Path::new(paths::MANIFESTS_DIR).join(name)))?;
        let saved = match snapshot(setup, &backup, step).await {
            Ok(()) => "the manifests and a snapshot of etcd",
            // Its owners may not let the API server's certificate take one.
            Err(error) if setup.plan.cluster.etcd.local().is_none() => {
                step.warn(Fault::new(format!("going on without a snapshot of the external etcd: {error:#}")));
                "the manifests"
            }
            Err(error) => return Err(error.context("cannot take a snapshot of etcd, so nothing has changed")),
        };
        step.notice(format!("{saved} are saved in {}", backup.finish("control-plane")?.display()));
        Ok(())
    };
    setup.environment.act(step, "save the manifests and a snapshot of etcd", save).await
}

async fn snapshot(setup: &Setup, backup: &Backup, step: &Step) -> Result<()> {
    let etcd = match &setup.plan.cluster.etcd {
        config::Etcd::Local(_) => own_member(setup)?,
        config::Etcd::External(external) => Etcd::external(&setup.environment.files, external)?,
    };
    let draft = backup.add("etcd.db")?;
    let progress = |bytes: u64| step.waiting(format!("taking a snapshot of etcd: {} MiB so far", bytes >> 20));
    etcd.snapshot(draft.file(), progress).await?;
    draft.commit(PRIVATE)
}

/// A client of this node's member.
pub fn own_member(setup: &Setup) -> Result<Etcd> {
    let manifest = local::manifest(&setup.environment.files, Component::Etcd)?;
    let manifest = manifest.with_context(|| format!("{} is missing", Component::Etcd.manifest_path()))?;
    let usual = etcd::client_url(setup.plan.local_api()?.ip());
    let urls: Vec<_> = manifest.flag("advertise-client-urls").unwrap_or(&usual).split(',').map(String::from).collect();
    connect(setup, &urls)
}

pub fn connect(setup: &Setup, urls: &[String]) -> Result<Etcd> {
    Etcd::connect(&setup.environment.files, &setup.plan.cluster.certificates_dir, urls)
}
