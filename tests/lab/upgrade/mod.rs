//! From 1.33.4 to 1.34.3.

mod rolling;

use serde_json::Value;

use crate::harness::{Cluster, Host, eventually};

pub const BUNDLE: &str = "--bundle /var/lib/1.34.3/bundle.tar";
pub const APPLY: &str = "nodectl upgrade apply --yes --bundle /var/lib/1.34.3/bundle.tar";

/// What `upgrade plan` prints for a program.
pub fn plan(control: &Host, arguments: &str) -> Value {
    serde_json::from_str(&control.sh(&format!("nodectl upgrade plan {arguments} -o json"))).expect("a plan in JSON")
}

/// The tags in the manifests of the API server, the controller-manager and the scheduler.
pub fn tags(control: &Host) -> String {
    control.sh("sed -n 's/^ *image: .*://p' /etc/kubernetes/manifests/kube-*.yaml | xargs")
}

pub fn running_version(control: &Host) -> String {
    control.sh(&format!("set -o pipefail; curl -sk https://{}:6443/version | jq -r .gitVersion", control.address))
}

/// Waits until every node, and every pod of Kubernetes' own, is of 1.34.3 and Ready.
#[track_caller]
pub fn wait_until_upgraded(cluster: &Cluster) {
    let laggards = "get nodes,pods -n kube-system -o json | jq -r '.items[]
        | select((.status.nodeInfo.kubeletVersion // .spec.containers[0].image | test(\"v1.33\"))
            or ([.status.conditions[]? | select(.type == \"Ready\" and .status == \"True\")] == []))
        | .metadata.name | select(startswith(\"coredns\") | not)'";
    eventually("all is upgraded", || cluster.kubectl(laggards), String::is_empty);
    assert_eq!(plan(&cluster.control, "v1.34.3")["availableUpgrades"], Value::Array(Vec::new()));
    assert!(!cluster.control.has("/var/lib/nodectl/undo.json"));
}
