//! Flannel in place of the built-in network.

use serde_json::json;

use super::{grant, import, own_names, pod_of};
use crate::harness::{Cluster, INIT, Lab, Pod, Trait};

/// What Flannel's own CNI plugin does: it passes the node's range on to `bridge`.
const DELEGATE: &str = r#"until [ -s /flannel/subnet.env ]; do sleep 0.3; done; . /flannel/subnet.env
echo '{"cniVersion": "1.0.0", "name": "cbr0", "plugins": [{"type": "bridge", "isDefaultGateway": true, "mtu": '$FLANNEL_MTU',
  "ipam": {"type": "host-local", "subnet": "'${FLANNEL_SUBNET%.*}'.0/24"}}]}' >/cni/draft; mv /cni/draft /cni/10-flannel.conflist"#;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn pods_on_two_links_reach_each_other_and_a_service() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[Trait::Routed]));
    control.sh(&format!("{INIT} --pod-network=none"));
    let cluster = Cluster::on(&control);
    cluster.join(&worker);
    let namespace = cluster.namespace("flannel");
    grant(&namespace, "flannel", "get,list,watch,patch", "pods,nodes,nodes/status");
    let settings = json!({"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}});
    namespace.kubectl(&format!("create configmap settings --from-literal 'net-conf.json={settings}'"));

    let of_host = |path| json!({"hostPath": {"path": path, "type": "DirectoryOrCreate"}});
    for node in [&control, &worker] {
        import(node, "flannel");
        let on_host = json!({"hostNetwork": true, "nodeName": node.name});
        let arguments = [
            "--ip-masq",
            "--kube-subnet-mgr",
            "--net-config-path=/settings/net-conf.json",
            "--subnet-file=/state/subnet.env",
        ];
        let daemon = pod_of("flannel", &format!("flannel-{}", node.name), &arguments)
            .container(own_names())
            .container(json!({"securityContext": {"capabilities": {"add": ["NET_ADMIN", "NET_RAW"]}}}))
            .volume("settings", json!({"configMap": {"name": "settings"}}))
            .volume("state", of_host("/run/flannel"));
        namespace.start(&daemon.spec(on_host.clone()));
        let delegate = Pod::new(&format!("cni-{}", node.name), DELEGATE).spec(on_host);
        namespace.ended(&delegate.volume("flannel", of_host("/run/flannel")).volume("cni", of_host("/etc/cni/net.d")));
    }

    let address = namespace.serve("far", "w1").remove(0);
    let seen = namespace.output(&Pod::client("direct", &format!("http://{address}/cgi-bin/peer")).on("cp1"));
    assert_eq!(namespace.get("pod/direct")["status"]["podIP"], seen);
    assert_eq!(namespace.output(&Pod::client("by-name", "http://far:8080/").on("cp1")), "hello");
    assert!(worker.sh("ip route get 10.244.0.9").contains("flannel.1"));
}
