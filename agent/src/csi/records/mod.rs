//! The kubelet's directories for CSI volumes, and the `vol_data.json` that says whose each is.

mod publication;
mod staging;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use nodectl_host::files::Files;
use nodectl_host::{durable, mounts};
use serde::{Deserialize, Serialize};

pub use self::publication::{PLUGIN, Publication, check_all_recorded, device_of, unrecorded_devices};
pub use self::staging::Staging;
use super::volume::VolumeId;
use crate::plugins::RpcError;
use crate::root_dir;

const RECORD: &str = "vol_data.json";
const DEVICES: &str = "volumeDevices";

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
    #[serde(rename = "seLinuxMountContext", skip_serializing_if = "Option::is_none")]
    se_linux_label: Option<String>,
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
    pub fn after(self, failure: &RpcError) -> Self {
        let is_untouched = matches!(self, Self::Absent | Self::Refused);
        if is_untouched && !failure.is_uncertain() { Self::Refused } else { Self::Uncertain }
    }
}

fn root() -> PathBuf {
    root_dir::path().join("plugins/kubernetes.io/csi")
}

fn is_mounted(path: &Path) -> bool {
    mounts::is_mount_point(path).unwrap_or(false)
}

fn remove_if_empty(directory: &Path) {
    drop(fs::remove_dir(directory));
}

/// One that is damaged counts as none, so that it holds up no other volume.
fn read(directory: &Path) -> Result<Option<Record>> {
    Ok(Files::default().read(directory.join(RECORD))?.and_then(|json| serde_json::from_slice(&json).ok()))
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
            (tempfile::tempdir().unwrap(), include_str!("../../../../testdata/stored/csi-volume-format-1.json"));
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
