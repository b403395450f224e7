//! The settings that let pods' packets pass through their node.

use std::net::IpAddr;

use anyhow::Result;

use super::Sysctl;
use crate::routes;

/// What turns on forwarding in the families of these addresses, in the order in which it must be applied.
pub async fn forwarding(families: impl IntoIterator<Item = IpAddr>) -> Result<Vec<Sysctl>> {
    let (ipv4, ipv6): (Vec<_>, Vec<_>) = families.into_iter().partition(IpAddr::is_ipv4);
    let mut settings = Vec::new();
    if !ipv4.is_empty() {
        settings.push(Sysctl::new("net/ipv4/ip_forward", "1"));
    }
    if !ipv6.is_empty() {
        settings.extend(keep_router_advertisements().await?);
        settings.extend(["all", "default"].map(|links| Sysctl::new(format!("net/ipv6/conf/{links}/forwarding"), "1")));
    }
    Ok(settings)
}

/// A link that starts to forward drops the routes that routers have advertised on it, unless its `accept_ra` is 2.
/// Only uplinks that listen now get that: a pod must not be able to advertise itself.
async fn keep_router_advertisements() -> Result<Vec<Sysctl>> {
    let mut uplinks = routes::all().await?;
    uplinks.retain(|route| route.is_advertised() || route.destination.prefix_len() == 0);
    let mut links: Vec<_> = uplinks.into_iter().map(|route| route.link).collect();
    links.sort();
    links.dedup();
    let of = |link: &str, name: &str, value| Sysctl::new(format!("net/ipv6/conf/{link}/{name}"), value);
    let listens = |link: &&String| {
        of(link, "accept_ra", "2").holds() || of(link, "accept_ra", "1").holds() && of(link, "forwarding", "0").holds()
    };
    Ok(links.iter().filter(listens).map(|link| of(link, "accept_ra", "2")).collect())
}
