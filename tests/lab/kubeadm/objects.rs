//! What `init` leaves in a cluster, and the tokens that are made there afterwards.

use nodectl_cluster::config::Subnets;
use nodectl_cluster::controllers;
use serde_json::{Value, json};

use super::comparison::{Allowance, Comparison, added};
use super::files::{COREDNS_PROBE, OLD_COREFILE, ZERO_VALUES};
use super::{both, meaning};
use crate::harness::{Cluster, Host, Lab, Trait};

const ALLOWED: &[Allowance] = &[
    COREDNS_PROBE,
    OLD_COREFILE,
    ZERO_VALUES,
    Allowance { at: "*/kubelet-config data kubelet *", ..ZERO_VALUES },
    Allowance { row: "pod network", at: "objects */kube-system/nodectl*", when: added },
    Allowance { row: "failover", at: "objects */default/nodectl:api-servers", when: added },
    Allowance { row: "changing settings", at: "objects * metadata annotations nodectl/settings", when: added },
    Allowance { row: "calls to nodes", at: "objects */kubeadm:apiserver-kubelet-client", when: added },
];

const SETTINGS: &str = "\
bootstrapTokens:
  - {token: first1.0123456789abcdef, description: for workers, ttl: 0s}
  - {token: second.0123456789abcdef, ttl: 0s, groups: ['system:bootstrappers:a']}
nodeRegistration:
  ignorePreflightErrors: [SystemVerification]
";

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn init_and_token_leave_the_objects_that_kubeadm_leaves() {
    let mut comparison = Comparison::allowing(ALLOWED);
    let left = both(|tool| {
        let lab = Lab::new();
        let host = lab.host("cp1", 1, &[Trait::Systemd, Trait::Kubelet]);
        host.configure("nodeRegistration:\n  taints: []\n", SETTINGS);
        host.configure("172.30.0.1:6443", "172.30.0.1");
        let choices = if tool == "nodectl" { "--node-agent=kubelet --pod-network=none" } else { "" };
        host.sh(&format!("no_proxy=.example {tool} init --config /root/cluster.yaml --upload-certs {choices}"));
        let objects = objects(&Cluster::on(&host));
        if tool == "kubeadm" {
            has_all_that_init_makes_ahead(&host);
        }
        compare_tokens(&host, &mut comparison);
        objects
    });
    comparison.compare("objects", &left);
    comparison.finish();
}

fn objects(cluster: &Cluster) -> Value {
    cluster.wait("-n kube-public configmap/cluster-info", |info| info["data"]["jws-kubeconfig-second"].is_string());
    let revision = "deployment.kubernetes.io/revision";
    cluster.wait("-n kube-system deployment/coredns", |coredns| coredns["metadata"]["annotations"][revision] == "1");
    let kinds = "configmaps,secrets,serviceaccounts,services,deployments,daemonsets,roles,rolebindings,\
                 clusterroles,clusterrolebindings,nodes";
    let Value::Array(found) = cluster.get(&format!("{kinds} --all-namespaces"))["items"].take() else {
        panic!("kubectl prints a list");
    };
    // The API server and the controllers make their own, in their own time.
    let is_the_tools = |object: &Value| {
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        object["metadata"]["labels"]["kubernetes.io/bootstrapping"].is_null()
            && (object["kind"] != "ServiceAccount" || ["coredns", "kube-proxy"].contains(&name))
            && name != "kube-root-ca.crt"
    };
    meaning::by_name(found.into_iter().filter(is_the_tools).map(without_chance))
}

/// Here only the controller-manager can have made them.
fn has_all_that_init_makes_ahead(host: &Host) {
    let cluster = Cluster::on(host);
    for object in controllers::first_objects(&(host.sh("cat /etc/kubernetes/pki/ca.crt") + "\n")) {
        let [kind, namespace, name] = [&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]];
        cluster.wait(&format!("-n {namespace} {kind}/{name}"), |found| {
            found["data"] == object["data"] && found["kind"] == *kind
        });
    }
    let first = controllers::first_node_ranges("10.244.0.0/16".parse().expect("a subnet"), Subnets::SERVICES);
    cluster.wait("node/cp1", |node| node["spec"]["podCIDRs"] == json!(first.as_ref().expect("a range")));
}

fn without_chance(mut object: Value) -> Value {
    for field in ["/status", "/metadata/uid", "/metadata/resourceVersion", "/metadata/creationTimestamp"] {
        object.pointer_mut(field).map(Value::take);
    }
    if let Some(taints) = object.pointer_mut("/spec/taints").and_then(Value::as_array_mut) {
        taints.retain(|taint| taint["key"] != "node.kubernetes.io/not-ready");
    }
    let name = object["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    // The token that owns the uploaded certificates is the only one that the configuration does not name.
    let is_owner = name.starts_with("bootstrap-token-") && !name.ends_with("first1") && !name.ends_with("second");
    if is_owner {
        object["metadata"]["name"] = "the owner".into();
    }
    if name == "kubeadm-certs" {
        for field in ["name", "uid"] {
            object["metadata"]["ownerReferences"][0][field].take();
        }
    }
    for (key, value) in object.get_mut("data").and_then(Value::as_object_mut).into_iter().flatten() {
        if name == "kubeadm-certs" || key.starts_with("jws-") || is_owner && key != "description" {
            *value = "present".into();
        }
    }
    object
}

/// Both tools work on one cluster, so even the times must agree.
fn compare_tokens(host: &Host, comparison: &mut Comparison) {
    let certificate_key = format!("--print-join-command --certificate-key {}", "ab".repeat(32));
    for flags in [
        "--print-join-command --description 'a \"b\" c' --groups system:bootstrappers:a,system:bootstrappers:b",
        "--usages authentication --v=5",
        &certificate_key,
    ] {
        let made = both(|tool| {
            let printed = host.sh(&format!("{tool} token create third3.0123456789abcdef --ttl 0 {flags} | tail -1"));
            let secret = Cluster::on(host).get("-n kube-system secret/bootstrap-token-third3");
            let listed = host.sh(&format!("{tool} token list | grep third3"));
            json!({
                "printed": printed.trim_start_matches(tool).split_whitespace().collect::<Vec<_>>(),
                "secret": [secret["type"], secret["data"]],
                "listed": listed.split_whitespace().collect::<Vec<_>>(),
                "deleted": host.sh(&format!("{tool} token --kubeconfig /etc/kubernetes/admin.conf delete third3")),
                "deleted again": host.run(&format!("{tool} token delete third3")).code,
            })
        });
        comparison.compare(&format!("token create {flags}"), &made);
    }
    for list in ["-o yaml", "-o json | jq -s"] {
        comparison.compare(list, &both(|tool| meaning::of_text(&host.sh(&format!("{tool} token list {list}")))));
    }
    let words = |tool| host.sh(&format!("{tool} token list")).split_whitespace().collect();
    comparison.compare("token list", &both(words));
}
