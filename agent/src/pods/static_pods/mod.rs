//! Static pods: the manifests in a directory of this node.

mod manifest;
mod remote;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use inotify::WatchMask;
use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::manifests::is_backup;
use nodectl_cluster::names::NodeName;
use nodectl_host::durable;
use tokio::time::{Instant, timeout_at};
use tracing::warn;

pub use self::remote::Remote;
use crate::file_watch::DirectoryWatch;
use crate::pod::Pod;

/// An editor's steps come in a burst.
const SETTLE: Duration = Duration::from_millis(20);
/// Editors move the old file away before they write the new one. That gap must not stop the pod.
const LONGEST_GAP: Duration = Duration::from_millis(250);
const LARGEST_MANIFEST: u64 = 10 << 20;

#[derive(Default)]
pub struct Manifests {
    /// By full name.
    pub pods: BTreeMap<String, Arc<Pod>>,
    /// False while some file has never been readable: it may describe a pod that runs, which must then be left alone.
    pub complete: bool,
}

impl Manifests {
    pub fn has_uid(&self, uid: &str) -> bool {
        self.pods.values().any(|pod| pod.uid == uid)
    }
}

impl PartialEq for Manifests {
    fn eq(&self, other: &Self) -> bool {
        self.complete == other.complete
            && self.pods.values().map(|pod| &pod.uid).eq(other.pods.values().map(|pod| &pod.uid))
    }
}

pub struct Directory {
    /// A directory, or a single manifest.
    path: Option<PathBuf>,
    node: NodeName,
    events: DirectoryWatch,
    /// inotify does not see through links, so the files are also read at this interval.
    interval: Duration,
    next_scan: Instant,
    is_first_scan: bool,
    last_good: BTreeMap<PathBuf, Arc<Pod>>,
    /// Those of them that have just gone missing, and until when they may come back.
    missed: HashMap<PathBuf, Instant>,
    /// What was last logged about each file.
    complaints: HashMap<PathBuf, String>,
}

impl Directory {
    pub fn watch(settings: &Settings, node: &NodeName) -> Result<Self> {
        if let Some(path) = settings.static_pod_path.as_ref().filter(|path| !path.exists()) {
            durable::make_directory(path, 0o755)?;
        }
        Ok(Self {
            path: settings.static_pod_path.clone(),
            node: node.clone(),
            events: DirectoryWatch::new().context("cannot watch the static pods")?,
            interval: settings.file_check_frequency,
            next_scan: Instant::now(),
            is_first_scan: true,
            last_good: BTreeMap::new(),
            missed: HashMap::new(),
            complaints: HashMap::new(),
        })
    }

    /// Returns when it is time to scan again.
    pub async fn changed(&mut self) {
        if timeout_at(self.next_scan, self.events.changed()).await.is_ok() {
            self.next_scan = Instant::now() + SETTLE;
            tokio::time::sleep_until(self.next_scan).await;
            self.events.catch_up();
        }
    }

    /// A file that has gone bad keeps the pod that it last described.
    pub fn scan(&mut self) -> Manifests {
        self.next_scan = Instant::now() + self.interval;
        let mut manifests = Manifests { pods: BTreeMap::new(), complete: true };
        let Some(path) = self.path.clone() else { return manifests };
        let mut complaints = HashMap::new();
        let files = self.files(&path).unwrap_or_else(|error| {
            complaints.insert(path, error.to_string());
            manifests.complete = false;
            self.last_good.keys().cloned().collect()
        });
        let mut sources = HashMap::new();
        let files = self.with_just_missed(files);
        for file in &files {
            if self.path.as_ref() != Some(file) && is_backup(file) && !self.inherits(file, &manifests) {
                complaints.insert(file.clone(), "its name is that of a backup".into());
                continue;
            }
            let fault = if self.missed.contains_key(file) { None } else { self.read(file).err() };
            let Some(pod) = self.last_good.get(file) else {
                complaints.extend(fault.map(|fault| (file.clone(), format!("{fault:#}"))));
                manifests.complete = false;
                continue;
            };
            let name = pod.full_name();
            let first = *sources.entry(name.clone()).or_insert(file);
            if first != file && !self.missed.contains_key(first) {
                complaints.insert(file.clone(), format!("{} describes {name} too, and sorts first", first.display()));
            } else if let Some(fault) = fault {
                complaints.insert(file.clone(), format!("{name} stays as it is: {fault:#}"));
            }
            manifests.pods.entry(name).or_insert_with(|| pod.clone());
        }
        for (file, complaint) in complaints.iter().filter(|(file, new)| self.complaints.get(*file) != Some(new)) {
            warn!("ignoring {}: {complaint}", file.display());
        }
        (self.complaints, self.is_first_scan) = (complaints, false);
        manifests
    }

    /// A backup starts no pod. But one that the agent finds running from it stays, until another file describes it.
    fn inherits(&mut self, backup: &Path, others: &Manifests) -> bool {
        let is_first_scan = self.is_first_scan && self.read(backup).is_ok();
        let stays = self.last_good.get(backup).is_some_and(|pod| {
            !others.pods.contains_key(&pod.full_name()) && (!is_first_scan || pod.directory().exists())
        });
        if !stays {
            self.last_good.remove(backup);
        } else if is_first_scan {
            warn!("{} has the name of a backup, but its pod runs already and stays", backup.display());
        }
        stays
    }

    fn read(&mut self, file: &Path) -> Result<()> {
        ensure!(file.metadata()?.len() <= LARGEST_MANIFEST, "it is larger than {} MiB", LARGEST_MANIFEST >> 20);
        let (pod, unknown) = manifest::parse(&fs::read(file)?, &self.node)?;
        if self.last_good.get(file).is_none_or(|known| known.uid != pod.uid) {
            unknown.iter().for_each(|fault| warn!("{}: {}", file.display(), fault.message));
            self.last_good.insert(file.into(), Arc::new(pod));
        }
        Ok(())
    }

    /// Adds the files that may be back in a moment, and forgets those that have been missing for longer.
    fn with_just_missed(&mut self, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        let now = Instant::now();
        let missing = self.last_good.keys().filter(|file| !files.contains(file));
        let deadlines = missing.map(|file| (file.clone(), self.missed.get(file).copied().unwrap_or(now + LONGEST_GAP)));
        self.missed = deadlines.filter(|(_, deadline)| now < *deadline).collect();
        self.next_scan = self.missed.values().copied().fold(self.next_scan, Instant::min);
        files.extend(self.missed.keys().cloned());
        files.sort_by_cached_key(|file| (is_backup(file), file.clone()));
        self.last_good.retain(|file, _| files.contains(file));
        files
    }

    /// Also renews the watch, in case the directory was replaced.
    fn files(&mut self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let changes = WatchMask::CLOSE_WRITE | WatchMask::CREATE | WatchMask::MOVE | WatchMask::DELETE;
        match self.events.add(path, changes | WatchMask::MOVE_SELF | WatchMask::DELETE_SELF) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            added => added?,
        };
        if path.is_file() {
            return Ok(vec![path.into()]);
        }
        let mut files = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            // A hidden backup is listed, to be named in the log. Other hidden files are drafts, such as our own.
            let is_draft = entry.file_name().as_encoded_bytes().starts_with(b".") && !is_backup(&entry.path());
            if !is_draft && entry.path().is_file() {
                files.push(entry.path());
            }
        }
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn manifest(image: &str) -> String {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: c, image: {image}}}]}}}}"
        )
    }

    #[tokio::test]
    async fn bad_edits_backups_and_dot_files_leave_the_pod_alone() {
        let scratch = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(scratch.path().join(name), text).unwrap();
        let settings = Settings::parse(&json!({"staticPodPath": scratch.path()})).unwrap();
        let open = || Directory::watch(&settings, &"n".parse().unwrap()).unwrap();
        let mut directory = open();
        write("a.yaml", &manifest("one"));
        let first = directory.scan();
        assert_eq!(first.pods.keys().collect::<Vec<_>>(), ["default/a-n"]);

        write("a.yaml", "spec: [");
        assert!(directory.scan() == first);
        assert!(!open().scan().complete, "a restarted agent cannot know what the file described");

        write("a.yaml", &manifest("one"));
        for name in ["a.yaml~", "#a.yaml#", "a.bak", ".a.yaml", "b.yaml"] {
            write(name, &manifest("two"));
        }
        write("a.yaml.swp", "junk");
        assert!(directory.scan() == first);
        assert!(open().scan() == first);

        write("a.yaml", &manifest("three"));
        assert!(directory.scan() != first);
    }

    #[tokio::test]
    async fn a_pod_outlasts_the_gap_in_an_editors_save_but_its_backup_does_not_keep_it() {
        let scratch = tempfile::tempdir().unwrap();
        let settings = Settings::parse(&json!({"staticPodPath": scratch.path()})).unwrap();
        let mut directory = Directory::watch(&settings, &"n".parse().unwrap()).unwrap();
        fs::write(scratch.path().join("a.yaml"), manifest("one")).unwrap();
        let first = directory.scan();

        fs::rename(scratch.path().join("a.yaml"), scratch.path().join("a.yaml~")).unwrap();
        assert!(directory.scan() == first);
        assert!(directory.next_scan <= Instant::now() + LONGEST_GAP);
        tokio::time::sleep(LONGEST_GAP).await;
        assert!(directory.scan().pods.is_empty());
    }
}
