//! The sockets in the directories where plugins register.

use std::collections::BTreeSet;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, Result};
use inotify::WatchMask;
use nodectl_host::{durable, mounts};

use crate::file_watch::DirectoryWatch;
use crate::root_dir;

/// Each with the levels of subdirectories that are searched. In the older one, CSI drivers also keep volumes.
const DIRECTORIES: [(&str, usize); 2] = [(REGISTRY, 3), ("plugins", 1)];
const REGISTRY: &str = "plugins_registry";
/// Where volumes are staged.
const NODES_OWN: &str = "kubernetes.io";

/// A plugin that restarts makes another at the same path, often with the same inode.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Socket {
    pub made: SystemTime,
    pub path: PathBuf,
    pub inode: u64,
}

impl Socket {
    /// Most sockets in the older directory are not for registration.
    pub fn is_in_registry(&self) -> bool {
        self.path.starts_with(root_dir::path().join(REGISTRY))
    }
}

pub struct Sockets(DirectoryWatch);

impl Sockets {
    pub fn watch() -> Result<Self> {
        DirectoryWatch::new().map(Self).context("cannot watch for plugins")
    }

    pub fn scan(&self) -> Result<BTreeSet<Socket>> {
        let mut found = BTreeSet::new();
        for (directory, depth) in DIRECTORIES {
            let directory = root_dir::path().join(directory);
            durable::make_directory(&directory, 0o750)?;
            self.search(&directory, depth, &mut found)
                .with_context(|| format!("cannot read {}", directory.display()))?;
        }
        Ok(found)
    }

    /// Returns when it is time to scan again.
    pub async fn changed(&mut self) {
        self.0.changed().await;
        self.0.catch_up();
    }

    /// The watch comes before the reading, so that nothing falls between the two.
    fn search(&self, directory: &Path, depth: usize, found: &mut BTreeSet<Socket>) -> io::Result<()> {
        let comings_and_goings = WatchMask::CREATE | WatchMask::DELETE | WatchMask::MOVE | WatchMask::MOVE_SELF;
        self.0.add(directory, comings_and_goings)?;
        for entry in fs::read_dir(directory)? {
            match self.examine(&entry?, depth, found) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                examined => examined?,
            }
        }
        Ok(())
    }

    fn examine(&self, entry: &fs::DirEntry, depth: usize, found: &mut BTreeSet<Socket>) -> io::Result<()> {
        let (name, path, kind) = (entry.file_name(), entry.path(), entry.file_type()?);
        if name.as_encoded_bytes().starts_with(b".") || name == NODES_OWN {
            return Ok(());
        }
        if kind.is_socket() {
            let status = entry.metadata()?;
            found.insert(Socket { made: status.modified()?, path, inode: status.ino() });
        } else if kind.is_dir() && depth > 0 && mounts::is_mount_point(&path).is_ok_and(|is_mount| !is_mount) {
            self.search(&path, depth - 1, found)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    #[tokio::test]
    async fn sockets_are_found_to_a_depth_and_a_new_one_is_noticed() {
        let scratch = tempfile::tempdir().unwrap();
        let bind = |name: &str| {
            let path = scratch.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            UnixListener::bind(path).unwrap();
        };
        ["top", "a/inner", "a/b/deep", ".hidden", "kubernetes.io/staged"].into_iter().for_each(bind);
        fs::write(scratch.path().join("file"), "").unwrap();
        let names = |sockets: &Sockets| {
            let mut found = BTreeSet::new();
            sockets.search(scratch.path(), 1, &mut found).unwrap();
            found.iter().map(|it| it.path.file_name().unwrap().display().to_string()).collect::<BTreeSet<_>>()
        };
        let mut sockets = Sockets::watch().unwrap();
        assert_eq!(Vec::from_iter(names(&sockets)), ["inner", "top"]);
        bind("a/late");
        sockets.changed().await;
        assert_eq!(Vec::from_iter(names(&sockets)), ["inner", "late", "top"]);
    }
}
