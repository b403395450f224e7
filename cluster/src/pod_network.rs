//! What a cluster stores for the built-in pod network: its settings, what each node publishes, and the rights for that.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::access::{self, NODES, cluster_binding, cluster_role, grant, group, rule};
use crate::fault::Fault;

/// In `nodectl-config`: `true` has the agents enforce NetworkPolicy.
pub const POLICY_KEY: &str = "networkPolicy";
/// In `nodectl-config`: one of [`Paths`].
pub const PATHS_KEY: &str = "podNetworkPaths";

/// Here each node publishes a ConfigMap of its own name, with the next two keys.
pub const NAMESPACE: &str = "nodectl-network";
pub const ADDRESSES: &str = "addresses";
pub const POD_CIDRS: &str = "podCIDRs";
/// On a Node that has published, and that nobody need watch any longer.
pub const PUBLISHED_LABEL: &str = "nodectl/pod-network";

const ADMISSION: &str = "admissionregistration.k8s.io/v1";

/// How packets get to the pods of other nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paths {
    /// Directly where a probe gets through, and else by the tunnel.
    #[default]
    Auto,
    Direct,
    Tunnel,
}

impl FromStr for Paths {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        match text {
            "auto" => Ok(Self::Auto),
            "direct" => Ok(Self::Direct),
            "tunnel" => Ok(Self::Tunnel),
            _ => Err(Fault::new(format!("{text:?} is not auto, direct or tunnel"))),
        }
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Direct => "direct",
            Self::Tunnel => "tunnel",
        })
    }
}

/// What may be changed while pods run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    pub enforces_policies: bool,
    pub paths: Paths,
}

impl Tuning {
    /// From the keys of `nodectl-config`.
    pub fn of(keys: &BTreeMap<String, String>) -> Result<Self, Fault> {
        let value = |key: &str| keys.get(key).map(|text| text.trim());
        let enforces_policies = match value(POLICY_KEY) {
            None | Some("false") => false,
            Some("true") => true,
            Some(other) => return Err(Fault::new(format!("{POLICY_KEY} is {other:?}, not true or false"))),
        };
        let paths = value(PATHS_KEY).map(str::parse).transpose().map_err(|fault: Fault| fault.about(PATHS_KEY))?;
        Ok(Self { enforces_policies, paths: paths.unwrap_or_default() })
    }

    /// All that the agents need in the cluster.
    pub fn objects(self) -> Vec<Value> {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}});
        let publishing = rule("configmaps", None, &["create", "list", "patch", "watch"]);
        let mut objects = vec![namespace];
        objects.extend(own_publications_only());
        objects.extend(grant(NAMESPACE, "nodectl:pod-network", publishing, &[group(NODES)]));
        objects.extend(access::pod_network());
        objects.push(self.policy_role());
        objects.push(cluster_binding("nodectl:network-policy", "nodectl:network-policy", group(NODES)));
        objects
    }

    /// Only enforcement lets a node read other nodes' pods.
    pub fn policy_role(self) -> Value {
        let mut policies = rule("networkpolicies", None, &["list", "watch"]);
        policies["apiGroups"] = json!(["networking.k8s.io"]);
        let peers = ["namespaces", "pods"].map(|resource| rule(resource, None, &["list", "watch"]));
        let rules = [policies].into_iter().chain(peers.into_iter().filter(|_| self.enforces_policies));
        cluster_role("nodectl:network-policy", rules.collect())
    }
}

/// RBAC cannot tie a right to a node's own name. The rest makes a publication as binding as a Node's `spec`.
fn own_publications_only() -> [Value; 2] {
    let metadata = json!({"name": "nodectl-pod-network"});
    let validations = [
        ("request.userInfo.username == 'system:node:' + object.metadata.name", "a node may publish only its own name"),
        ("oldObject == null || object.data.podCIDRs == oldObject.data.podCIDRs", "a node's pod CIDRs cannot change"),
        (
            "!has(object.metadata.finalizers) && has(object.metadata.ownerReferences) && \
             object.metadata.ownerReferences.all(owner, owner.kind == 'Node' && owner.name == object.metadata.name)",
            "what a node publishes must go when its Node does",
        ),
    ];
    let writes = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE", "UPDATE"]});
    let policy = json!({
        "matchConstraints": {
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": NAMESPACE}},
            "resourceRules": [writes],
        },
        "matchConditions": [{"name": "nodes", "expression": format!("'{NODES}' in request.userInfo.groups")}],
        "validations": validations.map(|(expression, message)| json!({"expression": expression, "message": message})),
    });
    let binding = json!({"policyName": metadata["name"], "validationActions": ["Deny"]});
    [
        json!({"apiVersion": ADMISSION, "kind": "ValidatingAdmissionPolicy", "metadata": metadata, "spec": policy}),
        json!({"apiVersion": ADMISSION, "kind": "ValidatingAdmissionPolicyBinding", "metadata": metadata, "spec": binding}),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tuning(keys: Value) -> Result<Tuning, Fault> {
        Tuning::of(&serde_json::from_value(keys).unwrap())
    }

    #[test]
    fn a_cluster_that_says_nothing_enforces_nothing_and_lets_no_node_read_pods() {
        let silent = tuning(json!({})).unwrap();
        assert_eq!(silent, Tuning { enforces_policies: false, paths: Paths::Auto });
        assert!(!json!(silent.objects()).to_string().contains("\"pods\""));
        let enforcing = tuning(json!({POLICY_KEY: "true\n", PATHS_KEY: "tunnel"})).unwrap();
        assert_eq!(enforcing, Tuning { enforces_policies: true, paths: Paths::Tunnel });
        assert!(enforcing.policy_role().to_string().contains("\"pods\""));
    }

    #[test]
    fn a_mistyped_value_is_named() {
        for (key, value) in [(POLICY_KEY, "ture"), (PATHS_KEY, "vxlan")] {
            let told = tuning(json!({key: value})).unwrap_err().to_string();
            assert!(told.contains(key) && told.contains(value), "{told}");
        }
    }
}
