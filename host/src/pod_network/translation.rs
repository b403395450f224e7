//! The nftables table that masquerades pods and leads host ports to them. It is only changed under the lock.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::slice;

use anyhow::Result;
use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use super::cni::addresses::Store;
use super::{Attachment, BRIDGE, HostPort, Layout, TUNNEL, tunnel};
use crate::kernel::Sysctl;
use crate::netfilter::Action::{Accept, Drop, Masquerade, Redirect};
use crate::netfilter::Side::{Destination, Source};
use crate::netfilter::{Action, Hook, Match, Protocol, Rule, Table, conntrack};

pub(super) const TABLE: &str = "nodectl";
const LOOPBACK: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(127, 0, 0, 0), 8);
const MULTICAST_V4: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(224, 0, 0, 0), 4);
const MULTICAST_V6: Ipv6Net = Ipv6Net::new_assert(Ipv6Addr::new(0xff00, 0, 0, 0, 0, 0, 0, 0), 8);
/// Before replies get their addresses back.
const RAW: i32 = -300;
/// A little after kube-proxy's, so that Services come first.
const DESTINATION_NAT: i32 = -90;
const SOURCE_NAT: i32 = 110;

pub fn install(layout: &Layout) -> Result<()> {
    let _lock = Store::lock()?;
    write(layout, &Attachment::all()?)
}

pub fn is_in_force(layout: &Layout) -> Result<bool> {
    table(layout, &[]).is_in_force()
}

/// For an attachment that has been recorded.
pub(super) fn open_host_ports(attachment: &Attachment, layout: &Layout) -> Result<()> {
    let ports = &attachment.host_ports;
    if ports.is_empty() {
        return Ok(());
    }
    if is_in_force(layout)? {
        let (_lock, mut additions) = (Store::lock()?, Table::named(TABLE));
        host_port_chains(&mut additions, slice::from_ref(attachment));
        additions.append()?;
    } else {
        install(layout)?;
    }
    // So that 127.0.0.1 has the ports too.
    Sysctl::new(format!("net/ipv4/conf/{BRIDGE}/route_localnet"), "1").apply()?;
    // A sender that never pauses would else keep its old destination for ever.
    let unending = ports.iter().filter(|port| port.protocol != Protocol::Tcp);
    let unending: Vec<_> = unending.map(|port| (port.protocol, port.host_port)).collect();
    if unending.is_empty() { Ok(()) } else { conntrack::forget_ports(&unending) }
}

pub(super) fn write(layout: &Layout, attachments: &[Attachment]) -> Result<()> {
    table(layout, attachments).update(&Table::named(TABLE))
}

fn table(layout: &Layout, attachments: &[Attachment]) -> Table {
    let mut table = Table::named(TABLE);
    let [redirections, hairpins] = host_port_chains(&mut table, attachments);
    let to_host_ports = redirections.when([Match::ToThisHost]);
    table.hook("arriving", Hook::NatPrerouting, DESTINATION_NAT, [to_host_ports.clone()]);
    // IPv6 cannot route its loopback address to a pod.
    let unroutable = Accept.when([Destination.is(IpAddr::from(Ipv6Addr::LOCALHOST))]);
    table.hook("from-this-host", Hook::NatOutput, DESTINATION_NAT, [unroutable, to_host_ports]);
    let from_pods = Match::Link(Source, BRIDGE);
    let guards = [
        // `route_localnet` would else open to pods what listens on the host's loopback address.
        Drop.when([from_pods.clone(), Destination.is(LOOPBACK)]),
        // What a pod wrapped for the tunnel itself could have any source.
        Drop.when([from_pods, Match::Ports(Protocol::Udp, tunnel::PORT..=tunnel::PORT), Match::TunnelId(tunnel::ID)]),
    ];
    table.hook("guards", Hook::Prerouting, RAW, guards);

    let mut leaving = vec![
        hairpins.when([]),
        Masquerade.when([Source.is(LOOPBACK), Match::Link(Destination, BRIDGE)]),
        Accept.when([Destination.is(MULTICAST_V4)]),
        Accept.when([Destination.is(MULTICAST_V6)]),
    ];
    let mut early = Vec::new();
    for &pods in &layout.pod_subnets {
        leaving.push(Accept.when([Source.is(pods), Destination.is(pods)]));
        leaving.push(Masquerade.when([Source.is(pods)]));
        // With a host's own address as its source, a packet would fail the far end's reverse-path check.
        leaving.push(Masquerade.when([Destination.is(pods), Match::Link(Destination, TUNNEL)]));
        // A pod may call it before kube-proxy has its rules. Were that packet let through, connection tracking would
        // keep its repeats untranslated too, until the caller gave up.
        let service = layout.api_service.filter(|service| service.is_ipv4() == pods.addr().is_ipv4());
        early.extend(service.map(|service| Drop.when([Source.is(pods), Destination.is(service)])));
    }
    table.hook("leaving", Hook::NatPostrouting, SOURCE_NAT, leaving);
    table.hook("before-kube-proxy", Hook::Forward, 0, early);
    table
}

/// Gives the jumps to the redirections and to the hairpins.
fn host_port_chains(table: &mut Table, attachments: &[Attachment]) -> [Action; 2] {
    let (mut redirections, mut hairpins) = (Vec::new(), Vec::new());
    for attachment in attachments.iter().filter(|attachment| !attachment.host_ports.is_empty()) {
        for pod in attachment.addresses.iter().map(IpNet::addr) {
            redirections.extend(attachment.host_ports.iter().filter_map(|port| redirection(port, pod)));
            hairpins.push(Masquerade.when([Source.is(pod), Destination.is(pod)]));
        }
    }
    [table.chain("host-ports", redirections), table.chain("hairpins", hairpins)]
}

fn redirection(port: &HostPort, pod: IpAddr) -> Option<Rule> {
    let host = match port.host_address {
        Some(address) if address.is_ipv4() != pod.is_ipv4() => return None,
        Some(address) if !address.is_unspecified() => address.into(),
        _ => IpNet::new(pod, 0).ok()?.trunc(),
    };
    let matches = [Destination.is(host), Match::Ports(port.protocol, port.host_port..=port.host_port)];
    Some(Redirect(SocketAddr::new(pod, port.container_port)).when(matches))
}
