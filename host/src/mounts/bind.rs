//! Bind mounts from a descriptor, so that what is mounted is what was checked, whatever has become of its path.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, Stat, StatVfsMountFlags};
use rustix::io::Errno;
use rustix::mount::{MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags};

use super::table::Table;
use super::{Options, is_mount_point, remove_tree, unmount};
use crate::durable;

/// Names a file without opening it, which could block or start a device.
pub(super) const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

/// A file or directory that is to be mounted.
#[derive(Debug)]
pub struct Source(pub(super) OwnedFd);

impl Source {
    /// For a path that no pod can change.
    pub fn open(path: &Path) -> Result<Self> {
        rustix::fs::open(path, HANDLE, Mode::empty())
            .map(Self)
            .with_context(|| format!("cannot open {}", path.display()))
    }

    /// Fails for all but a regular file, as a pipe would block and a device might act.
    pub fn open_for_reading(&self) -> Result<fs::File> {
        ensure!(FileType::from_raw_mode(rustix::fs::fstat(&self.0)?.st_mode).is_file(), "it is not a regular file");
        Ok(fs::File::open(format!("/proc/self/fd/{}", self.0.as_raw_fd()))?)
    }

    /// Mounts it, without the mounts inside it, in place of any other mount at `target`, which is made to suit.
    pub fn bind(&self, target: &Path, options: Options) -> Result<()> {
        let bind = || {
            let wanted = rustix::fs::fstat(&self.0)?;
            let shows_it = || rustix::fs::lstat(target).is_ok_and(|found| is_same(&found, &wanted));
            if !shows_it() {
                make_mount_point(target, FileType::from_raw_mode(wanted.st_mode).is_dir())?;
                let cloning = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC;
                let clone = rustix::mount::open_tree(&self.0, "", cloning | OpenTreeFlags::AT_EMPTY_PATH)?;
                rustix::mount::move_mount(clone, "", CWD, target, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?;
                ensure!(shows_it(), "the mount has another device or inode than its source");
            }
            // Also for a mount that was there: its maker may have been stopped before this step.
            if options != Options::INHERITED {
                let flags = options.over(rustix::fs::fstatvfs(&self.0)?.f_flag);
                rustix::mount::mount_remount(target, flags | MountFlags::BIND, "")?;
            }
            Ok(())
        };
        bind().with_context(|| format!("cannot mount on {}", target.display()))
    }
}

fn make_mount_point(target: &Path, is_directory: bool) -> Result<()> {
    while target.try_exists()? && is_mount_point(target)? {
        unmount::detach(&Table::read()?, &fs::canonicalize(target)?, UnmountFlags::empty())?;
    }
    remove_tree(target)?;
    if is_directory {
        return durable::make_directory(target, 0o750);
    }
    target.parent().map(|parent| durable::make_directory(parent, 0o750)).transpose()?;
    Ok(fs::File::create_new(target).map(drop)?)
}

pub fn is_read_only(path: &Path) -> Result<bool> {
    let status = rustix::fs::statvfs(path).with_context(|| format!("cannot examine {}", path.display()))?;
    Ok(status.f_flag.contains(StatVfsMountFlags::RDONLY))
}

/// Whether `path` is the same file to that process as to this one. It may be in another mount namespace.
pub fn is_seen_by(process: i32, path: &Path) -> Result<bool> {
    let root = Source::open(Path::new(&format!("/proc/{process}/root")))?;
    loop {
        match rustix::fs::openat2(&root.0, path, HANDLE, Mode::empty(), ResolveFlags::IN_ROOT) {
            Err(Errno::AGAIN) => {}
            Err(Errno::NOENT) => return Ok(false),
            theirs => return Ok(is_same(&rustix::fs::fstat(theirs?)?, &rustix::fs::stat(path)?)),
        }
    }
}

/// Lets mounts below a directory propagate, even on a machine whose own mounts are private.
pub fn share(directory: &Path) -> Result<()> {
    let share = || {
        let directory = fs::canonicalize(directory)?;
        if Table::read()?.holding(&directory).is_none_or(|mount| mount.peer_group.is_none()) {
            if !is_mount_point(&directory)? {
                rustix::mount::mount_bind_recursive(&directory, &directory)?;
            }
            rustix::mount::mount_change(&directory, MountPropagationFlags::SHARED)?;
        }
        anyhow::Ok(())
    };
    share().with_context(|| format!("cannot make {} a shared mount", directory.display()))
}

/// As [`share`], but fails where that would cover mounts below the directory, which could then never be unmounted.
pub fn share_if_bare(directory: &Path) -> Result<()> {
    let resolved = fs::canonicalize(directory).with_context(|| format!("cannot resolve {}", directory.display()))?;
    let table = Table::read()?;
    let needs_cover = table.holding(&resolved).is_none_or(|it| it.peer_group.is_none() && it.point != resolved);
    ensure!(
        !needs_cover || !table.0.iter().any(|mount| mount.point.starts_with(&resolved)),
        "{} is not on a shared mount, and cannot be made one while something is mounted below it",
        directory.display()
    );
    share(directory)
}

fn is_same(one: &Stat, other: &Stat) -> bool {
    (one.st_dev, one.st_ino) == (other.st_dev, other.st_ino)
}
