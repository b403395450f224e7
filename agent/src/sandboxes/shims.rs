//! containerd's shims: a process for each sandbox, which is the parent of its containers.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::Path;

use anyhow::Result;
use nodectl_host::files::names_in;
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

pub struct Shim {
    pub sandbox: String,
    process: OwnedFd,
}

impl Shim {
    /// Those that run nothing, and whose working directory containerd has deleted.
    pub fn abandoned() -> Result<Vec<Self>> {
        let pids: Vec<i32> = names_in(Path::new("/proc"))?.iter().filter_map(|name| name.parse().ok()).collect();
        let is_childless = |&pid: &i32| pids.iter().all(|&other| parent_of(other) != Some(pid));
        let shims = pids.iter().copied().filter(|&pid| is_shim_without_directory(pid));
        Ok(shims.filter(is_childless).filter_map(Self::open).collect())
    }

    pub fn end(&self) -> Result<()> {
        match pidfd_send_signal(&self.process, Signal::TERM) {
            Err(Errno::SRCH) => Ok(()),
            sent => Ok(sent?),
        }
    }

    fn open(pid: i32) -> Option<Self> {
        let process = pidfd_open(Pid::from_raw(pid)?, PidfdFlags::empty()).ok()?;
        Some(Self { sandbox: sandbox_in(&read(pid, "cmdline")?)?.into(), process })
    }
}

/// One in another PID namespace belongs to a node that runs in a container on this one.
fn is_shim_without_directory(pid: i32) -> bool {
    let link = |name| fs::read_link(format!("/proc/{pid}/{name}")).ok();
    read(pid, "comm").is_some_and(|name| name == "containerd-shim\n")
        && link("cwd").is_some_and(|directory| directory.to_string_lossy().ends_with(" (deleted)"))
        && link("ns/pid") == fs::read_link("/proc/self/ns/pid").ok()
}

/// Docker's shims, for one, have another namespace.
fn sandbox_in(command_line: &str) -> Option<&str> {
    let flag = |name| command_line.split('\0').skip_while(|word| *word != name).nth(1);
    flag("-id").filter(|_| flag("-namespace") == Some("k8s.io"))
}

fn parent_of(pid: i32) -> Option<i32> {
    read(pid, "status")?.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
}

fn read(pid: i32, file: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).ok()?).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_shim_of_the_cri_plugin_has_a_sandbox() {
        assert_eq!(sandbox_in("shim\0-namespace\0k8s.io\0-id\0abc\0-address\0/run/c.sock\0"), Some("abc"));
        assert_eq!(sandbox_in("shim\0-namespace\0moby\0-id\0abc\0"), None);
        assert_eq!(sandbox_in("shim\0-namespace\0k8s.io\0"), None);
    }
}
