//! How much the machine has of each resource, and how much of that pods may have.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::machine;

use super::topology::{HUGE_PAGES, huge_pages, online_cpus};
use crate::root_dir;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Capacity {
    pub whole: BTreeMap<String, Quantity>,
    pub allocatable: BTreeMap<String, Quantity>,
}

impl Capacity {
    pub fn measure(settings: &Settings) -> Result<Self> {
        let disk = rustix::fs::statvfs(root_dir::path()).context("cannot examine the kubelet's directory")?;

        let cpus = online_cpus()?.len() as u64;
        let pods_by_cores = settings.pods_per_core.map_or(u64::MAX, |each| cpus * u64::from(each));
        let totals = [
            ("cpu", cpus, None),
            ("memory", machine::memory_bytes(), Some("memory.available")),
            ("ephemeral-storage", disk.f_blocks * disk.f_frsize, Some("nodefs.available")),
            ("pods", pods_by_cores.min(settings.max_pods.into()), None),
        ];
        let (mut whole, mut allocatable) = (BTreeMap::new(), BTreeMap::new());
        for (resource, total, signal) in
            totals.into_iter().filter(|it| settings.isolates_storage || it.0 != "ephemeral-storage")
        {
            let margin =
                signal.and_then(|signal| settings.pressure_thresholds.get(signal)).map_or(0, |least| least.of(total));
            let held_back = settings.reserved.get(resource).copied().unwrap_or_default() + Quantity::from_units(margin);
            whole.insert(resource.into(), Quantity::from_units(total));
            allocatable.insert(resource.into(), Quantity::from_units(total).saturating_sub(held_back));
        }
        for (resource, bytes) in huge_pages(HUGE_PAGES)? {
            let pool = Quantity::from_units(bytes);
            allocatable.entry("memory".into()).and_modify(|memory| *memory = memory.saturating_sub(pool));
            whole.insert(resource.clone(), pool);
            allocatable.insert(resource, pool);
        }
        Ok(Self { whole, allocatable })
    }

    pub fn whole(&self, resource: &str) -> Quantity {
        self.whole.get(resource).copied().unwrap_or_default()
    }

    /// The size of a file system that shares its pool, as on ZFS, moves a little with every write.
    pub fn differs_much_from(&self, known: &Self) -> bool {
        self.whole.iter().any(|(resource, amount)| {
            let is_rough = resource == "memory" || resource == "ephemeral-storage";
            let tolerance = if is_rough { amount.units().unsigned_abs() / 100 } else { 0 };
            amount.units().abs_diff(known.whole(resource).units()) > tolerance
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_processor_counts_but_only_a_hundredth_of_the_bytes() {
        let capacity = |cpu, bytes| {
            let whole =
                [("cpu", cpu), ("ephemeral-storage", bytes)].map(|(name, n)| (name.into(), Quantity::from_units(n)));
            Capacity { whole: whole.into(), ..Capacity::default() }
        };
        for (cpu, bytes, differs) in
            [(256, 10_000, false), (256, 9950, false), (255, 10_000, true), (256, 10_200, true)]
        {
            assert_eq!(capacity(cpu, bytes).differs_much_from(&capacity(256, 10_000)), differs, "{cpu}, {bytes}");
        }
    }
}
