//! A worker as most users have it: its own kernel, cgroup v2, and the systemd cgroup driver. And then with cgroupfs.

use crate::harness::{Cluster, Lab, Pod, Trait, is_ready};
use crate::resources::exercise_cgroups;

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
    let cgroup = worker.sh("cat /proc/$(pgrep -o httpd)/cgroup");
    assert!(cgroup.starts_with("0::/kubepods.slice/kubepods-besteffort.slice/"), "{cgroup}");
    exercise_cgroups(&namespace, &worker);
    let usage = cluster.kubectl("get --raw /api/v1/nodes/w1/proxy/metrics/resource");
    assert!(
        usage.contains(r#"container_memory_working_set_bytes{container="main",namespace="real",pod="web"}"#),
        "{usage}"
    );

    namespace.kubectl("delete pods --all");
    worker.sh("sed -i 's/SystemdCgroup = true/SystemdCgroup = false/' /etc/containerd/config.toml
               systemctl restart containerd; systemctl restart nodectl-agent");
    exercise_cgroups(&namespace, &worker);
    assert!(worker.has("/sys/fs/cgroup/kubepods/burstable"));

    worker.sh("nodectl reset --force");
    assert_eq!((worker.agents(), worker.containers()), Default::default());
}
