//! A cluster, a snapshot and a bundle of the released program carry on under this one.

use serde_json::{Value, json};

use super::{INSTALLED, with_released};
use crate::harness::{Cluster, Host, INIT, Lab, Namespace, Pod, Trait, eventually};

const BUNDLE: &str = "/var/lib/released.tar";
const SNAPSHOT: &str = "/var/lib/snapshot.tar";

/// As the manual has it: replace the program, and run `upgrade node`.
#[track_caller]
fn move_to_current(host: &Host) {
    let (running, agent) = (host.containers(), host.agents());
    host.install(env!("CARGO_BIN_EXE_nodectl"), INSTALLED);
    host.until("nodectl doctor");
    host.sh("nodectl upgrade node");
    assert_ne!(host.agents(), agent);
    host.sh(&format!("[[ /proc/{}/exe -ef {INSTALLED} ]]", host.agents()));
    host.until("nodectl doctor");
    assert_eq!(host.containers(), running, "on {}", host.name);
}

/// New pods run on each of the nodes, and reach an old pod by its Service's name.
#[track_caller]
fn assert_it_works(namespace: &Namespace, stage: &str, nodes: &[&str]) {
    for node in nodes {
        let client = Pod::client(&format!("{stage}-{node}"), "http://web:8080/").on(node);
        assert_eq!(namespace.output(&client), "hello");
        namespace.kubectl(&format!("delete pod {stage}-{node}"));
    }
    assert_eq!(namespace.kubectl("exec keeper -- cat /scratch/made /settings/key"), "once\nvalue");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_the_released_program_made_carries_on_and_no_container_restarts() {
    let lab = Lab::new();
    let control = with_released(lab.host("cp1", 1, &[Trait::Systemd]));
    let near = with_released(lab.host("w1", 2, &[]));
    let far = with_released(lab.host("w2", 3, &[Trait::Systemd, Trait::Routed]));
    let cluster = Cluster::init(&control);
    cluster.join(&near);
    cluster.join(&far);
    let namespace = cluster.namespace("kept");
    namespace.serve("web", "w2");
    let host_port = json!({"ports": [{"containerPort": 80, "hostPort": 8080}]});
    let ported = namespace.running(&Pod::server("ported").on("w1").container(host_port.clone()))["podIP"].take();
    let pings = format!("ping -i 0.2 {} >/tmp/pings", ported.as_str().unwrap());
    namespace.running(&Pod::new("pinger", &pings).on("cp1"));
    namespace.kubectl("create configmap settings --from-literal key=value");
    let keeper = Pod::new("keeper", "echo once >>/scratch/made; sleep 100000").on("w1");
    let keeper = keeper
        .volume("scratch", json!({"emptyDir": {}}))
        .volume("settings", json!({"configMap": {"name": "settings"}}));
    namespace.running(&keeper);
    cluster.kubectl("-n kube-system rollout status deployment/coredns");
    control.sh(&format!("nodectl etcd snapshot {SNAPSHOT}"));
    control.sh(&format!("nodectl bundle create --from-binaries /opt/lab/bin --kubernetes-version v1.34.3 -o {BUNDLE}"));
    let containers = |scope: &str| {
        let ids = "{range .items[*].status.containerStatuses[*]}{.containerID} {.restartCount} {end}";
        cluster.kubectl(&format!("get pods {scope} -o jsonpath='{ids}'"))
    };
    let all = eventually("every pod runs", || containers("-A"), |all| all.matches("containerd://").count() == 13);
    let workload = containers("-n kept");

    for (stage, host) in [("one", &near), ("two", &control), ("all", &far)] {
        move_to_current(host);
        assert_it_works(&namespace, stage, &["cp1", "w1", "w2"]);
        assert_eq!(containers("-A"), all);
    }
    control.sh(INIT);
    near.sh(&cluster.join_command());
    cluster.wait("node/w1", |node| node["metadata"]["labels"]["nodectl/pod-network"] == "published");
    assert_eq!(containers("-A"), all);
    let answered = namespace.kubectl("exec pinger -- grep -o 'seq=[0-9]* ' /tmp/pings");
    assert!(
        answered.lines().zip(0..).all(|(line, number)| line.trim() == format!("seq={number}")),
        "a ping was lost:\n{answered}"
    );
    assert_eq!(far.sh("curl -fsS -m 60 http://172.30.0.2:8080/"), "hello");

    let (old, new) = (with_released(lab.host("old", 4, &[])), lab.host("new", 5, &[Trait::NoImages]));
    cluster.join(&old);
    std::fs::hard_link(control.disk().join("released.tar"), new.disk().join("released.tar")).unwrap();
    new.sh(&format!("{} --bundle {BUNDLE}; ctr -n k8s.io images import /opt/lab/busybox.tar", cluster.join_command()));
    assert_it_works(&namespace, "joined", &["old", "new"]);

    control.sh(&format!("nodectl etcd restore {SNAPSHOT} --yes"));
    assert_eq!(cluster.get("node/new"), Value::Null);
    assert_it_works(&namespace, "restored", &["cp1", "w1", "w2"]);
    assert_eq!(containers("-n kept"), workload);

    // The standard plugins' rules must not hide the host port of a successor.
    namespace.kubectl("delete pod ported");
    namespace.running(&Pod::server("successor").on("w1").container(host_port));
    assert_eq!(far.sh("curl -fsS -m 60 http://172.30.0.2:8080/"), "hello");
    near.sh("! iptables-save | grep -E 'NODECTL-MASQUERADE|CNI-DN'");
}
