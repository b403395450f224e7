//! Reads what a cgroup uses, in version 1 or 2.

use std::fs;
use std::path::{Path, PathBuf};

use nodectl_cluster::kubelet::CgroupDriver;

use super::summary::{Cpu, Memory, Swap, Usage, now};

/// Version 1 writes "no limit" as a number near the largest.
const NO_LIMIT: u64 = 1 << 62;

pub struct Cgroups {
    pub mount: PathBuf,
    pub is_v2: bool,
    pub driver: CgroupDriver,
}

impl Cgroups {
    pub fn of_node(&self) -> Usage {
        self.usage(Path::new(""))
    }

    pub fn of_all_pods(&self) -> Usage {
        self.usage(&self.path(&["kubepods"]))
    }

    /// `None` for a pod with no cgroup of its own.
    pub fn of_pod(&self, uid: &str) -> Option<Usage> {
        let pod = &*format!("pod{uid}");
        let places: [&[&str]; 3] =
            [&["kubepods", "burstable", pod], &["kubepods", "besteffort", pod], &["kubepods", pod]];
        places.into_iter().map(|names| self.usage(&self.path(names))).find(|usage| usage.memory.is_some())
    }

    /// A slice's name repeats those of its parents, with dashes between.
    fn path(&self, names: &[&str]) -> PathBuf {
        match self.driver {
            CgroupDriver::Cgroupfs => names.iter().collect(),
            CgroupDriver::Systemd => {
                let names: Vec<_> = names.iter().map(|name| name.replace('-', "_")).collect();
                (1..=names.len()).map(|depth| format!("{}.slice", names[..depth].join("-"))).collect()
            }
        }
    }

    fn usage(&self, cgroup: &Path) -> Usage {
        let read = |file: &str| {
            let controller = file.split('.').next().filter(|_| !self.is_v2).unwrap_or_default();
            fs::read_to_string(self.mount.join(controller).join(cgroup).join(file)).unwrap_or_default()
        };
        let number = |file| read(file).trim().parse::<u64>().ok();
        let stat = read("memory.stat");
        let (cpu, memory, swap) = if self.is_v2 {
            // The root has no memory.current.
            let used = number("memory.current").or_else(|| field(&stat, "anon")?.checked_add(field(&stat, "file")?));
            (
                field(&read("cpu.stat"), "usage_usec").map(|microseconds| microseconds.saturating_mul(1000)),
                memory(used, number("memory.max"), |name| field(&stat, name), "anon"),
                number("memory.swap.current"),
            )
        } else {
            // Without the prefix, a figure leaves out the cgroups below.
            let total = |name: &str| field(&stat, &format!("total_{name}"));
            (
                number("cpuacct.usage"),
                memory(number("memory.usage_in_bytes"), number("memory.limit_in_bytes"), total, "rss"),
                total("swap"),
            )
        };
        Usage {
            cpu: cpu.map(|nanoseconds| Cpu::new(now(), nanoseconds)),
            memory,
            swap: swap.map(|swap_usage_bytes| Swap { time: now(), swap_available_bytes: None, swap_usage_bytes }),
        }
    }
}

fn memory(used: Option<u64>, limit: Option<u64>, stat: impl Fn(&str) -> Option<u64>, rss: &str) -> Option<Memory> {
    let working_set_bytes = used?.saturating_sub(stat("inactive_file")?);
    Some(Memory {
        time: now(),
        available_bytes: limit.filter(|&limit| limit < NO_LIMIT).map(|limit| limit.saturating_sub(working_set_bytes)),
        usage_bytes: used?,
        working_set_bytes,
        rss_bytes: stat(rss)?,
        page_faults: stat("pgfault").unwrap_or_default(),
        major_page_faults: stat("pgmajfault").unwrap_or_default(),
    })
}

fn field(table: &str, name: &str) -> Option<u64> {
    table.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mounted(is_v2: bool, driver: CgroupDriver, files: &[(&str, &str)]) -> (tempfile::TempDir, Cgroups) {
        let scratch = tempfile::tempdir().unwrap();
        for (file, text) in files {
            let path = scratch.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mount = scratch.path().into();
        (scratch, Cgroups { mount, is_v2, driver })
    }

    /// Processor time, working set, resident set, and what is left below the limit.
    fn figures(usage: Usage) -> (u64, u64, u64, Option<u64>) {
        let memory = usage.memory.unwrap();
        (usage.cpu.unwrap().usage_core_nano_seconds, memory.working_set_bytes, memory.rss_bytes, memory.available_bytes)
    }

    #[test]
    fn version_1_counts_the_cgroups_below() {
        let stat = "rss 1\ninactive_file 2\ntotal_rss_huge 3\ntotal_rss 40\ntotal_inactive_file 30\n";
        let files = [
            ("cpuacct/kubepods/poda-b/cpuacct.usage", "5000\n"),
            ("memory/kubepods/poda-b/memory.usage_in_bytes", "100\n"),
            ("memory/kubepods/poda-b/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/kubepods/poda-b/memory.stat", stat),
        ];
        let (_scratch, cgroups) = mounted(false, CgroupDriver::Cgroupfs, &files);
        assert_eq!(figures(cgroups.of_pod("a-b").unwrap()), (5000, 70, 40, None));
        assert!(cgroups.of_pod("other").is_none());
    }

    #[test]
    fn version_2_is_read_at_the_root_and_in_a_slice() {
        let stat = "anon_thp 1\nanon 40\nfile 50\nfile_mapped 2\ninactive_file 30\n";
        let pod = |file| format!("kubepods.slice/kubepods-burstable.slice/kubepods-burstable-poda_b.slice/{file}");
        let files = [
            ("cpu.stat", "usage_usec 9\nuser_usec 1\n"),
            ("memory.stat", stat),
            (&pod("cpu.stat"), "usage_usec 5\n"),
            (&pod("memory.stat"), stat),
            (&pod("memory.current"), "100\n"),
            (&pod("memory.max"), "200\n"),
        ];
        let (_scratch, cgroups) = mounted(true, CgroupDriver::Systemd, &files);
        assert_eq!(figures(cgroups.of_node()), (9000, 60, 40, None));
        assert_eq!(figures(cgroups.of_pod("a-b").unwrap()), (5000, 70, 40, Some(130)));
    }
}
