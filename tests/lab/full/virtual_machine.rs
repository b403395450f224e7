//! A worker as most users have it: its own kernel, cgroup v2, and the systemd cgroup driver.

use serde_json::json;

use crate::harness::{Cluster, Lab, Pod, Trait, is_ready};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_worker_on_cgroup_v2_with_the_systemd_driver_runs_pods() {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[Trait::Systemd]);
    let worker = lab.virtual_machine("w1", 2);
    let cluster = Cluster::init(&control);
    // The cluster's configuration says cgroupfs: the agent must learn better from the runtime.
    cluster.join(&worker);
    assert!(is_ready(&cluster.get("node/w1")));

    let namespace = cluster.namespace("real");
    namespace.serve("web", "w1");
    for node in ["cp1", "w1"] {
        assert_eq!(namespace.output(&Pod::client(node, "http://web:8080/").on(node)), "hello");
    }
    let limits = json!({ "resources": { "limits": { "memory": "64Mi" } } });
    let limited = Pod::new("limited", "cat /sys/fs/cgroup/memory.max").on("w1").container(limits);
    assert_eq!(namespace.output(&limited), (64 << 20).to_string());
    let cgroup = worker.sh("cat /proc/$(pgrep -o httpd)/cgroup");
    assert!(cgroup.starts_with("0::/kubepods.slice/cri-containerd-"), "{cgroup}");

    worker.sh("nodectl reset --force");
    assert_eq!((worker.agents(), worker.containers()), Default::default());
}
