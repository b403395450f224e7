//! All that a plan is made from, beside the pod and the time. Plain data.

mod attempts;
mod observed;

use std::collections::BTreeMap;
use std::time::Duration;

use nodectl_cluster::kubelet::{Features, IdSet};

pub use self::attempts::{Attempts, BackoffEntry, Subject, UnderWay};
pub use self::observed::{Claims, Exit, Instance, Observed, PodFailure, Sandbox, State};
use super::Eviction;
use crate::pod::Failure;
use crate::pod::size::Sizing;

#[derive(Debug, Clone, Default)]
pub struct PodState {
    pub wishes: Wishes,
    pub observed: Observed,
    pub attempts: Attempts,
}

/// What others want of the pod: its source, allocation, the eviction manager and the node's configuration.
#[derive(Debug, Clone, Default)]
pub struct Wishes {
    /// Deleted, or no longer in its source.
    pub is_termination_requested: bool,
    /// It does not fit or belong here, and is to fail.
    pub rejection: Option<Failure>,
    /// It asks for something that the agent does not do, and is to stay Pending.
    pub refusal: Option<Failure>,
    pub eviction: Option<Eviction>,
    /// Why the pod does not yet have the resources that its spec asks for.
    pub pending_resize: Option<Failure>,
    pub sizing: Sizing,
    /// It has something of its own, such as devices.
    pub has_assignment: bool,
    /// Its grant lacks a plugin's answer.
    pub awaits_plugins: bool,
    /// By name, the processors that containers are held to.
    pub cpus: BTreeMap<String, IdSet>,
    pub longest_back_off: Duration,
    pub features: Features,
}
