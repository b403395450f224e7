//! The cgroups above containers, in version 1 and 2. Under the systemd driver each is a slice, which systemd must set
//! up itself: it would undo at its next reload whatever was written behind its back.

mod figures;
mod named;
mod system_bus;
mod systemd;
mod usage;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use nodectl_cluster::kubelet::CgroupDriver;

pub use self::figures::{DeviceIo, Figures, Pressure, Stalls};
pub use self::named::NamedCgroup;
pub use self::usage::{Hierarchy, Memory, Usage};
use crate::files::names_in;
use crate::mounts;

const ROOT: &str = "/sys/fs/cgroup";
/// Where systemd keeps the properties that were set until the next boot.
const SYSTEMD_SETTINGS: &str = "/run/systemd/system.control";
pub const CPU_PERIOD_MICROSECONDS: i64 = 100_000;
pub const FEWEST_SHARES: i64 = 2;
pub const MOST_SHARES: i64 = 262_144;

/// `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// As version 1 counts them: 1024 for a processor.
    pub cpu_shares: i64,
    /// In microseconds of each period.
    pub cpu_quota: Option<i64>,
    pub memory: Option<i64>,
    pub processes: Option<i64>,
}

impl Limits {
    /// Whether whatever fits in `other` fits in these.
    pub fn cover(&self, other: &Self) -> bool {
        let covers =
            |own: Option<i64>, other: Option<i64>| own.is_none_or(|own| other.is_some_and(|other| other <= own));
        covers(self.cpu_quota, other.cpu_quota) && covers(self.memory, other.memory)
    }
}

pub fn is_version_2() -> bool {
    Path::new(ROOT).join("cgroup.controllers").exists()
}

/// Those without which a pod's limits cannot be enforced.
pub fn missing_controllers() -> Vec<&'static str> {
    ["cpu", "memory", "pids"].into_iter().filter(|controller| !is_enabled(controller)).collect()
}

pub fn is_enabled(controller: &str) -> bool {
    match fs::read_to_string(Path::new(ROOT).join("cgroup.controllers")) {
        Ok(enabled) => enabled.split_whitespace().any(|name| name == controller),
        Err(_) => Path::new(ROOT).join(controller).join("cgroup.procs").exists(),
    }
}

#[derive(Clone, Debug)]
pub struct Cgroup {
    driver: CgroupDriver,
    /// From the root down.
    names: Vec<String>,
}

impl Cgroup {
    pub fn new(driver: CgroupDriver, name: &str) -> Self {
        Self { driver, names: vec![name.into()] }
    }

    /// That of a path such as `/a/b`. Under the systemd driver, it may also be written `/a.slice/a-b.slice`.
    pub fn at(driver: CgroupDriver, path: &Path) -> Self {
        let path = path.to_string_lossy();
        let mut parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
        if let (CgroupDriver::Systemd, Some(slice)) = (driver, parts.last().and_then(|it| it.strip_suffix(".slice"))) {
            parts = slice.split('-').collect();
        }
        Self { driver, names: parts.into_iter().map(String::from).collect() }
    }

    pub fn child(mut self, name: &str) -> Self {
        self.names.push(name.into());
        self
    }

    /// From the root of a hierarchy, as a runtime takes it.
    pub fn path(&self) -> String {
        let part = |depth: usize| match self.driver {
            CgroupDriver::Cgroupfs => format!("/{}", self.names[depth]),
            CgroupDriver::Systemd => format!("/{}", slice(&self.names[..=depth])),
        };
        (0..self.names.len()).map(part).collect()
    }

    pub fn exists(&self) -> bool {
        self.directory("memory").exists()
    }

    /// Makes it if need be.
    pub async fn set(&self, limits: &Limits) -> Result<()> {
        match self.driver {
            CgroupDriver::Systemd => systemd::start(&slice(&self.names), limits).await,
            CgroupDriver::Cgroupfs if is_version_2() => self.set_in_version_2(limits),
            CgroupDriver::Cgroupfs => self.set_in_version_1(limits),
        }
        .with_context(|| format!("cannot set up the cgroup {}", self.path()))
    }

    /// Each limit is in bytes, beside a page size such as `2MB`. systemd leaves this controller to others.
    pub fn limit_huge_pages(&self, limits: &[(String, u64)]) -> Result<()> {
        let (directory, is_unified) = (self.directory("hugetlb"), is_version_2());
        let limit = || {
            if is_unified {
                let above: Vec<_> = directory.ancestors().skip(1).take_while(|it| it.starts_with(ROOT)).collect();
                above.iter().rev().try_for_each(|parent| write(parent, "cgroup.subtree_control", "+hugetlb"))?;
            }
            fs::create_dir_all(&directory)?;
            let file = if is_unified { "max" } else { "limit_in_bytes" };
            limits
                .iter()
                .try_for_each(|(size, bytes)| write(&directory, &format!("hugetlb.{size}.{file}"), &bytes.to_string()))
        };
        match is_enabled("hugetlb") {
            true => limit().with_context(|| format!("cannot limit the huge pages of the cgroup {}", self.path())),
            false => Ok(()),
        }
    }

    /// It need not exist, but must hold no process.
    pub async fn remove(&self) -> Result<()> {
        let settings = Path::new(SYSTEMD_SETTINGS).join(format!("{}.d", slice(&self.names)));
        if self.driver == CgroupDriver::Systemd && (settings.exists() || self.exists()) {
            systemd::stop(&slice(&self.names)).await?;
            // To revert them, systemd would read all its units again.
            mounts::remove_tree(settings)?;
        }
        // In version 1 the runtime makes it in every hierarchy, also in those that systemd leaves alone.
        let hierarchies = if is_version_2() { vec![String::new()] } else { names_in(Path::new(ROOT))? };
        let remove = |hierarchy: &String| remove_with_children(&self.directory(hierarchy));
        hierarchies.iter().try_for_each(remove).with_context(|| format!("cannot remove the cgroup {}", self.path()))
    }

    /// The memory that a container in it could not give back, if the container is there.
    pub fn working_set_of(&self, container_id: &str) -> Option<i64> {
        working_set(&Hierarchy::of_this_machine().of_container(Path::new(&self.path()), container_id)?)
    }

    /// The same for all that is in it, which may include volumes in memory.
    pub fn working_set(&self) -> Option<i64> {
        working_set(Path::new(&self.path()))
    }

    /// In version 2. A kernel may be started without the accounting of swap.
    pub fn can_limit_swap(&self) -> bool {
        self.directory("memory").join("memory.swap.max").exists()
    }

    fn directory(&self, controller: &str) -> PathBuf {
        Hierarchy::of_this_machine().directory(controller, Path::new(&self.path()))
    }

    fn set_in_version_1(&self, limits: &Limits) -> Result<()> {
        let settings = [
            ("cpu", "cpu.shares", limits.cpu_shares.to_string()),
            ("cpu", "cpu.cfs_quota_us", or(limits.cpu_quota, "-1")),
            ("memory", "memory.limit_in_bytes", or(limits.memory, "-1")),
            ("pids", "pids.max", or(limits.processes, "max")),
        ];
        for (controller, file, value) in settings {
            fs::create_dir_all(self.directory(controller))?;
            write(&self.directory(controller), file, &value)?;
        }
        Ok(())
    }

    fn set_in_version_2(&self, limits: &Limits) -> Result<()> {
        let mut directory = PathBuf::from(ROOT);
        for name in &self.names {
            write(&directory, "cgroup.subtree_control", "+cpu +memory +pids")?;
            directory.push(name);
            fs::create_dir_all(&directory)?;
        }
        write(&directory, "cpu.weight", &weight(limits.cpu_shares).to_string())?;
        write(&directory, "cpu.max", &format!("{} {CPU_PERIOD_MICROSECONDS}", or(limits.cpu_quota, "max")))?;
        write(&directory, "memory.max", &or(limits.memory, "max"))?;
        write(&directory, "pids.max", &or(limits.processes, "max"))
    }
}

fn working_set(cgroup: &Path) -> Option<i64> {
    Hierarchy::of_this_machine().usage(cgroup).memory?.working_set.try_into().ok()
}

/// To systemd, a dash in a slice's name leads one level down.
fn slice(names: &[String]) -> String {
    format!("{}.slice", names.iter().map(|name| name.replace('-', "_")).collect::<Vec<_>>().join("-"))
}

/// Maps the range of shares onto that of version 2's weights.
fn weight(shares: i64) -> i64 {
    1 + (shares - FEWEST_SHARES) * 9999 / (MOST_SHARES - FEWEST_SHARES)
}

fn or(limit: Option<i64>, none: &str) -> String {
    limit.map_or_else(|| none.into(), |limit| limit.to_string())
}

fn write(directory: &Path, file: &str, value: &str) -> Result<()> {
    fs::write(directory.join(file), value).with_context(|| format!("cannot set {file} to {value}"))
}

/// A cgroup's files go with it, and cannot be deleted one by one.
fn remove_with_children(directory: &Path) -> io::Result<()> {
    if !directory.is_dir() {
        return Ok(());
    }
    fs::read_dir(directory)?.try_for_each(|entry| remove_with_children(&entry?.path()))?;
    fs::remove_dir(directory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_driver_has_the_kubelets_names() {
        let path = |driver| Cgroup::new(driver, "kubepods").child("burstable").child("pod1-2").path();
        assert_eq!(path(CgroupDriver::Cgroupfs), "/kubepods/burstable/pod1-2");
        assert_eq!(
            path(CgroupDriver::Systemd),
            "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod1_2.slice"
        );
        for root in ["/a/b", "/a.slice/a-b.slice/"] {
            let below = Cgroup::at(CgroupDriver::Systemd, Path::new(root)).child("kubepods");
            assert_eq!(below.path(), "/a.slice/a-b.slice/a-b-kubepods.slice");
        }
        assert_eq!([FEWEST_SHARES, 1024, MOST_SHARES].map(weight), [1, 39, 10_000]);
    }
}
