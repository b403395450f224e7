//! Links that drop pods' addresses or large packets, and what `doctor --network` says of them.

use serde_json::{Value, json};

use crate::harness::{Cluster, Host, Lab, Outcome, Trait, eventually};
use crate::pod_network::{assert_connected, assert_families, deny_all, device_towards};

const SPOOFED: &str = "PREROUTING -i eth0 -s 10.244.0.0/16 -j DROP";

#[track_caller]
fn doctor_says(host: &Host, is_healthy: bool, words: &[&str]) {
    let is_it = |told: &Outcome| told.succeeded() == is_healthy && words.iter().all(|it| told.stdout.contains(it));
    eventually("doctor says so", || host.run("nodectl doctor --network"), is_it);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn dual_stack() {
    let routers = ["172.30.0.254", "fd30::254"];
    assert_families(Trait::DualStack, "10.244.0.0/16,fd44::/56", "10.96.0.0/12,fd96::/112", &routers);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn ipv6_only() {
    assert_families(Trait::Ipv6Only, "fd44::/56", "fd96::/112", &["fd30::254"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_path_follows_the_link_or_the_setting_and_doctor_names_what_fails() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[Trait::Systemd]));
    for host in [&control, &worker] {
        host.sh(&format!("iptables -t raw -A {SPOOFED}; iptables -A FORWARD -j REJECT; rm -r /opt/cni"));
    }
    let cluster = Cluster::init(&control);
    cluster.join(&worker);
    let paths_are = |device: &str, stage: &str| {
        for (host, far) in [(&control, "10.244.1.9"), (&worker, "10.244.0.9")] {
            eventually("the path is taken", || device_towards(host, far), |found| found == device);
        }
        assert_connected(&cluster.namespace(stage), &control, &worker);
    };
    paths_are("nodectl-vxlan", "cloud");
    doctor_says(
        &worker,
        true,
        &["1450 bytes reach all 1: 1 by the tunnel, and 1 as far as a pod", "TCP port 443", "UDP port 53"],
    );

    for (rule, words) in [
        ("INPUT -p udp --dport 4789 -j DROP", "no packet reaches 10.244.1.0/24 on w1 by the tunnel, UDP port 4789"),
        (
            "INPUT -p udp -m length --length 1400:9000 -j DROP",
            "on w1 by the tunnel, UDP port 4789, and those of 1450 bytes do not",
        ),
        ("FORWARD -p icmp -j DROP", "and not its pod cloud/cp1-to-w1"),
    ] {
        worker.sh(&format!("iptables -I {rule}"));
        doctor_says(&control, false, &[words]);
        worker.sh(&format!("iptables -D {rule}"));
    }
    worker.sh("iptables -t mangle -A FORWARD ! -p icmp -j DROP");
    doctor_says(
        &worker,
        false,
        &["cannot reach the Service kubernetes at 10.96.0.1, TCP port 443", "from 10.96.0.10, UDP port 53"],
    );
    worker.sh("iptables -t mangle -F FORWARD; ! grep -r doctor /var/lib/cni/networks /run/nodectl/pod-network/*.json");

    control.sh("nodectl config apply --pod-network-paths=direct --yes");
    doctor_says(&control, false, &["no packet reaches 10.244.1.0/24 on w1 directly", "--pod-network-paths=auto"]);
    control.sh(&format!("nodectl config apply --pod-network-paths=auto --yes; iptables -t raw -D {SPOOFED}"));
    paths_are("nodectl-vxlan", "one-way");
    worker.sh(&format!("iptables -t raw -D {SPOOFED}"));
    paths_are("eth0", "mended");
    worker.sh(&format!("iptables -t raw -A {SPOOFED}"));
    paths_are("nodectl-vxlan", "broken-again");
    worker.sh(&format!("iptables -t raw -D {SPOOFED}"));
    control.sh("nodectl config apply --pod-network-paths=tunnel --yes");
    paths_are("nodectl-vxlan", "forced");

    assert_a_block_judges_a_node_by_its_own_address(&cluster);
    assert_only_its_own_is_a_nodes_to_publish(&cluster, &worker);

    cluster.kubectl("delete namespace nodectl-network");
    cluster.wait("node/w1", |node| node["metadata"]["labels"]["nodectl/pod-network"].is_null());
    paths_are("eth0", "unpublished");
    control.sh("nodectl config apply --yes");
    paths_are("nodectl-vxlan", "repaired");
    cluster.kubectl("delete pods -A --field-selector spec.nodeName=w1 --wait=false");
    worker.sh("nodectl reset --force; [[ -z $(find /opt/cni /var/lib/nodectl /run/nodectl/pod-network ! -type d 2>/dev/null) ]]");
    cluster.kubectl("delete node w1");
    cluster.wait("-n nodectl-network configmap/w1", Value::is_null);
    control.until("[[ -z $(ip route show proto 110) ]]");
}

fn assert_only_its_own_is_a_nodes_to_publish(cluster: &Cluster, worker: &Host) {
    cluster.wait("node/w1", |node| node["metadata"]["labels"]["nodectl/pod-network"] == "published");
    for (name, change, words) in [
        ("cp1", r#"{"data": {"addresses": "172.30.0.2"}}"#, "only its own name"),
        ("w1", r#"{"data": {"podCIDRs": "10.244.0.0/24"}}"#, "cannot change"),
        ("w1", r#"{"metadata": {"ownerReferences": null}}"#, "must go when its Node does"),
    ] {
        // kubectl would first read the object, which a node may not.
        let told = worker.sh(&format!(
            "curl -sk -E /var/lib/kubelet/pki/kubelet-client-current.pem -X PATCH -d '{change}' \
               -H 'Content-Type: application/merge-patch+json' \
               https://172.30.0.1:6443/api/v1/namespaces/nodectl-network/configmaps/{name}"
        ));
        assert!(told.contains(words), "{told}");
    }
}

/// In the tunnel, cp1 is 10.244.0.0.
fn assert_a_block_judges_a_node_by_its_own_address(cluster: &Cluster) {
    let namespace = cluster.namespace("blocks");
    let fetch = format!("curl -fsS -m 2 http://{}/", namespace.serve("web", "w1")[0]);
    namespace.apply(&deny_all());
    for (block, passes) in [
        (json!({"cidr": "172.30.0.1/32"}), true),
        (json!({"cidr": "0.0.0.0/0", "except": ["172.30.0.0/24"]}), false),
        (json!({"cidr": "0.0.0.0/0"}), true),
    ] {
        let patch = json!({"spec": {"ingress": [{"from": [{"ipBlock": block}]}]}});
        namespace.kubectl(&format!("patch networkpolicy deny-all --type merge -p '{patch}'"));
        eventually("the block decides", || cluster.control.run(&fetch).succeeded(), |seen| *seen == passes);
    }
    namespace.kubectl("delete networkpolicy deny-all");
}
