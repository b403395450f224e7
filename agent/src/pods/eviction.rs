//! The node's order that a pod fail and stop.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::pod::{Failure, Grant, Pod};

/// The type and the reason of the condition by which a Job knows not to count the failure.
pub const DISRUPTION: &str = "DisruptionTarget";
pub const BY_THE_NODE: &str = "TerminationByKubelet";

/// The reason of a pod that was stopped because its node shut down.
const NODE_SHUTDOWN: &str = "Terminated";

#[derive(Debug, Clone, PartialEq)]
pub struct Eviction {
    pub why: Failure,
    /// `None` leaves the pod its own grace period.
    pub grace_override: Option<Duration>,
    /// The node needs the room, as opposed to the pod having broken a limit of its own.
    pub is_disruption: bool,
    /// For the event.
    pub annotations: BTreeMap<String, String>,
}

impl Eviction {
    pub fn for_own_fault(why: Failure) -> Self {
        Self { why, grace_override: None, is_disruption: false, annotations: BTreeMap::new() }
    }

    pub fn for_room(why: Failure) -> Self {
        Self { is_disruption: true, ..Self::for_own_fault(why) }
    }

    pub fn for_shutdown(period: Duration) -> Self {
        let why = Failure::new(NODE_SHUTDOWN, "Pod was terminated in response to imminent node shutdown.");
        Self { grace_override: Some(period), ..Self::for_room(why) }
    }

    /// A shutdown needs no room, so the pod's containers and logs stay.
    pub(super) fn needs_room(&self) -> bool {
        self.why.reason != NODE_SHUTDOWN
    }

    /// The one that an earlier run of the agent began, which only the pod's status remembers.
    pub(super) fn recall(Pod { api_status: reported, .. }: &Pod) -> Option<Self> {
        let mut conditions = reported.conditions.iter().flatten();
        conditions
            .find(|it| it.type_ == DISRUPTION && it.status == "True" && it.reason.as_deref() == Some(BY_THE_NODE))?;
        Some(Self::for_room(Failure::new(reported.reason.as_ref()?, reported.message.as_ref()?)))
    }

    /// The grant, whose pod has no more time to stop than an eviction leaves it.
    pub(super) fn hurry(eviction: Option<&Self>, grant: &Arc<Grant>) -> Arc<Grant> {
        match eviction.and_then(|eviction| eviction.grace_override) {
            None => grant.clone(),
            grace_override => Arc::new(Grant {
                pod: Arc::new(Pod { grace_override, ..Pod::clone(&grant.pod) }),
                ..Grant::clone(grant)
            }),
        }
    }
}
