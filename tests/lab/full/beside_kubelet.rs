//! Causes, renewal, `doctor` and a restore on a control plane with the stock kubelet.

use super::causes::fails_early;
use crate::harness::{Cluster, FOR_KUBEADM, INIT, KUBECTL, Lab, Pod};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_control_plane_with_the_stock_kubelet_is_looked_after_too() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, FOR_KUBEADM);
    let init = format!("{INIT} --node-agent=kubelet");
    host.configure("  taints: []", "  taints: []\n  kubeletExtraArgs: [{name: no-such-flag, value: '1'}]");
    fails_early(&host, &init, &["the node agent keeps exiting", "unknown flag: --no-such-flag"]);
    host.configure("no-such-flag", "v");
    host.sh(&init);
    host.until("nodectl doctor");

    let (cluster, scheduler) = (Cluster::on(&host), || host.until("pgrep -x kube-scheduler"));
    host.sh("nodectl etcd snapshot /root/cluster.tar");
    cluster.kubectl("create configmap too-late");
    host.sh("nodectl etcd restore /root/cluster.tar --yes");
    assert!(cluster.get("configmap/too-late").is_null());

    let first = scheduler();
    host.configure("networking:", "certificateValidityPeriod: 100s\nnetworking:");
    host.sh("nodectl certs renew scheduler.conf --config /root/cluster.yaml");
    host.until(&format!("{KUBECTL} get events --field-selector reason=CertificatesRenewed | grep scheduler.conf"));
    assert_ne!(scheduler(), first);
    assert_eq!(cluster.namespace("later").output(&Pod::new("p", "echo hello")), "hello");
}
