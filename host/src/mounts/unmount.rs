//! Unmounting what is below a directory, and nothing elsewhere.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use rustix::io::Errno;
use rustix::mount::{MountPropagationFlags, UnmountFlags};

use super::table::Table;

/// Unmounts everything below `directory`, but not a mount on the directory itself. It need not exist.
pub fn unmount_beneath(directory: impl AsRef<Path>) -> Result<()> {
    unmount_all(directory.as_ref(), UnmountFlags::empty())
}

/// As [`unmount_beneath`], but also aborts what a network file system has under way, which can lose its writes.
pub fn force_unmount_beneath(directory: impl AsRef<Path>) -> Result<()> {
    unmount_all(directory.as_ref(), UnmountFlags::FORCE)
}

fn unmount_all(directory: &Path, flags: UnmountFlags) -> Result<()> {
    let directory = match fs::canonicalize(directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        resolved => resolved.with_context(|| format!("cannot resolve {}", directory.display()))?,
    };
    // A mount may have covered others, so each round that removes one is followed by another.
    loop {
        let table = Table::read()?;
        let points = table.0.iter().map(|mount| mount.point.as_path());
        let points: BTreeSet<_> = points.filter(|point| point.starts_with(&directory) && *point != directory).collect();
        // What is inside goes with these. Its paths lead through volumes, where a pod could have put a link.
        let outermost = points.iter().filter(|point| !point.ancestors().skip(1).any(|above| points.contains(above)));
        let (mut outcome, mut has_removed) = (Ok(()), false);
        for point in outermost {
            match detach(&table, point, flags) {
                Ok(()) => has_removed = true,
                // Unmounting one of a set of peers takes the others with it.
                Err(Errno::INVAL | Errno::NOENT) => {}
                Err(error) => outcome = outcome.and(Err(anyhow!("cannot unmount {}: {error}", point.display()))),
            }
        }
        if !has_removed {
            return outcome;
        }
    }
}

/// Removes the topmost mount at `point`, with all that is mounted inside it.
pub(super) fn detach(table: &Table, point: &Path, flags: UnmountFlags) -> rustix::io::Result<()> {
    let inside = || table.0.iter().filter(|mount| mount.point.starts_with(point));
    // A mount inside a bind mount is its source's too, and would be unmounted there as well.
    if inside().any(|mount| mount.point != point) && inside().any(|mount| table.is_borrowed(mount)) {
        rustix::mount::mount_change(point, MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    }
    rustix::mount::unmount(point, flags | UnmountFlags::NOFOLLOW | UnmountFlags::DETACH)
}
