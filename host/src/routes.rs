//! Where this machine sends packets, and on which links.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anyhow::{Context, Result};
use futures::TryStreamExt;
use ipnet::IpNet;
use rtnetlink::packet_route::AddressFamily;
use rtnetlink::packet_route::route::{RouteAddress, RouteAttribute, RouteMessage, RouteProtocol, RouteType};

use crate::netlink::Netlink;

/// A route with several next hops is one of these for each.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub destination: IpNet,
    pub gateway: Option<IpAddr>,
    pub link: String,
    pub protocol: RouteProtocol,
}

impl Route {
    pub fn is_advertised(&self) -> bool {
        self.protocol == RouteProtocol::Ra
    }
}

/// Those that lead somewhere, from every table.
pub(crate) async fn all() -> Result<Vec<Route>> {
    let netlink = Netlink::connect()?;
    let links = netlink.link_names().await?;
    let messages = netlink.handle.route().get(RouteMessage::default()).execute();
    let messages: Vec<_> = messages.try_collect().await.context("cannot list this host's routes")?;
    let unicast = messages.iter().filter(|message| message.header.kind == RouteType::Unicast);
    Ok(unicast.filter_map(|message| parse(message, &links)).flatten().collect())
}

fn parse(message: &RouteMessage, links: &BTreeMap<u32, String>) -> Option<Vec<Route>> {
    let mut destination = match message.header.address_family {
        AddressFamily::Inet => Ipv4Addr::UNSPECIFIED.into(),
        AddressFamily::Inet6 => Ipv6Addr::UNSPECIFIED.into(),
        _ => return None,
    };
    let mut hops = Vec::new();
    for attribute in &message.attributes {
        match attribute {
            RouteAttribute::Destination(address) => destination = ip(address)?,
            RouteAttribute::Oif(index) => hops.push((*index, gateway(&message.attributes))),
            RouteAttribute::MultiPath(all) => {
                hops.extend(all.iter().map(|hop| (hop.interface_index, gateway(&hop.attributes))));
            }
            _ => {}
        }
    }
    let destination = IpNet::new(destination, message.header.destination_prefix_length).ok()?;
    let protocol = message.header.protocol;
    let route = |(index, gateway)| Some(Route { destination, gateway, link: links.get(&index)?.clone(), protocol });
    Some(hops.into_iter().filter_map(route).collect())
}

fn gateway(attributes: &[RouteAttribute]) -> Option<IpAddr> {
    attributes.iter().find_map(|attribute| match attribute {
        RouteAttribute::Gateway(address) => ip(address),
        _ => None,
    })
}

pub(crate) fn ip(address: &RouteAddress) -> Option<IpAddr> {
    match *address {
        RouteAddress::Inet(address) => Some(address.into()),
        RouteAddress::Inet6(address) => Some(address.into()),
        _ => None,
    }
}
