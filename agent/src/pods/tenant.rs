//! A hold on one pod's worker, by which the node takes back what the pod uses.

use std::sync::Arc;

use tokio::sync::watch;

use super::worker::Desired;
use super::{Eviction, Pod};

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
}

impl Tenant {
    pub(super) fn new(desired: watch::Sender<Desired>, progress: watch::Receiver<Progress>) -> Self {
        Self { desired, progress }
    }

    pub fn pod(&self) -> Arc<Pod> {
        self.desired.borrow().pod.clone()
    }

    pub fn progress(&self) -> Progress {
        *self.progress.borrow()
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
