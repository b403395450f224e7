//! What a host needs for kubeadm to set it up.

use super::{Host, Trait};

pub const FOR_KUBEADM: &[Trait] = &[Trait::Systemd, Trait::Kubelet];
pub const LENIENT: &str = "--ignore-preflight-errors=SystemVerification";

/// Gives a host the simplest network of another make, which reaches only its own pods.
pub fn with_other_network(host: Host, number: u8) -> Host {
    let ipam = serde_json::json!({ "type": "host-local", "subnet": format!("10.244.{number}.0/24") });
    let plugin = serde_json::json!({ "type": "bridge", "bridge": "cni0", "isGateway": true, "ipam": ipam });
    let list = serde_json::json!({ "cniVersion": "1.0.0", "name": "other", "plugins": [plugin] });
    host.write("/etc/cni/net.d/10-other.conflist", &list.to_string());
    host
}
