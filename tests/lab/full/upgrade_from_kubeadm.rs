//! A cluster that kubeadm made, with the stock kubelet.

use serde_json::Value;

use crate::harness::{Cluster, FOR_KUBEADM, Host, KUBECTL, LENIENT, Lab, Pod, is_ready, with_other_network};
use crate::upgrade::{APPLY, BUNDLE, plan, wait_until_upgraded};

const NEW_KUBEADM: &str = "/var/lib/1.34.3/bin/kubeadm";
const API_SERVER: &str = "-n kube-system pod/kube-apiserver-cp1";

fn install_new_kubelet(host: &Host) {
    host.sh("ln -sf /var/lib/1.34.3/bin/kubelet /usr/local/bin/; systemctl restart kubelet");
}

/// Each row's component, node and versions. kubeadm lists itself, drops a `v`, and overlooks the tags that are pinned.
fn rows(plan: &Value) -> Vec<String> {
    let components = plan["availableUpgrades"][0]["components"].as_array().into_iter().flatten();
    let row = |row: &Value| {
        let new = if row["name"] == "etcd" || row["name"] == "CoreDNS" { &Value::Null } else { &row["newVersion"] };
        format!("{} {} {} {new}", row["name"], row["nodeName"], row["currentVersion"].to_string().replace('v', ""))
    };
    let mut rows: Vec<_> = components.filter(|row| row["name"] != "kubeadm").map(row).collect();
    rows.sort();
    rows
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_cluster_that_kubeadm_made_is_planned_alike_and_upgraded() {
    let lab = Lab::new();
    let [control, worker] = [("cp1", 1), ("w1", 2)]
        .map(|(name, number)| with_other_network(lab.host_to_upgrade(name, number, FOR_KUBEADM), number));
    control.sh(&format!("kubeadm init --config /root/cluster.yaml {LENIENT}"));
    let join = control.sh("kubeadm token create --print-join-command");
    worker.sh(&format!("{join} --node-name renamed {LENIENT}"));
    let cluster = Cluster::on(&control);
    let namespace = cluster.namespace("kept");
    let running = namespace.running(&Pod::server("web").on("renamed"))["containerStatuses"][0]["containerID"].take();
    for component in ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"] {
        cluster.wait(&format!("-n kube-system pod/{component}-cp1"), is_ready);
    }

    let theirs =
        format!("{NEW_KUBEADM} upgrade plan v1.34.3 -o json --ignore-preflight-errors=all | sed -n '/^{{/,$p'");
    let theirs: Value = serde_json::from_str(&control.sh(&theirs)).expect("kubeadm's plan");
    let ours = plan(&control, "v1.34.3");
    assert_eq!((rows(&ours).len(), rows(&ours)), (8, rows(&theirs)));
    for field in ["apiVersion", "kind", "configVersions"] {
        assert_eq!(ours[field], theirs[field]);
    }

    control.sh(
        "sed -i 's/^    - kube-scheduler$/&\\n    - --profiling=false/' /etc/kubernetes/manifests/kube-scheduler.yaml",
    );
    let diff = control.sh("nodectl upgrade diff v1.34.3 -c 0");
    assert!(
        diff.contains("-    - --profiling=false\n")
            && diff.contains("+    image: registry.k8s.io/kube-scheduler:v1.34.3")
    );
    assert!(!diff.contains("creationTimestamp"), "{diff}");
    let applied = control.run(APPLY);
    assert_eq!(applied.stderr.matches("will lose").collect::<Vec<_>>().len(), 1, "{applied:?}");
    assert!(applied.stderr.contains("kube-scheduler will lose its present --profiling"), "{applied:?}");
    assert!(applied.success().contains("Install the kubelet v1.34.3 on cp1"));
    assert!(worker.sh(&format!("nodectl upgrade node {BUNDLE}")).contains("on renamed"));
    // The new kubelet gives the static pods other uids, and so restarts them.
    let before = cluster.get(API_SERVER)["metadata"]["uid"].take();
    for host in [&control, &worker] {
        assert_eq!((host.agents(), host.has("/var/lib/nodectl/node.json")), (String::new(), false));
        install_new_kubelet(host);
    }
    // The mirror pod is replaced first, through the API server that is about to end.
    let new_and_running = format!(".metadata.uid != {before} and .status.containerStatuses[0].state.running != null");
    control.until(&format!("set -o pipefail; {KUBECTL} get {API_SERVER} -o json | jq -e '{new_and_running}'"));
    wait_until_upgraded(&cluster);
    assert_eq!(namespace.wait("pod/web", is_ready)["status"]["containerStatuses"][0]["containerID"], running);
    // kubeadm can carry on from here.
    worker.sh(&format!("{NEW_KUBEADM} upgrade node {LENIENT}"));
    control.sh(&format!("{NEW_KUBEADM} upgrade diff v1.34.3"));
}
