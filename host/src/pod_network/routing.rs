//! Routes to other nodes' pods.

use std::collections::BTreeMap;
use std::net::IpAddr;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use ipnet::IpNet;
use rtnetlink::RouteMessageBuilder;
use rtnetlink::packet_route::route::{RouteAttribute, RouteMessage, RouteProtocol};

use super::{Netlink, TUNNEL, Tunnel};
use crate::routes::ip;

/// Marks a route as ours: `ip route show proto 110`.
pub(crate) const PROTOCOL: RouteProtocol = RouteProtocol::Other(110);

/// How this node reaches the pods of all the others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Routing {
    /// Other nodes' pod CIDRs that are reached with no tunnel.
    pub direct: BTreeMap<IpNet, Hop>,
    /// There is none, and so no open port, while every path is direct.
    pub tunnel: Option<Tunnel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub gateway: IpAddr,
    pub link: u32,
}

impl Routing {
    /// Makes the kernel's routes and tunnel these. A route that it refuses does not keep the others out.
    pub async fn apply(&self, netlink: &Netlink) -> Result<()> {
        let mut wanted = self.direct.clone();
        let mut outcome = match &self.tunnel {
            Some(tunnel) => tunnel.apply(netlink).await.map(|routes| wanted.extend(routes)),
            None => Ok(()),
        };
        let has_tunnel_failed = outcome.is_err();
        for message in our_routes(netlink).await? {
            match parse(&message) {
                Some((cidr, hop)) if wanted.get(&cidr) == Some(&hop) => drop(wanted.remove(&cidr)),
                // It is replaced in one step.
                Some((cidr, _)) if wanted.contains_key(&cidr) => {}
                // There is no telling which of the tunnel's routes are still wanted.
                Some((cidr, hop)) if has_tunnel_failed && cidr.contains(&hop.gateway) => {}
                _ => {
                    let deleted = netlink.handle.route().del(message).execute().await;
                    outcome = outcome.and(deleted.context("cannot delete a route to a former node's pods"));
                }
            }
        }
        for (cidr, hop) in wanted {
            let added = add(netlink, cidr, hop).await;
            outcome = outcome.and(added.with_context(|| format!("cannot route {cidr} through {}", hop.gateway)));
        }
        if self.tunnel.is_none() {
            outcome = outcome.and(netlink.remove_link(TUNNEL).await);
        }
        outcome
    }

    /// The ranges that the kernel has our routes for, each with whether that is direct.
    pub async fn paths_now(netlink: &Netlink) -> Result<BTreeMap<IpNet, bool>> {
        Ok(our_routes(netlink)
            .await?
            .iter()
            .filter_map(parse)
            .map(|(cidr, hop)| (cidr, !cidr.contains(&hop.gateway)))
            .collect())
    }
}

async fn our_routes(netlink: &Netlink) -> Result<Vec<RouteMessage>> {
    let all = netlink.handle.route().get(RouteMessage::default()).execute();
    let ours = all.try_filter(|route| std::future::ready(route.header.protocol == PROTOCOL));
    ours.try_collect().await.context("cannot list this host's routes")
}

async fn add(netlink: &Netlink, cidr: IpNet, hop: Hop) -> Result<()> {
    let mut route = RouteMessageBuilder::<IpAddr>::new()
        .destination_prefix(cidr.addr(), cidr.prefix_len())?
        .gateway(hop.gateway)?
        .output_interface(hop.link)
        .protocol(PROTOCOL);
    // A gateway inside the range that it leads to is the tunnel's far end, to which no other route leads.
    if cidr.contains(&hop.gateway) {
        route = route.onlink();
    }
    Ok(netlink.handle.route().add(route.build()).replace().execute().await?)
}

fn parse(route: &RouteMessage) -> Option<(IpNet, Hop)> {
    let (mut destination, mut gateway, mut link) = (None, None, None);
    for attribute in &route.attributes {
        match attribute {
            RouteAttribute::Destination(address) => destination = ip(address),
            RouteAttribute::Gateway(address) => gateway = ip(address),
            RouteAttribute::Oif(index) => link = Some(*index),
            _ => {}
        }
    }
    let cidr = IpNet::new(destination?, route.header.destination_prefix_length).ok()?;
    Some((cidr, Hop { gateway: gateway?, link: link? }))
}
