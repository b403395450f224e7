//! The memory manager's Static policy: the memory and huge pages of a Guaranteed pod come from certain NUMA nodes.
//!
//! The kernel does not say from which of its nodes a container draws. So the sets of nodes that containers are held to
//! must be equal or apart, and each is counted as one pool.

use std::collections::BTreeMap;

use nodectl_cluster::kubelet::{IdSet, Managers};

use super::{Provider, Shortage};
use crate::allocation::shortage::allocation_failure;
use crate::allocation::topology::{Hints, Request, hints_among};
use crate::machine::Topology;
use crate::pod::assignment::{Assignment, MemoryShare, Share};
use crate::pod::resources::{self, can_be_pinned, huge_page_size};

/// By the name of the resource.
type Bytes = BTreeMap<String, u64>;

pub struct Memory {
    /// By NUMA node.
    pub allocatable: BTreeMap<u16, Bytes>,
}

impl Provider for Memory {
    fn hints(&self, request: &Request) -> Vec<Hints> {
        let wanted = wanted(request);
        Vec::from_iter((!wanted.is_empty()).then(|| self.pools_for(request, &wanted)))
    }

    fn assign(&self, request: &Request, share: &mut Share) -> Result<(), Shortage> {
        let bytes = wanted(request);
        if bytes.is_empty() {
            return Ok(());
        }
        let covers_affinity = |nodes: &IdSet| share.affinity.as_ref().is_none_or(|affinity| affinity.is_subset(nodes));
        let narrowest = self.pools_for(request, &bytes).into_iter().map(|hint| hint.nodes).find(covers_affinity);
        let lack = || Shortage::Pinning(allocation_failure("no NUMA nodes having enough memory"));
        share.memory = Some(MemoryShare { numa_nodes: narrowest.ok_or_else(lack)?, bytes });
        Ok(())
    }
}

impl Memory {
    pub fn new(managers: &Managers, topology: &Topology) -> Self {
        let mut allocatable: BTreeMap<_, _> =
            topology.numa_nodes.iter().map(|(&id, it)| (id, it.bytes.clone())).collect();
        for reservation in &managers.reserved_memory {
            for (resource, bytes) in allocatable.get_mut(&reservation.numa_node).into_iter().flatten() {
                *bytes =
                    bytes.saturating_sub(reservation.limits.get(resource).map_or(0, |it| it.units().unsigned_abs()));
            }
        }
        Self { allocatable }
    }

    pub fn has(&self, nodes: &IdSet) -> bool {
        nodes.iter().all(|node| self.allocatable.contains_key(node))
    }

    fn pools_for(&self, request: &Request, wanted: &Bytes) -> Hints {
        let size = |nodes: &IdSet, resource: &String| -> u64 {
            nodes.iter().filter_map(|node| self.allocatable.get(node)?.get(resource)).sum()
        };
        let fits_now = |nodes: &IdSet| {
            let mut held = request.taken().chain(request.reusable()).filter_map(|share| share.memory.as_ref());
            let used = |resource| {
                let by_others = request.others.iter().map(|other| held_in(&other.assignment, nodes, resource));
                by_others.map(|(lasting, passing)| lasting.max(passing)).sum::<u64>()
                    + held_in(request.own, nodes, resource).0
            };
            held.all(|held| held.numa_nodes == *nodes || held.numa_nodes.is_disjoint(nodes))
                && wanted.iter().all(|(resource, bytes)| used(resource).saturating_add(*bytes) <= size(nodes, resource))
        };
        let fits_ever = |nodes: &IdSet| wanted.iter().all(|(resource, bytes)| *bytes <= size(nodes, resource));
        hints_among(self.allocatable.keys(), fits_ever, fits_now)
    }
}

/// What a pod's lasting containers have in that pool together, and the most that one of its init containers has.
fn held_in(assignment: &Assignment, pool: &IdSet, resource: &String) -> (u64, u64) {
    let bytes = |share: &Share| share.memory.as_ref().filter(|it| it.numa_nodes == *pool)?.bytes.get(resource).copied();
    let of = |is_init| assignment.containers.values().filter(move |share| share.is_init == is_init).filter_map(bytes);
    (of(false).sum(), of(true).max().unwrap_or_default())
}

fn wanted(request: &Request) -> Bytes {
    let is_memory = |resource: &&str| *resource == "memory" || huge_page_size(resource).is_some();
    let names = resources::named_by(request.pod).into_iter().filter(|_| can_be_pinned(request.pod)).filter(is_memory);
    let bytes = |resource| {
        let requested =
            |container: &_| resources::request(container, resource).map_or(0, |it| it.units().unsigned_abs());
        request.need(|share| share.memory.is_some(), requested)
    };
    names.map(|resource| (resource.to_owned(), bytes(resource))).filter(|&(_, bytes)| bytes > 0).collect()
}
