//! Finds a path below a directory whose contents somebody else controls, and may be changing at this moment.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{AtFlags, FileType, Mode, ResolveFlags, Stat};
use rustix::io::Errno;

use super::Source;
use super::bind::HANDLE;
use super::tree::DIRECTORY;

const NO_LINKS: ResolveFlags = ResolveFlags::BENEATH.union(ResolveFlags::NO_SYMLINKS);
/// The same words whether or not a link's target exists, which is none of a pod's business.
const LEADS_OUT: &str = "a symbolic link leads out of the volume, or to nothing";

/// What to do about directories that are not there.
#[derive(Clone, Copy, PartialEq)]
pub enum Missing {
    /// With the mode of the top directory.
    Make,
    Fail,
}

/// Links are followed as long as they end inside `top`. No error names anything outside it.
pub fn open_beneath(top: &Path, path: &Path, missing: Missing) -> Result<Source> {
    let descends = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(descends, "it must be relative, and must not contain '..'");
    let Source(root) = Source::open(top)?;
    let mode = Mode::from_raw_mode(rustix::fs::fstat(&root)?.st_mode);
    let is_link = |status: Stat| FileType::from_raw_mode(status.st_mode).is_symlink();
    let (mut reached, mut so_far) = (root.try_clone()?, PathBuf::new());
    for name in path {
        so_far.push(name);
        reached = match resolve(top, &root, &so_far)? {
            Some(found) => found,
            None if rustix::fs::statat(&reached, name, AtFlags::SYMLINK_NOFOLLOW).is_ok_and(is_link) => {
                bail!(LEADS_OUT)
            }
            None if missing == Missing::Fail => bail!("{so_far:?} does not exist, and the volume is read-only"),
            None => match rustix::fs::mkdirat(&reached, name, mode) {
                // Another pod was quicker.
                Err(Errno::EXIST) => resolve(top, &root, &so_far)?.context(LEADS_OUT)?,
                made => {
                    made.with_context(|| format!("cannot make {so_far:?}"))?;
                    let directory = rustix::fs::openat2(&reached, name, DIRECTORY, Mode::empty(), NO_LINKS)?;
                    rustix::fs::fchmod(&directory, mode)?;
                    directory
                }
            },
        };
    }
    Ok(Source(reached))
}

/// `None` where it does not exist.
fn resolve(top: &Path, root: &OwnedFd, path: &Path) -> Result<Option<OwnedFd>> {
    let open = |path: &Path, rules| rustix::fs::openat2(root, path, HANDLE, Mode::empty(), rules);
    match open(path, ResolveFlags::BENEATH | ResolveFlags::NO_MAGICLINKS) {
        Err(Errno::NOENT) => Ok(None),
        // The kernel gives up on an absolute link, and on `..` during a rename, though either may end inside.
        // The path that they spell is only a hint: it is opened from the top again, with no link allowed.
        Err(Errno::XDEV | Errno::AGAIN) => {
            let Ok(spelled) = fs::canonicalize(top.join(path)) else { return Ok(None) };
            let inside = spelled.strip_prefix(fs::canonicalize(top)?).ok().context(LEADS_OUT)?;
            open(&Path::new(".").join(inside), NO_LINKS).map(Some).context(LEADS_OUT)
        }
        opened => opened.map(Some).with_context(|| format!("cannot open {path:?}")),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::thread;

    use rustix::fs::{CWD, RenameFlags};

    use super::*;

    fn scene() -> (tempfile::TempDir, PathBuf) {
        let scratch = tempfile::tempdir().unwrap();
        let (top, outside) = (scratch.path().join("top"), scratch.path().join("outside"));
        fs::create_dir_all(top.join("a/b")).unwrap();
        fs::create_dir_all(outside.join("b")).unwrap();
        fs::write(top.join("a/file"), "").unwrap();
        symlink("a/b", top.join("relative")).unwrap();
        symlink(top.join("a"), top.join("absolute")).unwrap();
        symlink("../top/a", top.join("detour")).unwrap();
        symlink("..", top.join("up")).unwrap();
        symlink(&outside, top.join("out")).unwrap();
        symlink(outside.join("new"), top.join("dangling")).unwrap();
        symlink("loop", top.join("loop")).unwrap();
        (scratch, top)
    }

    fn inode(top: &Path, path: &str, missing: Missing) -> Result<u64> {
        open_beneath(top, Path::new(path), missing).map(|found| rustix::fs::fstat(found.0).unwrap().st_ino)
    }

    #[test]
    fn links_that_end_inside_are_followed() {
        let (_scratch, top) = scene();
        for (path, real) in [(".", ""), ("relative", "a/b"), ("absolute/file", "a/file"), ("./detour//b/", "a/b")] {
            assert_eq!(inode(&top, path, Missing::Fail).unwrap(), top.join(real).metadata().unwrap().ino(), "{path}");
        }
    }

    #[test]
    fn what_is_missing_gets_the_mode_of_the_top() {
        let (_scratch, top) = scene();
        fs::set_permissions(&top, fs::Permissions::from_mode(0o1777)).unwrap();
        assert!(inode(&top, "x", Missing::Fail).is_err() && !top.join("x").exists());
        for (path, real) in [("relative/x/y", "a/b/x/y"), ("absolute/x/y", "a/x/y")] {
            let (found, made) = (inode(&top, path, Missing::Make).unwrap(), top.join(real).metadata().unwrap());
            assert_eq!((made.ino(), made.mode() & 0o7777), (found, 0o1777), "{path}");
        }
    }

    #[test]
    fn nothing_outside_is_opened_or_made() {
        let (scratch, top) = scene();
        for path in
            ["out", "out/b", "out/new", "up", "up/outside/new", "dangling", "loop", "..", "a/../a", "/", "a/file/x"]
        {
            assert!(inode(&top, path, Missing::Make).is_err(), "{path}");
        }
        assert!(!scratch.path().join("outside/new").exists());
    }

    #[test]
    fn a_swap_for_a_link_never_leads_out() {
        let (_scratch, top) = scene();
        let inside = top.join("a/b").metadata().unwrap().ino();
        let swap =
            || rustix::fs::renameat_with(CWD, top.join("a"), CWD, top.join("out"), RenameFlags::EXCHANGE).unwrap();
        thread::scope(|scope| {
            let swapper = scope.spawn(|| (0..10_000).for_each(|_| swap()));
            while !swapper.is_finished() {
                assert_eq!(inode(&top, "a/b", Missing::Fail).unwrap_or(inside), inside);
            }
        });
        assert_eq!(inode(&top, "a/b", Missing::Fail).unwrap(), inside);
    }
}
