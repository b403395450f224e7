//! The kubelet's directories for CSI volumes, and the `vol_data.json` that says whose each is.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use nodectl_cluster::paths::PLUGINS_DIR;
use nodectl_host::{durable, mounts};
use rustix::fs::statvfs;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

use super::driver::Failure;
use super::volume::{VolumeId, sha256};
use crate::pods::PODS_DIR;

const RECORD: &str = "vol_data.json";
pub const PLUGIN: &str = "kubernetes.io~csi";
const DEVICES: &str = "volumeDevices";
const INLINE: &str = "Ephemeral";

/// Drivers read it too, and expect every value to be a string.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    #[serde(flatten)]
    id: VolumeId,
    #[serde(rename = "specVolID", skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    node_name: Option<String>,
    #[serde(rename = "attachmentID", skip_serializing_if = "Option::is_none")]
    attachment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    volume_lifecycle_mode: Option<String>,
    /// Our own addition, in its first format.
    #[serde(rename = "nodectlCondition1", skip_serializing_if = "Option::is_none")]
    condition: Option<Condition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    /// The driver has not been asked.
    Absent,
    /// The driver has answered every request with an error.
    Refused,
    /// The driver has been asked and may have done it, or the mount has gone since.
    Uncertain,
    Mounted,
    /// The driver made files or a device node, and no mount.
    Placed,
}

impl Condition {
    /// Whether a pod can use the volume.
    pub fn is_published(self) -> bool {
        matches!(self, Self::Mounted | Self::Placed)
    }

    /// What is left of this condition, from before a call, when that call has failed.
    pub fn after(self, failure: &Failure) -> Self {
        let is_untouched = matches!(self, Self::Absent | Self::Refused);
        if is_untouched && !failure.is_uncertain() { Self::Refused } else { Self::Uncertain }
    }
}

/// A volume at one pod's path.
#[derive(Debug)]
pub struct Publication {
    pub id: VolumeId,
    pub name: String,
    pub pod_uid: String,
    pub is_block: bool,
    pub is_inline: bool,
}

/// A volume at the path that all of a node's pods get it from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Staging {
    pub id: VolumeId,
    pub path: PathBuf,
    /// Holds its record.
    directory: PathBuf,
}

impl Publication {
    pub fn all() -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for uid in subdirectories(Path::new(PODS_DIR))? {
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
                all.push(Self { id: record.id, name, pod_uid: uid.into(), is_block, is_inline });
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
            false => Staging::of_mount(self.id.clone(), root().join(&self.id.driver).join(sha256(&[&self.id.handle]))),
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
            condition: Some(condition),
        };
        write(&self.directory(), &record)
    }

    fn directory(&self) -> PathBuf {
        records_of_pod(&self.pod_uid, self.is_block).join(&self.name)
    }

    /// Where backup tools look for a pod's device.
    fn device_link(&self) -> PathBuf {
        Path::new(PODS_DIR).join(&self.pod_uid).join(DEVICES).join(PLUGIN).join(&self.name)
    }
}

impl Staging {
    pub fn all() -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for driver in subdirectories(&root())? {
            for name in subdirectories(&root().join(&driver))? {
                let directory = root().join(&driver).join(&name);
                all.extend(match driver.as_str() {
                    DEVICES => read(&directory.join("data"))?.map(|record| Self::of_device(record.id, &name)),
                    _ => read(&directory)?.map(|record| Self::of_mount(record.id, directory)),
                });
            }
        }
        Ok(all)
    }

    fn of_mount(id: VolumeId, directory: PathBuf) -> Self {
        Self { id, path: directory.join("globalmount"), directory }
    }

    fn of_device(id: VolumeId, name: &str) -> Self {
        let devices = root().join(DEVICES);
        Self { id, path: devices.join("staging").join(name), directory: devices.join(name).join("data") }
    }

    /// It stays uncertain once it is staged, since what staging leaves behind is the driver's own business.
    pub fn condition(&self) -> Result<Condition> {
        Ok(read(&self.directory)?.map_or(Condition::Absent, |it| it.condition.unwrap_or(Condition::Uncertain)))
    }

    /// Also makes the path, which is the node's task.
    pub fn record(&self, condition: Condition) -> Result<()> {
        let (id, condition) = (self.id.clone(), Some(condition));
        let record =
            Record { id, name: None, node_name: None, attachment: None, volume_lifecycle_mode: None, condition };
        write(&self.directory, &record)?;
        // A mount whose server has gone cannot be examined, and is the driver's to mend.
        if is_mounted(&self.path) { Ok(()) } else { durable::make_directory(&self.path, 0o750) }
    }

    /// Fails, and keeps the record, while something is mounted there.
    pub fn remove(&self) -> Result<()> {
        mounts::remove_tree(&self.path)?;
        durable::remove(self.directory.join(RECORD))?;
        self.directory.ancestors().take(2).for_each(remove_if_empty);
        Ok(())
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
    for uid in subdirectories(Path::new(PODS_DIR))? {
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

fn root() -> PathBuf {
    Path::new(PLUGINS_DIR).join("kubernetes.io/csi")
}

fn records_of_pod(uid: &str, is_block: bool) -> PathBuf {
    Path::new(PODS_DIR).join(uid).join(if is_block { "plugins" } else { "volumes" }).join(PLUGIN)
}

fn is_mounted(path: &Path) -> bool {
    mounts::is_mount_point(path).unwrap_or(false)
}

fn remove_if_empty(directory: &Path) {
    drop(fs::remove_dir(directory));
}

/// One that is damaged counts as none, so that it holds up no other volume.
fn read(directory: &Path) -> Result<Option<Record>> {
    let file = directory.join(RECORD);
    match fs::read(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => Ok(serde_json::from_slice(&read.with_context(|| format!("cannot read {}", file.display()))?).ok()),
    }
}

fn write(directory: &Path, record: &Record) -> Result<()> {
    durable::make_directory(directory, 0o750)?;
    durable::write(directory.join(RECORD), serde_json::to_vec(record)?, durable::PUBLIC)
}

fn subdirectories(directory: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(directory).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", directory.display()))?,
    };
    let directories = entries.into_iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    Ok(directories.filter_map(|entry| entry.file_name().into_string().ok()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_record_opens_and_a_damaged_one_is_none() {
        let (scratch, stored) =
            (tempfile::tempdir().unwrap(), include_str!("../../../testdata/stored/csi-volume-format-1.json"));
        let opened = |text: &str| {
            fs::write(scratch.path().join(RECORD), text).unwrap();
            read(scratch.path()).unwrap().map(|record| (record.id.unique_name(), record.condition))
        };
        let name = String::from("kubernetes.io/csi/disks.test^disk-1");
        assert_eq!(opened(stored), Some((name.clone(), Some(Condition::Mounted))));
        assert_eq!(opened(r#"{"driverName":"disks.test","volumeHandle":"disk-1"}"#), Some((name, None)));
        assert_eq!(opened(&stored[..40]), None);
    }
}
