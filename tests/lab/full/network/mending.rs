//! The network when Nodes change, its rules are removed, and another network comes.

use serde_json::{Value, json};

use crate::harness::{Cluster, Lab, Trait, is_ready};
use crate::pod_network::assert_connected;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_network_follows_nodes_mends_itself_and_gives_way() {
    let lab = Lab::new();
    let (control, far) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[Trait::Routed]));
    let cluster = Cluster::init(&control);
    let namespace = cluster.namespace("guests");
    let has_tunnel = "ip link show nodectl-vxlan && ip route show proto 110 | grep nodectl-vxlan";
    let is_gone = "! { ip route show proto 110; ip -br link; iptables-save; nft list tables; ls /etc/cni/net.d /opt/cni/bin; } | grep -iE 'nodectl|via'";

    cluster.join(&far);
    control.until(has_tunnel);
    control.sh("ip link delete nodectl-vxlan; nft flush table inet nodectl; iptables -I FORWARD -j REJECT");
    control.until(&format!("{has_tunnel} && nft list table inet nodectl | grep masquerade"));
    control.until("iptables -S FORWARD | grep -A1 -e '-j NODECTL-FORWARD' | grep REJECT");

    let choose = |choice| {
        let patch = json!({ "data": { "podNetwork": choice } });
        cluster.kubectl(&format!("-n kube-system patch configmap/nodectl-config -p '{patch}'"));
    };
    choose("none");
    for host in [&control, &far] {
        host.until(is_gone);
        cluster.wait(&format!("node/{}", host.name), |node| !is_ready(node));
    }
    choose("builtin");
    for host in [&control, &far] {
        cluster.wait(&format!("node/{}", host.name), is_ready);
    }
    assert_connected(&namespace, &control, &far);

    let ipam = json!({ "type": "host-local", "subnet": "10.99.0.0/24" });
    let plugins = json!([{ "type": "bridge", "bridge": "other0", "isDefaultGateway": true, "ipam": ipam }]);
    let other = json!({ "cniVersion": "1.0.0", "name": "other", "plugins": plugins });
    far.write("/etc/cni/net.d/10-other.conflist", &other.to_string());
    far.until(is_gone);
    let has_moved = |pod: &Value| pod["status"]["podIP"].as_str().is_some_and(|ip| ip.starts_with("10.99.0."));
    namespace.wait("pod/cp1-to-w1", |pod| has_moved(pod) && is_ready(pod));

    far.sh("nodectl reset --force");
    assert!(far.has("/etc/cni/net.d/10-other.conflist"));
    cluster.kubectl("delete node/w1");
    control.until("! ip link show nodectl-vxlan && [[ -z $(ip route show proto 110) ]]");
}
