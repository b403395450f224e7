//! Whether the CPU, memory and topology managers can work on this machine as they are set up.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use nodectl_cluster::kubelet::{Managers, PolicyOption, Settings, TopologyPolicy};
use nodectl_cluster::quantity::Quantity;
use nodectl_host::cgroups;

use crate::machine::{Capacity, Topology};

/// Every set of NUMA nodes is tried for a pod, and there are 65,535 of these.
const MOST_NUMA_NODES: usize = 16;

/// Gives the machine's topology, which is empty unless a setting needs it.
pub fn topology_for(Settings { managers, reserved, .. }: &Settings, capacity: &Capacity) -> Result<Topology> {
    if !managers.are_on() && managers.reserved_cpus.is_empty() {
        return Ok(Topology::default());
    }
    let topology = Topology::read()?;
    let (online, nodes) = (topology.cpus_where(|_| true), topology.numa_nodes.len());
    let absent = &managers.reserved_cpus - &online;
    ensure!(absent.is_empty(), "reservedSystemCPUs names {absent}, and this machine has the processors {online}");
    ensure!(
        !(managers.has_static_cpus || managers.has_static_memory) || cgroups::is_enabled("cpuset"),
        "the static CPU and memory policies need the cgroup controller cpuset, which is missing"
    );
    let for_system = reserved.get("cpu").map_or(0, |cpu| cpu.units().unsigned_abs());
    ensure!(
        !managers.has(PolicyOption::StrictReservation) || for_system < online.len() as u64,
        "strict-cpu-reservation leaves no processor for pods"
    );
    ensure!(
        managers.topology_policy == TopologyPolicy::None || nodes <= managers.most_numa_nodes(),
        "this machine has {nodes} NUMA nodes: allow that with max-allowable-numa-nodes in topologyManagerPolicyOptions"
    );
    ensure!(
        !managers.are_on() || nodes <= MOST_NUMA_NODES,
        "this machine has {nodes} NUMA nodes, and the agent's managers work with {MOST_NUMA_NODES} at most: use \
         --node-agent=kubelet"
    );
    if managers.has_static_memory {
        check_reserved_memory(managers, &topology, capacity)?;
    }
    Ok(topology)
}

/// What is reserved on the NUMA nodes must be what the Node keeps from the scheduler.
fn check_reserved_memory(managers: &Managers, topology: &Topology, capacity: &Capacity) -> Result<()> {
    let mut sums = BTreeMap::from([("memory", Quantity::ZERO)]);
    for reservation in &managers.reserved_memory {
        let id = reservation.numa_node;
        let node = topology.numa_nodes.get(&id);
        let node =
            node.with_context(|| format!("reservedMemory names the NUMA node {id}, which this machine lacks"))?;
        for (resource, &amount) in &reservation.limits {
            let there = Quantity::from_units(node.bytes.get(resource).copied().unwrap_or_default());
            ensure!(
                amount <= there,
                "reservedMemory takes {amount} of {resource}, and NUMA node {id} has only {there}"
            );
            sums.entry(resource).and_modify(|sum| *sum = *sum + amount).or_insert(amount);
        }
    }
    let pools = capacity.whole.iter().filter(|(name, _)| name.starts_with("hugepages-")).map(|(_, &pool)| pool).sum();
    let allocatable = capacity.allocatable.get("memory").copied().unwrap_or_default();
    for (resource, sum) in sums {
        let kept = capacity.whole("memory").saturating_sub(pools).saturating_sub(allocatable);
        let kept = if resource == "memory" { kept } else { Quantity::ZERO };
        ensure!(
            sum == kept,
            "reservedMemory has {sum} of {resource} in all, and must have {kept}: the sum of kubeReserved, \
             systemReserved and the hard eviction threshold"
        );
    }
    Ok(())
}
