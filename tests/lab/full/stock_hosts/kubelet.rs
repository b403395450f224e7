//! What the stock kubelet asks of a host, and where the host's programs are.

use super::PREFLIGHT;
use crate::harness::{FOR_KUBEADM, Lab, Trait};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_kubelet_that_would_not_work_is_named_in_preflight() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, FOR_KUBEADM);
    let preflight = format!("{PREFLIGHT} --node-agent=kubelet");
    host.sh(&preflight);

    host.configure("cgroupDriver: cgroupfs", "cgroupDriver: systemd");
    host.sh(PREFLIGHT);
    match host.sh("containerd --version").contains(" 1.") {
        true => drop(host.run(&preflight).refusal(&["CgroupDriver", "is systemd, and the runtime's is cgroupfs"])),
        // The kubelet takes this one's driver.
        false => drop(host.sh(&preflight)),
    }
    host.write("/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--cgroup-driver=cgroupfs");
    host.sh(&preflight);

    host.configure("taints: []", "imagePullPolicy: Never");
    let later =
        format!("unshare --mount sh -c 'mount -t tmpfs v1 /sys/fs/cgroup; {preflight} --kubernetes-version v1.35.0'");
    host.run(&later).refusal(&["cgroup v1, on which the kubelet v1.35.0 will not start"]);
    host.configure("cgroupDriver: systemd", "failCgroupV1: false");
    assert!(!host.run(&later).stderr.contains("cgroup v1"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn containerd_is_found_under_the_path_of_red_hats_sudo() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::ContainerdStopped, Trait::NoImages]);
    host.sh(&format!("PATH=/sbin:/bin:/usr/sbin:/usr/bin /usr/local/bin/{PREFLIGHT} --bundle /opt/lab/bundle.tar"));
    assert!(host.sh("ctr -n k8s.io images ls -q").contains("kube-apiserver"));
}
