//! What this machine is and has.

use std::fs;

use anyhow::{Context, Result};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::NodeName;

/// The host name, as the name of a node.
pub fn hostname() -> Result<NodeName, Fault> {
    let name = rustix::system::uname().nodename().to_string_lossy().parse();
    name.map_err(|fault: Fault| fault.about("the host name").help("change it, or name the node with --node-name"))
}

/// The identity of this installation, which its Node reports as `machineID`.
pub fn id() -> Result<String> {
    Ok(fs::read_to_string("/etc/machine-id").context("cannot read /etc/machine-id")?.trim().into())
}

/// The kernel's major and minor version.
pub fn kernel_release() -> Option<(u32, u32)> {
    let system = rustix::system::uname();
    let mut numbers = system.release().to_str().ok()?.split(['.', '-']).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn memory_bytes() -> u64 {
    let system = rustix::system::sysinfo();
    (system.totalram as u64).saturating_mul(system.mem_unit.into())
}

pub fn has_swap() -> bool {
    rustix::system::sysinfo().totalswap > 0
}

/// A kernel setting, such as `net/ipv4/ip_forward`.
pub fn sysctl(name: &str) -> Result<String> {
    let path = format!("/proc/sys/{name}");
    Ok(fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?.trim().into())
}

/// What is free on the file system that has `path`, or would have it.
pub fn free_bytes(path: &std::path::Path) -> std::io::Result<u64> {
    let disk = rustix::fs::statvfs(path.ancestors().find(|path| path.exists()).unwrap_or(path))?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}
