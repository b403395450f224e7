//! From the cluster's policies to this node's nftables table. No I/O.
//!
//! A packet goes from its hook to the chain of its direction, which looks for its pod. The chain of an isolated pod tries
//! each of its policies, and then drops. A policy's chain tests the peer, and leaves the port to a last chain.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::net::IpAddr;

use ipnet::IpNet;
use nodectl_cluster::settings::short_hash;
use nodectl_host::netfilter::Action::{self, Accept, Drop};
use nodectl_host::netfilter::Side::{self, Destination, Source};
use nodectl_host::netfilter::{Family, Hook, Match, Rule, Set, Table};
use nodectl_host::pod_network::{Attachment, BRIDGE, POLICY_TABLE};

use super::model::{Key, Labels, Peer, Permission, Pod, Policy, Port};
use crate::network::Scope;

/// Before the filters of iptables, which would send an error for some of what is to be dropped here.
const PRIORITY: i32 = -10;

pub struct Cluster<'a> {
    pub policies: &'a BTreeMap<Key, Policy>,
    pub namespaces: &'a BTreeMap<Box<str>, Labels>,
    pub pods: &'a BTreeMap<Key, Pod>,
}

#[derive(Debug)]
pub struct Compiled {
    /// None where no pod of this node is isolated.
    pub table: Option<Table>,
    /// The names of the attachments that the table is right for.
    pub cleared: BTreeSet<String>,
}

#[derive(Clone, Copy)]
struct Endpoint<'a> {
    pod: &'a Pod,
    address: IpAddr,
}

pub fn compile(cluster: &Cluster, attachments: &[Attachment], scope: &Scope) -> Compiled {
    // The plugin knows of an address before the API server does, and knows better.
    let attached: BTreeSet<_> = attachments.iter().flat_map(|it| it.addresses.iter().map(IpNet::addr)).collect();
    let mut endpoints = BTreeMap::<&str, Vec<Endpoint>>::new();
    for ((namespace, _), pod) in cluster.pods {
        let reported = pod.addresses.iter().filter(|&address| !attached.contains(address));
        endpoints.entry(namespace).or_default().extend(reported.map(|&address| Endpoint { pod, address }));
    }
    let (mut cleared, mut unselectable) = (BTreeSet::new(), BTreeSet::new());
    for attachment in attachments {
        let addresses = attachment.addresses.iter().map(IpNet::addr);
        let known = attachment.pod.as_ref().and_then(|wanted| {
            let found = cluster.pods.get_key_value(&(wanted.namespace.as_str().into(), wanted.name.as_str().into()));
            found.filter(|(_, pod)| wanted.uid.as_ref().is_none_or(|uid| **uid == *pod.uid))
        });
        match (known, &attachment.pod) {
            (Some(((namespace, _), pod)), _) => {
                endpoints.entry(namespace).or_default().extend(addresses.map(|address| Endpoint { pod, address }));
            }
            // It stays closed until its labels are known.
            (None, Some(pod)) if cluster.policies_of(&pod.namespace).next().is_some() => continue,
            (None, _) => unselectable.extend(addresses),
        }
        cleared.insert(attachment.name());
    }

    let mut compiler =
        Compiler { cluster, endpoints: &endpoints, scope, table: Table::named(POLICY_TABLE), isolates: false };
    let [egress, ingress] = [Source, Destination].map(|side| {
        let to_pods = compiler.direction(side, unselectable.clone()).when([Match::Link(side, BRIDGE)]);
        [Accept.when([Match::Established]), Accept.when([Match::NeighbourDiscovery]), to_pods]
    });
    let Compiler { mut table, isolates, .. } = compiler;
    table.hook("from-pods", Hook::Forward, PRIORITY, egress.clone());
    table.hook("from-pods-to-this-node", Hook::Input, PRIORITY, egress);
    // What the node itself sends is not forwarded, so its probes pass.
    table.hook("to-pods", Hook::Forward, PRIORITY + 1, ingress);
    Compiled { table: (isolates || cleared.len() < attachments.len()).then_some(table), cleared }
}

impl<'a> Cluster<'a> {
    fn policies_of(&self, namespace: &'a str) -> impl Iterator<Item = (&'a Key, &'a Policy)> + use<'a> {
        self.policies.range((namespace.into(), "".into())..).take_while(move |((other, _), _)| **other == *namespace)
    }
}

struct Compiler<'a> {
    cluster: &'a Cluster<'a>,
    /// By namespace.
    endpoints: &'a BTreeMap<&'a str, Vec<Endpoint<'a>>>,
    scope: &'a Scope,
    table: Table,
    isolates: bool,
}

/// `own` is the side of a packet at which this node's pod is: the source for egress, and the destination for ingress.
impl<'a> Compiler<'a> {
    fn direction(&mut self, own: Side, mut open: BTreeSet<IpAddr>) -> Action {
        let mut isolated = Vec::new();
        for (&namespace, endpoints) in self.endpoints {
            for &Endpoint { pod, address } in endpoints.iter().filter(|it| is_local(self.scope, it.address)) {
                let selecting =
                    self.cluster.policies_of(namespace).filter(|(_, policy)| policy.pods.matches(&pod.labels));
                let policies: Vec<_> = selecting
                    .filter_map(|(key, policy)| {
                        Some((key, if own == Source { &policy.egress } else { &policy.ingress }.as_ref()?))
                    })
                    .collect();
                if policies.is_empty() {
                    open.insert(address);
                    continue;
                }
                let keys: Vec<_> = policies.iter().map(|(key, _)| key).collect();
                let of_pod = self.chain(named(&format!("isolated-{}", word_for(own)), &keys), |this| {
                    let tries = policies.iter().map(|(key, permissions)| this.policy(own, key, permissions).when([]));
                    tries.chain([Drop.when([])]).collect()
                });
                // A pod may always reach itself, through a Service too.
                isolated.push(Accept.when([Source.is(address), Destination.is(address)]));
                isolated.push(of_pod.when([own.is(address)]));
            }
        }
        self.isolates |= !isolated.is_empty();
        let open = self.set(&format!("open-{}", word_for(own)), own, |_| open).into_iter().map(|it| Accept.when([it]));
        // What is left has an address that no pod was given, or one that would reach isolated pods too, as a broadcast does.
        let rules = open.chain(isolated).chain([Drop.when([])]).collect();
        self.table.chain(format!("pods-{}", word_for(own)), rules)
    }

    fn policy(&mut self, own: Side, key @ (namespace, name): &Key, permissions: &[Permission]) -> Action {
        // A chain's name may have 255 bytes.
        self.chain(named(&format!("policy-{}/{namespace}/{name:.128}", word_for(own)), key), |this| {
            let mut rules = Vec::new();
            for Permission { peers, ports } in permissions {
                let action = ports.as_ref().map_or(Accept, |ports| this.ports(own, ports));
                match peers {
                    None => rules.push(action.when([])),
                    Some(peers) => {
                        let matches = peers.iter().flat_map(|peer| this.peer(own.opposite(), namespace, peer));
                        rules.extend(matches.map(|peer| action.clone().when(peer)));
                    }
                }
            }
            rules
        })
    }

    /// Any of these makes a packet the peer's.
    fn peer(&mut self, side: Side, own_namespace: &str, peer: &Peer) -> Vec<Vec<Match>> {
        match peer {
            Peer::Pods { namespaces, pods } => {
                let sets = self.set(&named("pods", &(namespaces.as_ref().ok_or(own_namespace), pods)), side, |this| {
                    let is_selected = |name: &str| match namespaces {
                        None => name == own_namespace,
                        Some(selector) => {
                            this.cluster.namespaces.get(name).is_some_and(|labels| selector.matches(labels))
                        }
                    };
                    let all = this.endpoints.iter().filter(|(name, _)| is_selected(name)).flat_map(|(_, all)| all);
                    all.filter(|it| pods.matches(&it.pod.labels)).map(|it| it.address).collect()
                });
                sets.into_iter().map(|set| vec![set]).collect()
            }
            Peer::Ranges(ranges) => self.block(side, ranges),
        }
    }

    /// What another node sends through the tunnel has that node's address there, and is judged by its real one.
    fn block(&mut self, side: Side, ranges: &[IpNet]) -> Vec<Vec<Match>> {
        let is_inside = |address: &IpAddr| ranges.iter().any(|range| range.contains(address));
        let [let_in, left_out] = [true, false].map(|is_node_inside| {
            let differing = self.scope.tunnel_sources.iter().filter(|(node, source)| {
                side == Source && is_inside(node) == is_node_inside && is_inside(source) != is_node_inside
            });
            let sources: BTreeSet<_> = differing.map(|&(_, source)| source).collect();
            let name = named(if is_node_inside { "nodes-inside" } else { "nodes-outside" }, &ranges);
            if sources.is_empty() { Vec::new() } else { self.set(&name, side, |_| sources) }
        });
        let of_range = |&range: &IpNet| {
            let exceptions = left_out.iter().filter_map(|set| match set {
                Match::AddressIn(_, family, name) if *family == Family::of(range.addr()) => {
                    Some(Match::AddressNotIn(side, *family, name.clone()))
                }
                _ => None,
            });
            [side.is(range)].into_iter().chain(exceptions).collect()
        };
        ranges.iter().map(of_range).chain(let_in.into_iter().map(|set| vec![set])).collect()
    }

    fn ports(&mut self, own: Side, ports: &[Port]) -> Action {
        self.chain(named(&format!("ports-{}", word_for(own)), &ports), |this| {
            ports.iter().flat_map(|port| this.port(own, port)).collect()
        })
    }

    fn port(&mut self, own: Side, port: &Port) -> Vec<Rule> {
        let (protocol, name) = match port {
            Port::Numbers(protocol, numbers) => return vec![Accept.when([Match::Ports(*protocol, numbers.clone())])],
            Port::Named(protocol, name) => (*protocol, name),
        };
        // The name is the receiving pod's, and each may mean another number by it.
        let mut receivers = BTreeMap::<u16, BTreeSet<IpAddr>>::new();
        for it in self.endpoints.values().flatten().filter(|it| own == Source || is_local(self.scope, it.address)) {
            for (.., number) in it.pod.named_ports.iter().filter(|(other, of, _)| (other, *of) == (name, protocol)) {
                receivers.entry(*number).or_default().insert(it.address);
            }
        }
        let rules = receivers.into_iter().flat_map(|(number, addresses)| {
            let receivers = self.set(&named("named-port", &(own, port, number)), Destination, |_| addresses);
            receivers.into_iter().map(move |it| Accept.when([it, Match::Ports(protocol, number..=number)]))
        });
        rules.collect()
    }

    /// Makes the chain, unless another rule has needed it.
    fn chain(&mut self, name: String, rules: impl FnOnce(&mut Self) -> Vec<Rule>) -> Action {
        if self.table.chains.contains_key(&name) {
            return Action::Jump(name);
        }
        let rules = rules(self);
        self.table.chain(name, rules)
    }

    /// The same for a set, of which there is one for each of this node's families.
    fn set(&mut self, name: &str, side: Side, addresses: impl FnOnce(&Self) -> BTreeSet<IpAddr>) -> Vec<Match> {
        let families = self.scope.pod_cidrs.iter().map(|cidr| Family::of(cidr.addr()));
        let sets: Vec<_> = families.map(|family| (family, format!("{name}-{family:?}").to_lowercase())).collect();
        if sets.iter().any(|(_, name)| !self.table.sets.contains_key(name)) {
            let all = addresses(self);
            for &(family, ref name) in &sets {
                let addresses = all.iter().copied().filter(|&address| Family::of(address) == family).collect();
                self.table.sets.insert(name.clone(), Set { family, addresses });
            }
        }
        sets.into_iter().map(|(family, name)| Match::AddressIn(side, family, name)).collect()
    }
}

fn is_local(scope: &Scope, address: IpAddr) -> bool {
    scope.pod_cidrs.iter().any(|cidr| cidr.contains(&address))
}

fn word_for(own: Side) -> &'static str {
    if own == Source { "egress" } else { "ingress" }
}

/// A name that all things with the same meaning share.
fn named(kind: &str, meaning: &impl Debug) -> String {
    format!("{kind}-{}", short_hash(&format!("{meaning:?}")))
}
