//! From the cluster's nodes to this node's routes. No I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use ipnet::IpNet;
use nodectl_cluster::config::overlap;
use nodectl_cluster::pod_network::Paths;
use nodectl_host::pod_network::{Hop, Routing, Tunnel, Uplink, gateway};

use super::members::{ByName, Member};

const ETHERNET_MTU: u32 = 1500;
/// The kernel turns IPv6 off on a link with less.
const LEAST_IPV6_MTU: u32 = 1280;
/// Probes keep an entry for each in the kernel's table of neighbours, which by default holds 1024.
const MOST_PROBED_NODES: usize = 500;

impl Member {
    fn address_like(&self, other: IpAddr) -> Option<IpAddr> {
        self.addresses.iter().copied().find(|address| address.is_ipv4() == other.is_ipv4())
    }

    /// One tunnel carries both families. IPv4 is preferred by all, whichever family a Node lists first.
    fn tunnel_end(&self) -> Option<IpAddr> {
        self.addresses.iter().copied().min_by_key(IpAddr::is_ipv6)
    }
}

pub(super) struct Situation<'a> {
    pub own: &'a Member,
    pub peers: &'a ByName,
    pub pod_subnets: &'a [IpNet],
    pub uplinks: &'a [Uplink],
    pub paths: Paths,
    /// Whether the direct path to a neighbour's range is known to work.
    pub is_direct: &'a (dyn Fn(IpNet) -> bool + Sync),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Plan {
    pub mtu: u32,
    pub routing: Routing,
    /// The ranges whose direct path is to be probed, each with whether it is taken.
    pub probed: BTreeMap<IpNet, bool>,
    /// Other nodes' addresses, each with the one that it turns into in the tunnel.
    pub tunnel_sources: Vec<(IpAddr, IpAddr)>,
    /// Why some pods will not be reached.
    pub warnings: Vec<String>,
}

impl Situation<'_> {
    /// There is no plan until this node has an address and a pod CIDR.
    pub fn plan(&self) -> Option<Plan> {
        let Self { own, pod_subnets, uplinks, .. } = *self;
        let local = own.tunnel_end().filter(|_| !own.pod_cidrs.is_empty())?;
        let mut plan = Plan { mtu: mtu(own, local, uplinks), ..Plan::default() };
        let (mut remote, mut taken) = (BTreeMap::new(), BTreeSet::new());
        let mut peers: Vec<_> = self.peers.iter().filter(|(_, peer)| !peer.addresses.is_empty()).collect();
        peers.sort_by_key(|(_, peer)| peer.created);
        let is_neighbour = |peer: &Member| peer.pod_cidrs.iter().any(|&cidr| neighbour(peer, cidr, uplinks).is_some());
        let may_probe = peers.iter().filter(|(_, peer)| is_neighbour(peer)).count() <= MOST_PROBED_NODES;

        for (name, peer, cidr) in
            peers.iter().flat_map(|&(name, peer)| peer.pod_cidrs.iter().map(move |&it| (name, peer, it)))
        {
            if let Some(objection) = objection(own, peer, cidr, pod_subnets).or_else(|| take(cidr, &mut taken).err()) {
                plan.warnings.push(format!("no route to {cidr} on node {name}: {objection}"));
                continue;
            }
            // Both ends must agree, and one that has not published knows of no choice.
            let paths = Some(self.paths).filter(|_| own.has_published && peer.has_published);
            match (paths, neighbour(peer, cidr, uplinks)) {
                (None | Some(Paths::Direct), Some(hop)) => {
                    plan.routing.direct.insert(cidr, hop);
                    continue;
                }
                // The host's own routes lead there.
                (Some(Paths::Direct), None) => continue,
                (Some(Paths::Auto), Some(hop)) if may_probe => {
                    let is_direct = (self.is_direct)(cidr);
                    plan.probed.insert(cidr, is_direct);
                    // The probes need the direct path also while pods do not take it.
                    plan.routing.direct.insert(if is_direct { cidr } else { gateway(cidr).into() }, hop);
                    if is_direct {
                        continue;
                    }
                }
                _ => {}
            }
            match peer.tunnel_end().filter(|end| end.is_ipv4() == local.is_ipv4()) {
                Some(address) => {
                    remote.insert(cidr, address);
                    plan.tunnel_sources.extend(peer.address_like(cidr.addr()).map(|node| (node, cidr.network())));
                }
                None => plan
                    .warnings
                    .push(format!("no route to {cidr} on node {name}: one of us has IPv4 and the other has not")),
            }
        }
        plan.routing.tunnel =
            (!remote.is_empty()).then(|| Tunnel { local, mtu: plan.mtu, own_cidrs: own.pod_cidrs.clone(), remote });
        Some(plan)
    }
}

/// Leaves room for the tunnel even while there is none: a pod keeps its MTU when a distant node joins later.
fn mtu(own: &Member, local: IpAddr, uplinks: &[Uplink]) -> u32 {
    let narrowest = uplinks.iter().map(|uplink| uplink.mtu).min().unwrap_or(ETHERNET_MTU);
    let fitting = narrowest.saturating_sub(Tunnel::overhead(local));
    if own.pod_cidrs.iter().any(|cidr| cidr.addr().is_ipv6()) { fitting.max(LEAST_IPV6_MTU) } else { fitting }
}

/// A node may register with any pod CIDR that it likes, and must not draw other traffic to itself that way.
fn objection(own: &Member, peer: &Member, cidr: IpNet, pod_subnets: &[IpNet]) -> Option<&'static str> {
    if !pod_subnets.iter().any(|subnet| subnet.contains(&cidr)) {
        Some("it lies outside the cluster's pod subnet")
    } else if own.pod_cidrs.iter().any(|ours| overlap(ours, &cidr)) {
        Some("it overlaps this node's pod CIDR")
    } else if peer.addresses.iter().any(|address| own.addresses.contains(address)) {
        Some("that node has this node's address")
    } else {
        None
    }
}

/// No two in `taken` overlap, so only those next to `cidr` can be in its way.
fn take(cidr: IpNet, taken: &mut BTreeSet<IpNet>) -> Result<(), &'static str> {
    let nearest = [taken.range(..cidr).next_back(), taken.range(cidr..).next()];
    if nearest.into_iter().flatten().any(|other| overlap(other, &cidr)) {
        return Err("it overlaps an older node's pod CIDR");
    }
    taken.insert(cidr);
    Ok(())
}

fn neighbour(peer: &Member, cidr: IpNet, uplinks: &[Uplink]) -> Option<Hop> {
    let gateway = peer.address_like(cidr.addr())?;
    let uplink = uplinks.iter().find(|uplink| uplink.subnet.contains(&gateway))?;
    Some(Hop { gateway, link: uplink.index })
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    fn words<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> Vec<T> {
        text.split_whitespace().map(|word| word.parse().unwrap()).collect()
    }

    fn member(addresses: &str, cidrs: &str, second: i64) -> Member {
        Member {
            created: Timestamp::from_second(second).unwrap(),
            addresses: words(addresses),
            pod_cidrs: words(cidrs),
            has_published: false,
        }
    }

    fn plan(own: &Member, peers: &ByName, uplinks: &[Uplink], paths: Paths, is_direct: bool) -> Option<Plan> {
        let pod_subnets = &words("10.244.0.0/16 fd44::/48");
        Situation { own, peers, pod_subnets, uplinks, paths, is_direct: &move |_| is_direct }.plan()
    }

    /// Nodes are written `ADDRESSES | POD CIDRS`. This node's addresses have their link's prefix length.
    fn plan_for(own: &str, peer: &str, link_mtu: u32) -> Option<Plan> {
        let ((own_addresses, own_cidrs), (addresses, cidrs)) = (own.split_once('|')?, peer.split_once('|')?);
        let links: Vec<IpNet> = words(own_addresses);
        let uplinks: Vec<_> = links.iter().map(|net| Uplink { index: 2, subnet: net.trunc(), mtu: link_mtu }).collect();
        let own = Member { addresses: links.iter().map(IpNet::addr).collect(), ..member("", own_cidrs, 0) };
        plan(&own, &[("peer".into(), member(addresses, cidrs, 0))].into(), &uplinks, Paths::Auto, false)
    }

    fn routes(plan: &Plan) -> Vec<String> {
        let direct = plan.routing.direct.iter().map(|(cidr, hop)| format!("{cidr} via {}", hop.gateway));
        let remote = plan.routing.tunnel.iter().flat_map(|tunnel| &tunnel.remote);
        direct.chain(remote.map(|(cidr, node)| format!("{cidr} tunnel {node}"))).collect()
    }

    const V4: &str = "192.0.2.1/24 | 10.244.0.0/24";
    const V6: &str = "fd00::1/64 | fd44::/64";
    const DUAL: &str = "fd00::1/64 192.0.2.1/24 | fd44::/64 10.244.0.0/24";

    #[test]
    fn neighbours_are_reached_directly_and_others_by_tunnel() {
        let both = "10.244.1.0/24 fd44:0:0:1::/64";
        let cases: [(&str, &str, &[&str]); 10] = [
            (V4, "192.0.2.2 | 10.244.1.0/24", &["10.244.1.0/24 via 192.0.2.2"]),
            (V4, "198.51.100.2 | 10.244.1.0/24", &["10.244.1.0/24 tunnel 198.51.100.2"]),
            ("192.0.2.1/32 | 10.244.0.0/24", "192.0.2.2 | 10.244.1.0/24", &["10.244.1.0/24 tunnel 192.0.2.2"]),
            (V6, "fd00::2 | fd44:0:0:1::/64", &["fd44:0:0:1::/64 via fd00::2"]),
            (V6, "fd01::2 | fd44:0:0:1::/64", &["fd44:0:0:1::/64 tunnel fd01::2"]),
            (
                DUAL,
                &format!("192.0.2.2 fd00::2 | {both}"),
                &["10.244.1.0/24 via 192.0.2.2", "fd44:0:0:1::/64 via fd00::2"],
            ),
            (
                DUAL,
                &format!("192.0.2.2 | {both}"),
                &["10.244.1.0/24 via 192.0.2.2", "fd44:0:0:1::/64 tunnel 192.0.2.2"],
            ),
            (
                DUAL,
                &format!("fd01::2 198.51.100.2 | {both}"),
                &["10.244.1.0/24 tunnel 198.51.100.2", "fd44:0:0:1::/64 tunnel 198.51.100.2"],
            ),
            (V4, "192.0.2.2 |", &[]),
            (V4, "| 10.244.1.0/24", &[]),
        ];
        for (own, peer, expected) in cases {
            let plan = plan_for(own, peer, 1500).unwrap();
            assert_eq!(routes(&plan), expected, "{own} to {peer}");
            assert_eq!(plan.routing.tunnel.is_some(), expected.iter().any(|route| route.contains("tunnel")));
            assert!(plan.warnings.is_empty(), "{:?}", plan.warnings);
        }
    }

    #[test]
    fn between_nodes_that_have_published_the_setting_and_the_probes_choose() {
        let uplinks = [Uplink { index: 2, subnet: "192.0.0.0/20".parse().unwrap(), mtu: 1500 }];
        let published = |address: &str, cidr: &str| Member { has_published: true, ..member(address, cidr, 0) };
        let own = published("192.0.2.1", "10.244.0.0/24");
        let (direct, tunnel) = ("10.244.1.0/24 via 192.0.2.2", "10.244.1.0/24 tunnel 192.0.2.2");
        let cases: [(_, _, _, &[&str]); 6] = [
            (Paths::Auto, "192.0.2.2", true, &[direct]),
            (Paths::Auto, "192.0.2.2", false, &["10.244.1.1/32 via 192.0.2.2", tunnel]),
            (Paths::Auto, "198.51.100.2", true, &["10.244.1.0/24 tunnel 198.51.100.2"]),
            (Paths::Tunnel, "192.0.2.2", true, &[tunnel]),
            (Paths::Direct, "192.0.2.2", false, &[direct]),
            (Paths::Direct, "198.51.100.2", false, &[]),
        ];
        for (paths, address, answers, expected) in cases {
            let peers = [("peer".into(), published(address, "10.244.1.0/24"))].into();
            let plan = plan(&own, &peers, &uplinks, paths, answers).unwrap();
            assert_eq!(routes(&plan), expected, "{paths} to {address}");
            assert_eq!(plan.probed.len(), usize::from((paths, address) == (Paths::Auto, "192.0.2.2")));
        }

        let older = [("peer".into(), member("192.0.2.2", "10.244.1.0/24", 0))].into();
        assert_eq!(routes(&plan(&own, &older, &uplinks, Paths::Tunnel, false).unwrap()), [direct]);
        let peer = |n: usize| {
            published(
                &format!("192.0.{}.{}", 4 + n / 256, n % 256),
                &format!("10.244.{}.{}/28", 1 + n / 16, n % 16 * 16),
            )
        };
        let crowd = (0..=MOST_PROBED_NODES).map(|n| (n.to_string(), peer(n))).collect();
        let plan = plan(&own, &crowd, &uplinks, Paths::Auto, true).unwrap();
        assert_eq!((plan.probed.len(), plan.routing.tunnel.unwrap().remote.len()), (0, MOST_PROBED_NODES + 1));
    }

    #[test]
    fn a_node_that_cannot_be_routed_to_is_named() {
        for (peer, reason) in [
            ("192.0.2.2 | 0.0.0.0/1", "outside the cluster's pod subnet"),
            ("192.0.2.2 | 10.244.0.128/25", "overlaps"),
            ("192.0.2.2 | 10.244.0.0/16", "overlaps"),
            ("192.0.2.1 | 10.244.1.0/24", "has this node's address"),
            ("fd00::2 | 10.244.1.0/24", "one of us has IPv4"),
        ] {
            let plan = plan_for(V4, peer, 1500).unwrap();
            assert_eq!(plan.routing, Routing::default(), "{peer}");
            assert!(plan.warnings[0].contains("node peer") && plan.warnings[0].contains(reason), "{:?}", plan.warnings);
        }
    }

    #[test]
    fn a_later_node_cannot_draw_an_earlier_ones_traffic() {
        for claimed in ["10.244.3.0/24", "10.244.3.128/25", "10.244.2.0/23"] {
            for name in ["a", "z"] {
                let members = [
                    ("earlier".into(), member("192.0.2.2", "10.244.3.0/24", 1)),
                    (name.into(), member("192.0.2.3", claimed, 2)),
                ];
                let plan =
                    plan(&member("192.0.2.1", "10.244.0.0/24", 3), &members.into(), &[], Paths::Auto, false).unwrap();
                assert_eq!(routes(&plan), ["10.244.3.0/24 tunnel 192.0.2.2"], "{name} with {claimed}");
                assert!(plan.warnings[0].ends_with(&format!("node {name}: it overlaps an older node's pod CIDR")));
            }
        }
    }

    #[test]
    fn the_mtu_leaves_room_for_the_tunnel() {
        for (own, link, pods) in
            [(V4, 1500, 1450), (V4, 9000, 8950), (V6, 1500, 1430), (DUAL, 1500, 1450), (V6, 1300, 1280)]
        {
            assert_eq!(plan_for(own, "|", link).unwrap().mtu, pods, "{own} on {link}");
        }
    }

    #[test]
    fn nothing_is_planned_before_this_node_has_a_cidr_and_an_address() {
        assert_eq!(plan_for("192.0.2.1/24 |", "192.0.2.2 | 10.244.1.0/24", 1500), None);
        assert_eq!(plan_for("| 10.244.0.0/24", "192.0.2.2 | 10.244.1.0/24", 1500), None);
    }
}
