//! The task that sets up a pod's volumes, and then keeps them current.

use std::collections::HashSet;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use k8s_openapi::api::core::v1::{Volume, VolumeMount};
use nodectl_cluster::quantity::Quantity;
use nodectl_host::{durable, mounts};
use tokio::sync::{Notify, watch};
use tokio::task::spawn_blocking;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::claims::{Mounter, Unsupported};
use super::csi_volumes::CsiVolumes;
use super::projection::ProjectionSources;
use super::status::{Status, needed};
use super::{Place, Source, Volumes, atomic, empty_dir, host_path, in_use, mounts_of, nfs, tally};
use crate::backoff::Backoff;
use crate::csi::Gate;
use crate::fs_group::fs_group;
use crate::metrics::Held;
use crate::pod::Pod;
use crate::pod::budget::Budget;
use crate::waiting::{changed, sleep_or_park};

/// A new pod's first requests are often refused for a few milliseconds, which is not worth an event.
pub const QUIET_FAILURES: Duration = Duration::from_secs(1);
/// A claim can only be polled, and may stay unbound for long.
pub const SHORTEST_LATER_PAUSE: Duration = Duration::from_millis(500);

pub struct Reconciler {
    pod: watch::Sender<Arc<Pod>>,
    status: watch::Receiver<Status>,
    gate: Gate,
    task: AbortOnDropHandle<()>,
}

impl Reconciler {
    /// `wake` is notified when the status changes.
    pub fn start(volumes: Arc<Volumes>, pod: Arc<Pod>, wake: Arc<Notify>) -> Self {
        let ((pod, pods), (reports, status)) = (watch::channel(pod), watch::channel(Status::default()));
        let gate = Gate::default();
        let task = Task {
            csi_volumes: CsiVolumes::new(volumes.clone(), pods.clone(), gate.clone()),
            volumes,
            sources: ProjectionSources::default(),
            prepared: HashSet::new(),
            status: Status::default(),
            counted: Vec::new(),
        };
        Self { pod, status, gate, task: AbortOnDropHandle::new(tokio::spawn(task.run(pods, reports, wake))) }
    }

    pub fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    /// A pod's status and its deletion are of no concern to its volumes.
    pub fn update(&self, pod: &Arc<Pod>) {
        self.pod.send_if_modified(|known| {
            let earlier = std::mem::replace(known, pod.clone());
            let (old, new) = (&earlier.metadata, &pod.metadata);
            (&old.labels, &old.annotations, &earlier.spec) != (&new.labels, &new.annotations, &pod.spec)
        });
    }

    /// Returns once nothing more will be written.
    pub async fn stop(self) {
        self.gate.close().await;
        self.task.abort();
        drop(self.task.await);
    }
}

struct Task {
    volumes: Arc<Volumes>,
    sources: ProjectionSources,
    csi_volumes: CsiVolumes,
    /// The volumes whose directories have been made or checked.
    prepared: HashSet<String>,
    status: Status,
    counted: Vec<Held>,
}

impl Task {
    async fn run(mut self, mut pods: watch::Receiver<Arc<Pod>>, reports: watch::Sender<Status>, wake: Arc<Notify>) {
        let mut backoff = Backoff::new("");
        loop {
            let pod = pods.borrow_and_update().clone();
            let failures = Box::pin(self.converge(&pod)).await;
            if reports.send_replace(self.status.clone()) != self.status {
                wake.notify_one();
            }
            let pause = if failures.is_empty() {
                backoff.reset();
                let measuring = limited(&pod).next().map(|_| self.volumes.settings.volume_stats_period);
                measuring.into_iter().chain(self.sources.tokens.until_next_renewal()).min()
            } else if backoff.waited() < QUIET_FAILURES {
                Some(backoff.pause())
            } else {
                for failure in failures.into_iter().filter(|failure| !failure.is::<Unsupported>()) {
                    self.volumes.events.warning(pod.reference(), "FailedMount", format!("{failure:#}"));
                }
                Some(backoff.pause().max(SHORTEST_LATER_PAUSE))
            };
            drop(pod);
            tokio::select! {
                () = changed(&mut pods) => {}
                () = self.sources.changed() => {}
                () = self.csi_volumes.changed() => {}
                () = sleep_or_park(pause) => {}
            }
        }
    }

    /// Returns the failures. That of one volume does not keep the others from being updated.
    async fn converge(&mut self, pod: &Pod) -> Vec<anyhow::Error> {
        let directory = pod.directory();
        if let Err(error) = DirBuilder::new().recursive(true).mode(0o750).create(&directory) {
            return vec![anyhow!("cannot make {}: {error}", directory.display())];
        }
        let (mut ready, mut failures) = (self.status.ready.take().unwrap_or_default(), Vec::new());
        let mut budget = Budget::for_volumes();
        for volume in in_use(pod) {
            let (began, was_ready) = (Instant::now(), ready.contains(&volume.name));
            let outcome = self.set_up(pod, volume, &mut budget).await;
            // A driver's volume is counted by its own task.
            if !was_ready && self.csi_volumes.is_ready(&volume.name).is_none() {
                tally::mounted(pod, volume, began, outcome.is_err());
            }
            match outcome {
                Ok(is_ready) => ready.extend(is_ready.then(|| volume.name.clone())),
                Err(error) if needed(pod).any(|name| *name == volume.name) => failures.push(error),
                Err(error) => failures.push(anyhow!("for an ephemeral container: {error:#}")),
            }
        }
        let refused = failures.iter().filter(|failure| failure.is::<Unsupported>()).map(ToString::to_string);
        let unsupported = refused.reduce(|all, this| format!("{all}, {this}"));
        let mut limit_exceeded = None;
        if self.volumes.settings.isolates_storage {
            limit_exceeded = exceeded_limit(pod).await.map_err(|error| failures.push(error)).ok().flatten();
        }
        self.counted = tally::hold(pod, &ready);
        self.status = Status { ready: Some(ready), unsupported, limit_exceeded };
        failures
    }

    /// Says whether the volume is ready. A driver's is not until its own task has got it.
    async fn set_up(&mut self, pod: &Pod, volume: &Volume, budget: &mut Budget) -> Result<bool> {
        let failed = || format!("MountVolume.SetUp failed for volume {:?} ", volume.name);
        let source = Source::of(pod, volume).with_context(failed)?;
        if !self.prepared.contains(&volume.name) {
            let mounter = match (self.csi_volumes.is_ready(&volume.name), &source) {
                (Some(false), _) => return Ok(false),
                (None, Source::Claim(claim)) => claim.set_up(&self.volumes, pod).await?,
                (None, Source::Csi(_)) => Mounter::Driver,
                (None, Source::Nfs(source)) => {
                    nfs::mount(pod, &volume.name, source, &[]).await.map(|()| Mounter::Agent).with_context(failed)?
                }
                (None, Source::HostPath(source)) => {
                    host_path::prepare(source).await.map(|()| Mounter::Agent).with_context(failed)?
                }
                (None, Source::Image) => return Ok(true),
                _ => Mounter::Agent,
            };
            if mounter == Mounter::Driver {
                self.csi_volumes.start(volume);
                return Ok(false);
            }
            self.prepare(pod, volume, &source).with_context(failed)?;
            self.prepared.insert(volume.name.clone());
        }
        if let Source::Projection(projection) = &source {
            let files = projection
                .files(&self.volumes, pod, &volume.name, &mut self.sources, budget)
                .await
                .with_context(failed)?;
            atomic::write(&source.place(pod, &volume.name)?.path, files, fs_group(pod)?).with_context(failed)?;
        }
        Ok(true)
    }

    fn prepare(&self, pod: &Pod, volume: &Volume, source: &Source) -> Result<()> {
        let (Place { path, is_hosts, .. }, group) = (source.place(pod, &volume.name)?, fs_group(pod)?);
        let node_memory = self.volumes.machine.capacity.borrow().allocatable.get("memory").copied().unwrap_or_default();
        let size = |own_limit| empty_dir::memory_size(pod, own_limit, node_memory);
        match source {
            Source::EmptyDir(source) => {
                if let Some(page_size) = empty_dir::huge_page_size(pod, source)? {
                    durable::make_directory(&path, 0o750)?;
                    mounts::mount_hugetlbfs(&path, page_size)?;
                }
                let size = size(empty_dir::size_limit(source)?);
                empty_dir::prepare(&path, empty_dir::is_in_memory(source).then_some(size), group)?;
            }
            Source::Projection(projection) => {
                empty_dir::prepare(&path, projection.is_in_memory().then(|| size(None)), group)?
            }
            Source::Claim(_) | Source::Csi(_) | Source::HostPath(_) | Source::Nfs(_) | Source::Image => {}
        }
        let propagates = |mount: &VolumeMount| mount.mount_propagation.as_ref().is_some_and(|mode| mode != "None");
        if !is_hosts && mounts_of(pod, volume).any(propagates) {
            mounts::share(&path)?;
        }
        Ok(())
    }
}

/// The kubelet's message about the first emptyDir that has outgrown its limit.
async fn exceeded_limit(pod: &Pod) -> Result<Option<String>> {
    for (volume, limit) in limited(pod) {
        let path = Source::of(pod, volume)?.place(pod, &volume.name)?.path;
        if spawn_blocking(|| mounts::disk_usage(path)).await?? > limit.units().unsigned_abs() {
            return Ok(Some(format!("Usage of EmptyDir volume {:?} exceeds the limit \"{limit}\". ", volume.name)));
        }
    }
    Ok(None)
}

/// The emptyDirs on disk that have a limit. Only eviction can enforce it, and a critical pod is never evicted.
fn limited(pod: &Pod) -> impl Iterator<Item = (&Volume, Quantity)> {
    in_use(pod).filter(|_| !pod.is_critical()).filter_map(|volume| {
        let source = volume.empty_dir.as_ref().filter(|source| empty_dir::is_on_disk(source))?;
        Some((volume, empty_dir::size_limit(source).ok()??))
    })
}
