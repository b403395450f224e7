//! A volume at the path that all of a node's pods get it from.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::Result;
use nodectl_host::{durable, mounts};
use tracing::warn;

use super::{Condition, DEVICES, RECORD, Record, is_mounted, read, remove_if_empty, root, subdirectories, write};
use crate::csi::volume::VolumeId;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Staging {
    pub id: VolumeId,
    pub path: PathBuf,
    /// Holds its record.
    directory: PathBuf,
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

    pub(super) fn of_mount(id: VolumeId, directory: PathBuf) -> Self {
        Self { id, path: directory.join("globalmount"), directory }
    }

    pub(super) fn of_device(id: VolumeId, name: &str) -> Self {
        let devices = root().join(DEVICES);
        Self { id, path: devices.join("staging").join(name), directory: devices.join(name).join("data") }
    }

    /// It stays uncertain once it is staged, since what staging leaves behind is the driver's own business.
    pub fn condition(&self) -> Result<Condition> {
        Ok(read(&self.directory)?.map_or(Condition::Absent, |it| it.condition.unwrap_or(Condition::Uncertain)))
    }

    pub fn se_linux_label(&self) -> Result<Option<String>> {
        Ok(read(&self.directory)?.and_then(|record| record.se_linux_label).filter(|label| !label.is_empty()))
    }

    /// Also makes the path, which is the node's task.
    pub fn record(&self, condition: Condition, se_linux_label: Option<String>) -> Result<()> {
        let (id, condition) = (self.id.clone(), Some(condition));
        let record = Record {
            id,
            name: None,
            node_name: None,
            attachment: None,
            volume_lifecycle_mode: None,
            se_linux_label,
            condition,
        };
        write(&self.directory, &record)?;
        // A mount whose server has gone cannot be examined, and is the driver's to mend.
        if is_mounted(&self.path) { Ok(()) } else { durable::make_directory(&self.path, 0o750) }
    }

    /// Fails, and keeps the record, while something is mounted there.
    pub fn remove(&self) -> Result<()> {
        match fs::remove_dir(&self.path) {
            // If the driver never mounted anything there, these are what the pod wrote.
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {
                warn!("keeping the files that the driver has left in {}", self.path.display());
            }
            _ => mounts::remove_tree(&self.path)?,
        }
        durable::remove(self.directory.join(RECORD))?;
        self.directory.ancestors().take(2).for_each(remove_if_empty);
        Ok(())
    }
}
