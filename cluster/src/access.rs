//! Who may do what: the RBAC objects that a cluster starts with.

use serde_json::{Value, json};

use crate::discovery;
use crate::token::JOINERS;

/// Its rights come from a binding, and so can be taken away.
pub const ADMINISTRATORS: &str = "kubeadm:cluster-admins";
/// The API server lets this group do anything, whatever RBAC says.
pub const MASTERS: &str = "system:masters";
/// The user as which the API server calls nodes.
pub(crate) const KUBELET_CLIENT: &str = "kube-apiserver-kubelet-client";
pub const NODES: &str = "system:nodes";

pub const SYSTEM_NAMESPACE: &str = "kube-system";
const GROUP: &str = "rbac.authorization.k8s.io";
const API_VERSION: &str = "rbac.authorization.k8s.io/v1";

pub fn administrators() -> Value {
    cluster_binding(ADMINISTRATORS, "cluster-admin", group(ADMINISTRATORS))
}

/// What lets the API server fetch logs and open streams, with a certificate that is in no group.
pub fn kubelet_client() -> Value {
    cluster_binding("kubeadm:apiserver-kubelet-client", "system:kubelet-api-admin", user(KUBELET_CLIENT))
}

/// What lets the holder of a token find the cluster, check its name and get a certificate, and a node renew that.
pub fn joining() -> Vec<Value> {
    let approval = |of: &str| format!("system:certificates.k8s.io:certificatesigningrequests:{of}");
    let anyone = user("system:anonymous");
    let cluster_info = rule("configmaps", Some(discovery::CLUSTER_INFO), &["get"]);
    let mut objects = vec![
        cluster_role("kubeadm:get-nodes", json!([rule("nodes", None, &["get"])])),
        cluster_binding("kubeadm:get-nodes", "kubeadm:get-nodes", group(JOINERS)),
        cluster_binding("kubeadm:kubelet-bootstrap", "system:node-bootstrapper", group(JOINERS)),
        cluster_binding("kubeadm:node-autoapprove-bootstrap", &approval("nodeclient"), group(JOINERS)),
        cluster_binding("kubeadm:node-autoapprove-certificate-rotation", &approval("selfnodeclient"), group(NODES)),
    ];
    objects.extend(grant(discovery::NAMESPACE, "kubeadm:bootstrap-signer-clusterinfo", cluster_info, &[anyone]));
    objects
}

/// The built-in pod network routes to every node, so each must see the others.
pub fn pod_network() -> [Value; 2] {
    let name = "nodectl:pod-network";
    [cluster_role(name, json!([rule("nodes", None, &["list", "watch"])])), cluster_binding(name, name, group(NODES))]
}

/// A Role with one rule, and its binding of the same name.
pub(crate) fn grant(namespace: &str, name: &str, rule: Value, subjects: &[Value]) -> [Value; 2] {
    let metadata = json!({"name": name, "namespace": namespace});
    let role = json!({"apiGroup": GROUP, "kind": "Role", "name": name});
    [
        json!({"apiVersion": API_VERSION, "kind": "Role", "metadata": metadata, "rules": [rule]}),
        json!({"apiVersion": API_VERSION, "kind": "RoleBinding", "metadata": metadata, "roleRef": role, "subjects": subjects}),
    ]
}

pub(crate) fn rule(resource: &str, name: Option<&str>, verbs: &[&str]) -> Value {
    let mut rule = json!({"apiGroups": [""], "resources": [resource], "verbs": verbs});
    if let Some(name) = name {
        rule["resourceNames"] = json!([name]);
    }
    rule
}

/// The same for one object of another API group.
pub(crate) fn rule_in(api_group: &str, resource: &str, name: &str, verbs: &[&str]) -> Value {
    json!({"apiGroups": [api_group], "resources": [resource], "resourceNames": [name], "verbs": verbs})
}

pub(crate) fn user(name: &str) -> Value {
    json!({"apiGroup": GROUP, "kind": "User", "name": name})
}

pub(crate) fn cluster_role(name: &str, rules: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": "ClusterRole", "metadata": {"name": name}, "rules": rules})
}

pub(crate) fn cluster_binding(name: &str, role: &str, subject: Value) -> Value {
    json!({
        "apiVersion": API_VERSION,
        "kind": "ClusterRoleBinding",
        "metadata": {"name": name},
        "roleRef": {"apiGroup": GROUP, "kind": "ClusterRole", "name": role},
        "subjects": [subject],
    })
}

pub(crate) fn group(name: &str) -> Value {
    json!({"apiGroup": GROUP, "kind": "Group", "name": name})
}

/// A service account in `kube-system`, and its binding to a ClusterRole.
pub(crate) fn service_account(name: &str, binding: &str, role: &str) -> [Value; 2] {
    [
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name, "namespace": SYSTEM_NAMESPACE}}),
        cluster_binding(binding, role, json!({"kind": "ServiceAccount", "name": name, "namespace": SYSTEM_NAMESPACE})),
    ]
}
