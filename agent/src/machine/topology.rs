//! How the machine's processors and memory are laid out, as sysfs tells.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result};
use nodectl_cluster::kubelet::IdSet;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::files::names_in;

const CPUS: &str = "/sys/devices/system/cpu";
const NUMA_NODES: &str = "/sys/devices/system/node";
pub const HUGE_PAGES: &str = "/sys/kernel/mm/hugepages";

#[derive(Debug, Clone, Default)]
pub struct Topology {
    /// In the order of their ids.
    pub cpus: Vec<Cpu>,
    /// Those that have processors or memory.
    pub numa_nodes: BTreeMap<u16, NumaNode>,
}

/// A hardware thread. Its core, cache and socket each go by the lowest id among their threads.
#[derive(Debug, Clone, Copy)]
pub struct Cpu {
    pub id: u16,
    pub core: u16,
    pub uncore_cache: u16,
    pub socket: u16,
    pub numa_node: u16,
}

#[derive(Debug, Clone, Default)]
pub struct NumaNode {
    /// Of each size of huge pages, and of the `memory` that is left.
    pub bytes: BTreeMap<String, u64>,
    pub distances: BTreeMap<u16, u32>,
}

impl Topology {
    pub fn read() -> Result<Self> {
        // A kernel without NUMA has no such directory.
        let online: IdSet = read(format!("{NUMA_NODES}/online")).unwrap_or_default();
        let (mut numa_nodes, mut homes) = (BTreeMap::new(), BTreeMap::new());
        for &id in online.iter() {
            let (cpus, node): (IdSet, _) = (read(format!("{NUMA_NODES}/node{id}/cpulist"))?, numa_node(id, &online)?);
            homes.extend(cpus.iter().map(|&cpu| (cpu, id)));
            if !cpus.is_empty() || node.bytes.values().any(|&bytes| bytes > 0) {
                numa_nodes.insert(id, node);
            }
        }
        if numa_nodes.is_empty() {
            numa_nodes.insert(0, NumaNode::new(nodectl_host::machine::memory_bytes(), huge_pages(HUGE_PAGES)?));
        }
        let cpu = |&id: &u16| {
            let lowest =
                |list| anyhow::Ok(read::<IdSet>(format!("{CPUS}/cpu{id}/{list}"))?.first().copied().unwrap_or(id));
            let (core, socket) = (lowest("topology/thread_siblings_list")?, lowest("topology/core_siblings_list")?);
            let uncore_cache = lowest("cache/index3/shared_cpu_list").unwrap_or(socket);
            Ok(Cpu { id, core, uncore_cache, socket, numa_node: homes.get(&id).copied().unwrap_or_default() })
        };
        Ok(Self { cpus: online_cpus()?.iter().map(cpu).collect::<Result<_>>()?, numa_nodes })
    }

    pub fn cpus_where(&self, holds: impl Fn(&Cpu) -> bool) -> IdSet {
        self.cpus.iter().filter(|cpu| holds(cpu)).map(|cpu| cpu.id).collect()
    }

    pub fn threads_per_core(&self) -> usize {
        let cores: IdSet = self.cpus.iter().map(|cpu| cpu.core).collect();
        self.cpus.len().checked_div(cores.len()).unwrap_or(1)
    }
}

impl NumaNode {
    fn new(whole: u64, mut bytes: BTreeMap<String, u64>) -> Self {
        bytes.insert("memory".into(), whole.saturating_sub(bytes.values().sum()));
        Self { bytes, distances: BTreeMap::new() }
    }
}

pub fn online_cpus() -> Result<IdSet> {
    read(format!("{CPUS}/online"))
}

/// The bytes in each pool below `directory`, by the name of its resource.
pub fn huge_pages(directory: &str) -> Result<BTreeMap<String, u64>> {
    let pool = |name: String| {
        let kibibytes: u64 = name.strip_prefix("hugepages-")?.strip_suffix("kB")?.parse().ok()?;
        let (resource, pages) =
            (Quantity::from_units(kibibytes << 10), read(format!("{directory}/{name}/nr_hugepages")));
        Some(pages.map(|pages: u64| (format!("hugepages-{resource}"), pages * (kibibytes << 10))))
    };
    names_in(Path::new(directory))?.into_iter().filter_map(pool).collect()
}

fn numa_node(id: u16, online: &IdSet) -> Result<NumaNode> {
    let directory = format!("{NUMA_NODES}/node{id}");
    let memory: String = read(format!("{directory}/meminfo"))?;
    let kibibytes = memory.split_whitespace().skip_while(|word| *word != "MemTotal:").nth(1);
    let kibibytes: u64 =
        kibibytes.and_then(|it| it.parse().ok()).with_context(|| format!("{directory} has no MemTotal"))?;
    let distances: String = read(format!("{directory}/distance"))?;
    let distances = online.iter().copied().zip(distances.split_whitespace().filter_map(|it| it.parse().ok())).collect();
    Ok(NumaNode { distances, ..NumaNode::new(kibibytes << 10, huge_pages(&format!("{directory}/hugepages"))?) })
}

fn read<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(path: String) -> Result<T> {
    let parsed = || anyhow::Ok(fs::read_to_string(&path)?.trim().parse()?);
    parsed().with_context(|| format!("cannot read {path}"))
}
