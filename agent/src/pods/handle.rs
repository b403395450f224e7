//! What the node wants of one pod's worker, and the hold on it by which the node takes back what the pod uses.
//!
//! A pod's end has these marks, as a rule in this order:
//!
//! | mark | means |
//! | --- | --- |
//! | `Desired::is_termination_requested` | it has a `deletionTimestamp`, or has been removed |
//! | `Progress::Terminated` | nothing of it runs, or ever will |
//! | `Pod::is_terminal` | the API server shows it as Succeeded or Failed |
//! | `Progress::Unmounted` | its volumes have been released |
//! | `Progress::Removed` | nothing of it is left on the node |
//! | `Desired::is_removed` | its source no longer has it |

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;

use super::Eviction;
use crate::pod::{EVICTED, Grant, Pod, claims};
use crate::waiting::sleep_or_park;

const UNPREPARE_TIMEOUT: Duration = Duration::from_secs(10);

/// What the manager wants of a worker.
#[derive(Clone)]
pub struct Desired {
    pub grant: Arc<Grant>,
    /// The pod is no longer in its source, so there is nobody to report to.
    pub is_removed: bool,

    /// Why it must fail and stop.
    pub eviction: Option<Eviction>,
    /// The node needs the disk space that the pod takes although it has ended.
    pub is_reclaimed: bool,
}

impl Desired {
    pub fn present(grant: Arc<Grant>) -> Self {
        Self { eviction: Eviction::recall(&grant.pod), grant, is_removed: false, is_reclaimed: false }
    }

    pub fn removed(pod: Arc<Pod>) -> Self {
        Self { is_removed: true, ..Self::present(Arc::new(Grant::empty(pod))) }
    }

    pub fn is_termination_requested(&self) -> bool {
        self.is_removed || self.grant.pod.metadata.deletion_timestamp.is_some()
    }

    /// Whether its containers and logs are to go as soon as it has stopped.
    pub fn keeps_nothing(&self) -> bool {
        let was_evicted = self.grant.pod.is_terminal() && self.grant.pod.api_status.reason.as_deref() == Some(EVICTED);
        self.is_termination_requested()
            || self.eviction.as_ref().is_some_and(Eviction::needs_room)
            || self.is_reclaimed
            || was_evicted
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    /// Also while it is starting or stopping.
    Running,
    /// Nothing of it runs, or ever will.
    Terminated,
    /// Its volumes are gone too.
    Unmounted,
    /// And its containers and logs.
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
        self.progress() > Progress::Running || desired.eviction.is_some() || desired.is_termination_requested()
    }

    /// A second eviction can only shorten the grace period of the first. False if it changes nothing.
    pub fn evict(&self, eviction: Eviction) -> bool {
        self.desired.send_if_modified(|desired| {
            let Some(earlier) = &mut desired.eviction else {
                desired.eviction = Some(eviction);
                return true;
            };
            let is_shorter =
                eviction.grace_override.is_some_and(|new| earlier.grace_override.is_none_or(|old| new < old));
            if is_shorter {
                earlier.grace_override = eviction.grace_override;
            }
            is_shorter
        })
    }

    /// Has the containers and logs of a pod removed, if the API server has the status that they are the source of.
    pub fn reclaim(&self) -> bool {
        matches!(self.progress(), Progress::Terminated | Progress::Unmounted)
            && self
                .desired
                .send_if_modified(|it| it.grant.pod.is_terminal() && !std::mem::replace(&mut it.is_reclaimed, true))
    }

    pub fn is_removed(&self) -> bool {
        self.desired.borrow().is_removed
    }

    /// A pod with claims ends only once its driver has answered, which must not hold up another pod for ever.
    pub async fn until_stopped(&self) {
        let longest = claims::has_any(&self.pod()).then(|| self.pod().grace().saturating_add(UNPREPARE_TIMEOUT));
        tokio::select! {
            () = self.reach(Progress::Terminated) => {}
            () = sleep_or_park(longest) => {}
        }
    }

    pub async fn until_reported_as_ended(&self) {
        self.desired.subscribe().wait_for(|desired| desired.is_removed || desired.grant.pod.is_terminal()).await.ok();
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
