//! Which of the free processors a container gets.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use nodectl_cluster::kubelet::IdSet;

use crate::allocation::topology::subsets;
use crate::machine::{Cpu, Topology};

/// Names the group of its kind that a processor is in.
type Level = fn(&Cpu) -> u16;

const CORE: Level = |cpu| cpu.core;
const CACHE: Level = |cpu| cpu.uncore_cache;
const SOCKET: Level = |cpu| cpu.socket;
const NUMA_NODE: Level = |cpu| cpu.numa_node;

/// As close together as can be: whole sockets and NUMA nodes, then whole cores, then single threads. Of each, it takes
/// first from the groups that have the least left, so that large groups stay whole for large requests.
pub fn packed(topology: &Topology, free: &IdSet, count: usize, aligns_by_cache: bool) -> IdSet {
    let number_of = |level: Level| topology.cpus.iter().map(level).collect::<IdSet>().len();
    let larger_first =
        if number_of(NUMA_NODE) <= number_of(SOCKET) { [NUMA_NODE, SOCKET] } else { [SOCKET, NUMA_NODE] };
    let mut choice = Choice { topology, larger_first, free: free.clone(), lacking: count };
    larger_first.into_iter().for_each(|level| choice.take_whole(level));
    if aligns_by_cache {
        choice.take_whole(CACHE);
        let mut caches =
            choice.groups(CACHE).into_iter().map(|cache| cache.intersection(&choice.free).copied().collect());
        if let Some(within) = caches.find(|free: &IdSet| free.len() >= choice.lacking) {
            choice.take(&packed(topology, &within, choice.lacking, false));
        }
    }
    choice.take_whole(CORE);
    choice.take(&choice.in_order().into_iter().take(choice.lacking).map(|cpu| cpu.id).collect());
    free - &choice.free
}

/// Evenly over as few NUMA nodes as will do, `at_once` at a time. Of those, over the ones that have most left.
pub fn spread(topology: &Topology, free: &IdSet, count: usize, at_once: usize) -> Option<IdSet> {
    let free_on = |node: u16| topology.cpus_where(|cpu| cpu.numa_node == node && free.contains(&cpu.id));
    let room: BTreeMap<_, _> = topology.numa_nodes.keys().map(|&node| (node, free_on(node).len() / at_once)).collect();
    let room_on = |node: &u16| room.get(node).copied().unwrap_or_default();
    let steps = count / at_once;
    let fits = |nodes: &IdSet| {
        nodes.iter().all(|node| room_on(node) >= steps / nodes.len())
            && nodes.iter().map(room_on).sum::<usize>() >= steps
    };
    let candidates = subsets(room.keys()).into_iter().filter(fits);
    let nodes = candidates.min_by_key(|nodes| (nodes.len(), Reverse(nodes.iter().map(room_on).sum::<usize>())))?;
    let mut parts: BTreeMap<_, _> = nodes.iter().map(|&node| (node, 0)).collect();
    for _ in 0..steps {
        let open = parts.iter_mut().filter(|(node, part)| **part < room_on(node));
        *open.min_by_key(|(node, part)| (**part, Reverse(room_on(node))))?.1 += 1;
    }
    let chosen: Vec<_> =
        parts.iter().map(|(&node, part)| packed(topology, &free_on(node), part * at_once, false)).collect();
    Some(chosen.iter().collect::<IdSet>()).filter(|chosen| chosen.len() == count)
}

struct Choice<'a> {
    topology: &'a Topology,
    larger_first: [Level; 2],
    free: IdSet,
    lacking: usize,
}

impl Choice<'_> {
    fn take(&mut self, cpus: &IdSet) {
        (self.free, self.lacking) = (&self.free - cpus, self.lacking.saturating_sub(cpus.len()));
    }

    fn take_whole(&mut self, level: Level) {
        for group in self.groups(level) {
            if group.len() <= self.lacking && group.is_subset(&self.free) {
                self.take(&group);
            }
        }
    }

    /// Those that have a free processor, each with all of its own.
    fn groups(&self, level: Level) -> Vec<IdSet> {
        let mut ids = Vec::new();
        for id in self.in_order().iter().map(level) {
            ids.extend((!ids.contains(&id)).then_some(id));
        }
        ids.into_iter().map(|id| self.topology.cpus_where(|cpu| level(cpu) == id)).collect()
    }

    fn in_order(&self) -> Vec<Cpu> {
        let free = || self.topology.cpus.iter().filter(|cpu| self.free.contains(&cpu.id));
        let rank = |cpu: &Cpu, level: Level| (free().filter(|other| level(other) == level(cpu)).count(), level(cpu));
        let mut cpus: Vec<_> = free().copied().collect();
        cpus.sort_by_cached_key(|cpu| (self.larger_first.map(|level| rank(cpu, level)), rank(cpu, CORE), cpu.id));
        cpus
    }
}
