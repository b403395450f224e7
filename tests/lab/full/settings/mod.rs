//! Settings, addresses and agents change on a cluster that runs.

mod endpoint;
mod kills;
mod moving;
mod refusals;
mod snapshots;
mod switching;

use crate::harness::{Cluster, Host, Pod};

/// Gives the host a further address on its link.
fn add_address(host: &Host, number: u8) -> String {
    host.sh(&format!(
        "sysctl -w net.ipv4.conf.eth0.promote_secondaries=1; ip address add 172.30.0.{number}/24 dev eth0"
    ));
    format!("172.30.0.{number}")
}

fn drop_address(host: &Host, address: impl std::fmt::Display) {
    host.sh(&format!("ip address del {address}/24 dev eth0"));
}

/// New pods on each node reach one on the first, by the name of a new Service, and give their logs.
#[track_caller]
fn assert_it_works(cluster: &Cluster, stage: &str, nodes: &[&str]) {
    let namespace = cluster.namespace(stage);
    namespace.serve("web", nodes[0]);
    for node in nodes {
        assert_eq!(namespace.output(&Pod::client(node, "http://web:8080/").on(node)), "hello");
    }
}
