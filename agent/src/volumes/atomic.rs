//! Replaces all the files of a volume at once, in the layout that programs which watch such volumes rely on.
//!
//! The files live in a directory named after the time, `..data` links to it, and each top-level name links into
//! `..data`. An update is one rename of that link.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use nodectl_host::mounts;

use super::empty_dir::SET_GROUP_ID;

const DATA: &str = "..data";
const NEXT_DATA: &str = "..data_tmp";

pub type Files = BTreeMap<PathBuf, File>;

#[derive(Clone, PartialEq)]
pub struct File {
    pub content: Vec<u8>,
    pub mode: u32,
    pub user: Option<u32>,
}

/// Does nothing if the volume holds these files already: some programs restart whenever their files are touched.
pub fn write(volume: &Path, files: Files, group: Option<u32>) -> Result<()> {
    let mut checked = Files::new();
    for (path, file) in files {
        let relative: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        let descends = relative.components().all(|part| matches!(part, Component::Normal(_)));
        let reserved = relative.as_os_str().is_empty() || relative.as_os_str().as_encoded_bytes().starts_with(b"..");
        ensure!(
            descends && !reserved,
            "invalid path {path:?}: it must be relative, and not begin with or contain '..'"
        );
        checked.insert(relative, File { mode: file.mode & 0o777 | group.map_or(0, |_| 0o440), ..file });
    }
    replace(volume, &checked, group).with_context(|| format!("cannot write to {}", volume.display()))
}

fn replace(volume: &Path, files: &Files, group: Option<u32>) -> Result<()> {
    if !holds(&volume.join(DATA), files) {
        let generation = Timestamp::now().strftime("..%Y_%m_%d_%H_%M_%S.%N").to_string();
        fill(&volume.join(&generation), files, group)?;
        let next = volume.join(NEXT_DATA);
        if next.is_symlink() {
            fs::remove_file(&next)?;
        }
        symlink(generation, &next)?;
        fs::rename(next, volume.join(DATA))?;
    }
    // These steps also mend whatever an interrupted update left.
    let generation = fs::read_link(volume.join(DATA))?;
    let names: BTreeSet<&OsStr> = files.keys().filter_map(|path| path.iter().next()).collect();
    for name in names.iter().filter(|name| volume.join(name).symlink_metadata().is_err()) {
        symlink(Path::new(DATA).join(name), volume.join(name))?;
    }
    for entry in fs::read_dir(volume)? {
        let entry = entry?;
        let name = entry.file_name();
        // Any other directory is a mount point or a subPath, and deleting it would take it from its container.
        let is_ours = name.as_encoded_bytes().starts_with(b"..") || entry.file_type()?.is_symlink();
        if is_ours && name != DATA && name != generation && !names.contains(&*name) {
            mounts::remove_tree(entry.path())?;
        }
    }
    Ok(())
}

fn fill(generation: &Path, files: &Files, group: Option<u32>) -> io::Result<()> {
    let own = |path: &Path, user, mode| {
        chown(path, user, group).and_then(|()| fs::set_permissions(path, Permissions::from_mode(mode)))
    };
    let parents = files.keys().flat_map(|path| path.ancestors().skip(1));
    for directory in parents.chain([Path::new("")]).collect::<BTreeSet<_>>() {
        fs::create_dir(generation.join(directory))?;
        own(&generation.join(directory), None, 0o755 | group.map_or(0, |_| SET_GROUP_ID))?;
    }
    for (path, file) in files {
        fs::write(generation.join(path), &file.content)?;
        own(&generation.join(path), file.user, file.mode)?;
    }
    Ok(())
}

fn holds(data: &Path, files: &Files) -> bool {
    fn count(directory: &Path) -> io::Result<usize> {
        let below = |entry: fs::DirEntry| if entry.file_type()?.is_dir() { count(&entry.path()) } else { Ok(1) };
        fs::read_dir(directory)?.map(|entry| below(entry?)).sum()
    }
    count(data).is_ok_and(|count| count == files.len())
        && files.iter().all(|(path, file)| fs::read(data.join(path)).is_ok_and(|content| content == file.content))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(entries: &[(&str, &str)]) -> Files {
        entries
            .iter()
            .map(|&(path, text)| (path.into(), File { content: text.into(), mode: 0o640, user: None }))
            .collect()
    }

    #[test]
    fn an_update_swaps_one_link_and_leaves_nothing_behind() {
        let scratch = tempfile::tempdir().unwrap();
        let volume = scratch.path();
        let generation = || fs::read_link(volume.join(DATA)).unwrap();
        write(volume, files(&[("a/b/c", "1"), ("old", "1")]), None).unwrap();
        let first = generation();
        write(volume, files(&[("./a/b/c", "1"), ("old", "1")]), None).unwrap();
        assert_eq!(generation(), first, "the same content is not written again");

        write(volume, files(&[("a/b/c", "2")]), None).unwrap();
        assert_ne!(generation(), first);
        assert_eq!(fs::read_to_string(volume.join("a/b/c")).unwrap(), "2");
        assert_eq!(volume.join("a/b/c").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(volume).unwrap().count(), 3);
    }

    #[test]
    fn no_path_leaves_the_volume_or_takes_a_reserved_name() {
        let scratch = tempfile::tempdir().unwrap();
        let (volume, outside) = (scratch.path().join("volume"), scratch.path().join("outside"));
        fs::create_dir(&volume).unwrap();
        for path in ["../../outside", "a/../../../outside", outside.to_str().unwrap(), "..data", "", "."] {
            assert!(write(&volume, files(&[(path, "x")]), None).is_err(), "{path}");
        }
        assert!(!outside.exists());
    }
}
