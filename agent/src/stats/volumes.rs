//! The use of pods' volumes. Each is measured when somebody asks, and at most once in `volumeStatsAggPeriod`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures::future::join_all;
use k8s_openapi::api::core::v1;
use nodectl_host::mounts;
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tracing::debug;

use super::Sources;
use super::disks::{contents_of, file_system, is_directory};
use super::summary::{ClaimReference, Disk, Summary, Volume, now};
use crate::pod::Pod;
use crate::{csi, volumes};

/// A volume that takes longer is reported with its previous figures, and the new ones are kept for the next request.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
const WALKS_AT_ONCE: usize = 2;
const TMPFS_MAGIC: rustix::fs::FsWord = 0x0102_1994;

pub struct VolumeStats {
    /// By the pod's uid and the volume's name.
    known: Mutex<HashMap<(String, String), watch::Sender<Measurement>>>,
    walks: Arc<Semaphore>,
}

#[derive(Default)]
struct Measurement {
    is_under_way: bool,
    latest: Option<(Instant, Option<Volume>)>,
}

impl VolumeStats {
    pub fn new() -> Self {
        Self { known: Mutex::default(), walks: Arc::new(Semaphore::new(WALKS_AT_ONCE)) }
    }

    pub async fn fill_in(&self, summary: &mut Summary, sources: &Arc<Sources>) {
        let mut measurements = self.refresh(sources);
        let all_done = join_all(measurements.iter_mut().map(|(_, measurement)| async {
            measurement.wait_for(|measurement| !measurement.is_under_way).await.is_ok()
        }));
        if timeout(LONGEST_WAIT, all_done).await.is_err() {
            debug!("some volumes are still being measured");
        }
        for pod in &mut summary.pods {
            let own = measurements.iter().filter(|(uid, _)| *uid == pod.pod_ref.uid);
            pod.volume = own.filter_map(|(_, measurement)| measurement.borrow().latest.clone()?.1).collect();
        }
    }

    /// Starts the measurements that are due, forgets the pods that are gone, and lists every volume by its pod's uid.
    fn refresh(&self, sources: &Arc<Sources>) -> Vec<(String, watch::Receiver<Measurement>)> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut earlier, mut listed) = (std::mem::take(&mut *known), Vec::new());
        let running = sources.pods.all().into_iter().filter(|view| view.status.phase.as_deref() == Some("Running"));
        for pod in running.map(|view| view.pod) {
            for volume in pod.spec.volumes.iter().flatten().filter(|volume| volume.host_path.is_none()) {
                let key = (pod.uid.clone(), volume.name.clone());
                let measurement = earlier.remove(&key).unwrap_or_default();
                if measurement.send_if_modified(|it| it.begin_if_due(sources.settings.volume_stats_period)) {
                    let work = measure(sources.clone(), pod.clone(), volume.clone(), self.walks.clone());
                    let measurement = measurement.clone();
                    tokio::spawn(async move {
                        let latest = Some((Instant::now(), work.await));
                        measurement.send_replace(Measurement { is_under_way: false, latest });
                    });
                }
                listed.push((pod.uid.clone(), measurement.subscribe()));
                known.insert(key, measurement);
            }
        }
        listed
    }
}

impl Measurement {
    fn begin_if_due(&mut self, period: Duration) -> bool {
        let is_due = !self.is_under_way && self.latest.as_ref().is_none_or(|(at, _)| at.elapsed() >= period);
        self.is_under_way |= is_due;
        is_due
    }
}

/// `None` for a volume that is not set up, or not the node's to measure.
async fn measure(sources: Arc<Sources>, pod: Arc<Pod>, volume: v1::Volume, walks: Arc<Semaphore>) -> Option<Volume> {
    let name = volume.name.clone();
    let claim = volumes::claim_name(&pod, &volume);
    let pvc_ref = claim.map(|name| ClaimReference { name, namespace: pod.namespace.clone() });
    if let Some(of_driver) = volumes::csi_volume(&pod, &volume).ok()? {
        let usage = csi::usage(&sources.csi, &pod, &of_driver).await;
        let usage = usage.inspect_err(|error| debug!("cannot measure the volume {name}: {error:#}")).ok()??;
        return Some(Volume { name, pvc_ref, disk: told_by_driver(usage), is_on_node_disk: false });
    }
    let path = volumes::path(&pod, &volume).ok()??;
    if pvc_ref.is_some() || volume.nfs.is_some() {
        let disk = spawn_blocking(move || file_system(&path)).await.ok()??;
        return Some(Volume { name, pvc_ref, disk, is_on_node_disk: false });
    }
    let _turn = walks.acquire().await.ok()?;
    let (disk, is_on_node_disk) = spawn_blocking(move || measure_own(&path)).await.ok()??;
    Some(Volume { name, pvc_ref: None, disk, is_on_node_disk })
}

fn told_by_driver(csi::Usage { bytes, inodes }: csi::Usage) -> Disk {
    Disk {
        time: now(),
        available_bytes: bytes.available,
        capacity_bytes: bytes.total,
        used_bytes: bytes.used,
        inodes_free: inodes.available,
        inodes: inodes.total,
        inodes_used: Some(inodes.used),
    }
}

/// A volume that the node made: a tmpfs, or a directory on its disk. Any other mount there is somebody else's.
fn measure_own(path: &Path) -> Option<(Disk, bool)> {
    match is_directory(path) && mounts::is_mount_point(path).ok()? {
        true => file_system(path).zip(Some(false)).filter(|_| is_tmpfs(path)),
        false => contents_of(path).zip(Some(true)),
    }
}

fn is_tmpfs(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|found| found.f_type == TMPFS_MAGIC)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_in_place_of_a_volume_is_not_followed() {
        let scratch = tempfile::tempdir().unwrap();
        let (volume, link) = (scratch.path().join("volume"), scratch.path().join("link"));
        std::fs::create_dir(&volume).unwrap();
        std::fs::write(volume.join("file"), vec![1; 1 << 16]).unwrap();
        std::os::unix::fs::symlink(&volume, &link).unwrap();
        assert!(measure_own(&volume).unwrap().0.used_bytes > 0);
        assert!(measure_own(&link).is_none());
    }

    #[test]
    fn a_volume_is_measured_by_one_task_and_once_a_period() {
        let mut measurement = Measurement::default();
        assert!(measurement.begin_if_due(Duration::MAX));
        assert!(!measurement.begin_if_due(Duration::ZERO));

        let disk = file_system(&std::env::temp_dir()).unwrap();
        let volume = Volume { name: "v".into(), pvc_ref: None, disk, is_on_node_disk: true };
        let mut measurement = Measurement { is_under_way: false, latest: Some((Instant::now(), Some(volume))) };
        assert!(!measurement.begin_if_due(Duration::MAX));
        assert!(measurement.begin_if_due(Duration::ZERO));
    }
}
