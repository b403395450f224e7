//! The task that sets up a pod's volumes, beside the making of its sandbox, and then keeps them current.

use std::collections::HashSet;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Volume;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::mounts;
use tokio::sync::{Notify, watch};
use tokio::task::spawn_blocking;
use tokio_util::task::AbortOnDropHandle;

use super::projection::Ingredients;
use super::{Source, atomic, empty_dir, fs_group, host_path};
use crate::Agent;
use crate::patience::{Patience, changed, sleep_or_park};
use crate::pods::Pod;

/// A new pod's first requests are often refused for a few milliseconds, which is not worth an event.
const QUIET_FAILURES: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, PartialEq)]
pub enum State {
    Preparing,
    /// A later failure leaves the files as they are, so it stays ready.
    Ready,
    /// An emptyDir has outgrown its limit, as the message says.
    Overfull(String),
}

pub struct Keeper {
    pod: watch::Sender<Arc<Pod>>,
    state: watch::Receiver<State>,
    task: AbortOnDropHandle<()>,
}

impl Keeper {
    /// `wake` is notified when the state changes.
    pub fn start(agent: Arc<Agent>, pod: Arc<Pod>, wake: Arc<Notify>) -> Self {
        let ((pod, pods), (states, state)) = (watch::channel(pod), watch::channel(State::Preparing));
        let task = Task { agent, ingredients: Ingredients::default(), prepared: HashSet::new() };
        Self { pod, state, task: AbortOnDropHandle::new(tokio::spawn(task.run(pods, states, wake))) }
    }

    pub fn state(&self) -> State {
        self.state.borrow().clone()
    }

    /// Labels and annotations are all that can change of what a volume shows of its pod.
    pub fn update(&self, pod: &Arc<Pod>) {
        self.pod.send_if_modified(|known| {
            let earlier = &std::mem::replace(known, pod.clone()).metadata;
            (&earlier.labels, &earlier.annotations) != (&pod.metadata.labels, &pod.metadata.annotations)
        });
    }

    /// Returns once nothing more will be written.
    pub async fn stop(self) {
        self.task.abort();
        drop(self.task.await);
    }
}

struct Task {
    agent: Arc<Agent>,
    ingredients: Ingredients,
    /// The volumes whose directories have been made or checked.
    prepared: HashSet<String>,
}

impl Task {
    async fn run(mut self, mut pods: watch::Receiver<Arc<Pod>>, states: watch::Sender<State>, wake: Arc<Notify>) {
        let mut patience = Patience::new("");
        loop {
            let pod = pods.borrow_and_update().clone();
            let pause = match Box::pin(self.converge(&pod)).await {
                Ok(state) => {
                    patience.reset();
                    if states.send_replace(state.clone()) != state {
                        wake.notify_one();
                    }
                    let measuring = limited(&pod).next().map(|_| self.agent.settings.volume_stats_period);
                    measuring.into_iter().chain(self.ingredients.tokens.until_next_renewal()).min()
                }
                Err(error) => {
                    if patience.waited() >= QUIET_FAILURES {
                        self.agent.events.warning(pod.reference(), "FailedMount", format!("{error:#}"));
                    }
                    Some(patience.pause())
                }
            };
            drop(pod);
            tokio::select! {
                () = changed(&mut pods) => {}
                () = self.ingredients.changed() => {}
                () = sleep_or_park(pause) => {}
            }
        }
    }

    /// One volume's failure does not keep the others from being updated.
    async fn converge(&mut self, pod: &Pod) -> Result<State> {
        let directory = pod.directory();
        let made = DirBuilder::new().recursive(true).mode(0o750).create(&directory);
        let mut outcome = made.with_context(|| format!("cannot make {}", directory.display()));
        for volume in pod.spec.volumes.iter().flatten() {
            let result = self.set_up(pod, volume).await;
            outcome =
                outcome.and(result.with_context(|| format!("MountVolume.SetUp failed for volume {:?} ", volume.name)));
        }
        for (volume, limit) in limited(pod) {
            let path = Source::of(volume)?.path(pod, &volume.name);
            if spawn_blocking(|| mounts::disk_usage(path)).await?? > limit.units().unsigned_abs() {
                let message = format!("Usage of EmptyDir volume {:?} exceeds the limit \"{limit}\". ", volume.name);
                return Ok(State::Overfull(message));
            }
        }
        outcome.map(|()| State::Ready)
    }

    async fn set_up(&mut self, pod: &Pod, volume: &Volume) -> Result<()> {
        let (source, group) = (Source::of(volume)?, fs_group(pod)?);
        let path = source.path(pod, &volume.name);
        if !self.prepared.contains(&volume.name) {
            let node_memory = self.agent.machine.allocatable.get("memory").copied().unwrap_or_default();
            let size = |own_limit| empty_dir::memory_size(pod, own_limit, node_memory);
            match &source {
                Source::HostPath(source) => host_path::prepare(source)?,
                Source::EmptyDir(source) => {
                    let size = size(empty_dir::size_limit(source)?);
                    empty_dir::prepare(&path, empty_dir::is_in_memory(source).then_some(size), group)?;
                }
                Source::Projection(projection) => {
                    empty_dir::prepare(&path, projection.is_in_memory().then(|| size(None)), group)?
                }
            }
            self.prepared.insert(volume.name.clone());
        }
        if let Source::Projection(projection) = source {
            atomic::write(&path, projection.files(&self.agent, pod, &mut self.ingredients).await?, group)?;
        }
        Ok(())
    }
}

/// The emptyDirs on disk that have a limit. Only measuring can enforce it.
fn limited(pod: &Pod) -> impl Iterator<Item = (&Volume, Quantity)> {
    pod.spec.volumes.iter().flatten().filter_map(|volume| {
        let source = volume.empty_dir.as_ref().filter(|source| !empty_dir::is_in_memory(source))?;
        Some((volume, empty_dir::size_limit(source).ok()??))
    })
}
