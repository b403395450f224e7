//! What a cluster keeps about itself in `kube-system`, for the nodes that join it later.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde_json::{Value, json};

use crate::access::{NODES, SYSTEM_NAMESPACE, grant, group, rule};
use crate::config::{ClusterConfiguration, Kind, Subnets};
use crate::fault::Fault;
use crate::record::PodNetwork;
use crate::releases::Release;
use crate::token::JOINERS;
use crate::version::{VersionRequest, Wanted};
use crate::yaml;

/// One key of a ConfigMap in `kube-system`.
#[derive(Clone, Copy)]
pub struct Entry {
    pub config_map: &'static str,
    pub key: &'static str,
}

pub const CLUSTER: Entry = Entry { config_map: "kubeadm-config", key: "ClusterConfiguration" };
pub const KUBELET: Entry = Entry { config_map: "kubelet-config", key: "kubelet" };
pub const POD_NETWORK: Entry = Entry { config_map: "nodectl-config", key: "podNetwork" };
pub const SHARED_FILES: &str = "kubeadm-certs";

pub fn config_map(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": SYSTEM_NAMESPACE}, "data": data})
}

/// The configuration with its version settled, and the right to read it.
pub fn cluster(cluster: &ClusterConfiguration, release: &Release) -> Result<Vec<Value>, Fault> {
    let kubernetes_version =
        VersionRequest { channel: release.channel, wanted: Wanted::Exact(release.version.clone()) };
    let document = Kind::Cluster.document(&ClusterConfiguration { kubernetes_version, ..cluster.clone() });
    readable(CLUSTER, &document, "kubeadm:nodes-kubeadm-config", [JOINERS, NODES])
}

pub fn kubelet(configuration: &Value) -> Result<Vec<Value>, Fault> {
    readable(KUBELET, configuration, "kubeadm:kubelet-config", [NODES, JOINERS])
}

fn readable(entry: Entry, document: &Value, role: &str, readers: [&str; 2]) -> Result<Vec<Value>, Fault> {
    let mut objects = vec![config_map(entry.config_map, json!({entry.key: yaml::to_string(document)?}))];
    let reading = rule("configmaps", Some(entry.config_map), &["get"]);
    objects.extend(grant(SYSTEM_NAMESPACE, role, reading, &readers.map(group)));
    Ok(objects)
}

/// What kubeadm has no field for, and so must not find in its own objects.
pub fn pod_network(choice: PodNetwork, subnets: Option<Subnets>) -> Value {
    let subnets = subnets.map(|subnets| subnets.to_string()).unwrap_or_default();
    config_map(POD_NETWORK.config_map, json!({POD_NETWORK.key: choice, "podSubnet": subnets}))
}

pub fn pod_network_readers() -> [Value; 2] {
    let watching = rule("configmaps", Some(POD_NETWORK.config_map), &["get", "list", "watch"]);
    grant(SYSTEM_NAMESPACE, "nodectl:nodectl-config", watching, &[NODES, JOINERS].map(group))
}

/// The encrypted files, which go when the token that owns them expires, and the right to read them.
pub fn shared_files(sealed: BTreeMap<String, ByteString>, owner: &Value) -> Vec<Value> {
    let owner = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"],
        "controller": true,
        "blockOwnerDeletion": true,
    });
    let metadata = json!({"name": SHARED_FILES, "namespace": SYSTEM_NAMESPACE, "ownerReferences": [owner]});
    let mut objects = vec![json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": sealed})];
    let reading = rule("secrets", Some(SHARED_FILES), &["get"]);
    objects.extend(grant(SYSTEM_NAMESPACE, "kubeadm:kubeadm-certs", reading, &[group(JOINERS)]));
    objects
}
