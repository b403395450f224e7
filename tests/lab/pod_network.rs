//! The built-in pod network. Hosts filter reverse paths strictly, and the router knows no route to any pod.

use std::net::{IpAddr, SocketAddr};

use serde_json::{Value, json};

use crate::harness::{Cluster, Host, KUBECTL, Lab, Namespace, Pod, Trait, eventually, shared};

fn url(address: &str, path: &str) -> String {
    format!("http://{}/{path}", SocketAddr::new(address.parse().expect("an address"), 80))
}

/// A pod on `from` reaches one on `to`: by its Service's name, and at each address, under its own address and with
/// packets of full size. So does the host `from`.
pub fn assert_connected(namespace: &Namespace, from: &Host, to: &Host) -> Vec<String> {
    let web = format!("{}-to-{}", from.name, to.name);
    let addresses = namespace.serve(&web, &to.name);
    let by_name = Pod::client(&format!("{web}-by-name"), &format!("http://{web}:8080/"));
    assert_eq!(namespace.output(&by_name.on(&from.name)), "hello");

    for (index, address) in addresses.iter().enumerate() {
        let (name, peer, large) = (format!("{web}-{index}"), url(address, "cgi-bin/peer"), url(address, "large"));
        let script = format!("timeout 60 wget -qO- '{peer}'; timeout 60 wget -qO- '{large}' | wc -c");
        let own = namespace.ended(&Pod::new(&name, &script).on(&from.name))["podIPs"][index]["ip"].take();
        assert_eq!(
            namespace.kubectl(&format!("logs {name}")),
            format!("{}\n1000000", own.as_str().unwrap_or_default())
        );
        assert_eq!(from.sh(&format!("curl -fsS -m 60 '{}'", url(address, ""))), "hello");
    }
    addresses
}

pub fn device_towards(host: &Host, address: &str) -> String {
    host.sh(&format!("ip -json route get {address} | jq -r '.[0].dev'"))
}

/// The router answers only if the pod's address was replaced by its node's.
fn assert_masqueraded(namespace: &Namespace, node: &str, router: &str) {
    let ping = Pod::new(&format!("ping-{}", router.replace(['.', ':'], "x")), &format!("ping -c 1 -W 30 {router}"));
    assert_eq!(namespace.ended(&ping.on(node))["phase"], "Succeeded");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn nodes_on_one_link_route_directly() {
    let shared = shared();
    let control = &shared.cluster.control;
    let addresses = assert_connected(&shared.namespace("one-link"), control, &shared.near);
    eventually("the path is direct", || device_towards(control, &addresses[0]), |device| device == "eth0");
    shared.near.until("nodectl doctor --network");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn nodes_across_a_router_use_the_tunnel() {
    let shared = shared();
    let namespace = shared.namespace("across-a-router");
    for (from, to) in [(&shared.near, &shared.far), (&shared.far, &shared.near)] {
        let address = &assert_connected(&namespace, from, to)[0];
        assert_eq!(device_towards(from, address), "nodectl-vxlan");
        assert_eq!(from.sh(&format!("curl -fsS -m 60 --interface {} {}", from.address, url(address, ""))), "hello");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_service_answers_on_its_own_node_and_to_its_own_pod() {
    let shared = shared();
    let namespace = shared.namespace("one-node");
    assert_connected(&namespace, &shared.near, &shared.near);

    namespace.kubectl("create service clusterip mirror --tcp=8080:80");
    let script = "echo me > /tmp/index.html; httpd -h /tmp; until timeout 5 wget -qO- http://mirror.one-node:8080/; do sleep 0.5; done 2>/dev/null";
    assert_eq!(namespace.output(&Pod::new("mirror", script).on("w1")), "me");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn what_leaves_the_cluster_is_masqueraded_and_host_ports_lead_in() {
    let shared = shared();
    let namespace = shared.namespace("outside");
    assert_masqueraded(&namespace, "w1", "172.30.0.254");
    let host_port = json!({ "ports": [{ "containerPort": 80, "hostPort": 8080 }] });
    namespace.running(&Pod::server("web").on("w1").container(host_port));
    assert_eq!(shared.far.sh(&format!("curl -fsS -m 60 http://{}:8080/", shared.near.address)), "hello");
}

pub fn deny_all() -> Value {
    let spec = json!({ "podSelector": {}, "policyTypes": ["Ingress", "Egress"] });
    json!({ "apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": { "name": "deny-all" }, "spec": spec })
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_policy_closes_a_pod_from_its_first_packet_but_not_to_its_probes() {
    let shared = shared();
    let namespace = shared.namespace("policies");
    namespace.apply(&deny_all());
    let web = url(&namespace.serve("web", "w1")[0], "");
    let fetch = |name| Pod::new(name, &format!("timeout 3 wget -qO- {web} 2>/dev/null || echo closed"));
    assert_eq!(namespace.output(&fetch("stranger").on("w1")), "closed");

    let mut open = deny_all();
    let (web_pod, friends) = (
        json!({ "matchLabels": { "app": "web" } }),
        json!([{ "podSelector": { "matchLabels": { "app": "friend" } } }]),
    );
    open["metadata"]["name"] = "to-web".into();
    open["spec"]["egress"] = json!([{ "to": [{ "podSelector": web_pod }], "ports": [{ "port": 80 }] }]);
    open["spec"]["ingress"] = json!([{ "from": friends }]);
    namespace.apply(&open);
    assert_eq!(namespace.output(&Pod::client("friend", &web).on("w2")), "hello");
    assert_eq!(namespace.output(&fetch("other").on("w2")), "closed");
    namespace.kubectl("delete networkpolicies --all");
}

/// Three nodes, one behind the router, with every address family of `pod_subnet` working between them.
pub fn assert_families(family: Trait, pod_subnet: &str, service_subnet: &str, routers: &[&str]) {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[family]);
    let (near, far) = (lab.host("w1", 2, &[family]), lab.host("w2", 3, &[family, Trait::Routed]));
    for host in [&control, &far] {
        host.sh("rm -r /opt/cni");
    }
    control.configure("172.30.0.1:6443", &format!("'{}'", SocketAddr::new(control.address, 6443)));
    control.configure("10.244.0.0/16", &format!("{pod_subnet}\n  serviceSubnet: {service_subnet}"));
    let cluster = Cluster::init(&control);
    cluster.join(&near);
    cluster.join(&far);

    let namespace = cluster.namespace("families");
    for to in [&near, &far] {
        let addresses = assert_connected(&namespace, &control, to);
        let is_ipv6 = |address: &str| address.parse::<IpAddr>().expect("an address").is_ipv6();
        assert!(addresses.iter().map(|it| is_ipv6(it)).eq(routers.iter().map(|it| is_ipv6(it))), "{addresses:?}");
    }
    for router in routers {
        assert_masqueraded(&namespace, "w1", router);
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_call_to_the_api_that_precedes_kube_proxy_goes_through() {
    let lab = Lab::new();
    let cluster = Cluster::init(&lab.host("cp1", 1, &[]));
    let confined = json!({ "spec": { "template": { "spec": { "nodeSelector": { "proxy": "yes" } } } } });
    cluster.kubectl(&format!("-n kube-system patch daemonset/kube-proxy -p '{confined}'"));
    let worker = lab.host("w1", 2, &[]);
    cluster.join(&worker);
    // kube-proxy would write the same rule.
    worker.until("iptables -S KUBE-FIREWALL | grep DROP && iptables -C INPUT -j KUBE-FIREWALL");

    let namespace = cluster.namespace("early");
    namespace.running(&Pod::new("caller", "printf 'GET / HTTP/1.0\\r\\n\\r\\n' | nc 10.96.0.1 443").on("w1"));
    cluster.control.until(&format!("{KUBECTL} -n early exec caller -- netstat -tn | grep SYN_SENT"));
    cluster.kubectl("label node/w1 proxy=yes");
    namespace.wait("pod/caller", |pod| pod["status"]["phase"] != "Running");
    assert!(namespace.kubectl("logs caller").starts_with("HTTP/1.0 400"));
}
