//! What the agent refuses at its start, and what it makes of an edit to its configuration.

use serde_json::Value;

use crate::harness::{Cluster, Host, KUBECTL, Lab, Trait, eventually, is_ready};

const CONFIG: &str = "/var/lib/kubelet/config.yaml";

/// The `node_config_` samples, with the checksums that the test knows put into words.
fn samples(host: &Host, good: &str) -> String {
    let asked = host.run(&format!("{KUBECTL} get --raw /api/v1/nodes/cp1/proxy/metrics | grep ^node_config_"));
    asked.stdout.replace(good, "good").replace(&checksum(host), "edited")
}

fn checksum(host: &Host) -> String {
    host.sh(&format!("cat {CONFIG} /var/lib/kubelet/kubeadm-flags.env | sha256sum | cut -d' ' -f1"))
}

#[track_caller]
fn await_samples(host: &Host, good: &str, assigned: &str, error: u8) {
    let expected = format!(
        "node_config_active{{checksum=\"good\"}} 1\nnode_config_assigned{{checksum=\"{assigned}\"}} 1\n\
         node_config_error {error}\nnode_config_last_known_good{{checksum=\"good\"}} 1"
    );
    eventually(&format!("the metrics are {expected}"), || samples(host, good), |samples| *samples == expected);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_good_edit_is_taken_and_a_bad_one_is_not_even_after_a_restart() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd]);
    let cluster = Cluster::init(&host);
    let pods = |count: &'static str| move |node: &Value| is_ready(node) && node["status"]["capacity"]["pods"] == count;
    let (agent, containers) = (host.agents(), host.containers());

    host.sh(&format!("echo 'maxPods: 50' >> {CONFIG}; cp {CONFIG} /root/good.yaml"));
    cluster.wait("node/cp1", pods("50"));
    let good = checksum(&host);
    await_samples(&host, &good, "good", 0);

    // The first is wrong on its face. The others show only once the agent starts with them.
    for (line, cause) in [
        ("podPidsLimit: few", "podPidsLimit must be a whole number"),
        ("port: 6443", "cannot listen on 0.0.0.0:6443"),
        ("kubeReserved: {memory: 900Ti}", "take 900Ti of memory"),
        ("evictionSoft: {memory.available: 900Ti}\\nevictionSoftGracePeriod: {memory.available: 1s}", "every pod"),
    ] {
        host.sh(&format!("sed -e '/^maxPods/s/50/40/' -e '$a {line}' /root/good.yaml > {CONFIG}"));
        await_samples(&host, &good, "edited", 1);
        host.until(&format!("{KUBECTL} get events --field-selector reason=InvalidConfiguration | grep -F '{cause}'"));
    }
    assert_eq!(host.agents(), agent);

    host.sh("systemctl restart nodectl-agent");
    await_samples(&host, &good, "edited", 1);
    cluster.wait("node/cp1", pods("50"));

    host.sh(&format!("sed s/'maxPods: 50'/'maxPods: 60'/ /root/good.yaml > /root/new; mv /root/new {CONFIG}"));
    cluster.wait("node/cp1", pods("60"));
    await_samples(&host, &checksum(&host), "good", 0);
    let now = host.containers();
    assert!(containers.lines().all(|id| now.contains(id)), "{containers}\n\n{now}");

    host.sh("systemctl stop nodectl-agent");
    host.sh("sed '$a cgroupsPerQOS: false' /root/good.yaml > /root/other.yaml");
    host.run("nodectl agent --config /root/other.yaml").refusal(&["enforceNodeAllocatable", "cgroupsPerQOS"]);
    let hidden = "mount -t tmpfs none /sys/fs/cgroup; echo cpu pids > /sys/fs/cgroup/cgroup.controllers";
    host.run(&format!("unshare --mount sh -ec '{hidden}; nodectl agent'"))
        .refusal(&["controllers are missing: memory"]);

    host.sh("nodectl reset --force");
    assert!(!host.has("/var/lib/nodectl/last-known-good.json"));
}
