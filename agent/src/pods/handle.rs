//! What the node wants of one pod's worker, and the hold on it by which the node takes back what the pod uses.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use super::Eviction;
use crate::pod::{EVICTED, Grant, Pod};

/// What the manager wants of a worker.
#[derive(Clone)]
pub struct Desired {
    pub grant: Arc<Grant>,
    /// The pod is no longer in its source, so there is nobody to report to.
    pub gone: bool,

    /// Why it must fail and stop.
    pub eviction: Option<Eviction>,
    /// The node needs the disk space that the pod takes although it has ended.
    pub is_reclaimed: bool,
}

impl Desired {
    pub fn present(grant: Arc<Grant>) -> Self {
        Self { eviction: Eviction::recall(&grant.pod), grant, gone: false, is_reclaimed: false }
    }

    pub fn gone(pod: Arc<Pod>) -> Self {
        Self { gone: true, ..Self::present(Arc::new(Grant::empty(pod))) }
    }

    pub fn is_unwanted(&self) -> bool {
        self.gone || self.grant.pod.metadata.deletion_timestamp.is_some()
    }

    /// Whether its containers and logs are to go as soon as it has stopped.
    pub fn keeps_nothing(&self) -> bool {
        let was_evicted = self.grant.pod.has_ended() && self.grant.pod.reported.reason.as_deref() == Some(EVICTED);
        self.is_unwanted() || self.eviction.is_some() || self.is_reclaimed || was_evicted
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Running,
    /// Nothing of it runs, or ever will.
    Terminated,
    /// Its containers, logs and volumes are gone too.
    Removed,
}

#[derive(Clone)]
pub struct PodHandle {
    desired: watch::Sender<Desired>,
    progress: watch::Receiver<Progress>,
}

impl PodHandle {
    pub(super) fn new(desired: watch::Sender<Desired>, progress: watch::Receiver<Progress>) -> Self {
        Self { desired, progress }
    }

    pub fn pod(&self) -> Arc<Pod> {
        self.desired.borrow().grant.pod.clone()
    }

    pub fn progress(&self) -> Progress {
        *self.progress.borrow()
    }

    /// Whether its resources are free, or about to be.
    pub fn is_leaving(&self) -> bool {
        let desired = self.desired.borrow();
        self.progress() > Progress::Running || desired.eviction.is_some() || desired.is_unwanted()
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
        self.progress() == Progress::Terminated
            && self
                .desired
                .send_if_modified(|it| it.grant.pod.has_ended() && !std::mem::replace(&mut it.is_reclaimed, true))
    }

    pub async fn reach(&self, progress: Progress) {
        // A worker that has ended has been through every stage.
        self.progress.clone().wait_for(|&reached| reached >= progress).await.ok();
    }
}

/// Every pod that has a worker, by uid.
#[derive(Clone, Default)]
pub struct PodHandles(Arc<Mutex<BTreeMap<String, PodHandle>>>);

impl PodHandles {
    pub fn all(&self) -> Vec<PodHandle> {
        self.locked().values().cloned().collect()
    }

    pub(super) fn get(&self, uid: &str) -> Option<PodHandle> {
        self.locked().get(uid).cloned()
    }

    pub(super) fn insert(&self, handle: PodHandle) {
        self.locked().insert(handle.pod().uid.clone(), handle);
    }

    pub(super) fn remove(&self, uid: &str) {
        self.locked().remove(uid);
    }

    fn locked(&self) -> MutexGuard<'_, BTreeMap<String, PodHandle>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
