//! Reads what a cgroup uses, in version 1 or 2.

use std::fs;
use std::path::{Path, PathBuf};

use super::{ROOT, is_version_2};

/// Version 1 writes "no limit" as a number near the largest.
pub(super) const NO_LIMIT: u64 = 1 << 62;

pub struct Usage {
    pub cpu_nanoseconds: Option<u64>,
    pub memory: Option<Memory>,
    pub swap_bytes: Option<u64>,
}

/// In bytes, but for the faults.
pub struct Memory {
    pub used: u64,
    /// What could not be given back.
    pub working_set: u64,
    pub resident: u64,
    /// Below its own limit, if it has one.
    pub available: Option<u64>,
    pub page_faults: u64,
    pub major_page_faults: u64,
}

/// Where cgroups are mounted. It takes each by its path from the root.
pub struct Hierarchy {
    pub(super) mount: PathBuf,
    pub(super) is_v2: bool,
}

impl Hierarchy {
    pub fn of_this_machine() -> Self {
        Self { mount: ROOT.into(), is_v2: is_version_2() }
    }

    /// The cgroup within a pod's that the runtime made for a container.
    pub fn of_container(&self, pod: &Path, id: &str) -> Option<PathBuf> {
        self.children(pod).into_iter().find(|name| name.contains(id)).map(|name| pod.join(name))
    }

    /// Their names.
    pub fn children(&self, cgroup: &Path) -> Vec<String> {
        let entries = fs::read_dir(self.directory("memory", cgroup)).into_iter().flatten().flatten();
        let directories = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        directories.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// That of this process.
    pub fn own(&self) -> Option<PathBuf> {
        let table = fs::read_to_string("/proc/self/cgroup").ok()?;
        let wanted = if self.is_v2 { "" } else { "memory" };
        let mut rows = table.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
        rows.find(|(controllers, _)| controllers.split(',').any(|it| it == wanted)).map(|(_, path)| path.into())
    }

    pub fn processes(&self, cgroup: &Path) -> Option<usize> {
        Some(fs::read_to_string(self.directory("memory", cgroup).join("cgroup.procs")).ok()?.lines().count())
    }

    /// Empty for a cgroup that is not there.
    pub fn usage(&self, cgroup: &Path) -> Usage {
        let read = |file: &str| {
            let controller = file.split('.').next().unwrap_or_default();
            fs::read_to_string(self.directory(controller, cgroup).join(file)).unwrap_or_default()
        };
        let number = |file| read(file).trim().parse::<u64>().ok();
        let stat = read("memory.stat");
        let (cpu_nanoseconds, memory, swap_bytes) = if self.is_v2 {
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
        Usage { cpu_nanoseconds, memory, swap_bytes }
    }

    pub(super) fn directory(&self, controller: &str, cgroup: &Path) -> PathBuf {
        self.mount.join(if self.is_v2 { "" } else { controller }).join(cgroup.strip_prefix("/").unwrap_or(cgroup))
    }
}

fn memory(used: Option<u64>, limit: Option<u64>, stat: impl Fn(&str) -> Option<u64>, rss: &str) -> Option<Memory> {
    let working_set = used?.saturating_sub(stat("inactive_file")?);
    Some(Memory {
        used: used?,
        working_set,
        resident: stat(rss)?,
        available: limit.filter(|&limit| limit < NO_LIMIT).map(|limit| limit.saturating_sub(working_set)),
        page_faults: stat("pgfault").unwrap_or_default(),
        major_page_faults: stat("pgmajfault").unwrap_or_default(),
    })
}

pub(super) fn field(table: &str, name: &str) -> Option<u64> {
    table.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn mounted(is_v2: bool, files: &[(&str, &str)]) -> (tempfile::TempDir, Hierarchy) {
        let scratch = tempfile::tempdir().unwrap();
        for (file, text) in files {
            let path = scratch.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mount = scratch.path().into();
        (scratch, Hierarchy { mount, is_v2 })
    }

    /// Processor time, working set, resident set, and what is left below the limit.
    fn figures(usage: Usage) -> (u64, u64, u64, Option<u64>) {
        let memory = usage.memory.unwrap();
        (usage.cpu_nanoseconds.unwrap(), memory.working_set, memory.resident, memory.available)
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
        let (_scratch, hierarchy) = mounted(false, &files);
        assert_eq!(figures(hierarchy.usage(Path::new("/kubepods/poda-b"))), (5000, 70, 40, None));
        assert!(hierarchy.usage(Path::new("/kubepods/other")).memory.is_none());
    }

    #[test]
    fn version_2_is_read_at_the_root_and_in_a_slice() {
        let stat = "anon_thp 1\nanon 40\nfile 50\nfile_mapped 2\ninactive_file 30\n";
        let pod = |file| format!("kubepods.slice/kubepods-poda.slice/{file}");
        let files = [
            ("cpu.stat", "usage_usec 9\nuser_usec 1\n"),
            ("memory.stat", stat),
            (&pod("cpu.stat"), "usage_usec 5\n"),
            (&pod("memory.stat"), stat),
            (&pod("memory.current"), "100\n"),
            (&pod("memory.max"), "200\n"),
            (&pod("cri-containerd-c1.scope/cgroup.procs"), "7\n8\n"),
        ];
        let (_scratch, hierarchy) = mounted(true, &files);
        assert_eq!(figures(hierarchy.usage(Path::new("/"))), (9000, 60, 40, None));
        let pod = Path::new("/kubepods.slice/kubepods-poda.slice");
        assert_eq!(figures(hierarchy.usage(pod)), (5000, 70, 40, Some(130)));
        assert_eq!(hierarchy.processes(&hierarchy.of_container(pod, "c1").unwrap()), Some(2));
    }
}
