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
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags};
use rustix::io::Errno;
use rustix::mount::MountFlags;
use tokio::time::timeout;

pub use self::beneath::{Missing, open_beneath};
pub use self::bind::{Source, is_read_only, is_seen_by, share, share_if_bare};
pub use self::options::Options;
pub use self::ownership::{give_to_group, is_given_to_group};
pub use self::tree::{Footprint, disk_usage, empty_directory, footprint, remove_tree};
pub use self::unmount::{force_unmount_beneath, unmount_beneath};
use crate::{durable, programs};

const MOUNT_TIMEOUT: Duration = Duration::from_secs(120);

pub fn is_mount_point(path: impl AsRef<Path>) -> Result<bool> {
    let path = path.as_ref();
    // The server of a network file system need not be asked, and may be down.
    let status =
        rustix::fs::statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW | AtFlags::STATX_DONT_SYNC, StatxFlags::empty())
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

/// Mounts a file system of huge pages, each of so many bytes, on a directory, unless something is mounted there.
pub fn mount_hugetlbfs(directory: &Path, page_bytes: u64) -> Result<()> {
    if is_mount_point(directory)? {
        return Ok(());
    }
    let options = CString::new(format!("pagesize={page_bytes}"))?;
    rustix::mount::mount("nodev", directory, "hugetlbfs", MountFlags::empty(), &*options)
        .with_context(|| format!("cannot mount huge pages of {page_bytes} bytes on {}", directory.display()))
}

/// Has the host's `mount` do it, which knows every option and each file system's helper.
pub async fn mount_by_program(
    kind: &str,
    source: &str,
    target: &Path,
    options: &[String],
    is_read_only: bool,
) -> Result<()> {
    durable::make_directory(target, 0o750)?;
    let (options, target) = ([&["defaults".into()], options].concat().join(","), target.to_string_lossy());
    // Unless it is told, `mount` falls back to reading only.
    let mode = if is_read_only || options.split(',').any(|it| it == "ro") { "--read-only" } else { "--read-write" };
    let arguments = ["-t", kind, "-o", &options, mode, "--source", source, "--target", &target];
    let mounted = timeout(MOUNT_TIMEOUT, programs::output("mount", &arguments, "")).await;
    mounted.ok().with_context(|| format!("mounting {source} takes more than two minutes"))?.map(drop)
}
