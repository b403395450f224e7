//! Forwarding and kernel modules, which a new machine has turned off.

use super::PREFLIGHT;
use crate::harness::{Cluster, Host, INIT, Lab, Pod, Trait};

const FILES: &str = "/etc/modules-load.d/nodectl.conf /etc/sysctl.d/99-nodectl.conf";

fn forwarding(host: &Host) -> String {
    host.sh("sysctl -n net.ipv4.ip_forward net.ipv6.conf.all.forwarding | xargs")
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn init_and_join_turn_on_forwarding_for_later_boots_too() {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[Trait::Systemd, Trait::DualStack]);
    let worker = lab.host("w1", 2, &[Trait::DualStack]);
    let off = "sysctl -q net.ipv4.ip_forward=0 net.ipv6.conf.{all,default}.forwarding=0";
    for host in [&control, &worker] {
        host.sh(off);
    }
    control.sh("systemctl disable containerd; echo 'net.ipv4.ip_forward=0' > /etc/sysctl.conf");
    control.configure("podSubnet: 10.244.0.0/16", "serviceSubnet: 10.96.0.0/12,fd00:96::/108");

    let told = control.sh(&format!("{PREFLIGHT} 2>&1; {INIT} --dry-run >/dev/null"));
    assert!(told.contains("will undo net.ipv4.ip_forward = 1") && told.contains("sysctl.conf:1"), "{told}");
    assert_eq!(forwarding(&control), "0 0");
    assert_eq!(control.sh(&format!("ls {FILES} 2>/dev/null || true")), "");

    control.sh(": > /etc/sysctl.conf");
    let cluster = Cluster::init(&control);
    cluster.join(&worker);
    assert_eq!(control.sh("systemctl is-enabled containerd"), "enabled");
    for host in [&control, &worker] {
        assert_eq!(forwarding(host), "1 1");
        // Or the link would drop the routes that its router advertises.
        assert_eq!(host.sh("sysctl -n net.ipv6.conf.{eth0,default}.accept_ra | xargs"), "2 1");
        assert!(host.sh(&format!("cat {FILES}")).contains("\noverlay\nbr_netfilter\n"));
    }
    let namespace = cluster.namespace("forwarded");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/").on("w1")), "hello");

    worker.sh(&format!("{off} net.ipv6.conf.eth0.accept_ra=1; sysctl -p /etc/sysctl.d/99-nodectl.conf"));
    assert_eq!((forwarding(&worker), worker.sh("sysctl -n net.ipv6.conf.eth0.accept_ra")), ("1 1".into(), "2".into()));

    worker.sh("touch /etc/sysctl.d/k8s.conf; nodectl reset --force");
    assert_eq!(worker.sh(&format!("ls {FILES} /etc/sysctl.d/k8s.conf 2>/dev/null || true")), "/etc/sysctl.d/k8s.conf");
}
