//! A volume is a directory in a tmpfs of its own, with a link at `disks/ID` in the driver's home.
//! A block volume is a device node with no device behind it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use nodectl_host::durable;
use nodectl_host::mounts::{is_mount_point, mount_tmpfs};
use rustix::fs::{CWD, FileType, Mode, makedev, mknodat};
use rustix::mount::{MountFlags, UnmountFlags, mount_bind, mount_remount, unmount};

const FIRST_SIZE: u64 = 1 << 20;
/// Linux keeps it free for local use.
const DEVICE_MAJOR: u32 = 60;

/// Makes it at its first use. The kubelet does not unstage a directory that is also the root of another mount.
pub fn disk(home: &Path, id: &str) -> Result<PathBuf> {
    let memory = home.join("memory").join(id);
    fs::create_dir_all(&memory)?;
    mount_tmpfs(&memory, FIRST_SIZE)?;
    let disk = memory.join("data");
    fs::create_dir_all(&disk)?;
    durable::link(home.join("disks").join(id), &disk)?;
    Ok(disk)
}

pub fn resize(disk: &Path, bytes: i64) -> Result<()> {
    Ok(mount_remount(disk.join(".."), MountFlags::empty(), format!("size={bytes}"))?)
}

/// `target` must exist.
pub fn bind(source: &Path, target: &Path, is_read_only: bool) -> Result<()> {
    if !is_mount_point(target)? {
        mount_bind(source, target)?;
    }
    if is_read_only {
        mount_remount(target, MountFlags::BIND | MountFlags::RDONLY, "")?;
    }
    Ok(())
}

/// The directory of `target` must exist, since to make that is the node's task.
pub fn publish(source: &Path, target: &Path, is_block: bool, is_read_only: bool) -> Result<()> {
    let source = if is_block { &source.join("device") } else { source };
    if is_block && !source.exists() {
        mknodat(CWD, source, FileType::BlockDevice, Mode::from(0o660), makedev(DEVICE_MAJOR, 7))?;
    }
    if !target.exists() {
        if is_block { fs::write(target, "") } else { fs::create_dir(target) }?;
    }
    bind(source, target, is_read_only)
}

pub fn release(target: &Path) -> Result<()> {
    if target.exists() && is_mount_point(target)? {
        unmount(target, UnmountFlags::empty())?;
    }
    Ok(())
}

pub fn unpublish(target: &Path) -> Result<()> {
    release(target)?;
    if target.exists() {
        if target.is_dir() { fs::remove_dir(target) } else { fs::remove_file(target) }?;
    }
    Ok(())
}
