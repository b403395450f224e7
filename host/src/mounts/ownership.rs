//! Hands a tree to a group, as `fsGroup` asks. It follows no link and enters no mount.

use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use rustix::fs::{AtFlags, FileType, Gid, Mode, OFlags};

use super::bind::HANDLE;
use super::tree::{CONFINED, DIRECTORY, Kind, names_in, walk};

const FILE_BITS: u32 = 0o660;
/// With set-group-id, so that what is made later is the group's too.
const DIRECTORY_BITS: u32 = 0o2770;

/// Goes on after an error, and returns the first. The top comes last, so that it tells whether a walk has ended.
pub fn give_to_group(directory: &Path, group: u32) -> Result<()> {
    ensure!(group != u32::MAX, "{group} is not a group");
    let group = Gid::from_raw(group);
    let top = rustix::fs::open(directory, DIRECTORY, Mode::empty())
        .with_context(|| format!("cannot open {}", directory.display()))?;
    let contents = walk(directory, top.try_clone()?, names_in(&top)?, |parent, name, kind| match kind {
        Kind::Mount => Ok(()),
        _ => give(&rustix::fs::openat2(parent, name, HANDLE | OFlags::NOFOLLOW, Mode::empty(), CONFINED)?, group),
    });
    contents.and(give(&top, group).with_context(|| directory.display().to_string()))
}

/// Whether the directory itself is as [`give_to_group`] leaves it.
pub fn is_given_to_group(directory: &Path, group: u32) -> bool {
    fs::metadata(directory).is_ok_and(|found| found.gid() == group && found.mode() & DIRECTORY_BITS == DIRECTORY_BITS)
}

fn give(file: &OwnedFd, group: Gid) -> io::Result<()> {
    let status = rustix::fs::fstat(file)?;
    let kind = FileType::from_raw_mode(status.st_mode);
    let mode = status.st_mode | if kind.is_dir() { DIRECTORY_BITS } else { FILE_BITS };
    if (status.st_gid, status.st_mode) == (group.as_raw(), mode) {
        return Ok(());
    }
    rustix::fs::chownat(file, "", None, Some(group), AtFlags::EMPTY_PATH)?;
    if !kind.is_symlink() {
        // fchmod refuses a descriptor that only names its file. This link leads to that very file.
        rustix::fs::chmod(format!("/proc/self/fd/{}", file.as_raw_fd()), Mode::from_raw_mode(mode))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn the_group_gets_all_but_what_links_lead_to() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path| scratch.path().join(path);
        fs::create_dir_all(at("top/inner")).unwrap();
        fs::write(at("top/inner/file"), "").unwrap();
        fs::write(at("outside"), "").unwrap();
        symlink(at("outside"), at("top/link")).unwrap();
        symlink(scratch.path(), at("top/up")).unwrap();
        let paths = ["top", "top/inner", "top/inner/file", "outside"];
        for (path, mode) in paths.into_iter().zip([0o700, 0o705, 0o500, 0o400]) {
            fs::set_permissions(at(path), fs::Permissions::from_mode(mode)).unwrap();
        }
        let group = rustix::process::getegid().as_raw();
        assert!(!is_given_to_group(&at("top"), group));
        give_to_group(&at("top"), group).unwrap();
        assert_eq!(paths.map(|path| at(path).metadata().unwrap().mode() & 0o7777), [0o2770, 0o2775, 0o760, 0o400]);
        assert!(is_given_to_group(&at("top"), group));
    }
}
