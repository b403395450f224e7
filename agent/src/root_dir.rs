//! `--root-dir`, which holds the pods' directories and the plugins' sockets. It changes only while no part runs.

use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use nodectl_cluster::paths::KUBELET_DIR;

static CHOSEN: RwLock<Option<&Path>> = RwLock::new(None);

pub fn choose(directory: PathBuf) {
    if directory != path() {
        *CHOSEN.write().unwrap_or_else(PoisonError::into_inner) = Some(directory.leak());
    }
}

pub fn path() -> &'static Path {
    CHOSEN.read().unwrap_or_else(PoisonError::into_inner).unwrap_or(Path::new(KUBELET_DIR))
}

pub fn pods() -> PathBuf {
    path().join("pods")
}
