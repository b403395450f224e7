//! Whether etcd's members can reach a joining one at the address that it advertises.
//!
//! They call a learner ten times a second from the moment that it is added. So listening in its place gives the answer
//! before it starts, however long that will take.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::etcd::Peer;
use nodectl_host::addresses::source_towards;
use tokio::net::TcpListener;
use tokio::time::timeout;

use crate::clients::etcd::Etcd;
use crate::runner::Step;
use crate::waiting::{Poll, until};

/// Only seconds in which etcd is at work count.
const SILENT_SECONDS: u32 = 8;

/// Passes where it cannot tell. What is wrong then shows when the learner starts.
pub async fn check(etcd: &Etcd, own: &Peer, others: &[Peer], limit: impl Into<Duration>, step: &Step) -> Result<()> {
    let Some(address) = address_of(own) else { return Ok(()) };
    let Ok(listener) = TcpListener::bind(address).await else { return Ok(()) };
    let mut silent = 0;
    let look = async || {
        if timeout(Duration::from_secs(1), listener.accept()).await.is_ok() {
            return Ok(Poll::Done(()));
        }
        step.waiting(format!("waiting for etcd's members to reach this node at {address}"));
        silent += u32::from(etcd.members().await.is_ok());
        if silent < SILENT_SECONDS {
            return Ok(Poll::NotYet(String::new()));
        }
        Err(unreachable(address, others.iter().filter_map(address_of).find_map(source_towards)).into())
    };
    until(limit, look).await.map(drop)
}

/// `source` is the address from which this host reaches the members.
fn unreachable(address: SocketAddr, source: Option<IpAddr>) -> Fault {
    let (ip, port) = (address.ip(), address.port());
    let help = match source.filter(|source| *source != ip) {
        Some(source) => format!(
            "this host reaches them from {source}: join again with --apiserver-advertise-address {source}, \
             or let them through to {address}"
        ),
        None => format!("open port {port} to them, or join again with another --apiserver-advertise-address"),
    };
    Fault::new(format!(
        "the other control planes cannot reach this node's advertise address {ip}, on etcd's port {port}"
    ))
    .help(help)
}

/// None for a URL with a host's name, or for a list of URLs.
fn address_of(peer: &Peer) -> Option<SocketAddr> {
    peer.url.split_once("://")?.1.parse().ok()
}
