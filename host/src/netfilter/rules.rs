//! An nftables table of the family `inet`, as a value.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub name: &'static str,
    pub chains: BTreeMap<String, Chain>,
    pub sets: BTreeMap<String, Set>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    /// With its priority: the lowest comes first.
    pub hook: Option<(Hook, i32)>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Set {
    pub family: Family,
    pub addresses: BTreeSet<IpAddr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    Prerouting,
    Input,
    Forward,
    NatPrerouting,
    NatOutput,
    NatPostrouting,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub matches: Vec<Match>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Match {
    Address(Side, IpNet),
    /// In the set of this name.
    AddressIn(Side, Family, String),
    AddressNotIn(Side, Family, String),
    /// The link on which the packet came, or by which it leaves.
    Link(Side, &'static str),
    /// At the destination.
    Ports(Protocol, RangeInclusive<u16>),
    /// In a VXLAN header, for a packet whose port says that it has one.
    TunnelId(u32),
    /// Part of a connection that was let through, or an error about one.
    Established,
    /// For one of this host's own addresses.
    ToThisHost,
    /// IPv6's counterpart of ARP.
    NeighbourDiscovery,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Other chains on the same hook still see the packet.
    Accept,
    Drop,
    Jump(String),
    Masquerade,
    Redirect(SocketAddr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Source,
    Destination,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    V4,
    V6,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    #[serde(alias = "TCP", alias = "")]
    Tcp = 6,
    #[serde(alias = "UDP")]
    Udp = 17,
    #[serde(alias = "SCTP")]
    Sctp = 132,
}

impl Table {
    pub fn named(name: &'static str) -> Self {
        Self { name, chains: BTreeMap::new(), sets: BTreeMap::new() }
    }

    pub fn hook(&mut self, name: &str, hook: Hook, priority: i32, rules: impl Into<Vec<Rule>>) {
        self.chains.insert(name.into(), Chain { hook: Some((hook, priority)), rules: rules.into() });
    }

    /// Adds a chain, and gives the action that leads there.
    pub fn chain(&mut self, name: impl Into<String>, rules: Vec<Rule>) -> Action {
        let name = name.into();
        self.chains.insert(name.clone(), Chain { hook: None, rules });
        Action::Jump(name)
    }
}

impl Action {
    pub fn when(self, matches: impl Into<Vec<Match>>) -> Rule {
        Rule { matches: matches.into(), action: self }
    }
}

impl Side {
    pub fn opposite(self) -> Self {
        if self == Self::Source { Self::Destination } else { Self::Source }
    }

    pub fn is(self, addresses: impl Into<IpNet>) -> Match {
        Match::Address(self, addresses.into())
    }
}

impl Family {
    pub fn of(address: IpAddr) -> Self {
        if address.is_ipv4() { Self::V4 } else { Self::V6 }
    }
}
