//! How the agent and containerd are kept running, with systemd and without.

use crate::harness::{Cluster, Host, Lab, Pod, Trait, eventually};

/// containerd is started for it, and the agent comes back from SIGKILL to the containers that it left.
fn is_kept_running(host: &Host, program: &str) {
    host.sh("! pgrep -x containerd");
    host.sh(&format!("'{program}' init --config /root/cluster.yaml"));
    let cluster = Cluster::on(host);
    let namespace = cluster.namespace("survivors");
    namespace.running(&Pod::server("web"));
    cluster.kubectl("-n kube-system rollout status deployment/coredns");
    cluster.kubectl("-n kube-system rollout status daemonset/kube-proxy");
    let (first, containers) = (host.agents(), host.containers());
    assert_eq!(host.sh(&format!("readlink /proc/{first}/exe")), program);

    host.sh(&format!("kill -KILL {first}"));
    eventually("one new agent runs", || host.agents(), |agents| agents.lines().count() == 1 && *agents != first);
    assert_eq!(namespace.output(&Pod::new("later", "echo hello")), "hello");
    namespace.kubectl("delete pod/later");
    eventually("the same containers run", || host.containers(), |now| *now == containers);

    host.sh(&format!("'{program}' reset --force"));
    assert_eq!(host.agents(), "");
    host.sh("ctr version");
}

/// Moves nodectl to a path full of what systemd and shells would expand.
fn move_to_an_awkward_path(host: &Host) -> &'static str {
    let program = "/opt/100%h $HOME ${USER}; x/nodectl";
    host.sh(&format!("install -D /usr/local/bin/nodectl '{program}'; rm /usr/local/bin/nodectl"));
    program
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn under_systemd() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd, Trait::ContainerdStopped]);
    is_kept_running(&host, move_to_an_awkward_path(&host));
    assert_eq!(host.sh("systemctl is-enabled containerd"), "enabled");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn without_systemd() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::ContainerdStopped]);
    is_kept_running(&host, move_to_an_awkward_path(&host));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_containerd_with_no_unit_is_given_one() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd, Trait::ContainerdStopped]);
    host.sh("rm /lib/systemd/system/containerd.service; systemctl daemon-reload");
    host.sh("nodectl init phase preflight --config /root/cluster.yaml");
    assert_eq!(host.sh("systemctl is-active nodectl-containerd"), "active");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_idle_kubelet_is_masked_until_reset() {
    let lab = Lab::new();
    let packaged = lab.host("cp1", 1, &[Trait::Systemd, Trait::Kubelet]);
    let hand_made = lab.host("w1", 2, &[Trait::Systemd, Trait::Kubelet]);
    hand_made.sh("mv /lib/systemd/system/kubelet.service /etc/systemd/system/; systemctl reenable kubelet");
    let unit = hand_made.sh("cat /etc/systemd/system/kubelet.service");
    Cluster::init(&packaged).join(&hand_made);

    for host in [&hand_made, &packaged] {
        let state = "systemctl show --value -p LoadState -p MainPID kubelet | sort | xargs";
        assert_eq!(host.sh(state), "0 masked");
        assert_eq!(host.sh("systemctl is-enabled nodectl-agent"), "enabled");
        host.sh("nodectl reset --force");
        assert_eq!(host.sh("systemctl is-enabled kubelet"), "enabled");
    }
    assert_eq!(hand_made.sh("cat /etc/systemd/system/kubelet.service"), unit);
}
