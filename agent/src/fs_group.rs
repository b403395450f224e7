//! A pod's `fsGroup`.

use std::path::Path;

use anyhow::{Context, Result};
use nodectl_host::mounts;
use tokio::task::spawn_blocking;
use tracing::warn;

use crate::pod::Pod;

/// The group that owns the pod's volumes.
pub fn fs_group(pod: &Pod) -> Result<Option<u32>> {
    let group = pod.spec.security_context.as_ref().and_then(|context| context.fs_group);
    group.map(u32::try_from).transpose().context("fsGroup is out of range")
}

pub async fn give_to_group(pod: &Pod, path: &Path, group: u32) -> Result<()> {
    let policy = pod.spec.security_context.as_ref().and_then(|context| context.fs_group_change_policy.as_deref());
    let (path, goes_by_top) = (path.to_owned(), policy == Some("OnRootMismatch"));
    let give = move || match goes_by_top && mounts::is_given_to_group(&path, group) {
        true => Ok(()),
        false => mounts::give_to_group(&path, group),
    };
    // As under the kubelet, a file that cannot be changed does not keep the pod from starting.
    if let Err(error) = spawn_blocking(give).await? {
        warn!("cannot give all of a volume of {} to its fsGroup: {error:#}", pod.full_name());
    }
    Ok(())
}
