//! This machine's addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use anyhow::{Context, Result};
use futures::TryStreamExt;
use rtnetlink::RouteMessageBuilder;
use rtnetlink::packet_route::address::{AddressMessage, AddressScope};
use rtnetlink::packet_route::route::{RouteAttribute, RouteHeader, RouteMessage, RouteType};

use crate::netlink::{Netlink, address_of};
use crate::virtual_address::is_floating;

/// The address by which others most likely reach this machine: that of the default route's interface, IPv4 first.
pub async fn default_address() -> Result<Option<IpAddr>> {
    Ok(default_addresses().await?.into_iter().next())
}

/// The global addresses of the interfaces that carry a default route: IPv4 first, and then by the route's metric.
pub async fn default_addresses() -> Result<Vec<IpAddr>> {
    let netlink = Netlink::connect()?;
    let addresses = netlink.addresses().await?;
    let routes = netlink.handle.route().get(RouteMessageBuilder::<IpAddr>::new().build()).execute();
    let routes: Vec<RouteMessage> = routes.try_collect().await.context("cannot list this machine's routes")?;
    let mut found = Vec::new();
    for route in routes.iter().filter(|route| is_default(route)) {
        let metric = route.attributes.iter().find_map(|attribute| match attribute {
            RouteAttribute::Priority(metric) => Some(*metric),
            _ => None,
        });
        let interfaces: Vec<u32> = route.attributes.iter().flat_map(interfaces).collect();
        let usable = addresses.iter().filter(|address| {
            let header = &address.header;
            interfaces.contains(&header.index) && header.family == route.header.address_family && is_global(address)
        });
        found.extend(usable.filter_map(own_address).map(|address| (address, metric)));
    }
    found.sort_by_key(|(address, metric)| (address.is_ipv6(), *metric));
    Ok(found.into_iter().map(|(address, _)| address).collect())
}

/// Every address of every interface.
pub async fn all_addresses() -> Result<Vec<IpAddr>> {
    Ok(Netlink::connect()?.addresses().await?.iter().filter_map(own_address).collect())
}

/// Those that are neither loopback nor link-local: IPv4 first, and then by interface.
pub async fn global_addresses() -> Result<Vec<IpAddr>> {
    let all = Netlink::connect()?.addresses().await?;
    Ok(all.iter().filter(|address| is_global(address)).filter_map(own_address).collect())
}

/// The address from which this machine reaches `other`. Connecting a UDP socket picks a route, and sends nothing.
pub fn source_towards(other: SocketAddr) -> Option<IpAddr> {
    let any = if other.is_ipv4() { IpAddr::from(Ipv4Addr::UNSPECIFIED) } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind((any, 0)).ok()?;
    socket.connect(other).and_then(|()| socket.local_addr()).ok().map(|local| local.ip())
}

/// The cluster's virtual address is here only for now, and must never be taken for the node's.
fn is_global(address: &AddressMessage) -> bool {
    address.header.scope == AddressScope::Universe && !is_floating(address)
}

fn is_default(route: &RouteMessage) -> bool {
    let header = &route.header;
    header.destination_prefix_length == 0
        && header.table == RouteHeader::RT_TABLE_MAIN
        && header.kind == RouteType::Unicast
}

fn interfaces(attribute: &RouteAttribute) -> Vec<u32> {
    match attribute {
        RouteAttribute::Oif(index) => vec![*index],
        RouteAttribute::MultiPath(hops) => hops.iter().map(|hop| hop.interface_index).collect(),
        _ => Vec::new(),
    }
}

fn own_address(message: &AddressMessage) -> Option<IpAddr> {
    address_of(message).map(|address| address.addr())
}
