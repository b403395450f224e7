//! What this machine is and has.

pub mod displacement;
mod identity;

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::NodeName;

pub use self::identity::Identity;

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
pub fn free_bytes(path: &Path) -> io::Result<u64> {
    room(path).map(|room| room.free_bytes)
}

pub struct Room {
    pub bytes: u64,
    pub free_bytes: u64,
    /// None on a file system that makes them as they are needed.
    pub free_inodes: Option<u64>,
}

/// That of the file system that has `path`, or would have it.
pub fn room(path: &Path) -> io::Result<Room> {
    let disk = rustix::fs::statvfs(path.ancestors().find(|path| path.exists()).unwrap_or(path))?;
    let [bytes, free_bytes] = [disk.f_blocks, disk.f_bavail].map(|blocks| blocks.saturating_mul(disk.f_frsize));
    Ok(Room { bytes, free_bytes, free_inodes: (disk.f_files > 0).then_some(disk.f_favail) })
}
