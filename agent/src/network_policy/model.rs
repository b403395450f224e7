//! The little that enforcement keeps of pods, namespaces and policies. Every node holds this for the whole cluster.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;
use k8s_openapi::api::core::v1 as core;
use k8s_openapi::api::networking::v1::{IPBlock, NetworkPolicy, NetworkPolicyPeer, NetworkPolicyPort};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use nodectl_host::netfilter::Protocol;

const MIRROR_OF: &str = "kubernetes.io/config.mirror";

/// A namespace and a name.
pub type Key = (Box<str>, Box<str>);
pub type Labels = Box<[(Box<str>, Box<str>)]>;

/// Only pods on the pod network that have not ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pod {
    /// The one that the runtime knows, which for a static pod is not its mirror's.
    pub uid: Box<str>,
    pub labels: Labels,
    pub addresses: Box<[IpAddr]>,
    pub named_ports: Box<[(Box<str>, Protocol, u16)]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    pub pods: Selector,
    /// None for a direction in which it does not isolate.
    pub ingress: Option<Box<[Permission]>>,
    pub egress: Option<Box<[Permission]>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permission {
    /// None for all.
    pub peers: Option<Box<[Peer]>>,
    pub ports: Option<Box<[Port]>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Peer {
    /// With no selector of namespaces, in the policy's own.
    Pods { namespaces: Option<Selector>, pods: Selector },
    /// An `ipBlock`, less its exceptions.
    Ranges(Box<[IpNet]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Port {
    Numbers(Protocol, RangeInclusive<u16>),
    Named(Protocol, Box<str>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector(Box<[Requirement]>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement {
    key: Box<str>,
    /// None for any value.
    values: Option<Box<[String]>>,
    is_negated: bool,
}

impl Selector {
    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|Requirement { key, values, is_negated }| {
            let value = labels.iter().find(|(name, _)| name == key).map(|(_, value)| &**value);
            value.is_some_and(|value| values.as_ref().is_none_or(|all| all.iter().any(|it| it == value))) != *is_negated
        })
    }

    fn of(LabelSelector { match_labels, match_expressions }: LabelSelector) -> Self {
        let equal = |(key, value): (String, _)| Requirement {
            key: key.into(),
            values: Some([value].into()),
            is_negated: false,
        };
        let expressions = match_expressions.into_iter().flatten().map(|it| Requirement {
            key: it.key.into(),
            values: matches!(it.operator.as_str(), "In" | "NotIn").then(|| it.values.unwrap_or_default().into()),
            is_negated: matches!(it.operator.as_str(), "NotIn" | "DoesNotExist"),
        });
        Self(match_labels.into_iter().flatten().map(equal).chain(expressions).collect())
    }
}

pub fn namespace(core::Namespace { metadata, .. }: core::Namespace) -> (Box<str>, Labels) {
    (key(&metadata).1, labels(metadata.labels))
}

pub fn pod(core::Pod { metadata, spec, status }: core::Pod) -> (Key, Pod) {
    let (key, spec) = (key(&metadata), spec.unwrap_or_default());
    let sidecars =
        spec.init_containers.into_iter().flatten().filter(|it| it.restart_policy.as_deref() == Some("Always"));
    let ports = spec.containers.into_iter().chain(sidecars).flat_map(|container| container.ports).flatten();
    let named = |port: core::ContainerPort| {
        Some((port.name?.into(), protocol(port.protocol.as_deref())?, port.container_port.try_into().ok()?))
    };
    let pod = Pod {
        uid: metadata.annotations.and_then(|mut all| all.remove(MIRROR_OF)).or(metadata.uid).unwrap_or_default().into(),
        labels: labels(metadata.labels),
        addresses: status
            .and_then(|status| status.pod_ips)
            .into_iter()
            .flatten()
            .flat_map(|it| it.ip.parse())
            .collect(),
        named_ports: ports.filter_map(named).collect(),
    };
    (key, pod)
}

/// The API server fills in `policyTypes`. What cannot be understood permits nothing.
pub fn policy(NetworkPolicy { metadata, spec }: NetworkPolicy) -> (Key, Policy) {
    let spec = spec.unwrap_or_default();
    let isolates = |direction: &str| spec.policy_types.iter().flatten().any(|it| it == direction);
    let ingress = spec.ingress.into_iter().flatten().map(|rule| permission(rule.from, rule.ports));
    let egress = spec.egress.into_iter().flatten().map(|rule| permission(rule.to, rule.ports));
    let policy = Policy {
        pods: spec.pod_selector.map(Selector::of).unwrap_or_default(),
        ingress: isolates("Ingress").then(|| ingress.collect()),
        egress: isolates("Egress").then(|| egress.collect()),
    };
    (key(&metadata), policy)
}

fn permission(peers: Option<Vec<NetworkPolicyPeer>>, ports: Option<Vec<NetworkPolicyPort>>) -> Permission {
    Permission {
        peers: peers.filter(|all| !all.is_empty()).map(|all| all.into_iter().filter_map(peer).collect()),
        ports: ports.filter(|all| !all.is_empty()).map(|all| all.into_iter().filter_map(port).collect()),
    }
}

fn peer(NetworkPolicyPeer { ip_block, namespace_selector, pod_selector }: NetworkPolicyPeer) -> Option<Peer> {
    match (ip_block, namespace_selector, pod_selector) {
        (Some(IPBlock { cidr, except }), ..) => {
            let exceptions: Vec<IpNet> = except.iter().flatten().map(|it| it.parse().ok()).collect::<Option<_>>()?;
            Some(Peer::Ranges(without(cidr.parse::<IpNet>().ok()?.trunc(), &exceptions).into()))
        }
        (None, None, None) => None,
        (None, namespaces, pods) => Some(Peer::Pods {
            namespaces: namespaces.map(Selector::of),
            pods: pods.map(Selector::of).unwrap_or_default(),
        }),
    }
}

/// Halves the range for as long as an exception lies within.
fn without(range: IpNet, exceptions: &[IpNet]) -> Vec<IpNet> {
    let within: Vec<_> = exceptions.iter().copied().filter(|exception| range.contains(exception)).collect();
    if exceptions.iter().any(|exception| exception.contains(&range)) {
        Vec::new()
    } else if within.is_empty() {
        vec![range]
    } else {
        range.subnets(range.prefix_len() + 1).into_iter().flatten().flat_map(|half| without(half, &within)).collect()
    }
}

fn port(wanted: NetworkPolicyPort) -> Option<Port> {
    let protocol = protocol(wanted.protocol.as_deref())?;
    Some(match wanted.port {
        None => Port::Numbers(protocol, 0..=u16::MAX),
        Some(IntOrString::String(name)) => Port::Named(protocol, name.into()),
        Some(IntOrString::Int(first)) => {
            Port::Numbers(protocol, first.try_into().ok()?..=wanted.end_port.unwrap_or(first).try_into().ok()?)
        }
    })
}

fn protocol(name: Option<&str>) -> Option<Protocol> {
    match name {
        None | Some("TCP") => Some(Protocol::Tcp),
        Some("UDP") => Some(Protocol::Udp),
        Some("SCTP") => Some(Protocol::Sctp),
        Some(_) => None,
    }
}

fn key(metadata: &ObjectMeta) -> Key {
    (metadata.namespace.as_deref().unwrap_or_default().into(), metadata.name.as_deref().unwrap_or_default().into())
}

fn labels(labels: Option<BTreeMap<String, String>>) -> Labels {
    labels.into_iter().flatten().map(|(name, value)| (name.into(), value.into())).collect()
}
