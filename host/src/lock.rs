//! Keeps two runs from changing the node at once.

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::paths::RUN_DIR;

use crate::durable;

/// Held until it is dropped, or the process ends in whatever way.
pub struct Lock(#[expect(dead_code, reason = "closing it unlocks")] File);

impl Lock {
    /// This machine's. The error is a [`Fault`] if another has it.
    pub fn take() -> Result<Self> {
        durable::make_directory(RUN_DIR, 0o755)?;
        let path = Path::new(RUN_DIR).join("run.lock");
        // Whoever can open it can lock it.
        Self::on(File::options().create(true).append(true).mode(durable::PRIVATE).open(&path), &path)
    }

    /// That of a directory which stands for a machine's root. It leaves no file there.
    pub fn take_root(root: &Path) -> Result<Self> {
        durable::make_directory(root, 0o755)?;
        Self::on(File::open(root), root)
    }

    fn on(file: std::io::Result<File>, path: &Path) -> Result<Self> {
        let file = file.with_context(|| format!("cannot open {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => {
                Err(Fault::new("another nodectl is changing this node").help("let it finish, or stop it").into())
            }
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }
}
