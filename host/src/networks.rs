//! The address ranges that this machine already uses, which a cluster's own must keep clear of.

use std::fmt;

use anyhow::Result;
use ipnet::IpNet;

use crate::netlink::{Netlink, address_of};
use crate::{pod_network, routes};

/// Anything wider is a default route, or one of the pieces into which a VPN cuts it.
const WIDEST_ROUTE: u8 = 8;

/// How the links are named that hold the addresses of the built-in network, and of Services.
const OWN_LINKS: [&str; 3] = ["nodectl", "kube-ipvs", "nodelocaldns"];
/// The same for other pod networks. Their links outlast a `reset`.
const ADD_ON_LINKS: [&str; 11] =
    ["antrea", "cali", "cilium", "cni", "flannel", "kube-", "ovn", "tunl0", "vxlan", "weave", "wireguard.cali"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Network {
    pub usage: Usage,
    pub range: IpNet,
    pub link: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// One of this host's own.
    Address,
    Gateway,
    /// What a link reaches with no router between.
    Subnet,
    Route,
}

/// All but those of the built-in network and of kube-proxy.
pub async fn all() -> Result<Vec<Network>> {
    let netlink = Netlink::connect()?;
    let (links, mut found) = (netlink.link_names().await?, Vec::new());
    for message in netlink.addresses().await? {
        let Some((address, link)) = address_of(&message).zip(links.get(&message.header.index)) else { continue };
        found.push(Network { usage: Usage::Address, range: address.addr().into(), link: link.clone() });
        found.push(Network { usage: Usage::Subnet, range: address.trunc(), link: link.clone() });
    }
    for route in routes::all().await?.into_iter().filter(|route| route.protocol != pod_network::ROUTE_PROTOCOL) {
        let on_its_link = |usage, range| Network { usage, range, link: route.link.clone() };
        found.extend(route.gateway.map(|gateway| on_its_link(Usage::Gateway, gateway.into())));
        if route.destination.prefix_len() >= WIDEST_ROUTE {
            found.push(on_its_link(Usage::Route, route.destination));
        }
    }
    found.retain(|network| !OWN_LINKS.iter().any(|start| network.link.starts_with(start)));
    // A subnet has a route too, and is named once.
    found.sort_by(|a, b| (a.range, &a.link, a.usage).cmp(&(b.range, &b.link, b.usage)));
    found.dedup_by(|a, b| a.range == b.range && a.link == b.link);
    found.sort();
    Ok(found)
}

impl Network {
    /// Whether its link has the name of a CNI add-on's.
    pub fn is_of_add_on(&self) -> bool {
        ADD_ON_LINKS.iter().any(|start| self.link.starts_with(start))
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { usage, range, link } = self;
        match usage {
            Usage::Address => write!(f, "the address {} on {link}", range.addr()),
            Usage::Gateway => write!(f, "the gateway {} on {link}", range.addr()),
            Usage::Subnet => write!(f, "the subnet {range} on {link}"),
            Usage::Route => write!(f, "the route to {range} through {link}"),
        }
    }
}
