//! How far a pod's volumes are.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::Container;

use super::used_by;
use crate::pod::Pod;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Status {
    /// The volumes that containers can mount. A later failure leaves the files as they are, so one stays ready.
    /// `None` until the pod has its directory.
    pub ready: Option<HashSet<String>>,
    /// A claim is bound to something that the agent cannot mount: these fields.
    pub unsupported: Option<String>,
    /// An emptyDir has outgrown its limit, as the message says.
    pub limit_exceeded: Option<String>,
}

impl Status {
    pub fn is_ready_for(&self, pod: &Pod) -> bool {
        self.ready.as_ref().is_some_and(|ready| needed(pod).all(|name| ready.contains(name)))
    }

    /// The first of a container's volumes that is not ready.
    pub fn lacking<'a>(&self, container: &'a Container) -> Option<&'a String> {
        used_by(container).find(|name| self.ready.as_ref().is_none_or(|ready| !ready.contains(*name)))
    }
}

/// A volume that only an ephemeral container mounts holds up no other.
pub fn needed(pod: &Pod) -> impl Iterator<Item = &String> {
    pod.members().flat_map(|(_, container)| used_by(container))
}
