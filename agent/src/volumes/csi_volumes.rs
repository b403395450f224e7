//! A pod's CSI volumes. Each has a task of its own, so that a slow driver holds up no other volume.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::select_all;
use k8s_openapi::api::core::v1::Volume;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use super::reconciler::{QUIET_FAILURES, SHORTEST_LATER_PAUSE};
use super::tally;
use super::{Source, Volumes};
use crate::backoff::Backoff;
use crate::csi::{Gate, Publisher};
use crate::metrics::count_volume_operation;
use crate::plugins::CallBackoff;
use crate::pod::Pod;
use crate::waiting::changed;

/// How often a mount is checked and, where its driver calls for that, published again or compared with its claim.
const UPKEEP_PERIOD: Duration = Duration::from_secs(60);

pub struct CsiVolumes {
    volumes: Arc<Volumes>,
    pods: watch::Receiver<Arc<Pod>>,
    gate: Gate,
    /// By the volume's name, with whether it is ready.
    tasks: HashMap<String, (watch::Receiver<bool>, AbortOnDropHandle<()>)>,
}

impl CsiVolumes {
    pub fn new(volumes: Arc<Volumes>, pods: watch::Receiver<Arc<Pod>>, gate: Gate) -> Self {
        Self { volumes, pods, gate, tasks: HashMap::new() }
    }

    pub fn start(&mut self, volume: &Volume) {
        let (is_ready, readiness) = watch::channel(false);
        let publisher = Publisher::new(self.volumes.csi.clone(), self.gate.clone());
        let task = Task { volumes: self.volumes.clone(), volume: volume.clone(), publisher, is_ready };
        let task = AbortOnDropHandle::new(tokio::spawn(task.run(self.pods.clone())));
        self.tasks.insert(volume.name.clone(), (readiness, task));
    }

    /// `None` for a volume that has not been started here.
    pub fn is_ready(&self, name: &str) -> Option<bool> {
        self.tasks.get(name).map(|(readiness, _)| *readiness.borrow())
    }

    /// Returns when one has become ready.
    pub async fn changed(&mut self) {
        if self.tasks.is_empty() {
            return std::future::pending().await;
        }
        select_all(self.tasks.values_mut().map(|(readiness, _)| Box::pin(changed(readiness)))).await;
    }
}

struct Task {
    volumes: Arc<Volumes>,
    volume: Volume,
    publisher: Publisher,
    is_ready: watch::Sender<bool>,
}

impl Task {
    async fn run(mut self, mut pods: watch::Receiver<Arc<Pod>>) {
        let (mut backoff, mut calls) = (Backoff::new(""), CallBackoff::default());
        loop {
            let pod = pods.borrow_and_update().clone();
            let pause = match Box::pin(self.converge(&pod)).await {
                Ok(()) => {
                    backoff.reset();
                    calls = CallBackoff::default();
                    UPKEEP_PERIOD
                }
                Err(error) => {
                    if backoff.waited() >= QUIET_FAILURES {
                        self.volumes.events.warning(pod.reference(), "FailedMount", format!("{error:#}"));
                    }
                    let sooner = backoff.pause().max(SHORTEST_LATER_PAUSE);
                    calls.after(&error).unwrap_or(sooner)
                }
            };
            drop(pod);
            tokio::select! {
                () = changed(&mut pods) => {}
                () = self.publisher.changed() => {}
                () = sleep(pause) => {}
            }
        }
    }

    /// A PersistentVolume is read anew for each try, so that a mistake in it can be corrected.
    async fn converge(&mut self, pod: &Pod) -> Result<()> {
        let source = Source::of(pod, &self.volume)?;
        let binding = match &source {
            Source::Claim(claim) => Some((claim, claim.binding(&self.volumes, pod).await?)),
            _ => None,
        };
        let volume = match &binding {
            Some((_, binding)) => binding.csi_volume(),
            None => source.csi_volume(pod)?,
        };
        let volume = volume.with_context(|| format!("volume {:?} is no longer a CSI volume", self.volume.name))?;
        let (began, provided) = (Instant::now(), self.publisher.provide(pod, &volume).await);
        if !*self.is_ready.borrow() {
            count_volume_operation("volume_mount", &tally::of_csi(volume.driver()), began.elapsed(), provided.is_err());
        }
        let is_fresh = provided?;
        binding.map(|(claim, binding)| claim.record(pod, &binding)).transpose()?;
        // A new mount has its full size before a container sees it. One from before waits for nothing.
        if is_fresh {
            self.publisher.grow(pod, &volume).await;
        }
        self.is_ready.send_if_modified(|is_ready| !std::mem::replace(is_ready, true));
        if !is_fresh {
            self.publisher.grow(pod, &volume).await;
            self.publisher.republish(pod, &volume).await?;
        }
        Ok(())
    }
}
