//! What a stock controller-manager makes in a new cluster before the first pod can run.

use ipnet::IpNet;
use serde_json::{Value, json};

use crate::access::SYSTEM_NAMESPACE;
use crate::config::{Subnets, overlap};

pub const DEFAULT_NAMESPACE: &str = "default";
pub const DEFAULT_ACCOUNT: &str = "default";
/// The ConfigMap from which a namespace's pods get the cluster's CA.
pub const ROOT_CA: &str = "kube-root-ca.crt";

/// The controllers start one after another, and each first makes its own account. These are the long-standing
/// ones, which no feature gate turns off.
pub const ACCOUNTS: [&str; 30] = [
    "attachdetach-controller",
    "bootstrap-signer",
    "certificate-controller",
    "clusterrole-aggregation-controller",
    "cronjob-controller",
    "daemon-set-controller",
    "deployment-controller",
    "disruption-controller",
    "endpointslice-controller",
    "ephemeral-volume-controller",
    "generic-garbage-collector",
    "horizontal-pod-autoscaler",
    "job-controller",
    "legacy-service-account-token-cleaner",
    "namespace-controller",
    "node-controller",
    "persistent-volume-binder",
    "pod-garbage-collector",
    "pv-protection-controller",
    "pvc-protection-controller",
    "replicaset-controller",
    "replication-controller",
    "resourcequota-controller",
    "root-ca-cert-publisher",
    "service-account-controller",
    "statefulset-controller",
    "token-cleaner",
    "ttl-after-finished-controller",
    "ttl-controller",
    "validatingadmissionpolicy-status-controller",
];

/// The controller-manager takes each as its own.
pub fn first_objects(root_ca: &str) -> Vec<Value> {
    let object = |kind, namespace, name| json!({"apiVersion": "v1", "kind": kind, "metadata": {"namespace": namespace, "name": name}});
    let mut objects = ACCOUNTS.map(|name| object("ServiceAccount", SYSTEM_NAMESPACE, name)).to_vec();
    objects.push(object("ServiceAccount", DEFAULT_NAMESPACE, DEFAULT_ACCOUNT));
    for namespace in [SYSTEM_NAMESPACE, DEFAULT_NAMESPACE] {
        let mut config_map = object("ConfigMap", namespace, ROOT_CA);
        config_map["data"] = json!({"ca.crt": root_ca});
        objects.push(config_map);
    }
    objects
}

/// The prefix length of each node's range, unless a flag says otherwise.
pub(crate) fn node_mask_size(pods: IpNet) -> u8 {
    match pods {
        IpNet::V4(_) => 24,
        IpNet::V6(_) => 64,
    }
}

/// What the first node is given: the start of each pod subnet. None if the controller-manager would have to look
/// further, as it does to keep clear of the Services.
pub fn first_node_ranges(pods: Subnets, services: Subnets) -> Option<Vec<IpNet>> {
    let first = |pods: IpNet| pods.trunc().subnets(node_mask_size(pods)).ok()?.next();
    let is_clear = |range: &IpNet| !services.iter().any(|services| overlap(range, &services));
    pods.iter().map(|pods| first(pods).filter(is_clear)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_node_gets_the_start_of_each_subnet_unless_services_are_there() {
        let first =
            |pods: &str| first_node_ranges(pods.parse().unwrap(), Subnets::SERVICES).map(|it| format!("{it:?}"));
        assert_eq!(first("10.244.0.0/16").as_deref(), Some("[10.244.0.0/24]"));
        assert_eq!(first("fd00:1::/56,10.244.0.0/16").as_deref(), Some("[fd00:1::/64, 10.244.0.0/24]"));
        assert_eq!(first("10.244.0.0/25"), None);
        assert_eq!(first("10.96.0.0/11,fd00:1::/56"), None);
    }
}
