//! A volume at one pod's path.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use nodectl_cluster::bundle::Digest;
use nodectl_host::{durable, mounts};
use rustix::fs::statvfs;
use tokio::task::spawn_blocking;

use super::{
    Condition, DEVICES, RECORD, Record, Staging, is_mounted, read, remove_if_empty, root, subdirectories, write,
};
use crate::csi::volume::VolumeId;
use crate::root_dir;

pub const PLUGIN: &str = "kubernetes.io~csi";
const INLINE: &str = "Ephemeral";

#[derive(Debug)]
pub struct Publication {
    pub id: VolumeId,
    pub name: String,
    pub pod_uid: String,
    pub is_block: bool,
    pub is_inline: bool,
    pub se_linux_label: Option<String>,
}

impl Publication {
    pub fn all() -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for uid in subdirectories(&root_dir::pods())? {
            all.extend(Self::of_pod(&uid)?);
        }
        Ok(all)
    }

    pub fn of_pod(uid: &str) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for is_block in [false, true] {
            let directory = records_of_pod(uid, is_block);
            for name in subdirectories(&directory)? {
                let Some(record) = read(&directory.join(&name))? else { continue };
                let is_inline = record.volume_lifecycle_mode.as_deref() == Some(INLINE);
                let se_linux_label = record.se_linux_label.filter(|label| !label.is_empty());
                all.push(Self { id: record.id, name, pod_uid: uid.into(), is_block, is_inline, se_linux_label });
            }
        }
        Ok(all)
    }

    /// The driver makes it, in a directory that the node has made.
    pub fn target(&self) -> PathBuf {
        match self.is_block {
            false => self.directory().join("mount"),
            true => root().join(DEVICES).join("publish").join(&self.name).join(&self.pod_uid),
        }
    }

    pub fn staging(&self) -> Staging {
        match self.is_block {
            false => Staging::of_mount(
                self.id.clone(),
                root().join(&self.id.driver).join(Digest::of(self.id.handle.as_bytes()).hex()),
            ),
            true => Staging::of_device(self.id.clone(), &self.name),
        }
    }

    pub fn condition(&self) -> Result<Condition> {
        let Some(record) = read(&self.directory())? else { return Ok(Condition::Absent) };
        ensure!(record.id == self.id, "another CSI volume of this pod is also named {:?}", self.name);
        Ok(match record.condition {
            Some(Condition::Mounted) if is_mounted(&self.target()) => Condition::Mounted,
            Some(condition @ (Condition::Placed | Condition::Refused)) => condition,
            _ => Condition::Uncertain,
        })
    }

    /// A FUSE mount stays when its server has gone. One whose server hangs makes this wait.
    pub async fn is_working_mount(&self) -> Result<bool> {
        let target = self.target();
        Ok(self.condition()? == Condition::Mounted && spawn_blocking(move || statvfs(&target).is_ok()).await?)
    }

    pub fn record_published(&self, node: &str) -> Result<()> {
        let target = self.target();
        ensure!(fs::symlink_metadata(&target).is_ok(), "the driver has put nothing at {}", target.display());
        if self.is_block {
            durable::link(self.device_link(), &target)?;
        }
        self.record(node, if is_mounted(&target) { Condition::Mounted } else { Condition::Placed })
    }

    /// Fails, and keeps the record, while something is mounted there.
    pub fn remove(&self) -> Result<()> {
        let target = self.target();
        mounts::remove_tree(&target)?;
        if self.is_block {
            durable::remove(self.device_link())?;
            target.parent().into_iter().for_each(remove_if_empty);
        }
        mounts::remove_tree(self.directory())
    }

    pub fn record(&self, node: &str, condition: Condition) -> Result<()> {
        self.target().parent().map(|parent| durable::make_directory(parent, 0o750)).transpose()?;
        let record = Record {
            id: self.id.clone(),
            name: Some(self.name.clone()),
            node_name: Some(node.into()),
            attachment: Some(self.id.attachment_name(node)),
            volume_lifecycle_mode: Some(if self.is_inline { INLINE } else { "Persistent" }.into()),
            se_linux_label: self.se_linux_label.clone(),
            condition: Some(condition),
        };
        write(&self.directory(), &record)
    }

    fn directory(&self) -> PathBuf {
        records_of_pod(&self.pod_uid, self.is_block).join(&self.name)
    }

    /// Where backup tools look for a pod's device.
    fn device_link(&self) -> PathBuf {
        root_dir::pods().join(&self.pod_uid).join(DEVICES).join(PLUGIN).join(&self.name)
    }
}

/// Fails for a mount that cannot be handed back to its driver, and must not be taken from it either.
pub fn check_all_recorded(pod_uid: &str) -> Result<()> {
    let Some(mount) = unrecorded_mounts(pod_uid)?.pop() else { return Ok(()) };
    let record = mount.with_file_name(RECORD);
    bail!("{} is missing or damaged, so the mount beside it has no known driver: unmount it by hand", record.display())
}

/// The file systems that pods have mounted with no record to say whose they are.
pub fn unrecorded_devices() -> Result<Vec<u64>> {
    let mut devices = Vec::new();
    for uid in subdirectories(&root_dir::pods())? {
        devices.extend(unrecorded_mounts(&uid)?.iter().filter_map(|mount| device_of(mount)));
    }
    Ok(devices)
}

pub fn device_of(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|status| status.dev())
}

fn unrecorded_mounts(pod_uid: &str) -> Result<Vec<PathBuf>> {
    let (directory, mut mounts) = (records_of_pod(pod_uid, false), Vec::new());
    for volume in subdirectories(&directory)?.into_iter().map(|name| directory.join(name)) {
        if read(&volume)?.is_none() {
            mounts.extend(Some(volume.join("mount")).filter(|mount| is_mounted(mount)));
        }
    }
    Ok(mounts)
}

fn records_of_pod(uid: &str, is_block: bool) -> PathBuf {
    root_dir::pods().join(uid).join(if is_block { "plugins" } else { "volumes" }).join(PLUGIN)
}
