//! What a cluster keeps about itself in `kube-system`, for the nodes that join it later.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde_json::{Value, json};

use crate::access::{NODES, SYSTEM_NAMESPACE, grant, group, rule};
use crate::config::{ClusterConfiguration, Configuration, Kind, UnknownFields};
use crate::fault::{Fault, Faults};
use crate::node_setup::overlay;
use crate::record::PodNetwork;
use crate::releases::Release;
use crate::token::JOINERS;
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
pub const COREFILE: Entry = Entry { config_map: "coredns", key: "Corefile" };
pub const KUBE_PROXY: Entry = Entry { config_map: "kube-proxy", key: "config.conf" };
pub const SHARED_FILES: &str = "kubeadm-certs";

pub fn config_map(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": SYSTEM_NAMESPACE}, "data": data})
}

/// A stored `ClusterConfiguration`, and the warnings about it.
pub fn parse_cluster(place: &str, text: &str) -> Result<(ClusterConfiguration, Vec<Fault>), Faults> {
    let mut configuration = Configuration::parse(place, text.as_bytes(), UnknownFields::Warn)?;
    // The version is judged where it is used: one that is no longer supported can still be upgraded from.
    let kubernetes_version = std::mem::take(&mut configuration.cluster.kubernetes_version);
    let warnings = configuration.check(&[Kind::Cluster])?;
    Ok((ClusterConfiguration { kubernetes_version, ..configuration.cluster }, warnings))
}

/// The configuration with its version settled, and the right to read it.
pub fn cluster(cluster: &ClusterConfiguration, release: &Release) -> Result<Vec<Value>, Fault> {
    readable_cluster(&Kind::Cluster.document(&cluster.at(release)))
}

/// The same after an upgrade. Fields of the `old` document that this nodectl does not know are passed on.
pub fn upgraded_cluster(old: &Value, cluster: &ClusterConfiguration) -> Result<Vec<Value>, Fault> {
    let new = Kind::Cluster.document(cluster);
    let mut document = if old["apiVersion"] == new["apiVersion"] { old.clone() } else { json!({}) };
    // These two are the only fields that an upgrade can unset.
    for section in ["/etcd/local", "/dns"] {
        document.pointer_mut(section).and_then(Value::as_object_mut).map(|fields| fields.remove("imageTag"));
    }
    overlay(&mut document, &new);
    readable_cluster(&document)
}

fn readable_cluster(document: &Value) -> Result<Vec<Value>, Fault> {
    readable(CLUSTER, document, "kubeadm:nodes-kubeadm-config", [JOINERS, NODES])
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
pub fn pod_network_of(choice: PodNetwork, cluster: &ClusterConfiguration) -> Value {
    let subnets = cluster.networking.pod_subnet.map(|subnets| subnets.to_string()).unwrap_or_default();
    let mut data = json!({POD_NETWORK.key: choice, "podSubnet": subnets});
    // The agent holds back pods' packets to this address until kube-proxy translates it.
    if !cluster.proxy.disabled {
        data["apiService"] = cluster.networking.service_subnet.address(1).to_string().into();
    }
    config_map(POD_NETWORK.config_map, data)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upgrade_passes_on_unknown_fields_and_drops_a_tag_that_is_unset() {
        let fields = json!({"later": 1, "dns": {"imageTag": "v1.8.4", "later": 2}, "kubernetesVersion": "v1.33.4"});
        let new = yaml::from_str("kubernetesVersion: v1.34.3").unwrap();
        let objects = upgraded_cluster(&Kind::Cluster.document(&fields), &new).unwrap();
        let stored: Value = yaml::from_str(objects[0]["data"][CLUSTER.key].as_str().unwrap()).unwrap();
        assert_eq!((&stored["later"], &stored["dns"]), (&json!(1), &json!({"later": 2})));
        assert_eq!(stored["kubernetesVersion"], "v1.34.3");
    }

    #[test]
    fn a_stored_pod_network_opens_and_is_what_is_written() {
        let stored: Value =
            serde_json::from_str(include_str!("../../testdata/stored/nodectl-config-format-1.json")).unwrap();
        let choice = stored["data"][POD_NETWORK.key].as_str().unwrap().parse().unwrap();
        let cluster = yaml::from_str("networking: {podSubnet: '10.244.0.0/16,fd00:10:244::/56'}").unwrap();
        assert_eq!((choice, pod_network_of(choice, &cluster)), (PodNetwork::Builtin, stored));
    }
}
