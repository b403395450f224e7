//! The things that a node gives to pods, behind one trait.

mod counted;
mod cpu_choice;
mod cpus;
mod devices;
mod host_ports;
mod memory;
mod user_ids;

use std::sync::Arc;

use nodectl_cluster::kubelet::{IdSet, Settings};

pub use self::counted::Counted;
use self::cpus::Cpus;
pub use self::devices::Devices;
use self::host_ports::HostPorts;
use self::memory::Memory;
pub use self::user_ids::UserIds;
use super::shortage::Shortage;
use super::topology::{Hints, Request};
use crate::machine::{Capacity, Topology};
use crate::pod::Grant;
use crate::pod::assignment::{Assignment, Share};

/// A provider keeps no books: who has what stands in the grants, so to release a pod is to drop its grant.
///
/// What has a place in the machine goes to each container by `hints` and `assign`, and all else to the pod by `allocate`.
pub trait Provider: Send {
    /// Adds what the Node's status is to show of it.
    fn capacity(&self, _: &mut Capacity) {}

    /// Writes the pod's share into its grant, and says what is lacking beside `others`. The share is written even
    /// then, since a pod that runs already keeps it.
    fn allocate(&self, _: &mut Grant, _others: &[&Grant]) -> Vec<Shortage> {
        Vec::new()
    }

    /// For each of its resources that is asked for, the sets of NUMA nodes that could provide it.
    fn hints(&self, _: &Request) -> Vec<Hints> {
        Vec::new()
    }

    /// Adds to a container's share what it lacks, from the NUMA nodes of its affinity as far as those have it.
    fn assign(&self, _: &Request, _: &mut Share) -> Result<(), Shortage> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Providers {
    pub devices: Devices,
    pub cpus: Option<Cpus>,
    pub memory: Option<Memory>,
    pub user_ids: UserIds,
    pub counted: Counted,
}

impl Providers {
    pub fn of_managers(settings: &Settings, topology: &Arc<Topology>) -> Self {
        Self {
            cpus: settings.managers.has_static_cpus.then(|| Cpus::new(settings, topology.clone())),
            memory: settings.managers.has_static_memory.then(|| Memory::new(&settings.managers, topology)),
            ..Self::default()
        }
    }

    /// In the order in which a pod hears of its shortages.
    pub fn all(&self) -> impl Iterator<Item = &dyn Provider> {
        let all: [Option<&dyn Provider>; 6] = [
            Some(&self.devices),
            self.cpus.as_ref().map(|it| it as _),
            self.memory.as_ref().map(|it| it as _),
            Some(&self.user_ids),
            Some(&self.counted),
            Some(&HostPorts),
        ];
        all.into_iter().flatten()
    }

    /// Takes out of a stored assignment what today's settings and machine do not have to give.
    pub fn revise(&self, assignment: &mut Assignment) {
        for share in assignment.containers.values_mut() {
            if self.cpus.as_ref().is_none_or(|cpus| !share.cpus.is_subset(&cpus.assignable)) {
                share.cpus = IdSet::default();
            }
            share.memory.take_if(|held| self.memory.as_ref().is_none_or(|memory| !memory.has(&held.numa_nodes)));
        }
        assignment.containers.retain(|_, share| !share.is_empty());
    }
}
