//! The kernel settings without which pods reach neither other hosts nor Services.

use anyhow::Result;
use ipnet::IpNet;

use crate::kernel::{self, Module, Sysctl};

/// Turns on routing, and has bridged packets pass the packet filter.
pub async fn enable(pod_subnets: &[IpNet]) -> Result<()> {
    Module::BridgeNetfilter.load().await?;
    // Pods have link-local IPv6 addresses in any cluster, which must not get round a policy.
    let filtering = ["iptables", "ip6tables"].map(|it| Sysctl::new(format!("net/bridge/bridge-nf-call-{it}"), "1"));
    let forwarding = kernel::forwarding(pod_subnets.iter().map(IpNet::addr)).await?;
    forwarding.into_iter().chain(filtering).try_for_each(|setting| setting.apply())
}
