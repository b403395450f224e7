//! Deleting and measuring trees that may hold mounts.
//!
//! Pods write into these trees, so a walk goes from descriptor to descriptor. It follows no link, and enters no mount,
//! not even a bind mount of the same file system.

use std::collections::HashSet;
use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use rustix::fs::{AtFlags, Dir, Mode, OFlags, ResolveFlags, StatxFlags};
use rustix::io::Errno;

pub(super) const DIRECTORY: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);
pub(super) const CONFINED: ResolveFlags = ResolveFlags::NO_SYMLINKS.union(ResolveFlags::NO_XDEV);

/// Deletes what is in `directory`, which itself stays and may be a mount, a link or absent.
/// A mount inside it is left whole and is an error; all else is still deleted.
pub fn empty_directory(directory: impl AsRef<Path>) -> Result<()> {
    let directory = directory.as_ref();
    let Some(top) = open_if_there(directory)? else { return Ok(()) };
    let names = names_in(&top).with_context(|| format!("cannot read {}", directory.display()))?;
    walk(directory, top, names, unlink).with_context(|| format!("cannot empty {}", directory.display()))
}

/// Deletes a file, a link or a directory with all that is in it. It need not exist.
/// A mount on it or inside it is left whole and is an error; all else is still deleted.
pub fn remove_tree(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let (parent, name) =
        path.parent().zip(path.file_name()).with_context(|| format!("refusing to delete {}", path.display()))?;
    let Some(top) = open_if_there(&Path::new(".").join(parent))? else { return Ok(()) };
    walk(parent, top, vec![CString::new(name.as_bytes())?], unlink)
        .with_context(|| format!("cannot delete {}", path.display()))
}

/// The bytes that the contents of `directory` take on its own file system.
pub fn disk_usage(directory: impl AsRef<Path>) -> Result<u64> {
    Ok(footprint(directory)?.bytes)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    pub bytes: u64,
    pub inodes: u64,
}

/// What the contents of `directory` take of its own file system.
pub fn footprint(directory: impl AsRef<Path>) -> Result<Footprint> {
    let directory = directory.as_ref();
    let Some(top) = open_if_there(directory)? else { return Ok(Footprint::default()) };
    let names = names_in(&top).with_context(|| format!("cannot read {}", directory.display()))?;
    let (mut used, mut linked) = (Footprint::default(), HashSet::new());
    walk(directory, top, names, |parent, name, kind| {
        if kind != Kind::Mount {
            let status = rustix::fs::statx(parent, name, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::BASIC_STATS)?;
            if status.stx_nlink == 1 || linked.insert(status.stx_ino) {
                used.bytes += status.stx_blocks * 512;
                used.inodes += 1;
            }
        }
        Ok(())
    })?;
    Ok(used)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Directory,
    Mount,
    Other,
}

fn unlink(parent: BorrowedFd, name: &CStr, kind: Kind) -> io::Result<()> {
    match kind {
        Kind::Directory => Ok(rustix::fs::unlinkat(parent, name, AtFlags::REMOVEDIR)?),
        Kind::Other => Ok(rustix::fs::unlinkat(parent, name, AtFlags::empty())?),
        Kind::Mount => Err(io::Error::other("something is mounted there")),
    }
}

/// Visits `names` in `top` and all below them, a directory after its contents. It goes on after an error, and returns
/// the first. The stack is explicit because a pod chooses the depth.
pub(super) fn walk(
    top_path: &Path,
    top: OwnedFd,
    names: Vec<CString>,
    mut visit: impl FnMut(BorrowedFd, &CStr, Kind) -> io::Result<()>,
) -> Result<()> {
    struct Level {
        name: CString,
        directory: OwnedFd,
        unvisited: Vec<CString>,
    }
    let mut levels = vec![Level { name: CString::default(), directory: top, unvisited: names }];
    let mut outcome = Ok(());
    while let Some(level) = levels.last_mut() {
        let (name, kind) = match level.unvisited.pop() {
            None => (levels.pop().map(|level| level.name).unwrap_or_default(), Ok(Kind::Directory)),
            Some(name) => match enter(&level.directory, &name) {
                Ok((directory, unvisited)) => {
                    levels.push(Level { name, directory, unvisited });
                    continue;
                }
                Err(Errno::XDEV) => (name, Ok(Kind::Mount)),
                Err(Errno::NOTDIR | Errno::LOOP) => (name, Ok(Kind::Other)),
                Err(error) => (name, Err(error.into())),
            },
        };
        let Some(parent) = levels.last() else { break };
        if let Err(error) = kind.and_then(|kind| visit(parent.directory.as_fd(), &name, kind))
            && error.kind() != io::ErrorKind::NotFound
            && outcome.is_ok()
        {
            let names = levels.iter().map(|level| &level.name).chain([&name]);
            let path = names.fold(top_path.to_owned(), |path, name| path.join(&*name.to_string_lossy()));
            outcome = Err(anyhow!("{}: {error}", path.display()));
        }
    }
    outcome
}

fn enter(parent: &OwnedFd, name: &CStr) -> rustix::io::Result<(OwnedFd, Vec<CString>)> {
    let directory = rustix::fs::openat2(parent, name, DIRECTORY, Mode::empty(), CONFINED)?;
    let names = names_in(&directory)?;
    Ok((directory, names))
}

pub(super) fn names_in(directory: &OwnedFd) -> rustix::io::Result<Vec<CString>> {
    Dir::read_from(directory)?
        .map(|entry| entry.map(|entry| entry.file_name().to_owned()))
        .filter(|name| !name.as_ref().is_ok_and(|name| matches!(name.to_bytes(), b"." | b"..")))
        .collect()
}

fn open_if_there(directory: &Path) -> Result<Option<OwnedFd>> {
    match rustix::fs::open(directory, DIRECTORY, Mode::empty()) {
        Err(Errno::NOENT) => Ok(None),
        opened => opened.map(Some).with_context(|| format!("cannot open {}", directory.display())),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    /// A tree `top` with links to a directory `outside`, which holds the file `kept`.
    fn scene() -> tempfile::TempDir {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path| scratch.path().join(path);
        fs::create_dir_all(at("top/a/b")).unwrap();
        fs::create_dir(at("outside")).unwrap();
        fs::write(at("outside/kept"), vec![1; 1 << 20]).unwrap();
        fs::write(at("top/a/b/file"), vec![1; 1 << 18]).unwrap();
        fs::hard_link(at("top/a/b/file"), at("top/twin")).unwrap();
        symlink(at("outside"), at("top/a/out")).unwrap();
        symlink(at("outside"), at("link")).unwrap();
        scratch
    }

    #[test]
    fn removing_follows_no_link() {
        let scratch = scene();
        for name in ["top", "link", "absent", "absent/below"] {
            remove_tree(scratch.path().join(name)).unwrap();
        }
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
        assert!(scratch.path().join("outside/kept").exists());
    }

    #[test]
    fn emptying_keeps_the_directory() {
        let scratch = scene();
        empty_directory(scratch.path().join("top")).unwrap();
        assert_eq!(fs::read_dir(scratch.path().join("top")).unwrap().count(), 0);
        assert!(scratch.path().join("outside/kept").exists());
    }

    #[test]
    fn usage_counts_a_file_once_and_nothing_outside() {
        let usage = disk_usage(scene().path().join("top")).unwrap();
        assert!((1..1 << 19).contains(&usage), "{usage}");
    }
}
