//! Whether a Node describes this machine or another.

use std::fs;
use std::net::IpAddr;

use k8s_openapi::api::core::v1::{Node, NodeSystemInfo};

/// None of these is enough alone: clones share a machine id, containers a boot id, and hosts behind NAT an address.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub boot_id: String,
    pub machine_id: String,
    pub system_uuid: String,
}

impl Identity {
    /// Machines without firmware tables or systemd lack some of these, and the kubelet reports them empty too.
    pub fn of_this_machine() -> Self {
        let line = |path| fs::read_to_string(path).unwrap_or_default().trim().to_owned();
        Self {
            boot_id: line("/proc/sys/kernel/random/boot_id"),
            machine_id: line("/etc/machine-id"),
            system_uuid: line("/sys/class/dmi/id/product_uuid"),
        }
    }

    /// Whether this machine has reported the Node's status since it booted.
    pub fn has_reported(&self, node: &Node) -> bool {
        reporter(node).is_some_and(|info| info.boot_id == self.boot_id && info.machine_id == self.machine_id)
    }

    /// The machine behind the Node, in words, if it may be another than this one, which has `addresses`.
    ///
    /// A reboot with a new address looks like another machine too. Only a heartbeat tells the two apart.
    pub fn stranger_behind(&self, node: &Node, addresses: &[IpAddr]) -> Option<String> {
        let info = reporter(node).filter(|_| !self.has_reported(node))?;
        let shown = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
        let shown: Vec<IpAddr> =
            shown.filter(|it| it.type_ == "InternalIP").filter_map(|it| it.address.parse().ok()).collect();
        let uuids = [&info.system_uuid, &self.system_uuid];
        let is_other_hardware = uuids.iter().all(|uuid| !uuid.is_empty()) && !uuids[0].eq_ignore_ascii_case(uuids[1]);
        let is_here = !is_other_hardware && shown.iter().any(|address| addresses.contains(address));
        let place = shown.first().map(|address| format!(" at {address}")).unwrap_or_default();
        (!is_here).then(|| format!("the machine{place} with the boot id {}", info.boot_id))
    }
}

/// A Node that was made by hand has none.
fn reporter(node: &Node) -> Option<&NodeSystemInfo> {
    node.status.as_ref()?.node_info.as_ref().filter(|info| !info.boot_id.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reboot_is_this_machine_and_a_clone_is_not() {
        let own = Identity { boot_id: "boot".into(), machine_id: "id".into(), system_uuid: "uuid".into() };
        for (case, [boot, id, uuid, address], is_stranger) in [
            ("an edited node-ip", ["boot", "id", "uuid", "192.0.2.9"], false),
            ("a reboot", ["earlier", "id", "UUID", "192.0.2.1"], false),
            ("a reinstallation", ["earlier", "old", "", "192.0.2.1"], false),
            ("a Node made by hand", ["", "", "", ""], false),
            ("a clone", ["other", "id", "", "192.0.2.9"], true),
            ("a clone behind NAT", ["other", "id", "other", "192.0.2.1"], true),
            ("a container on the same kernel", ["boot", "other", "uuid", "192.0.2.9"], true),
        ] {
            let info = json!({"bootID": boot, "machineID": id, "systemUUID": uuid});
            let status = json!({"nodeInfo": info, "addresses": [{"type": "InternalIP", "address": address}]});
            let node = serde_json::from_value(json!({"status": status})).unwrap();
            assert_eq!(own.stranger_behind(&node, &[[192, 0, 2, 1].into()]).is_some(), is_stranger, "{case}");
        }
    }
}
