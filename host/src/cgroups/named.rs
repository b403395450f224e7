//! A cgroup that the operator names, for the node's own programs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nodectl_cluster::kubelet::CgroupDriver;

use super::{Cgroup, Hierarchy, ROOT, is_version_2, systemd, weight, write};

/// In version 1, those in which a process is moved.
const CONTROLLERS: [&str; 4] = ["cpu", "cpuacct", "memory", "pids"];

pub struct NamedCgroup {
    driver: CgroupDriver,
    /// From the root of a hierarchy.
    pub path: PathBuf,
}

impl NamedCgroup {
    /// Under the systemd driver, `/kube` is `/kube.slice`.
    pub fn new(driver: CgroupDriver, path: &Path) -> Self {
        let is_unit = path.extension().is_some_and(|kind| kind == "service" || kind == "scope");
        let driver_of_path = if is_unit { CgroupDriver::Cgroupfs } else { driver };
        Self { driver, path: Cgroup::at(driver_of_path, path).path().into() }
    }

    /// It must exist, since a mistyped one would hold nothing back. `None` leaves a limit as it is.
    pub async fn restrict(&self, shares: Option<i64>, memory: Option<i64>, processes: Option<i64>) -> Result<()> {
        let exists = CONTROLLERS.iter().chain(&["systemd"]).any(|it| self.directory(it).is_dir());
        let unit = self.path.file_name().filter(|_| exists).and_then(|name| name.to_str());
        let unit = unit.with_context(|| format!("there is no cgroup {}", self.path.display()))?;
        if self.driver == CgroupDriver::Systemd {
            return systemd::restrict(unit, shares, memory, processes).await;
        }
        let [share, memory] = match is_version_2() {
            true => [("cpu", "cpu.weight", shares.map(weight)), ("memory", "memory.max", memory)],
            false => [("cpu", "cpu.shares", shares), ("memory", "memory.limit_in_bytes", memory)],
        };
        for (controller, file, value) in [share, memory, ("pids", "pids.max", processes)] {
            value.map(|value| write(&self.directory(controller), file, &value.to_string())).transpose()?;
        }
        Ok(())
    }

    /// Moves a process into it, and makes it if need be.
    pub fn admit(&self, pid: u32) -> Result<()> {
        ensure!(self.path.file_name().is_some(), "the root cannot be named as a cgroup");
        for directory in CONTROLLERS.map(|controller| self.directory(controller)) {
            fs::create_dir_all(&directory).with_context(|| format!("cannot make {}", directory.display()))?;
            write(&directory, "cgroup.procs", &pid.to_string())?;
        }
        Ok(())
    }

    /// Moves in every process that has no cgroup, but for init and the kernel's threads.
    pub fn admit_strays(&self) -> Result<()> {
        let root = Hierarchy::of_this_machine().directory("cpu", Path::new("/"));
        let listed = fs::read_to_string(root.join("cgroup.procs")).with_context(|| format!("cannot read {ROOT}"))?;
        let has_program = |pid: &u32| fs::read_link(format!("/proc/{pid}/exe")).is_ok();
        for pid in listed.lines().filter_map(|pid| pid.parse().ok()).filter(|&pid| pid != 1).filter(has_program) {
            // It may have ended since.
            self.admit(pid).or_else(|error| if has_program(&pid) { Err(error) } else { Ok(()) })?;
        }
        Ok(())
    }

    fn directory(&self, controller: &str) -> PathBuf {
        Hierarchy::of_this_machine().directory(controller, &self.path)
    }
}
