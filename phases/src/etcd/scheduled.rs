//! One of the snapshots that a control plane's agent takes on the cluster's schedule.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::paths::SNAPSHOTS_DIR;
use nodectl_host::durable::{self, Draft, PRIVATE};
use nodectl_host::snapshots::{Snapshot, Snapshots};

use super::snapshot;
use crate::request::Options;
use crate::runner::Step;

/// Old ones go only once the new one is whole, or to make room for it.
pub async fn take(options: &Options, kept: usize, step: &Step) -> Result<()> {
    let environment = super::admit(options)?;
    environment.lock().await?;
    durable::make_directory(SNAPSHOTS_DIR, 0o700)?;
    durable::remove_drafts(Path::new(SNAPSHOTS_DIR))?;
    let etcd = super::client(&environment.files)?;
    // A member that is cut off would push the good snapshots out with stale ones.
    etcd.members().await?;
    let contents = snapshot::survey(&environment, &etcd, step).await?;
    let of_files: usize = contents.files.values().map(|(content, _)| content.len()).sum();
    let bytes = etcd.status().await?.db_size.unsigned_abs().saturating_add(of_files as u64);
    // The operator's commands must not wait for a large one.
    drop(environment);

    let earlier = Snapshots::find()?;
    remove(earlier.in_the_way_of(bytes)?)?;
    let path = earlier.next_path();
    let draft = Draft::new(&path)?;
    snapshot::write(draft.file(), &contents, &etcd, step).await?;
    draft.commit(PRIVATE)?;
    step.output(path.display().to_string());
    let all = Snapshots::find()?.all;
    remove(&all[..all.len().saturating_sub(kept.max(1))])
}

fn remove(snapshots: &[Snapshot]) -> Result<()> {
    snapshots.iter().try_for_each(|snapshot| durable::remove(&snapshot.path).map(drop))
}
