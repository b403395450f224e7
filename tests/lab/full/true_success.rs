//! Commands that could exit 0, and leave a cluster that does not work.

use serde_json::Value;

use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Pod, Trait, is_ready};

const MANIFESTS: &str = "/etc/kubernetes/manifests";

fn add_api_server_flag(cluster: &Cluster, name: &str, value: &str) {
    let flags = format!("extraArgs: [{{name: {name}, value: \\\"{value}\\\"}}]");
    let edit = format!(r#".data.ClusterConfiguration |= sub("apiServer: {{}}\n"; "") + "apiServer: {{{flags}}}\n""#);
    cluster.kubectl(&format!(
        "-n kube-system get configmap kubeadm-config -o json | jq '{edit}' | {KUBECTL} replace -f -"
    ));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_api_server_that_admits_nobody_anonymous_is_ready_and_can_be_joined() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[]));
    control.configure("networking:", "apiServer: {extraArgs: [{name: anonymous-auth, value: 'false'}]}\nnetworking:");
    let printed = control.sh(INIT);
    assert!(printed.contains("first copy /etc/kubernetes/pki/ca.crt"), "{printed}");
    let cluster = Cluster::on(&control);
    // Its start-up probe has passed, and so will not kill it.
    cluster.wait("-n kube-system pod/kube-apiserver-cp1", is_ready);

    let join = printed.lines().next_back().expect("a join command");
    worker.run(join).refusal(&["admits nobody anonymous", "/etc/kubernetes/pki/ca.crt"]);
    control.copy("/etc/kubernetes/pki", "front-proxy-ca.crt", &worker, "/etc/kubernetes/pki");
    worker.run(&format!("mv /etc/kubernetes/pki/{{front-proxy-,}}ca.crt; {join}")).refusal(&["does not match"]);
    control.copy("/etc/kubernetes/pki", "ca.crt", &worker, "/etc/kubernetes/pki");
    worker.sh(join);
    assert_eq!(cluster.namespace("closed").output(&Pod::new("p", "echo hello").on("w1")), "hello");

    // A 401 must not pass for health.
    control.sh("nodectl doctor; kill -STOP $(pgrep -x etcd)");
    control.until("nodectl doctor | grep 'kube-apiserver is not healthy'");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_upgrade_names_a_copied_manifest_and_returns_with_the_control_plane_whole() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    // So brief that any restart of the API server costs the lease.
    let lease = "[{name: leader-elect-renew-deadline, value: 3s}, {name: leader-elect-retry-period, value: 1s}]";
    host.configure("networking:", &format!("scheduler: {{extraArgs: {lease}}}\nnetworking:"));
    let cluster = Cluster::init(&host);
    host.sh(&format!("cp {MANIFESTS}/kube-scheduler{{,-old}}.yaml; cp {MANIFESTS}/etcd.yaml{{,.bak}}"));
    for command in ["nodectl upgrade apply v1.34.3 --yes", "nodectl upgrade node", INIT] {
        assert!(!host.run(command).refusal(&["DuplicateManifest", "kube-scheduler-old.yaml"]).contains(".bak"));
    }
    let examined = host.run("nodectl doctor");
    assert!(!examined.succeeded() && examined.stdout.contains("kube-scheduler-old.yaml"), "{examined:?}");
    host.sh(&format!("rm {MANIFESTS}/kube-scheduler-old.yaml"));

    let scheduler = host.sh("pgrep -x kube-scheduler");
    add_api_server_flag(&cluster, "event-ttl", "2h");
    host.sh("nodectl upgrade node; nodectl doctor");
    assert_ne!(host.sh("pgrep -x kube-scheduler"), scheduler, "the scheduler was never in danger");
}

fn internal_address(cluster: &Cluster, node: &str) -> Value {
    cluster.get(&format!("node/{node}"))["status"]["addresses"][0]["address"].take()
}

/// As under VirtualBox: every machine has the same address on the link of its default route.
fn behind_nat(host: Host) -> Host {
    host.sh("ip link add nat type bridge; ip address add 10.0.2.15/24 dev nat; ip link set nat up
             ip route replace default via 10.0.2.2 dev nat");
    host
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_node_has_the_address_at_which_the_cluster_reaches_it_unless_told_otherwise() {
    let lab = Lab::new();
    let (control, worker) = (behind_nat(lab.host("cp1", 1, &[])), behind_nat(lab.host("w1", 2, &[Trait::Systemd])));
    let init = format!("{INIT} --apiserver-advertise-address 172.30.0.1");
    control.sh(&init);
    let cluster = Cluster::on(&control);
    let join = cluster.join_command();
    worker.sh(&join);
    let namespace = cluster.namespace("reached");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/").on("w1")), "hello");
    control.sh(&format!("{init}; nodectl upgrade node"));
    worker.sh(&format!("{join}; nodectl upgrade node"));
    assert_eq!(["cp1", "w1"].map(|node| internal_address(&cluster, node)), ["172.30.0.1", "172.30.0.2"]);

    let other = lab.host("other", 3, &[]);
    other.sh("ip address add 172.30.0.33/24 dev eth0");
    other.write("/etc/sysconfig/kubelet", "KUBELET_EXTRA_ARGS=--max-pods=many\n");
    other.run(&join).refusal(&["/etc/sysconfig/kubelet", "max-pods"]);
    let flags = "--node-ip=172.30.0.33 \\\r\n  --node-labels=rack=a --hostname-override=w2";
    other.write("/etc/sysconfig/kubelet", &format!("# Ours\r\nKUBELET_EXTRA_ARGS=\"{flags}\"\r\n"));
    other.run(&format!("{join} --node-name w3")).refusal(&["names this node w2"]);
    other.sh(&join);
    assert_eq!(internal_address(&cluster, "w2"), "172.30.0.33");
    assert_eq!(cluster.get("node/w2")["metadata"]["labels"]["rack"], "a");

    worker.write("/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--max-pods=33 --node-labels=rack=b");
    let is_edited =
        |node: &Value| node["status"]["capacity"]["pods"] == "33" && node["metadata"]["labels"]["rack"] == "b";
    cluster.wait("node/w1", is_edited);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_range_that_overlaps_is_named_and_the_default_one_moves() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[]));
    let untouched = control.fingerprint();
    for (flags, words) in [
        ("--pod-network-cidr 172.30.0.0/16", "pod subnet 172.30.0.0/16 overlaps the address 172.30.0.1 on eth0"),
        ("--service-cidr 172.30.0.128/25", "service subnet 172.30.0.128/25 overlaps the gateway 172.30.0.254"),
        ("--service-cidr 10.244.0.0/20", "pod subnet 10.244.0.0/16 overlaps the service subnet 10.244.0.0/20"),
    ] {
        control.run(&format!("{INIT} {flags}")).refusal(&["SubnetOverlap", words]);
    }
    assert_eq!(control.fingerprint(), untouched);

    control.configure("podSubnet: 10.244.0.0/16", "serviceSubnet: 10.244.0.0/20");
    control.sh("ip route add 10.245.8.0/24 via 172.30.0.254");
    assert!(control.sh(&format!("{INIT} 2>&1")).contains("addresses from 10.246.0.0/16"));
    control.sh(&format!("ip route del 10.245.8.0/24; {INIT}"));
    let cluster = Cluster::on(&control);

    let join = cluster.join_command();
    worker.sh("ip link add second type bridge; ip address add 10.246.9.1/24 dev second; ip link set second up");
    worker.run(&join).refusal(&["overlaps the address 10.246.9.1 on second"]);
    worker.run(&format!("ip link set second down name cni0; {join}")).refusal(&["`ip link delete cni0`"]);
    let joined = worker.run(&format!("ip link delete cni0; ip route add 10.0.0.0/8 via 172.30.0.254; {join}"));
    assert!(joined.succeeded() && joined.stderr.contains("overlaps the route to 10.0.0.0/8"), "{joined:?}");
    let namespace = cluster.namespace("moved");
    assert!(namespace.serve("web", "cp1")[0].starts_with("10.246.0."));
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/").on("w1")), "hello");

    for host in [&control, &worker] {
        host.sh("nodectl doctor; ip address add 10.246.200.1/24 dev eth0");
        let examined = host.run("nodectl doctor");
        assert!(!examined.succeeded() && examined.stdout.contains("overlaps the address 10.246.200.1"), "{examined:?}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_kubeadm_has_in_1_37_works() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.sh("nodectl init phase certs all --config /root/cluster.yaml --kubernetes-version v1.37.2");
    host.write("/root/patches/kubeproxydaemonset.yaml", "spec: {template: {metadata: {labels: {patched: one}}}}");
    host.sh(&format!("{INIT} --patches /root/patches --skip-phases certs,bootstrap-token"));
    let subject = host.sh("openssl x509 -noout -subject -in /etc/kubernetes/pki/apiserver-kubelet-client.crt");
    assert_eq!(subject.replace(' ', ""), "subject=CN=kube-apiserver-kubelet-client");
    let cluster = Cluster::on(&host);
    assert_eq!(cluster.namespace("plain").output(&Pod::new("p", "echo hello")), "hello");

    let label =
        || cluster.get("-n kube-system ds/kube-proxy")["spec"]["template"]["metadata"]["labels"]["patched"].take();
    assert_eq!(label(), "one");
    host.sh("sed -i s/one/two/ /root/patches/*; nodectl upgrade node phase addon kube-proxy --patches /root/patches");
    assert_eq!(label(), "two");
}
