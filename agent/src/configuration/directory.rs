//! Which directory the agent works in: that of `--root-dir`, unless its pods are in another.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use nodectl_cluster::kubelet::Flags;
use nodectl_cluster::paths::{IN_ROOT_DIR, KUBELET_DIR, ROOT_DIR_IN_USE};
use nodectl_host::durable;
use nodectl_host::files::names_in;
use tracing::warn;

use crate::root_dir;

/// In another directory, the pods would find their volumes empty.
pub fn in_use(flags: &Flags) -> PathBuf {
    let (earlier, wanted) = (fs::read_link(ROOT_DIR_IN_USE).unwrap_or(KUBELET_DIR.into()), wanted(flags));
    let has_pods = names_in(&earlier.join("pods")).is_ok_and(|uids| !uids.is_empty());
    if has_pods && earlier.canonicalize().ok() != wanted.canonicalize().ok() { earlier } else { wanted.into() }
}

pub fn enter(flags: &Flags) -> Result<()> {
    let directory = in_use(flags);
    if directory != wanted(flags) {
        warn!("--root-dir has no effect while {} has pods", directory.display());
    }
    if directory == Path::new(KUBELET_DIR) {
        durable::remove(ROOT_DIR_IN_USE)?;
    } else {
        // What is in these gets deleted, so they must be a kubelet's or ours. Either makes the registry.
        let registry = directory.join("plugins_registry");
        if let Some(other) =
            IN_ROOT_DIR.iter().map(|it| directory.join(it)).find(|it| !registry.exists() && it.exists())
        {
            bail!("--root-dir cannot be used, since {} is another program's: name an empty directory", other.display());
        }
        durable::make_directory(registry, 0o750)?;
        durable::link(ROOT_DIR_IN_USE, &directory)?;
    }
    root_dir::choose(directory);
    Ok(())
}

pub fn check_edit(edited: &Flags, good: &Flags) -> Result<()> {
    let directory = in_use(edited);
    ensure!(
        wanted(edited) == wanted(good) || wanted(edited) == directory,
        "--root-dir cannot change while {} has pods: drain the node, reset it, and join it anew",
        directory.display()
    );
    Ok(())
}

fn wanted(flags: &Flags) -> &Path {
    flags.root_dir.as_deref().unwrap_or(Path::new(KUBELET_DIR))
}
