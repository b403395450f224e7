//! The kernel settings without which pods reach neither other hosts nor Services.

use anyhow::Result;
use ipnet::IpNet;

use crate::kernel::{self, Module, Sysctl};

/// Turns on routing, and has bridged packets pass the packet filter.
pub async fn enable(pod_subnets: &[IpNet]) -> Result<()> {
    Module::BridgeNetfilter.load().await?;
    let filtering = pod_subnets.iter().map(|subnet| match subnet {
        IpNet::V4(_) => Sysctl::new("net/bridge/bridge-nf-call-iptables", "1"),
        IpNet::V6(_) => Sysctl::new("net/bridge/bridge-nf-call-ip6tables", "1"),
    });
    let forwarding = kernel::forwarding(pod_subnets.iter().map(IpNet::addr)).await?;
    forwarding.into_iter().chain(filtering).try_for_each(|setting| setting.apply())
}
