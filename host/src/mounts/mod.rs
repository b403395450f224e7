//! Mounts, and the trees that may hold them.

mod beneath;
mod bind;
mod options;
mod ownership;
mod table;
mod tree;
mod unmount;

use std::ffi::CString;
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags};
use rustix::io::Errno;
use rustix::mount::MountFlags;

pub use self::beneath::{Missing, open_beneath};
pub use self::bind::{Source, is_read_only, is_seen_by, share, share_if_bare};
pub use self::options::Options;
pub use self::ownership::{give_to_group, is_given_to_group};
pub use self::tree::{Footprint, disk_usage, empty_directory, footprint, remove_tree};
pub use self::unmount::{force_unmount_beneath, unmount_beneath};

pub fn is_mount_point(path: impl AsRef<Path>) -> Result<bool> {
    let path = path.as_ref();
    let status = rustix::fs::statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::empty())
        .with_context(|| format!("cannot examine {}", path.display()))?;
    Ok(status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

/// Mounts a tmpfs of at most `bytes` on a directory, unless something is mounted there.
pub fn mount_tmpfs(directory: impl AsRef<Path>, bytes: u64) -> Result<()> {
    let directory = directory.as_ref();
    if is_mount_point(directory)? {
        return Ok(());
    }
    let mount = |options: CString| rustix::mount::mount("tmpfs", directory, "tmpfs", MountFlags::empty(), &*options);
    // Swap would put secrets on a disk. Linux has had the option since 6.4.
    match mount(CString::new(format!("size={bytes},noswap"))?) {
        Err(Errno::INVAL) => mount(CString::new(format!("size={bytes}"))?),
        outcome => outcome,
    }
    .with_context(|| format!("cannot mount a tmpfs on {}", directory.display()))
}
