//! What the node has granted a pod.

use std::collections::BTreeMap;
use std::sync::Arc;

use nodectl_cluster::quantity::Quantity;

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
        Self { pod, pending_resize: None, amounts: BTreeMap::new(), host_ports: Vec::new() }
    }

    pub fn amount(&self, resource: &str) -> Quantity {
        self.amounts.get(resource).copied().unwrap_or_default()
    }
}
