//! What an etcd member leaves on its host.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use rustix::fs::{CWD, RenameFlags, renameat, renameat_with, syncfs};

use crate::durable::{self, PRIVATE};
use crate::files::{Files, names_in};
use crate::{mounts, programs};

const ASIDE: &str = "member.%Y-%m-%d-%H-%M-%S";
/// The data as it was before an upgrade. It has the second name until it is whole.
const COPY: &str = "member.before-upgrade";
const PARTIAL_COPY: &str = "member.partial-copy";

/// Data on its way from a snapshot.
const STAGING: &str = "member.restoring";

/// A place beside a member's data in which to make new data. Dropped, it leaves nothing.
pub struct Staging(PathBuf);

impl Staging {
    pub fn new(directory: &Path) -> Result<Self> {
        let staging = directory.join(STAGING);
        durable::make_directory(directory, 0o700)?;
        mounts::remove_tree(&staging)?;
        durable::make_directory(&staging, 0o700).map(|()| Self(staging))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The data directory to make.
    pub fn target(&self) -> PathBuf {
        self.0.join("data")
    }

    /// Makes it the member's data, and says where the old is set aside.
    pub fn adopt(self) -> Result<Option<PathBuf>> {
        let (new, directory) = (self.target().join("member"), self.0.with_file_name(""));
        let adopt = || {
            syncfs(File::open(&new)?)?;
            if directory.join("member").exists() {
                return exchange(&new, &directory).map(Some);
            }
            fs::rename(&new, directory.join("member"))?;
            File::open(&directory)?.sync_all().map(|()| None)
        };
        adopt().with_context(|| format!("cannot put the restored data in {}", directory.display()))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // If this fails too, the next restore or `reset` clears it away.
        mounts::remove_tree(&self.0).ok();
    }
}

/// Takes etcd's manifest from the agent, and keeps it to tell a later `reset` where the data is.
pub fn retire_manifest(files: &Files) -> Result<()> {
    let Some(manifest) = files.read(Component::Etcd.manifest_path())? else { return Ok(()) };
    forget_retired(files)?;
    files.write(paths::RETIRED_ETCD_MANIFEST, manifest, PRIVATE)?;
    files.remove(Component::Etcd.manifest_path()).map(drop)
}

/// Deletes what was kept to tell a later `reset` of a member.
pub fn forget_retired(files: &Files) -> Result<()> {
    [paths::RETIRED_ETCD_CLIENT, paths::RETIRED_ETCD_MANIFEST].into_iter().try_for_each(|it| files.remove(it).map(drop))
}

/// Renames the member's data in `directory`, if there is any, and says where it is now.
pub fn set_aside(directory: &Path) -> Result<Option<PathBuf>> {
    let (data, aside) = (directory.join("member"), aside(directory));
    if !data.exists() {
        return Ok(None);
    }
    fs::rename(&data, &aside).with_context(|| format!("cannot move {}", data.display()))?;
    Ok(Some(aside))
}

/// Copies the data of a member that has stopped.
pub async fn copy(directory: &Path) -> Result<()> {
    let (data, partial) = (directory.join("member"), directory.join(PARTIAL_COPY));
    let copy = async {
        programs::output("cp", &["-a", "--", &data.to_string_lossy(), &partial.to_string_lossy()], "").await?;
        let directory = File::open(directory)?;
        // It can take long, and a command that is stopped meanwhile must be free to put etcd's manifest back.
        let directory = tokio::task::spawn_blocking(move || syncfs(&directory).map(|()| directory)).await??;
        renameat(&directory, PARTIAL_COPY, &directory, COPY)?;
        anyhow::Ok(directory.sync_all()?)
    };
    // On a full disk, etcd needs the room back in order to start again.
    let copied = copy.await.inspect_err(|_| drop(mounts::remove_tree(&partial)));
    copied.with_context(|| format!("cannot copy etcd's data in {}", directory.display()))
}

pub fn has_copy(directory: &Path) -> bool {
    directory.join(COPY).exists()
}

/// Puts the copy in the place of the data, and says where that is set aside.
pub fn restore_copy(directory: &Path) -> Result<PathBuf> {
    let copy = directory.join(COPY);
    exchange(&copy, directory).with_context(|| format!("cannot put {} back", copy.display()))
}

fn exchange(new: &Path, directory: &Path) -> io::Result<PathBuf> {
    let aside = aside(directory);
    fs::rename(new, &aside)?;
    // In one move: with no data at all, etcd would found a new and empty cluster.
    renameat_with(CWD, &aside, CWD, directory.join("member"), RenameFlags::EXCHANGE)?;
    File::open(directory)?.sync_all().map(|()| aside)
}

pub fn drop_copy(directory: &Path) -> Result<()> {
    [COPY, PARTIAL_COPY].into_iter().try_for_each(|name| mounts::remove_tree(directory.join(name)))
}

fn aside(directory: &Path) -> PathBuf {
    directory.join(Timestamp::now().strftime(ASIDE).to_string())
}

/// Deletes the member's data and what was set aside. Anything else, such as a backup, is the operator's.
pub fn delete(directory: &Path) -> Result<()> {
    drop_copy(directory)?;
    let is_ours = |name: &String| name == "member" || name == STAGING || DateTime::strptime(ASIDE, name).is_ok();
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

    #[test]
    fn each_stored_name_is_known_as_ours() {
        let scratch = tempfile::tempdir().unwrap();
        for name in include_str!("../../testdata/stored/etcd-directories-format-1.txt").lines() {
            fs::create_dir(scratch.path().join(name)).unwrap();
        }
        assert!(has_copy(scratch.path()));
        delete(scratch.path()).unwrap();
        assert!(names_in(scratch.path()).unwrap().is_empty());
    }
}
