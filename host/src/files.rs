//! The host's files as a command sees them: under `--rootfs` if there is one, and untouched by a dry run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::retry_on_intr;

use crate::durable;

/// As many as the kernel follows in one path.
const MAX_LINKS: u8 = 40;
/// Of a file that is read whole.
pub(crate) const MAX_BYTES: u64 = 16 << 20;
/// How often a wait for a pipe looks at [`IS_INTERRUPTED`].
const GLANCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// What a dry run has written, or with `None` deleted.
pub type Pending = BTreeMap<PathBuf, Option<Vec<u8>>>;

#[derive(Debug, Default)]
pub struct Files {
    root: Option<PathBuf>,
    pending: Option<Mutex<Pending>>,
}

impl Files {
    pub fn new(root: Option<PathBuf>, dry_run: bool) -> Self {
        Self { root, pending: dry_run.then(Mutex::default) }
    }

    /// Where a host path really is. No `..` and no link to a directory leads out of the root.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let Some(root) = &self.root else { return path.as_ref().into() };
        let (mut beneath, mut rest, mut links) = (PathBuf::new(), path.as_ref().to_owned(), 0..MAX_LINKS);
        loop {
            let mut components = rest.components();
            match components.next() {
                None => return root.join(beneath),
                Some(Component::Normal(name)) => beneath.push(name),
                Some(Component::ParentDir) => drop(beneath.pop()),
                Some(Component::RootDir) => beneath.clear(),
                Some(_) => {}
            }
            rest = components.as_path().into();
            if rest.components().next().is_some()
                && beneath.file_name().is_some()
                && let Ok(target) = root.join(&beneath).read_link()
                && links.next().is_some()
            {
                beneath.pop();
                rest = target.join(rest);
            }
        }
    }

    /// Where a file that the operator names is: in the root, as kubeadm's chroot has it, or else beside it.
    pub fn resolve_input(&self, path: impl AsRef<Path>) -> PathBuf {
        Some(self.resolve(&path)).filter(|beneath| beneath.exists()).unwrap_or_else(|| path.as_ref().into())
    }

    /// A file that the operator names, up to one byte past `limit`, so that the caller can tell that it is longer.
    pub fn read_input(&self, path: impl AsRef<Path>, limit: u64) -> Result<Vec<u8>> {
        read_up_to(&self.resolve_input(&path), limit + 1)
            .with_context(|| format!("cannot read {}", path.as_ref().display()))
    }

    /// The content of a file, if there is one.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
        let path = self.resolve(path);
        if let Some(content) = self.pending().and_then(|pending| pending.get(&path).cloned()) {
            return Ok(content);
        }
        match read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            content => content.map(Some).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// The content of a file that must be there.
    pub fn require(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        self.read(&path)?.with_context(|| format!("{} is missing", self.resolve(&path).display()))
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        let path = self.resolve(path);
        self.pending().and_then(|pending| pending.get(&path).map(Option::is_some)).unwrap_or_else(|| path.exists())
    }

    /// The names in a directory, sorted; none if there is no such directory.
    pub fn list(&self, directory: impl AsRef<Path>) -> Result<Vec<String>> {
        names_in(&self.resolve(directory))
    }

    /// Writes a file unless it is as it should be, and says whether it did.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>, mode: u32) -> Result<bool> {
        let (real, content) = (self.resolve(&path), content.as_ref());
        // A mode that the operator has made stricter stays.
        let is_open = real.metadata().is_ok_and(|found| found.permissions().mode() & 0o077 & !mode != 0);
        if !is_open && self.read(&path)?.as_deref() == Some(content) {
            return Ok(false);
        }
        match self.pending() {
            Some(mut pending) => drop(pending.insert(real, Some(content.into()))),
            None => durable::write(real, content, mode)?,
        }
        Ok(true)
    }

    /// Makes `link` lead to `name` in its own directory.
    pub fn link(&self, link: impl AsRef<Path>, name: impl AsRef<Path>) -> Result<()> {
        let content = self.read(link.as_ref().with_file_name(name.as_ref()))?;
        match self.pending() {
            Some(mut pending) => drop(pending.insert(self.resolve(link), content)),
            None => durable::link(self.resolve(link), name)?,
        }
        Ok(())
    }

    /// Deletes a file, and says whether there was one.
    pub fn remove(&self, path: impl AsRef<Path>) -> Result<bool> {
        let existed = self.exists(&path);
        match self.pending() {
            Some(mut pending) if self.resolve(&path).exists() => drop(pending.insert(self.resolve(path), None)),
            Some(mut pending) => drop(pending.remove(&self.resolve(path))),
            None => drop(durable::remove(self.resolve(path))?),
        }
        Ok(existed)
    }

    pub fn make_directory(&self, path: impl AsRef<Path>, mode: u32) -> Result<()> {
        if self.pending.is_some() { Ok(()) } else { durable::make_directory(self.resolve(path), mode) }
    }

    /// What a real run would have changed.
    pub fn rehearsed(&self) -> Pending {
        self.pending().map(|pending| pending.clone()).unwrap_or_default()
    }

    fn pending(&self) -> Option<MutexGuard<'_, Pending>> {
        self.pending.as_ref().map(|pending| pending.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The content of a real file, pipe or device, which may be up to 16 MiB.
pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let content = read_up_to(path.as_ref(), MAX_BYTES + 1)?;
    if content.len() as u64 > MAX_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} MiB", MAX_BYTES >> 20)));
    }
    Ok(content)
}

/// From now on, a read fails where it would wait for a pipe or a terminal. Ordinary files can still be read.
pub fn stop_waiting_for_input() {
    IS_INTERRUPTED.store(true, Ordering::Relaxed);
}

fn read_up_to(path: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    // Otherwise the very opening of a named pipe waits for a writer, past any signal.
    let file = File::options().read(true).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open(path)?;
    let (mut rest, mut content) = ((&file).take(bytes), Vec::new());
    loop {
        if retry_on_intr(|| poll(&mut [PollFd::new(&file, PollFlags::IN)], Some(&GLANCE)))? > 0 {
            match rest.read_to_end(&mut content) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                outcome => return outcome.map(|_| content),
            }
        }
        if IS_INTERRUPTED.load(Ordering::Relaxed) {
            return Err(io::Error::other("interrupted"));
        }
    }
}

/// The names in a real directory, sorted; none if there is no such directory.
pub fn names_in(directory: &Path) -> Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names: Vec<String> = match fs::read_dir(directory).and_then(|entries| entries.map(name).collect()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        names => names.with_context(|| format!("cannot list {}", directory.display()))?,
    };
    names.sort();
    Ok(names)
}

/// The last bytes of a real file, such as a log that may still be growing.
pub fn end_of(path: impl AsRef<Path>, bytes: u64) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
    let mut end = Vec::new();
    file.take(bytes).read_to_end(&mut end)?;
    Ok(String::from_utf8_lossy(&end).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::durable::PRIVATE;

    #[test]
    fn no_path_leads_out_of_the_root() {
        let files = Files::new(Some("/root/fs".into()), false);
        assert_eq!(files.resolve("/etc/../../../a/./b"), Path::new("/root/fs/a/b"));

        let scratch = tempfile::tempdir().unwrap();
        durable::link(scratch.path().join("etc/kubernetes"), "/data/kubernetes").unwrap();
        let files = Files::new(Some(scratch.path().into()), false);
        assert_eq!(files.resolve("/etc/kubernetes/pki"), scratch.path().join("data/kubernetes/pki"));
    }

    #[test]
    fn a_dry_run_sees_its_own_changes_and_makes_none() {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join("old"), "old").unwrap();
        let files = Files::new(Some(scratch.path().into()), true);
        assert!(files.write("/a/new", "new", PRIVATE).unwrap() && files.remove("/old").unwrap());
        files.link("/a/link", "new").unwrap();
        assert_eq!((files.require("/a/link").unwrap(), files.exists("/old")), (b"new".to_vec(), false));
        assert_eq!(names_in(scratch.path()).unwrap(), ["old"]);
    }

    #[test]
    fn the_same_content_is_written_again_only_to_make_it_private() {
        let scratch = tempfile::tempdir().unwrap();
        let files = Files::new(Some(scratch.path().into()), false);
        let modes = [durable::PUBLIC, durable::PUBLIC, PRIVATE, PRIVATE, durable::PUBLIC];
        assert_eq!(modes.map(|mode| files.write("/key", "same", mode).unwrap()), [true, false, true, false, false]);
    }
}
