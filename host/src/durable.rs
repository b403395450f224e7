//! Writes that a crash cannot tear: a reader finds the old content or the new, and the new survives a power cut.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::names_in;

/// For keys, kubeconfigs, manifests and whatever else may hold a secret.
pub const PRIVATE: u32 = 0o600;
pub const PUBLIC: u32 = 0o644;
pub const EXECUTABLE: u32 = 0o755;

/// The leading dot hides a file in the making from whatever watches the directory, as the agent does for manifests.
const TEMPORARY_PREFIX: &str = ".nodectl-";

/// Gives `path` this content and mode, making its directory if need be.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>, mode: u32) -> Result<()> {
    let draft = Draft::new(path.as_ref())?;
    draft.file().write_all(content.as_ref()).with_context(|| cannot_write(draft.path()))?;
    draft.commit(mode)
}

/// A file in the making, for content too large to hold. Dropped before [`Self::commit`], it leaves nothing.
pub struct Draft {
    temporary: tempfile::NamedTempFile,
    path: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        let directory = directory_of(path);
        let temporary = make_directories(directory, 0o755)
            .and_then(|()| tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(directory))
            // So that it is not taken for that of a killed process. Some file systems have no locks.
            .inspect(|temporary| drop(temporary.as_file().try_lock()));
        Ok(Self { temporary: temporary.with_context(|| cannot_write(path))?, path: path.into() })
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// The name that it will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn commit(self, mode: u32) -> Result<()> {
        replace(&self.path, |_| {
            self.temporary.as_file().set_permissions(Permissions::from_mode(mode))?;
            self.temporary.as_file().sync_all()?;
            Ok(self.temporary.into_temp_path())
        })
        .with_context(|| cannot_write(&self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Makes `link` a symbolic link to `target`, in place of whatever it was.
pub fn link(link: impl AsRef<Path>, target: impl AsRef<Path>) -> Result<()> {
    let link = link.as_ref();
    replace(link, |directory| {
        let made = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(directory, |at| symlink(&target, at))?;
        Ok(made.into_temp_path())
    })
    .with_context(|| format!("cannot write the link {}", link.display()))
}

/// Gives a file that is on disk another name in its directory.
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).and_then(|()| sync(directory_of(to))).with_context(|| cannot_write(to))
}

/// Deletes a file, and says whether there was one.
pub fn remove(path: impl AsRef<Path>) -> Result<bool> {
    let path = path.as_ref();
    match fs::remove_file(path).and_then(|()| sync(directory_of(path))) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot delete {}", path.display())),
    }
}

/// Deletes the files that a killed process was still making in `directory`.
pub fn remove_drafts(directory: &Path) -> Result<()> {
    let drafts = names_in(directory)?.into_iter().filter(|name| name.starts_with(TEMPORARY_PREFIX));
    let is_at_work = |path: &Path| File::open(path).is_ok_and(|file| file.try_lock().is_err());
    let left = drafts.map(|name| directory.join(name)).filter(|path| !path.is_dir() && !is_at_work(path));
    left.map(remove).try_for_each(|removed| removed.map(drop))
}

/// Makes a directory with `mode`, and its missing parents with 0755. One that exists stays as it is.
pub fn make_directory(path: impl AsRef<Path>, mode: u32) -> Result<()> {
    let path = path.as_ref();
    make_directories(path, mode).with_context(|| format!("cannot make the directory {}", path.display()))
}

fn replace(path: &Path, prepare: impl FnOnce(&Path) -> io::Result<tempfile::TempPath>) -> io::Result<()> {
    let directory = directory_of(path);
    make_directories(directory, 0o755)?;
    prepare(directory)?.persist(path)?;
    sync(directory)
}

fn make_directories(path: &Path, mode: u32) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let parent = directory_of(path);
    make_directories(parent, 0o755)?;
    // `recursive` lets a concurrent writer make the same directory first.
    DirBuilder::new().recursive(true).mode(mode).create(path)?;
    sync(parent)
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn sync(directory: &Path) -> io::Result<()> {
    File::open(directory)?.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_replaces_content_and_mode_and_leaves_nothing_else() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a/b/file");
        write(&path, "old", PUBLIC).unwrap();
        write(&path, "new", PRIVATE).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, PRIVATE);
        assert_eq!(fs::read_dir(scratch.path().join("a/b")).unwrap().count(), 1);
    }

    #[test]
    fn a_failed_write_names_the_file_and_cleans_up() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("taken");
        fs::create_dir(&path).unwrap();
        assert!(write(&path, "new", PRIVATE).unwrap_err().to_string().ends_with("taken"));
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    }

    #[test]
    fn only_an_abandoned_draft_is_cleared_away() {
        let scratch = tempfile::tempdir().unwrap();
        let live = Draft::new(&scratch.path().join("file")).unwrap();
        fs::write(scratch.path().join(".nodectl-left"), "").unwrap();
        remove_drafts(scratch.path()).unwrap();
        live.commit(PUBLIC).unwrap();
        assert_eq!(names_in(scratch.path()).unwrap(), ["file"]);
    }

    #[test]
    fn a_link_moves_to_its_new_target() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("current");
        link(&path, "one").unwrap();
        link(&path, "two").unwrap();
        assert_eq!(fs::read_link(&path).unwrap(), Path::new("two"));
        assert_eq!((remove(&path).unwrap(), remove(&path).unwrap()), (true, false));
    }
}
