//! What generated policies let through is tested on real pods, in the lab. Here is what that cannot show.

use std::collections::BTreeMap;

use nodectl_host::netfilter::{Match, Table};
use nodectl_host::pod_network::{Attachment, AttachmentId, PodIdentity};
use serde_json::{Value, from_value, json};

use super::compile::{Cluster, Compiled, compile};
use super::model::{self, Peer};
use crate::network::Scope;

fn policy(namespace: &str, spec: Value) -> (model::Key, model::Policy) {
    model::policy(from_value(json!({"metadata": {"namespace": namespace, "name": "p"}, "spec": spec})).unwrap())
}

fn ingress_from(peer: Value) -> Value {
    json!({"policyTypes": ["Ingress"], "podSelector": {"matchLabels": {"app": "web"}}, "ingress": [{"from": [peer]}]})
}

/// In the namespace `shop`, labelled with its name, and with that as its uid.
fn pod(name: &str, address: &str) -> (model::Key, model::Pod) {
    let metadata = json!({"namespace": "shop", "name": name, "uid": name, "labels": {"app": name}});
    model::pod(from_value(json!({"metadata": metadata, "status": {"podIPs": [{"ip": address}]}})).unwrap())
}

fn attachment(namespace: &str, name: &str, uid: &str, address: &str) -> Attachment {
    Attachment {
        pod: Some(PodIdentity { namespace: namespace.into(), name: name.into(), uid: Some(uid.into()) }),
        addresses: vec![format!("{address}/24").parse().unwrap()],
        ..Attachment::new(AttachmentId { container: uid.into(), interface: "eth0".into() })
    }
}

fn compiled(spec: Value, pods: &[(&str, &str)], attachments: &[Attachment]) -> Compiled {
    let pods = pods.iter().map(|(name, address)| pod(name, address)).collect();
    let tunnel_sources = [("192.0.2.2", "10.244.2.0"), ("198.51.100.3", "10.244.3.0")];
    let scope = Scope {
        pod_cidrs: vec!["10.244.1.0/24".parse().unwrap()],
        tunnel_sources: tunnel_sources.map(|(node, source)| (node.parse().unwrap(), source.parse().unwrap())).into(),
    };
    compile(
        &Cluster { policies: &[policy("shop", spec)].into(), namespaces: &BTreeMap::new(), pods: &pods },
        attachments,
        &scope,
    )
}

fn members(table: &Table, start: &str) -> Vec<String> {
    let sets = table.sets.iter().filter(|(name, _)| name.starts_with(start));
    sets.flat_map(|(_, set)| &set.addresses).map(ToString::to_string).collect()
}

fn is_isolated(table: &Table, address: &str) -> bool {
    let is_it = |it: &Match| matches!(it, Match::Address(_, range) if range.addr().to_string() == address);
    table.chains["pods-ingress"].rules.iter().any(|rule| rule.matches.iter().any(is_it))
}

#[test]
fn a_node_with_no_isolated_pod_has_no_table() {
    let spec = ingress_from(json!({"podSelector": {}}));
    assert_eq!(compiled(spec.clone(), &[("web", "10.244.2.5"), ("db", "10.244.1.5")], &[]).table, None);
    assert!(is_isolated(&compiled(spec, &[("web", "10.244.1.5")], &[]).table.unwrap(), "10.244.1.5"));
}

#[test]
fn a_pod_whose_labels_are_unknown_stays_closed_where_a_policy_might_select_it() {
    let (successor, elsewhere) =
        (attachment("shop", "db", "newer", "10.244.1.6"), attachment("other", "x", "x", "10.244.1.7"));
    let cleared = [elsewhere.name()].into();
    let outcome = compiled(ingress_from(json!({"podSelector": {}})), &[("db", "10.244.1.6")], &[successor, elsewhere]);
    assert_eq!(outcome.cleared, cleared);
    assert_eq!(members(&outcome.table.unwrap(), "open-ingress"), ["10.244.1.7"]);
}

#[test]
fn an_address_belongs_to_the_pod_that_the_plugin_gave_it_to() {
    let spec = ingress_from(json!({"podSelector": {"matchLabels": {"app": "db"}}}));
    let attachments = [attachment("shop", "web", "web", "10.244.1.5")];
    let table = compiled(spec, &[("db", "10.244.1.5"), ("web", "")], &attachments).table.unwrap();
    assert!(is_isolated(&table, "10.244.1.5"));
    assert_eq!([members(&table, "open-ingress"), members(&table, "pods-")].concat(), [""; 0]);
}

#[test]
fn a_block_judges_a_nodes_end_of_the_tunnel_by_that_nodes_address() {
    let spec = ingress_from(json!({"ipBlock": {"cidr": "0.0.0.0/0", "except": ["192.0.2.0/24"]}}));
    assert_eq!(members(&compiled(spec, &[("web", "10.244.1.5")], &[]).table.unwrap(), "nodes-outside"), ["10.244.2.0"]);
    let spec = ingress_from(json!({"ipBlock": {"cidr": "192.0.2.0/24"}}));
    assert_eq!(members(&compiled(spec, &[("web", "10.244.1.5")], &[]).table.unwrap(), "nodes-inside"), ["10.244.2.0"]);
}

#[test]
fn a_block_is_all_but_its_exceptions_and_nothing_if_one_is_unreadable() {
    let peers =
        |block| policy("shop", ingress_from(json!({"ipBlock": block}))).1.ingress.unwrap()[0].peers.clone().unwrap();
    let ranges = ["10.0.0.0/26", "10.0.0.96/27", "10.0.0.128/26"].map(|range| range.parse().unwrap());
    let block = json!({"cidr": "10.0.0.1/24", "except": ["10.0.0.64/27", "10.0.0.200/26", "10.0.0.255/32"]});
    assert_eq!(*peers(block), [Peer::Ranges(ranges.into())]);
    assert_eq!(*peers(json!({"cidr": "10.0.0.0/24", "except": ["10.0.0.0/x"]})), []);
}
