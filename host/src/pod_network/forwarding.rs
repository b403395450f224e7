//! The kernel settings without which pods reach neither other hosts nor Services.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use ipnet::IpNet;

use crate::programs;

/// Turns on routing, and has bridged packets pass the packet filter: a reply from a Service's pod on the same bridge
/// must get its address translated back.
pub async fn enable(pod_subnets: &[IpNet]) -> Result<()> {
    if !Path::new("/proc/sys/net/bridge").exists() {
        let loaded = programs::output("modprobe", &["br_netfilter"], "").await;
        loaded.context("cannot load the kernel module br_netfilter")?;
    }
    let settings = pod_subnets.iter().flat_map(|subnet| match subnet {
        IpNet::V4(_) => ["ipv4/ip_forward", "bridge/bridge-nf-call-iptables"],
        IpNet::V6(_) => ["ipv6/conf/all/forwarding", "bridge/bridge-nf-call-ip6tables"],
    });
    for path in settings.map(|setting| Path::new("/proc/sys/net").join(setting)) {
        if !fs::read_to_string(&path).is_ok_and(|value| value.trim() == "1") {
            fs::write(&path, "1").with_context(|| format!("cannot set {} to 1", path.display()))?;
        }
    }
    Ok(())
}
