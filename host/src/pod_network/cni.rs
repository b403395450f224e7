//! The CNI list that makes the runtime attach pods to our bridge, and the addresses that its plugins hand out.

use std::fs;
use std::io;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ipnet::IpNet;
use serde_json::{Value, json};

use super::BRIDGE;
use crate::files::names_in;
use crate::{durable, programs};

pub(super) const NETWORK: &str = "nodectl";
/// The runtime takes the first file by name, so any other network wins from the moment that it is installed.
const FILE: &str = "zz-nodectl.conflist";
const EXTENSIONS: [&str; 3] = ["conf", "conflist", "json"];
/// host-local keeps one file an address here, named after it.
const ADDRESS_STORE: &str = "/var/lib/cni/networks/nodectl";
/// The runtime itself calls `loopback`.
const PLUGINS: [&str; 4] = ["bridge", "host-local", "loopback", "portmap"];

/// Writes the list, unless it is there: every write makes the runtime load its networks again.
pub fn configure(config_dir: &Path, pod_cidrs: &[IpNet], mtu: u32) -> Result<()> {
    let (path, text) = (config_dir.join(FILE), format!("{:#}\n", list(pod_cidrs, mtu)));
    if fs::read_to_string(&path).is_ok_and(|present| present == text) {
        return Ok(());
    }
    durable::write(path, text, durable::PUBLIC)
}

/// The CNI configurations in `config_dir` that are not ours, in the order in which the runtime considers them.
pub fn foreign_configurations(config_dir: &Path) -> Result<Vec<PathBuf>> {
    let is_configuration = |path: &Path| EXTENSIONS.iter().any(|known| path.extension() == Some(known.as_ref()));
    let others = names_in(config_dir)?.into_iter().filter(|name| name != FILE).map(|name| config_dir.join(name));
    Ok(others.filter(|path| is_configuration(path) && !path.is_dir()).collect())
}

/// The addresses that pods hold from this network.
pub fn addresses_in_use() -> Result<Vec<IpAddr>> {
    Ok(names_in(Path::new(ADDRESS_STORE))?.iter().filter_map(|name| name.parse().ok()).collect())
}

/// An address that host-local has handed out.
#[derive(Debug, PartialEq, Eq)]
pub struct Reservation {
    pub address: IpAddr,
    /// The id of a sandbox. Empty where a power cut has lost the file's content.
    pub holder: String,
}

impl Reservation {
    pub fn all() -> Result<Vec<Self>> {
        Ok(addresses_in_use()?.into_iter().filter_map(Self::of).collect())
    }

    /// Does nothing if the address has passed to another holder.
    pub fn release(&self) -> Result<()> {
        if Self::of(self.address).as_ref() == Some(self) {
            durable::remove(Self::file(self.address))?;
        }
        Ok(())
    }

    fn of(address: IpAddr) -> Option<Self> {
        let text = fs::read_to_string(Self::file(address)).ok()?;
        Some(Self { address, holder: text.lines().next().unwrap_or_default().into() })
    }

    fn file(address: IpAddr) -> PathBuf {
        Path::new(ADDRESS_STORE).join(address.to_string())
    }
}

pub(super) fn remove_configuration(config_dir: &Path) -> Result<()> {
    durable::remove(config_dir.join(FILE)).map(drop)
}

pub(super) fn forget_addresses() -> Result<()> {
    match fs::remove_dir_all(ADDRESS_STORE) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot delete {ADDRESS_STORE}")),
    }
}

pub(super) fn missing_plugins(bin_dirs: &[PathBuf]) -> Option<String> {
    let is_installed = |plugin: &str| bin_dirs.iter().any(|dir| programs::is_executable(&dir.join(plugin)));
    let missing: Vec<&str> = PLUGINS.into_iter().filter(|plugin| !is_installed(plugin)).collect();
    let places: Vec<String> = bin_dirs.iter().map(|dir| dir.display().to_string()).collect();
    (!missing.is_empty()).then(|| {
        format!(
            "CNI plugins are missing from {} ({}): install the standard ones",
            places.join(", "),
            missing.join(", ")
        )
    })
}

fn list(pod_cidrs: &[IpNet], mtu: u32) -> Value {
    let default_route = |cidr: &IpNet| json!({ "dst": if cidr.addr().is_ipv4() { "0.0.0.0/0" } else { "::/0" } });
    json!({
        "cniVersion": "1.0.0",
        "name": NETWORK,
        "plugins": [
            {
                "type": "bridge",
                "bridge": BRIDGE,
                "mtu": mtu,
                "isGateway": true,
                // A Node that is deleted and registers again may get another range.
                "forceAddress": true,
                // Lets a pod reach itself through a Service.
                "hairpinMode": true,
                "ipam": {
                    "type": "host-local",
                    "ranges": pod_cidrs.iter().map(|cidr| json!([{ "subnet": cidr }])).collect::<Value>(),
                    "routes": pod_cidrs.iter().map(default_route).collect::<Value>(),
                },
            },
            { "type": "portmap", "capabilities": { "portMappings": true } },
        ],
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn only_what_the_runtime_would_load_is_foreign() {
        let scratch = tempfile::tempdir().unwrap();
        let dir = scratch.path();
        assert!(foreign_configurations(&dir.join("absent")).unwrap().is_empty());
        for name in [FILE, "zz-nodectl.conflist.cilium_bak", "calico-kubeconfig", "20-b.conf", "10-a.conflist"] {
            fs::write(dir.join(name), "{}").unwrap();
        }
        fs::create_dir(dir.join("folder.conf")).unwrap();
        assert_eq!(foreign_configurations(dir).unwrap(), [dir.join("10-a.conflist"), dir.join("20-b.conf")]);
    }

    #[test]
    fn a_stored_list_is_ours_and_is_what_is_written() {
        let stored = include_str!("../../../testdata/stored/cni-format-1.conflist");
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("zz-nodectl.conflist");
        fs::write(&path, stored).unwrap();
        assert!(foreign_configurations(scratch.path()).unwrap().is_empty());
        configure(scratch.path(), &["10.244.1.0/24".parse().unwrap(), "fd00:1::/64".parse().unwrap()], 1450).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), stored);
    }

    #[test]
    fn the_file_is_written_only_when_it_changes() {
        let scratch = tempfile::tempdir().unwrap();
        let inode_after = |mtu| {
            configure(scratch.path(), &["10.244.1.0/24".parse().unwrap()], mtu).unwrap();
            scratch.path().join(FILE).metadata().unwrap().ino()
        };
        let first = inode_after(1450);
        assert_eq!(inode_after(1450), first);
        assert_ne!(inode_after(8950), first);
    }

    #[test]
    fn plugins_may_lie_in_any_of_the_directories() {
        let scratch = tempfile::tempdir().unwrap();
        let dirs = [scratch.path().join("a"), scratch.path().join("b")];
        durable::write(dirs[0].join("bridge"), "", 0o755).unwrap();
        durable::write(dirs[1].join("loopback"), "", 0o755).unwrap();
        durable::write(dirs[1].join("portmap"), "", 0o644).unwrap();
        assert!(missing_plugins(&dirs).unwrap().contains("(host-local, portmap)"));
    }
}
