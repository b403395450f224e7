//! What the node wants of one pod's worker, and the hold on it by which the node takes back what the pod uses.

use std::sync::Arc;

use tokio::sync::watch;

use super::Eviction;
use crate::pod::{EVICTED, Failure, Pod};

/// What the manager wants of a worker.
#[derive(Clone)]
pub struct Desired {
    pub pod: Arc<Pod>,
    /// The pod is no longer in its source, so there is nobody to report to.
    pub gone: bool,
    /// Why `pod` has other resources than its source asks for.
    pub pending_resize: Option<Failure>,
    /// Why it must fail and stop.
    pub eviction: Option<Eviction>,
    /// The node needs the disk space that the pod takes although it has ended.
    pub is_reclaimed: bool,
}

impl Desired {
    pub fn present(pod: Arc<Pod>) -> Self {
        Self { eviction: Eviction::recall(&pod), pod, gone: false, pending_resize: None, is_reclaimed: false }
    }

    pub fn gone(pod: Arc<Pod>) -> Self {
        Self { gone: true, ..Self::present(pod) }
    }

    pub fn is_unwanted(&self) -> bool {
        self.gone || self.pod.metadata.deletion_timestamp.is_some()
    }

    /// Whether its containers and logs are to go as soon as it has stopped.
    pub fn keeps_nothing(&self) -> bool {
        let was_evicted = self.pod.has_ended() && self.pod.reported.reason.as_deref() == Some(EVICTED);
        self.is_unwanted() || self.eviction.is_some() || self.is_reclaimed || was_evicted
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Living,
    /// Nothing of it runs, or ever will.
    Stopped,
    /// Its containers, logs and volumes are gone too.
    Removed,
}

#[derive(Clone)]
pub struct Tenant {
    desired: watch::Sender<Desired>,
    progress: watch::Receiver<Progress>,
    is_rejected: bool,
}

impl Tenant {
    pub(super) fn new(desired: watch::Sender<Desired>, progress: watch::Receiver<Progress>, is_rejected: bool) -> Self {
        Self { desired, progress, is_rejected }
    }

    pub fn pod(&self) -> Arc<Pod> {
        self.desired.borrow().pod.clone()
    }

    pub fn progress(&self) -> Progress {
        *self.progress.borrow()
    }

    /// Whether what it requests counts against the node's resources.
    pub(super) fn has_claim(&self) -> bool {
        let desired = self.desired.borrow();
        !self.is_rejected && !desired.gone && !desired.pod.has_ended()
    }

    /// Whether its resources are free, or about to be.
    pub fn is_leaving(&self) -> bool {
        let desired = self.desired.borrow();
        self.progress() > Progress::Living || desired.eviction.is_some() || desired.is_unwanted()
    }

    /// A second eviction can only shorten the grace period of the first. False if it changes nothing.
    pub fn evict(&self, eviction: Eviction) -> bool {
        self.desired.send_if_modified(|desired| {
            let Some(earlier) = &mut desired.eviction else {
                desired.eviction = Some(eviction);
                return true;
            };
            let is_shorter =
                eviction.longest_grace.is_some_and(|new| earlier.longest_grace.is_none_or(|old| new < old));
            if is_shorter {
                earlier.longest_grace = eviction.longest_grace;
            }
            is_shorter
        })
    }

    /// Has the containers and logs of a pod removed, if the API server has the status that they are the source of.
    pub fn reclaim(&self) -> bool {
        self.progress() == Progress::Stopped
            && self.desired.send_if_modified(|it| it.pod.has_ended() && !std::mem::replace(&mut it.is_reclaimed, true))
    }

    pub async fn reach(&self, progress: Progress) {
        // A worker that has ended has been through every stage.
        self.progress.clone().wait_for(|&reached| reached >= progress).await.ok();
    }
}
