//! The CPU manager's static policy: whole processors for the containers of Guaranteed pods, and the rest for all others.

use std::sync::Arc;

use nodectl_cluster::kubelet::{IdSet, Managers, PolicyOption, Settings};

use super::cpu_choice::{packed, spread};
use super::{Provider, Shortage};
use crate::allocation::shortage::allocation_failure;
use crate::allocation::topology::{Hints, Request, hints_among};
use crate::machine::Topology;
use crate::pod::assignment::Share;
use crate::pod::resources::exclusive_cpus;
use crate::pod::{Failure, Grant};

pub struct Cpus {
    topology: Arc<Topology>,
    managers: Managers,
    /// All but those that are reserved for the system.
    pub assignable: IdSet,
}

impl Provider for Cpus {
    fn hints(&self, request: &Request) -> Vec<Hints> {
        let count = count(request);
        if count == 0 {
            return Vec::new();
        }
        let free = self.free(request);
        let reusable: IdSet = request.reusable().map(|share| &share.cpus).collect();
        let reusable: IdSet = reusable.intersection(&free).copied().collect();
        let on = |nodes: &IdSet| self.topology.cpus_where(|cpu| nodes.contains(&cpu.numa_node));
        let fits_now = |nodes: &IdSet| {
            let there = on(nodes);
            reusable.is_subset(&there) && there.intersection(&free).count() >= count
        };
        vec![hints_among(self.topology.numa_nodes.keys(), |nodes| on(nodes).len() >= count, fits_now)]
    }

    fn assign(&self, request: &Request, share: &mut Share) -> Result<(), Shortage> {
        let count = count(request);
        if count == 0 {
            return Ok(());
        }
        let free = self.free(request);
        self.check(count, &free).map_err(Shortage::Pinning)?;
        let is_near = |node| share.affinity.as_ref().is_some_and(|nodes| nodes.contains(&node));
        let near = self.topology.cpus_where(|cpu| free.contains(&cpu.id) && is_near(cpu.numa_node));
        let near = self.choose(&near, count.min(near.len()));
        share.cpus = [&near, &self.choose(&(&free - &near), count - near.len())].into_iter().collect();
        Ok(())
    }
}

impl Cpus {
    pub fn new(Settings { managers, reserved, .. }: &Settings, topology: Arc<Topology>) -> Self {
        let all = topology.cpus_where(|_| true);
        let count = reserved.get("cpu").map_or(0, |cpu| cpu.units().try_into().unwrap_or(usize::MAX));
        let for_system = match managers.reserved_cpus.is_empty() {
            true => packed(&topology, &all, count, false),
            false => managers.reserved_cpus.clone(),
        };
        Self { assignable: &all - &for_system, topology, managers: managers.clone() }
    }

    /// The processors of the containers that have none of their own.
    pub fn shared<'a>(&self, grants: impl Iterator<Item = &'a Grant>) -> IdSet {
        let exclusive =
            grants.flat_map(|grant| grant.assignment.containers.values()).map(|share| &share.cpus).collect();
        let is_strict = self.managers.has(PolicyOption::StrictReservation);
        let pool = &self.topology.cpus_where(|cpu| !is_strict || self.assignable.contains(&cpu.id)) - &exclusive;
        // Under a strict reservation nothing may be left, and to the runtime no processor means all.
        if pool.is_empty() { self.assignable.clone() } else { pool }
    }

    fn free(&self, request: &Request) -> IdSet {
        let free = &self.assignable - &request.taken().map(|share| &share.cpus).collect();
        if !self.managers.has(PolicyOption::FullCoresOnly) {
            return free;
        }
        let broken: IdSet =
            self.topology.cpus.iter().filter(|cpu| !free.contains(&cpu.id)).map(|cpu| cpu.core).collect();
        self.topology.cpus_where(|cpu| !broken.contains(&cpu.core))
    }

    fn check(&self, count: usize, free: &IdSet) -> Result<(), Failure> {
        let (threads, available) = (self.topology.threads_per_core(), free.len());
        let misaligned = |why| Err(Failure::new("SMTAlignmentError", format!("SMT Alignment Error: {why}")));
        match (self.managers.has(PolicyOption::FullCoresOnly), count <= available) {
            (true, _) if !count.is_multiple_of(threads) => {
                misaligned(format!("requested {count} cpus not multiple cpus per core = {threads}"))
            }
            (_, true) => Ok(()),
            (true, false) => misaligned(format!(
                "not enough free physical CPUs: available physical CPUs = {available}, requested CPUs = {count}, \
                 CPUs per core = {threads}"
            )),
            (false, false) => Err(allocation_failure(format!(
                "not enough cpus available to satisfy request: requested={count}, available={available}"
            ))),
        }
    }

    fn choose(&self, free: &IdSet, count: usize) -> IdSet {
        let has = |option| self.managers.has(option);
        let at_once = if has(PolicyOption::FullCoresOnly) { self.topology.threads_per_core() } else { 1 };
        let evenly = has(PolicyOption::DistributeAcrossNuma).then(|| spread(&self.topology, free, count, at_once));
        evenly.flatten().unwrap_or_else(|| packed(&self.topology, free, count, has(PolicyOption::AlignByUncoreCache)))
    }
}

fn count(request: &Request) -> usize {
    let lacking =
        request.need(|share| !share.cpus.is_empty(), |container| exclusive_cpus(request.pod, container) as u64);
    lacking.try_into().unwrap_or(usize::MAX)
}
