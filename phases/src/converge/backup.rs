//! What is put by before a control plane changes: its manifests, and a snapshot of etcd.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::config;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::paths;
use nodectl_host::backup::Backup;
use nodectl_host::durable::PRIVATE;

use super::etcd;
use crate::clients::api::Api;
use crate::clients::etcd::Etcd;
use crate::runner::Step;
use crate::setup::Setup;

pub async fn control_plane(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let save = async {
        let manifests = setup.environment.files.list(paths::MANIFESTS_DIR)?;
        let backup = Backup::of(manifests.iter().map(|name| Path::new(paths::MANIFESTS_DIR).join(name)))?;
        let saved = match snapshot(setup, api, &backup, step).await {
            Ok(()) => "the manifests and a snapshot of etcd",
            // Its owners may not let the API server's certificate take one.
            Err(error) if setup.plan.cluster.etcd.local().is_none() => {
                step.warn(Fault::new(format!("going on without a snapshot of the external etcd: {error:#}")));
                "the manifests"
            }
            Err(error) => return Err(error.context("cannot take a snapshot of etcd, so no component is replaced")),
        };
        step.notice(format!("{saved} are saved in {}", backup.finish("control-plane")?.display()));
        Ok(())
    };
    setup.environment.act(step, "save the manifests and a snapshot of etcd", save).await
}

async fn snapshot(setup: &Setup, api: &Api, backup: &Backup, step: &Step) -> Result<()> {
    let etcd = match &setup.plan.cluster.etcd {
        config::Etcd::Local(_) => etcd::reach(setup, api, step).await?.0,
        config::Etcd::External(external) => Etcd::external(&setup.environment.files, external)?,
    };
    let draft = backup.add("etcd.db")?;
    etcd.snapshot(draft.file(), step).await?;
    draft.commit(PRIVATE)
}
