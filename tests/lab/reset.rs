//! `nodectl reset`.

use serde_json::json;

use crate::harness::{Cluster, Host, Lab, Pod, Trait};

const RESET: &str = "nodectl reset --force";

/// Whatever on the host's network or among its services bears nodectl's name or leads to pods.
fn traces(host: &Host) -> String {
    host.sh("{ ip route; ip -br link; iptables-save; nft list tables; ls /etc/cni/net.d /opt/cni/bin /var/lib/cni/networks; find /etc/systemd/system; } 2>&1 |
             grep -v KUBE- | grep -iE 'nodectl|10\\.244\\.' || true")
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn reset_removes_the_node_and_init_works_again() {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[Trait::Systemd]);
    let (near, far) = (lab.host("w1", 2, &[]), lab.host("w2", 3, &[Trait::Routed]));
    let cluster = Cluster::init(&control);
    cluster.join(&near);
    cluster.join(&far);
    let host_port = json!({ "ports": [{ "containerPort": 80, "hostPort": 8080 }] });
    cluster.namespace("doomed").running(&Pod::server("web").on("cp1").container(host_port));
    let before = traces(&control);
    for trace in [
        "nodectl0",
        "nodectl-vxlan",
        "via 172.30.0.2",
        "NODECTL-FORWARD",
        "inet nodectl",
        "nodectl-cni",
        ".conflist",
        ".service",
    ] {
        assert!(before.contains(trace), "no {trace} in {before}");
    }

    control.sh("systemctl stop containerd");
    control.run(RESET).refusal(&["does not answer", "start it, and run `nodectl reset` again"]);
    control.sh("systemctl start containerd");

    for host in [&far, &near, &control] {
        host.sh(RESET);
        assert_eq!((traces(host), host.agents(), host.containers()), Default::default(), "on {}", host.name);
        let files = "find /etc/kubernetes /var/lib/{kubelet,etcd,nodectl} -type f 2>/dev/null || true";
        assert_eq!(host.sh(files), "");
        assert_eq!(host.sh("grep /var/lib/kubelet /proc/mounts || true"), "");
    }
    control.sh(RESET);

    let namespace = Cluster::init(&control).namespace("again");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/")), "hello");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn reset_spares_what_is_mounted_and_carries_on_past_a_failure() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd]);
    Cluster::init(&host);
    // A bind mount of the same file system, which a comparison of device numbers would not notice.
    host.sh("mkdir -p /var/lib/precious /var/lib/kubelet/plugins/disk; echo kept > /var/lib/precious/data
             mount --bind /var/lib/precious /var/lib/kubelet/plugins/disk; ln -s /var/lib/precious /var/lib/kubelet/link");
    host.sh("mount --bind -o ro /etc/cni/net.d /etc/cni/net.d");

    host.run(RESET).refusal(&["/etc/cni/net.d"]);
    assert_eq!(host.sh("cat /var/lib/precious/data"), "kept");
    assert_eq!(traces(&host), "zz-nodectl.conflist");
    assert_eq!(host.sh("find /etc/kubernetes /var/lib/{kubelet,etcd} -type f 2>/dev/null || true"), "");

    host.sh("umount /etc/cni/net.d; mkdir -p /etc/kubernetes/tmp/backup");
    assert!(host.sh(&format!("{RESET} 2>&1")).contains("backups in /etc/kubernetes/tmp"));
    assert_eq!(traces(&host), "");
    assert!(!host.sh(&format!("{RESET} --cleanup-tmp-dir 2>&1")).contains("backups"));
    assert!(!host.has("/etc/kubernetes/tmp/backup"));
}
