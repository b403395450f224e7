//! What an etcd member leaves on its host.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;

use crate::durable::PRIVATE;
use crate::files::{Files, names_in};
use crate::mounts;

const ASIDE: &str = "member.%Y-%m-%d-%H-%M-%S";

/// Takes etcd's manifest from the agent, and keeps it to tell a later `reset` where the data is.
pub fn retire_manifest(files: &Files) -> Result<()> {
    let Some(manifest) = files.read(Component::Etcd.manifest_path())? else { return Ok(()) };
    files.write(paths::RETIRED_ETCD_MANIFEST, manifest, PRIVATE)?;
    files.remove(Component::Etcd.manifest_path()).map(drop)
}

/// Renames the member's data in `directory`, if there is any, and says where it is now.
pub fn set_aside(directory: &Path) -> Result<Option<PathBuf>> {
    let (data, aside) = (directory.join("member"), directory.join(Timestamp::now().strftime(ASIDE).to_string()));
    if !data.exists() {
        return Ok(None);
    }
    fs::rename(&data, &aside).with_context(|| format!("cannot move {}", data.display()))?;
    Ok(Some(aside))
}

/// Deletes the member's data and what was set aside. Anything else, such as a backup, is the operator's.
pub fn delete(directory: &Path) -> Result<()> {
    let is_ours = |name: &String| name == "member" || DateTime::strptime(ASIDE, name).is_ok();
    names_in(directory)?.into_iter().filter(is_ours).try_for_each(|name| mounts::remove_tree(directory.join(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleting_takes_what_was_set_aside_and_spares_a_backup() {
        let scratch = tempfile::tempdir().unwrap();
        let make = |name: &str| fs::create_dir_all(scratch.path().join(name).join("wal")).unwrap();
        ["member", "member.bak"].into_iter().for_each(make);
        assert!(set_aside(scratch.path()).unwrap().is_some_and(|aside| aside.join("wal").exists()));
        make("member");
        delete(scratch.path()).unwrap();
        assert_eq!(names_in(scratch.path()).unwrap(), ["member.bak"]);
    }
}
