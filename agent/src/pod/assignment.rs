//! What a pod has for itself alone: processors, memory on certain NUMA nodes, devices and user ids.
//! The runtime cannot tell these, so they are stored. A field's name is part of that format.

use std::collections::{BTreeMap, BTreeSet};

use nodectl_cluster::kubelet::IdSet;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Assignment {
    /// The ids of the host that its user namespace maps, for users and groups alike.
    pub user_ids: Option<IdRange>,
    /// By name. One that has nothing of its own is left out.
    pub containers: BTreeMap<String, Share>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct IdRange {
    pub first: u32,
    pub length: u32,
}

/// One container's part.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Share {
    /// It ends before the pod's later containers start, which may then have the same things.
    pub is_init: bool,
    /// The NUMA nodes that the topology manager chose for it.
    pub affinity: Option<IdSet>,
    pub cpus: IdSet,
    pub memory: Option<MemoryShare>,
    /// By the name of the resource.
    pub devices: BTreeMap<String, DeviceShare>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MemoryShare {
    pub numa_nodes: IdSet,
    /// Of `memory`, and of each size of huge pages.
    pub bytes: BTreeMap<String, u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DeviceShare {
    pub ids: BTreeSet<String>,
    /// The plugin's answer to `Allocate`. Until that is there, the devices may be swapped for others.
    pub edits: Option<ContainerEdits>,
}

/// What a container needs in order to use its devices.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContainerEdits {
    pub variables: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub mounts: Vec<HostMount>,
    pub device_nodes: Vec<DeviceNode>,
    pub cdi_devices: Vec<String>,
    pub needs_pre_start: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HostMount {
    pub host_path: String,
    pub container_path: String,
    pub is_read_only: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceNode {
    pub host_path: String,
    pub container_path: String,
    pub permissions: String,
}

impl Assignment {
    pub fn is_empty(&self) -> bool {
        self.user_ids.is_none() && self.containers.is_empty()
    }

    pub fn devices(&self) -> impl Iterator<Item = (&String, &DeviceShare)> {
        self.containers.values().flat_map(|share| &share.devices)
    }

    pub fn devices_of(&self, container: &str) -> impl Iterator<Item = (&String, &DeviceShare)> {
        self.containers.get(container).into_iter().flat_map(|share| &share.devices)
    }

    pub fn awaits_plugins(&self) -> bool {
        self.devices().any(|(_, share)| share.edits.is_none())
    }

    pub fn has_exclusive_cpus(&self) -> bool {
        self.containers.values().any(|share| !share.cpus.is_empty())
    }
}

impl Share {
    pub fn is_empty(&self) -> bool {
        self.cpus.is_empty() && self.memory.is_none() && self.devices.is_empty()
    }
}

impl IdRange {
    pub fn end(self) -> u64 {
        u64::from(self.first) + u64::from(self.length)
    }
}
