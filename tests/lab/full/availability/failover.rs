//! With no address that floats, each node finds another API server by itself.

use serde_json::Value;

use super::control_planes;
use crate::harness::{Cluster, FOR_KUBEADM, Host, INIT, KUBECTL, Lab, Pod, Trait, is_ready};

fn ready_since(cluster: &Cluster, node: &str) -> Value {
    let node = cluster.get(&format!("node/{node}"));
    let mut conditions = node["status"]["conditions"].as_array().into_iter().flatten();
    assert!(is_ready(&node), "{node}");
    conditions.find(|it| it["type"] == "Ready").expect("a condition")["lastTransitionTime"].clone()
}

/// A new Service answers on a host only if its agent has run the pod, and its kube-proxy has heard of both.
fn serves_anew(cluster: &Cluster, host: &Host, name: &str) {
    let namespace = cluster.namespace(name);
    namespace.serve("web", &host.name);
    let address = namespace.kubectl("get service web -o jsonpath={.spec.clusterIP}");
    assert_eq!(host.until(&format!("curl -sf -m 2 http://{address}:8080/")), "hello");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn losing_the_first_control_plane_costs_no_worker_its_ready() {
    let lab = Lab::new();
    let [cp1, cp2, cp3] = [1, 2, 3].map(|number| lab.host(&format!("cp{number}"), number, &[Trait::Systemd]));
    let (worker, with_kubelet) = (lab.host("w1", 4, &[Trait::Systemd, Trait::Routed]), lab.host("w2", 5, FOR_KUBEADM));
    // The workers are there first, and have to learn of the other control planes.
    let join = Cluster::init(&cp1).join_command();
    worker.sh(&join);
    with_kubelet.sh(&format!("{join} --node-agent=kubelet"));
    control_planes([&cp1, &cp2, &cp3], INIT);
    let cluster = Cluster::on(&cp2);
    let since = || ["w1", "w2"].map(|node| ready_since(&cluster, node));
    let before = since();

    lab.while_off(&cp1, || {
        // By the time that it has given cp1 up, the controller-manager would have given a silent worker up too.
        cp2.until(&format!("{KUBECTL} --request-timeout 5s get node cp1 | grep NotReady"));
        serves_anew(&cluster, &worker, "first");
        serves_anew(&cluster, &with_kubelet, "second");
        assert_eq!(since(), before);
        let examined = worker.run("nodectl doctor");
        assert!(format!("{examined:?}").contains("172.30.0.1:6443 does not answer, and 172.30.0."), "{examined:?}");

        lab.reboot(&worker);
        serves_anew(&cluster, &worker, "rebooted");
        cp3.sh("nft flush ruleset");
        cp3.until("nft list table inet nodectl-failover");
    });
    for host in [&worker, &with_kubelet, &cp2] {
        host.until("! nft list table inet nodectl-failover");
    }
    let client = Pod::client("client", "http://web.rebooted:8080/").on("w2");
    assert_eq!(cluster.namespace("back").output(&client), "hello");
}
