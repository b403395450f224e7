//! Copies that an upgrade or a restore leaves for the operator. A backup has its name only once it is whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use nodectl_cluster::paths;

use crate::durable::{self, Draft, PRIVATE};
use crate::mounts;

pub struct Backup {
    /// One fixed name, so that a run which was killed leaves at most one behind.
    draft: PathBuf,
}

impl Backup {
    /// Begins with those of these files that exist.
    pub fn of(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let backup = Self { draft: Path::new(paths::BACKUPS_DIR).join(".nodectl-backup") };
        mounts::remove_tree(&backup.draft)?;
        durable::make_directory(&backup.draft, 0o700)?;
        for file in files.into_iter().filter(|file| file.as_ref().is_file()) {
            let file = file.as_ref();
            let content = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
            durable::write(backup.draft.join(file.file_name().unwrap_or_default()), content, PRIVATE)?;
        }
        Ok(backup)
    }

    pub fn add(&self, name: &str) -> Result<Draft> {
        Draft::new(&self.draft.join(name))
    }

    /// Says where it now is.
    pub fn finish(self, subject: &str) -> Result<PathBuf> {
        let time = Timestamp::now().strftime("%Y-%m-%d-%H-%M-%S%.3f");
        let path = self.draft.with_file_name(format!("nodectl-backup-{subject}-{time}"));
        fs::rename(&self.draft, &path)
            .and_then(|()| File::open(paths::BACKUPS_DIR)?.sync_all())
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

impl Drop for Backup {
    fn drop(&mut self) {
        // If this fails too, the next backup clears it away.
        mounts::remove_tree(&self.draft).ok();
    }
}
