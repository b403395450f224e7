//! The first format of our list, in which the standard plugins do the work.

use std::path::Path;

use anyhow::Result;
use ipnet::IpNet;
use serde_json::{Value, json};

use super::{FILE, NETWORK};
use crate::durable::PUBLIC;
use crate::files::Files;
use crate::pod_network::BRIDGE;

#[deprecated(note = "`write_list` needs no standard plugins")]
pub fn configure(config_dir: &Path, pod_cidrs: &[IpNet], mtu: u32) -> Result<()> {
    let default_route = |cidr: &IpNet| json!({ "dst": if cidr.addr().is_ipv4() { "0.0.0.0/0" } else { "::/0" } });
    let ipam = json!({
        "type": "host-local",
        "ranges": pod_cidrs.iter().map(|cidr| json!([{ "subnet": cidr }])).collect::<Value>(),
        "routes": pod_cidrs.iter().map(default_route).collect::<Value>(),
    });
    let bridge = json!({
        "type": "bridge", "bridge": BRIDGE, "mtu": mtu, "isGateway": true, "forceAddress": true, "hairpinMode": true,
        "ipam": ipam,
    });
    let portmap = json!({ "type": "portmap", "capabilities": { "portMappings": true } });
    let list = json!({ "cniVersion": "1.0.0", "name": NETWORK, "plugins": [bridge, portmap] });
    Files::default().write(config_dir.join(FILE), format!("{list:#}\n"), PUBLIC).map(drop)
}

/// Whether this entry of a list is one of those two.
pub(super) fn is_entry(entry: &Value) -> bool {
    entry["type"] == "portmap" || entry["type"] == "bridge" && entry["bridge"] == BRIDGE
}

#[cfg(test)]
mod tests {
    #[test]
    #[allow(deprecated)]
    fn the_stored_list_is_what_is_written() {
        let scratch = tempfile::tempdir().unwrap();
        let cidrs = ["10.244.1.0/24".parse().unwrap(), "fd00:1::/64".parse().unwrap()];
        super::configure(scratch.path(), &cidrs, 1450).unwrap();
        let written = std::fs::read_to_string(scratch.path().join(super::FILE)).unwrap();
        assert_eq!(written, include_str!("../../../../testdata/stored/cni-format-1.conflist"));
    }
}
