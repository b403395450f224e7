//! A local PersistentVolume: a directory or a disk of the node, mounted in the pod's directory and handed to its fsGroup.

use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use nodectl_host::mounts::{self, Options};

use super::disk::{self, Disk};
use crate::api::Events;
use crate::fs_group::{fs_group, give_to_group};
use crate::pod::Pod;
use crate::root_dir;
use crate::volumes::{Volumes, own_path};

pub fn mount_point(pod: &Pod, name: &str) -> PathBuf {
    own_path(pod, "local-volume", name)
}

/// Whether the path is a block device, as opposed to a directory. It may be on a network mount that hangs.
pub async fn is_device(name: &str, path: impl AsRef<Path>) -> Result<bool> {
    let fault = match tokio::fs::metadata(&path).await.map(|found| found.file_type()) {
        Ok(kind) if kind.is_dir() || kind.is_block_device() => return Ok(kind.is_block_device()),
        Ok(_) => anyhow!("only directory and block device are supported"),
        Err(error) if error.kind() == io::ErrorKind::NotFound => anyhow!("path {:?} does not exist", path.as_ref()),
        Err(error) => error.into(),
    };
    Err(fault).with_context(|| format!("MountVolume.NewMounter initialization failed for volume {name:?} "))
}

pub async fn mount_disk(volumes: &Volumes, pod: &Pod, name: &str, disk: Disk<'_>, is_read_only: bool) -> Result<()> {
    let (target, is_new) = (mount_point(pod, name), disk.is_new);
    let of_other = mount_of_other(pod, &target)?;
    match &of_other {
        _ if is_mounted(&target) => {}
        // The kernel does not mount a device read-only while it is mounted for writing.
        Some(other) if is_read_only => {
            mounts::Source::open(other)?.bind(&target, Options::INHERITED.read_only_if(true))?
        }
        _ => disk::mount(volumes, disk, &target, is_read_only).await?,
    }
    match fs_group(pod)?.filter(|_| is_new) {
        Some(group) if of_other.is_some() => {
            warn_of_other_group(&volumes.events, pod, name, fs::metadata(&target)?.gid(), group)
        }
        Some(group) if !mounts::is_read_only(&target)? => give_to_group(pod, &target, group).await?,
        Some(_) | None => {}
    }
    Ok(())
}

pub async fn mount(events: &Events, pod: &Pod, name: &str, path: &Path, options: Options) -> Result<()> {
    let target = mount_point(pod, name);
    // Before the mount, which then says that this has been done.
    if let Some(group) = fs_group(pod)?
        && !is_mounted(&target)
    {
        if mount_of_other(pod, &target)?.is_some() {
            warn_of_other_group(events, pod, name, fs::metadata(path)?.gid(), group);
        } else if !options.is_read_only() && !mounts::is_read_only(path)? {
            give_to_group(pod, path, group).await?;
        }
    }
    // One that is there stays, though `path` may show something else by now: its disk may have been unmounted.
    mounts::Source::open(if is_mounted(&target) { &target } else { path })?.bind(&target, options)
}

fn is_mounted(target: &Path) -> bool {
    mounts::is_mount_point(target).unwrap_or(false)
}

/// Where another pod has the volume that this one is to get at `target`. Its files are then not taken from that pod.
fn mount_of_other(pod: &Pod, target: &Path) -> Result<Option<PathBuf>> {
    let within = target.strip_prefix(pod.directory())?;
    let mut all = fs::read_dir(root_dir::pods())?.flatten().map(|other| other.path().join(within));
    Ok(all.find(|other| other != target && is_mounted(other)))
}

fn warn_of_other_group(events: &Events, pod: &Pod, name: &str, present: u32, wanted: u32) {
    if present != wanted {
        let message = format!(
            "The requested fsGroup is {wanted}, but the volume {name} has GID {present}. The volume may not be \
             shareable."
        );
        events.warning(pod.reference(), "AlreadyMountedVolume", message);
    }
}
