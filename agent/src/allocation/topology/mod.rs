//! The topology manager: gives each container its processors, memory and devices, from NUMA nodes that suit them all.

mod hints;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::kubelet::{IdSet, Managers, PolicyOption, TopologyPolicy};
use nodectl_cluster::quantity::Quantity;

pub use self::hints::{Hints, hints_among, subsets};
use super::providers::Providers;
use super::shortage::Shortage;
use crate::machine::Topology;
use crate::pod::assignment::{Assignment, Share};
use crate::pod::{Grant, Pod, Role, resources};

#[derive(Default)]
pub struct TopologyManager {
    pub managers: Managers,
    pub topology: Arc<Topology>,
}

/// What a provider is asked for.
pub struct Request<'a> {
    pub pod: &'a Pod,
    /// `None` for the pod as a whole.
    container: Option<&'a Container>,
    /// What the pod has so far.
    pub own: &'a Assignment,
    pub others: &'a [&'a Grant],
    pub topology: &'a Topology,
}

impl<'a> Request<'a> {
    /// How much is asked for at once, by the containers whose share does not have it yet.
    pub fn need(&self, has_it: impl Fn(&Share) -> bool, amount: impl Fn(&Container) -> u64) -> u64 {
        let lack = |it: &Container| if self.own.containers.get(&it.name).is_some_and(&has_it) { 0 } else { amount(it) };
        let of_pod =
            || resources::peak(self.pod, |container| Quantity::from_units(lack(container))).units().unsigned_abs();
        self.container.map_or_else(of_pod, lack)
    }

    /// The shares from which nothing can be had.
    pub fn taken(&self) -> impl Iterator<Item = &'a Share> {
        let of_others = self.others.iter().flat_map(|other| other.assignment.containers.values());
        of_others.chain(self.own.containers.values().filter(|share| !share.is_init))
    }

    /// The shares of the pod's init containers, which its later containers can have again.
    pub fn reusable(&self) -> impl Iterator<Item = &'a Share> {
        self.own.containers.values().filter(|share| share.is_init)
    }
}

impl TopologyManager {
    /// Goes on after a shortage, so that a pod which runs already gets all that it can.
    pub fn assign(&self, providers: &Providers, grant: &mut Grant, others: &[&Grant]) -> Vec<Shortage> {
        let (pod, topology, mut shortages) = (&*grant.pod, &*self.topology, Vec::new());
        let whole = Request { pod, container: None, own: &grant.assignment, others, topology };
        let of_pod = self.managers.aligns_whole_pods.then(|| self.affinity(providers, &whole));
        for (role, container) in pod.members() {
            let request = Request { pod, container: Some(container), own: &grant.assignment, others, topology };
            let affinity = of_pod.clone().unwrap_or_else(|| self.affinity(providers, &request));
            shortages.extend(affinity.clone().err());
            let new = || Share { is_init: role == Role::Init, affinity: affinity.ok().flatten(), ..Share::default() };
            let mut share = grant.assignment.containers.get(&container.name).cloned().unwrap_or_else(new);
            shortages.extend(providers.all().filter_map(|provider| provider.assign(&request, &mut share).err()));
            if !share.is_empty() {
                grant.assignment.containers.insert(container.name.clone(), share);
            }
        }
        shortages
    }

    /// `None` where any NUMA nodes will do.
    fn affinity(&self, providers: &Providers, request: &Request) -> Result<Option<IdSet>, Shortage> {
        let policy = self.managers.topology_policy;
        if policy == TopologyPolicy::None {
            return Ok(None);
        }
        let hints: Vec<_> = providers.all().flat_map(|provider| provider.hints(request)).collect();
        if hints.is_empty() {
            return Ok(None);
        }
        let allowed =
            hints::preferred_by_all(&hints).filter(|it| policy != TopologyPolicy::SingleNumaNode || it.len() == 1);
        match allowed.min_by_key(|nodes| (nodes.len(), self.distance_within(nodes))) {
            Some(nodes) => Ok(Some(nodes.clone())),
            None if policy == TopologyPolicy::BestEffort => Ok(hints::compromise(&hints)),
            None => Err(Shortage::Alignment),
        }
    }

    /// Zero for all, unless the closest nodes are to be preferred.
    fn distance_within(&self, nodes: &IdSet) -> u32 {
        let between = |from, to| self.topology.numa_nodes.get(from)?.distances.get(to);
        let all = nodes.iter().flat_map(|from| nodes.iter().filter_map(move |to| between(from, to)));
        if self.managers.has(PolicyOption::PreferClosestNumaNodes) { all.sum() } else { 0 }
    }
}
