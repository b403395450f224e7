//! How a pod finds others by name, and is found at its node's ports.

use serde_json::json;

use super::{await_phase, container, pod, pod_of, text};
use crate::harness::{is_ready, shared};

/// `address NAME` prints what the name resolves to, as soon as it does.
const ADDRESS: &str = "address() {
  until ping -c 1 -W 1 $1 2>/dev/null | grep '^PING' | cut -d'(' -f2 | cut -d')' -f1 | grep .; do sleep 0.5; done
}";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn names_resolve_and_a_host_port_is_shared_by_address_and_protocol() {
    let (shared, namespace) = (shared(), shared().namespace("finding"));
    let node = shared.near.address;
    let port = |address: String, protocol: &str| {
        let port = json!({ "containerPort": 80, "hostPort": 8321, "hostIP": address, "protocol": protocol });
        json!({ "ports": [port] })
    };
    let serve = "hostname > /tmp/index.html; exec httpd -f -h /tmp";
    // Nothing in the image listens on UDP, but the kernel counts a datagram that finds no listener.
    let count = "until awk '/^Udp: [0-9]/ { exit !$3 }' /proc/net/snmp; do sleep 0.5; done";
    namespace.start(&pod("inner", serve).container(port("127.0.0.1".into(), "TCP")));
    namespace.start(&pod("datagram", count).container(port(node.to_string(), "UDP")));

    namespace.kubectl("create service clusterip set --clusterip=None");
    let own_hosts = json!({ "volumeMounts": [{ "name": "hosts", "mountPath": "/etc/hosts" }] });
    let containers =
        [container("main", serve, port(node.to_string(), "TCP")), container("own", "sleep 600", own_hosts)];
    shared.near.write("/var/lib/own-hosts", "192.0.2.7 mine\n");
    let volumes = json!([{ "name": "hosts", "hostPath": { "path": "/var/lib/own-hosts" } }]);
    let named = pod_of("set", &containers).spec(json!({ "hostname": "db", "subdomain": "set", "volumes": volumes }));
    let status = namespace.running(&named);
    let (own, full) = (text(&status["podIP"]), "db.set.finding.svc.cluster.local");
    let hosts = namespace.kubectl("exec set -c main -- cat /etc/hosts");
    assert!(hosts.starts_with("# Kubernetes-managed hosts file.\n"), "{hosts}");
    assert!(hosts.ends_with(&format!("{own}\t{full}\tdb")), "{hosts}");
    assert_eq!(namespace.kubectl("exec set -c own -- cat /etc/hosts"), "192.0.2.7 mine");

    assert_eq!(shared.near.until("curl -fsm 5 http://127.0.0.1:8321/"), "inner");
    assert_eq!(shared.cluster.control.until(&format!("curl -fsm 5 http://{node}:8321/")), "db");
    namespace.wait("pod/datagram", |pod| {
        shared.cluster.control.run(&format!("echo > /dev/udp/{node}/8321"));
        pod["status"]["phase"] == "Succeeded"
    });

    // The cluster's DNS server is a pod that answers on UDP at its own address.
    let servers = shared.cluster.wait("-n kube-system pods -l k8s-app=kube-dns", |list| is_ready(&list["items"][0]));
    let server = text(&servers["items"][0]["status"]["podIP"]);
    let ask = format!("nslookup -type=a kubernetes.default.svc.cluster.local {server} | grep -o 10.96.0.1");
    assert_eq!(namespace.kubectl(&format!("exec set -c main -- sh -c '{ask}'")), "10.96.0.1");
    let script = format!(
        "{ADDRESS}
         head -n 1 /etc/hosts; tail -n 1 /etc/hosts; {ask}
         for name in kubernetes.default kubernetes.default.svc set set.finding db.set {full}; do address $name; done"
    );
    namespace.start(&pod("on-host", &script).spec(json!({
        "hostNetwork": true,
        "dnsPolicy": "ClusterFirstWithHostNet",
        "hostAliases": [{ "ip": "192.0.2.9", "hostnames": ["a.test", "b.test"] }],
    })));
    await_phase(&namespace, "on-host", "Succeeded");
    let (heading, api) = ("# Kubernetes-managed hosts file (host network).", "10.96.0.1");
    let expected = [heading, "192.0.2.9\ta.test\tb.test", api, api, api, own, own, own, own];
    assert_eq!(namespace.kubectl("logs on-host"), expected.join("\n"));
}
