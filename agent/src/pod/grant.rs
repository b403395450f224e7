//! What the node has granted a pod.

use std::collections::BTreeMap;
use std::sync::Arc;

use nodectl_cluster::kubelet::IdSet;
use nodectl_cluster::quantity::Quantity;

use super::assignment::Assignment;
use super::{Failure, Pod};

#[derive(Debug, Clone)]
pub struct Grant {
    /// Its spec has the resources that were granted, in place of those that are asked for.
    pub pod: Arc<Pod>,
    /// Why the two differ.
    pub pending_resize: Option<Failure>,
    /// Its share of the node's allocatable resources, by name.
    pub amounts: BTreeMap<String, Quantity>,
    pub host_ports: Vec<HostPort>,
    pub assignment: Assignment,
    /// Under the static CPU policy, the processors of the containers that have none of their own.
    pub shared_cpus: Option<IdSet>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct HostPort {
    pub number: i32,
    pub protocol: String,
    /// `None` for all of the node's.
    pub address: Option<String>,
}

impl Grant {
    /// That of a pod which holds nothing.
    pub fn empty(pod: Arc<Pod>) -> Self {
        let (pending_resize, amounts, host_ports, assignment, shared_cpus) = Default::default();
        Self { pod, pending_resize, amounts, host_ports, assignment, shared_cpus }
    }

    /// The processors that a container is held to, if it is.
    pub fn cpus_of(&self, container: &str) -> Option<&IdSet> {
        let own = self.assignment.containers.get(container).map(|share| &share.cpus);
        own.filter(|cpus| !cpus.is_empty()).or(self.shared_cpus.as_ref())
    }

    pub fn amount(&self, resource: &str) -> Quantity {
        self.amounts.get(resource).copied().unwrap_or_default()
    }
}
