//! Clusters with nodes of both nodectl and kubeadm.

use crate::harness::{Cluster, FOR_KUBEADM, Host, INIT, LENIENT, Lab, Pod, Trait, is_ready, with_other_network};

/// Joins a control plane and a worker with `joiner` to the cluster that `founder` made, and takes the former out again.
fn grow(lab: &Lab, control: &Host, founder: &str, joiner: &str, traits: &[Trait]) {
    let cluster = Cluster::on(control);
    let [cp2, w1] =
        [("cp2", 2), ("w1", 3)].map(|(name, number)| with_other_network(lab.host(name, number, traits), number));
    let upload = format!("{founder} init phase upload-certs --upload-certs --config /root/cluster.yaml");
    let key = control.sh(&format!("set -o pipefail; {upload} | tail -1"));
    let join = control.sh(&format!("{founder} token create --print-join-command")).replacen(founder, joiner, 1);
    cp2.sh(&format!("{join} --control-plane --certificate-key {key} {LENIENT}"));
    w1.sh(&format!("{join} {LENIENT}"));

    assert_eq!(control.etcd_members(), ["cp1", "cp2"]);
    cluster.wait("-n kube-system pod/kube-apiserver-cp2", is_ready);
    let namespace = cluster.namespace("mixed");
    for node in ["cp1", "cp2", "w1"] {
        cluster.wait(&format!("node/{node}"), is_ready);
        assert_eq!(namespace.output(&Pod::new(node, "hostname").on(node)), node);
    }
    cp2.sh(&format!("{joiner} reset --force"));
    assert_eq!(control.etcd_members(), ["cp1"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn nodectl_joins_a_cluster_that_kubeadm_made() {
    let lab = Lab::new();
    let control = with_other_network(lab.host("cp1", 1, FOR_KUBEADM), 1);
    control.sh(&format!("kubeadm init --config /root/cluster.yaml {LENIENT}"));
    grow(&lab, &control, "kubeadm", "nodectl", &[]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn kubeadm_joins_a_cluster_that_nodectl_made() {
    let lab = Lab::new();
    let control = with_other_network(lab.host("cp1", 1, &[]), 1);
    control.sh(&format!("{INIT} --pod-network=none"));
    grow(&lab, &control, "nodectl", "kubeadm", FOR_KUBEADM);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_control_plane_with_the_stock_kubelet_gets_the_pod_network() {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, FOR_KUBEADM);
    control.sh(&format!("{INIT} --node-agent=kubelet"));
    let cluster = Cluster::on(&control);
    let node = cluster.get("node/cp1");
    assert!(is_ready(&node) && node["status"]["nodeInfo"]["kubeletVersion"] == "v1.34.3", "{node}");
    cluster.join(&lab.host("w1", 2, &[]));

    let namespace = cluster.namespace("mixed");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web.mixed:8080/").on("w1")), "hello");

    // The node remembers its choice.
    let kubelet = control.sh("pgrep -x kubelet");
    control.sh(INIT);
    assert_eq!(control.sh("pgrep -x kubelet"), kubelet);
}
