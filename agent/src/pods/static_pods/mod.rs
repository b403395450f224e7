//! Static pods: the manifests in a directory of this node.

mod manifest;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use futures::{FutureExt, StreamExt};
use inotify::{EventStream, Inotify, WatchMask};
use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::names::NodeName;
use nodectl_host::durable;
use tokio::time::{Instant, timeout_at};
use tracing::warn;

use super::Pod;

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
    events: EventStream<Vec<u8>>,
    /// inotify does not see through links, so the files are also read at this interval.
    interval: Duration,
    next_scan: Instant,
    last_good: BTreeMap<PathBuf, Arc<Pod>>,
    /// What was last logged about each file.
    complaints: HashMap<PathBuf, String>,
}

impl Directory {
    pub fn watch(settings: &Settings, node: &NodeName) -> Result<Self> {
        if let Some(path) = settings.static_pod_path.as_ref().filter(|path| !path.exists()) {
            durable::make_directory(path, 0o755)?;
        }
        let events = Inotify::init().and_then(|inotify| inotify.into_event_stream(vec![0; 1024]));
        Ok(Self {
            path: settings.static_pod_path.clone(),
            node: node.clone(),
            events: events.context("cannot watch the static pods")?,
            interval: settings.file_check_frequency,
            next_scan: Instant::now(),
            last_good: BTreeMap::new(),
            complaints: HashMap::new(),
        })
    }

    /// Returns when it is time to scan again.
    pub async fn changed(&mut self) {
        if timeout_at(self.next_scan, self.events.next()).await.is_ok() {
            // Editors move the old file away before they write the new one; that gap must not stop the pod.
            const SETTLE: Duration = Duration::from_millis(20);
            self.next_scan = Instant::now() + SETTLE;
            tokio::time::sleep_until(self.next_scan).await;
            while let Some(Some(Ok(_))) = self.events.next().now_or_never() {}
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
        self.last_good.retain(|file, _| files.contains(file));
        for file in files {
            let read = fs::read(&file).map_err(Into::into).and_then(|bytes| manifest::parse(&bytes, &self.node));
            match read {
                Ok((pod, _)) if self.last_good.get(&file).is_some_and(|known| known.uid == pod.uid) => {}
                Ok((pod, unknown)) => {
                    unknown.iter().for_each(|fault| warn!("{}: {}", file.display(), fault.message));
                    self.last_good.insert(file.clone(), Arc::new(pod));
                }
                Err(error) => drop(complaints.insert(file.clone(), format!("{error:#}"))),
            }
            let Some(pod) = self.last_good.get(&file) else {
                manifests.complete = false;
                continue;
            };
            // Files come in order of name, so `etcd.yaml` wins over `etcd.yaml.bak` and `etcd.yaml~`.
            if !Arc::ptr_eq(manifests.pods.entry(pod.full_name()).or_insert_with(|| pod.clone()), pod) {
                complaints.insert(file, format!("an earlier file describes {} too", pod.full_name()));
            }
        }
        for (file, complaint) in complaints.iter().filter(|(file, new)| self.complaints.get(*file) != Some(new)) {
            warn!("ignoring {}: {complaint}", file.display());
        }
        self.complaints = complaints;
        manifests
    }

    /// Also renews the watch, in case the directory was replaced.
    fn files(&mut self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let changes = WatchMask::CLOSE_WRITE | WatchMask::CREATE | WatchMask::MOVE | WatchMask::DELETE;
        match self.events.watches().add(path, changes | WatchMask::MOVE_SELF | WatchMask::DELETE_SELF) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            added => added?,
        };
        if path.is_file() {
            return Ok(vec![path.into()]);
        }
        let mut files = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.path().is_file() {
                files.push(entry.path());
            }
        }
        files.sort();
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
        write("a.yaml~", &manifest("two"));
        write(".a.yaml.swp", "junk");
        assert!(directory.scan() == first);

        write("a.yaml", &manifest("three"));
        assert!(directory.scan() != first);
    }
}
