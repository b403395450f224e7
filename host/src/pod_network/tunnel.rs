//! The VXLAN device that carries pods' traffic across routers.
//!
//! Nothing is learnt or flooded. A node's end of the tunnel has the first address of its pod CIDR, and a hardware address
//! that follows from the node's own address.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use ipnet::IpNet;
use rtnetlink::packet_route::AddressFamily;

use rtnetlink::packet_route::link::{InfoData, InfoVxlan, LinkAttribute, LinkInfo, LinkMessage};
use rtnetlink::packet_route::neighbour::{
    NeighbourAddress, NeighbourAttribute, NeighbourFlags, NeighbourMessage, NeighbourState,
};
use rtnetlink::{LinkUnspec, LinkVxlan};

use super::{Hop, Netlink, TUNNEL};

/// Neither Flannel's 1 nor Calico's 4096, so that their devices can be made while ours is still there.
pub(super) const ID: u32 = 28259;
pub const PORT: u16 = 4789;

type HardwareAddress = [u8; 6];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tunnel {
    /// This node's address, which the outer packets carry.
    pub local: IpAddr,
    pub mtu: u32,
    pub own_cidrs: Vec<IpNet>,
    /// Other nodes' pod CIDRs, each with its node's address.
    pub remote: BTreeMap<IpNet, IpAddr>,
}

impl Tunnel {
    /// The bytes that the tunnel adds to a packet: outer IP, UDP, VXLAN and inner Ethernet headers.
    pub fn overhead(local: IpAddr) -> u32 {
        (if local.is_ipv4() { 20 } else { 40 }) + 8 + 8 + 14
    }

    /// Converges the device, and returns the routes that lead into it.
    pub(super) async fn apply(&self, netlink: &Netlink) -> Result<Vec<(IpNet, Hop)>> {
        let converged = async {
            let link = self.device(netlink).await?;
            // The host's own packets to remote pods take these as their source, so that replies come back by the tunnel.
            netlink.keep_addresses(link, self.own_cidrs.iter().map(|cidr| cidr.network().into()).collect()).await?;
            self.forwarding_entries(netlink, link).await?;
            self.neighbours(netlink, link).await?;
            anyhow::Ok(link)
        };
        let link = converged.await.with_context(|| format!("cannot set up the device {TUNNEL}"))?;
        Ok(self.remote.keys().map(|&cidr| (cidr, Hop { gateway: cidr.network(), link })).collect())
    }

    async fn device(&self, netlink: &Netlink) -> Result<u32> {
        let local = match self.local {
            IpAddr::V4(address) => InfoVxlan::Local(address),
            IpAddr::V6(address) => InfoVxlan::Local6(address),
        };
        let settings = [InfoVxlan::Id(ID), InfoVxlan::Port(PORT), InfoVxlan::Learning(false), local];
        let hardware = hardware_address(self.local).to_vec();
        let fits = |link: &LinkMessage| {
            link.attributes.contains(&LinkAttribute::Address(hardware.clone()))
                && settings.iter().all(|setting| vxlan_settings(link).any(|present| present == setting))
        };
        if !netlink.link(TUNNEL).await?.is_some_and(|link| fits(&link)) {
            netlink.remove_link(TUNNEL).await?;
            let device = rtnetlink::LinkMessageBuilder::<LinkVxlan>::new(TUNNEL).address(hardware);
            let device = settings.into_iter().fold(device, |device, setting| device.append_info_data(setting));
            netlink.handle.link().add(device.build()).execute().await?;
        }
        let index = netlink.link(TUNNEL).await?.context("it was deleted meanwhile")?.header.index;
        netlink.handle.link().set(LinkUnspec::new_with_index(index).mtu(self.mtu).up().build()).execute().await?;
        Ok(index)
    }

    /// From a far end's hardware address to its node's address.
    async fn forwarding_entries(&self, netlink: &Netlink, link: u32) -> Result<()> {
        let mut wanted: BTreeMap<_, _> = self.remote.values().map(|&node| (hardware_address(node), node)).collect();
        for entry in permanent_entries(netlink, link, AddressFamily::Bridge).await? {
            if hardware_address_of(&entry).and_then(|hardware| wanted.remove(&hardware)).is_none() {
                netlink.handle.neighbours().del(entry).execute().await?;
            }
        }
        for (hardware, node) in wanted {
            let entry = netlink.handle.neighbours().add_bridge(link, &hardware).destination(node);
            entry.flags(NeighbourFlags::Own).replace().execute().await?;
        }
        Ok(())
    }

    /// From a far end's address to its hardware address.
    async fn neighbours(&self, netlink: &Netlink, link: u32) -> Result<()> {
        let mut wanted: BTreeSet<_> =
            self.remote.iter().map(|(cidr, &node)| (cidr.network(), hardware_address(node))).collect();
        for entry in permanent_entries(netlink, link, AddressFamily::Unspec).await? {
            if !destination_of(&entry).zip(hardware_address_of(&entry)).is_some_and(|pair| wanted.remove(&pair)) {
                netlink.handle.neighbours().del(entry).execute().await?;
            }
        }
        for (gateway, hardware) in wanted {
            netlink.handle.neighbours().add(link, gateway).link_layer_address(&hardware).replace().execute().await?;
        }
        Ok(())
    }
}

/// Every node must arrive at the same answer, whichever release it runs: this is FNV-1a, and may never change.
fn hardware_address(node: IpAddr) -> HardwareAddress {
    let octets = match node {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    };
    let mix = |hash: u64, &octet: &u8| (hash ^ u64::from(octet)).wrapping_mul(0x0100_0000_01b3);
    let [_, _, first, b, c, d, e, f] = octets.iter().fold(0xcbf2_9ce4_8422_2325, mix).to_be_bytes();
    let locally_administered_unicast = first & 0xfc | 0x02;
    [locally_administered_unicast, b, c, d, e, f]
}

async fn permanent_entries(netlink: &Netlink, link: u32, family: AddressFamily) -> Result<Vec<NeighbourMessage>> {
    let is_ours = |entry: &NeighbourMessage| {
        entry.header.ifindex == link && u16::from(entry.header.state) & u16::from(NeighbourState::Permanent) != 0
    };
    let all = netlink.handle.neighbours().get().set_address_family(family).execute();
    Ok(all.try_filter(|entry| std::future::ready(is_ours(entry))).try_collect().await?)
}

fn vxlan_settings(link: &LinkMessage) -> impl Iterator<Item = &InfoVxlan> {
    let infos = link.attributes.iter().flat_map(|attribute| match attribute {
        LinkAttribute::LinkInfo(infos) => infos.as_slice(),
        _ => &[],
    });
    infos.flat_map(|info| match info {
        LinkInfo::Data(InfoData::Vxlan(settings)) => settings.as_slice(),
        _ => &[],
    })
}

fn hardware_address_of(entry: &NeighbourMessage) -> Option<HardwareAddress> {
    entry.attributes.iter().find_map(|attribute| match attribute {
        NeighbourAttribute::LinkLayerAddress(bytes) => bytes.as_slice().try_into().ok(),
        _ => None,
    })
}

fn destination_of(entry: &NeighbourMessage) -> Option<IpAddr> {
    entry.attributes.iter().find_map(|attribute| match *attribute {
        NeighbourAttribute::Destination(NeighbourAddress::Inet(address)) => Some(address.into()),
        NeighbourAttribute::Destination(NeighbourAddress::Inet6(address)) => Some(address.into()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn the_hardware_address_is_the_same_in_every_release() {
        // The published FNV-1a hash of "foob" is dd120e790c2512af.
        assert_eq!(hardware_address(IpAddr::from(*b"foob")), [0x0e, 0x79, 0x0c, 0x25, 0x12, 0xaf]);
    }

    #[test]
    fn the_nodes_of_a_large_network_differ() {
        let nodes = (0..1 << 16).map(|host| Ipv4Addr::from_bits(0x0a00_0000 + host).into());
        assert_eq!(nodes.map(hardware_address).collect::<BTreeSet<_>>().len(), 1 << 16);
    }
}
