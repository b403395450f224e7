//! `nodectl cluster`, over real ssh.

use crate::harness::{Cluster, Desk, Host, Lab, Pod, Trait, eventually, is_ready};

pub const VIRTUAL_ADDRESS: &str = "172.30.0.100";

/// Those of these hosts that have the address on a link.
pub fn holders<'a>(hosts: &[&'a Host], address: &str) -> Vec<&'a Host> {
    hosts.iter().copied().filter(|host| host.sh("ip -br address").contains(&format!("{address}/"))).collect()
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn one_file_makes_three_control_planes_and_two_workers_from_nothing() {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let cp1 = desk.machine(&lab, "cp1", 1, &[Trait::NoRuntime, Trait::Systemd]);
    let [cp2, cp3] = [2, 3].map(|number| desk.machine(&lab, &format!("cp{number}"), number, &[]));
    let w1 = desk.machine(&lab, "machine", 4, &[Trait::NoRuntime]);
    let w2 = desk.machine(&lab, "w2", 5, &[Trait::Systemd]);
    desk.describe(&format!(
        "virtualAddress: {VIRTUAL_ADDRESS}
hosts:
  - {{ssh: root@172.30.0.1, role: control-plane}}
  - {{ssh: ops@172.30.0.2, role: control-plane}}
  - {{ssh: 'root@172.30.0.3:22', role: control-plane}}
  - {{ssh: ops@172.30.0.4, role: worker, name: w1, labels: {{rack: a, node-role.kubernetes.io/worker: ''}}}}
  - {{ssh: root@172.30.0.5, role: worker, taints: [{{key: spare, effect: NoSchedule}}], patches: {{directory: \"it's $(id)\"}}}}"
    ));
    desk.run(r#"mkdir "it's \$(id)"; cd it*; echo 'maxPods: 33' > kubeletconfiguration.yaml"#).success();
    desk.host.sh("nodectl bundle create --from-binaries /opt/lab/bin --with-runtime -o /var/lib/bundle.tar");

    desk.cluster("apply --bundle /var/lib/bundle.tar --yes").success();
    let cluster = Cluster::on(&cp1);
    let nodes = ["cp1", "cp2", "cp3", "w1", "w2"].map(|name| cluster.get(&format!("node/{name}")));
    assert!(nodes.iter().all(is_ready), "{nodes:?}");
    let labels = &nodes[3]["metadata"]["labels"];
    assert!(labels["rack"] == "a" && labels["node-role.kubernetes.io/worker"] == "", "{labels}");
    assert!(nodes[4]["spec"]["taints"][0]["key"] == "spare" && nodes[4]["status"]["capacity"]["pods"] == "33");
    assert_eq!(cp2.etcd_members(), ["cp1", "cp2", "cp3"]);
    let nodes_with_dns = "-n kube-system get pods -l k8s-app=kube-dns -o jsonpath={.items[*].spec.nodeName}";
    eventually("DNS would outlive cp1", || cluster.kubectl(nodes_with_dns), |it| it.split(' ').any(|it| it != "cp1"));
    let shop = cluster.namespace("shop");
    shop.serve("web", "w2");
    w1.sh("ctr -n k8s.io images import /opt/lab/busybox.tar");
    assert_eq!(shop.output(&Pod::client("client", "http://web.shop:8080/").on("w1")), "hello");

    // Nothing of the run is left: no token, no shared keys, and nothing that it copied.
    assert_eq!(cluster.kubectl("-n kube-system get secrets -o name"), "");
    let all = [&cp1, &cp2, &cp3, &w1, &w2];
    for host in all {
        assert_eq!(host.sh("ls -d /var/lib/nodectl-* /etc/kubernetes/bootstrap* 2>/dev/null || true"), "");
        assert!(!host.sh("cat /var/lib/nodectl/node.json").contains("token"));
    }

    let kubeconfig = desk.cluster("kubeconfig").success();
    assert!(kubeconfig.contains(&format!("https://{VIRTUAL_ADDRESS}:6443")), "{kubeconfig}");
    desk.host.feed("kubectl --kubeconfig <(cat) get node w1", &kubeconfig).success();
    let status = desk.json("status");
    let holds = status["hosts"].as_array().into_iter().flatten().filter(|host| host["holdsVirtualAddress"] == true);
    assert_eq!((holds.count(), holders(&all, VIRTUAL_ADDRESS).len()), (1, 1), "{status}");

    let running = || all.map(|host| (host.agents(), host.sh("pgrep -f '^[^ ]*(etcd|kube-apiserver) ' || true")));
    let before = running();
    assert!(desk.cluster("apply").success().contains("There is nothing to change."));
    assert_eq!(running(), before);
}
