//! `nodectl doctor` on nodes that are broken in one way after another.

use serde_json::Value;

use crate::harness::{Cluster, Host, Lab, Trait, eventually};

/// Waits until just these checks find a fault, and holds that each names a fix, and one these words.
#[track_caller]
fn finds(host: &Host, expected: &[&str], words: &str) {
    let ill = |report: &str| {
        let report: Value = serde_json::from_str(report).expect("a report");
        report["checks"]
            .as_array()
            .expect("a list")
            .iter()
            .filter(|check| check["status"] == "fault")
            .cloned()
            .collect::<Vec<_>>()
    };
    let outcome = eventually(
        &format!("doctor finds {expected:?} with {words:?}"),
        || host.run("nodectl doctor -o json"),
        |outcome| {
            ill(&outcome.stdout).iter().map(|check| &check["name"]).eq(expected) && outcome.stdout.contains(words)
        },
    );
    assert_eq!(outcome.succeeded(), expected.is_empty());
    let names_fix =
        |check: &Value| check["faults"].as_array().expect("a list").iter().any(|fault| fault["fix"].is_string());
    assert!(ill(&outcome.stdout).iter().all(names_fix), "{outcome:?}");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn each_fault_is_found_with_its_fix() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, &[Trait::Systemd]));
    worker.run("nodectl doctor").refusal(&["not a node"]);
    Cluster::init(&control).join(&worker);
    finds(&control, &[], "a quorum, with cp1");
    finds(&worker, &[], "w1 is Ready");
    let files = || control.sh("find /etc/kubernetes /var/lib/nodectl /run/nodectl -printf '%p %T@\\n' | sort");
    let before = files();
    let printed = control.sh("nodectl doctor");
    assert_eq!((printed.lines().filter(|line| line.starts_with("ok ")).count(), files()), (13, before), "{printed}");

    for (damage, repair, subject, words) in [
        ("systemctl stop nodectl-agent", "systemctl start nodectl-agent", "agent", "does not run"),
        ("mount --bind -o ro /opt/cni /opt/cni", "umount /opt/cni", "pod network", "/opt/cni/bin"),
        ("mount -t tmpfs -o size=1M none /var/log/pods", "umount -l /var/log/pods", "disk", "/var/log/pods"),
    ] {
        worker.sh(damage);
        finds(&worker, &[subject], words);
        worker.sh(repair);
    }
    worker.run("faketime --exclude-monotonic -f +1h nodectl doctor").refusal(&["clock"]);
    worker.sh("systemctl stop containerd");
    finds(&worker, &["runtime", "node"], "does not answer");

    control.sh("cd /etc/kubernetes/pki; cp sa.key front-proxy-client.key");
    finds(&control, &["PKI"], "front-proxy-client.crt does not match its key");
    control.sh("nodectl certs renew front-proxy-client");
    control.sh("sed -i 's/--allow-privileged/--no-such-flag/' /etc/kubernetes/manifests/kube-apiserver.yaml");
    finds(&control, &["static pods", "node"], "unknown flag: --no-such-flag");
    control.sh("rm /etc/kubernetes/manifests/etcd.yaml");
    finds(&control, &["static pods", "etcd", "node"], "etcd does not answer");
}
