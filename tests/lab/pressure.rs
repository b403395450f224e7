//! What a node does with the default settings: it rotates logs, lists its images, and makes room for a critical pod.

use nodectl_cluster::quantity::Quantity;
use serde_json::{Value, json};

use crate::harness::{Host, KUBECTL, Pod, is_ready, shared};

/// The condition of this type of a Node or a pod, or null.
pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

/// The sizes of the images in a Node's status, which must come largest first.
#[track_caller]
pub fn image_sizes(node: &Value) -> Vec<u64> {
    let images = node["status"]["images"].as_array().into_iter().flatten();
    let sizes: Vec<_> = images.filter_map(|image| image["sizeBytes"].as_u64()).collect();
    assert!(sizes.iter().rev().is_sorted(), "{sizes:?}");
    sizes
}

/// Follows a pod's log into a file of the same name, in the background.
pub fn follow(control: &Host, namespace: &str, pod: &str) {
    control.sh(&format!("setsid {KUBECTL} -n {namespace} logs -f {pod} >/root/{pod} 2>&1 </dev/null &"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_follower_misses_nothing_when_a_log_is_rotated() {
    let (shared, script) = (
        shared(),
        "echo ready; for step in 1 2; do until [ -e /tmp/$step ]; do sleep 0.2; done
        seq ${step}00001 $((step == 1 ? 111000 : 200003)) | sed s/^/$(printf %01000d 0)/; done; sleep 600",
    );
    let (namespace, control) = (shared.namespace("log-size"), &shared.cluster.control);
    namespace.running(&Pod::new("rotated", script).on("w1"));
    follow(control, "log-size", "rotated");
    control.until("grep ready /root/rotated");
    namespace.kubectl("exec rotated -- touch /tmp/1");
    shared.near.until("cd /var/log/pods/log-size_rotated_*/main; ls 0.log.2*; ls 0.log");
    namespace.kubectl("exec rotated -- touch /tmp/2");
    control.until("diff -q <(sed 's/^0*//' /root/rotated) <(echo ready; seq 100001 111000; seq 200001 200003)");
    assert_eq!(namespace.kubectl("logs rotated --tail 1").trim_start_matches('0'), "200003");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_node_lists_its_images() {
    let node = shared().cluster.wait("node/w1", |node| image_sizes(node).len() >= 8);
    assert!(node["status"]["images"].to_string().contains("docker.io/library/busybox:lab"), "{node}");
}

/// It competes for storage, of which no other test asks much.
#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_critical_pod_takes_the_room_of_a_lesser_one() {
    let (shared, namespace) = (shared(), shared().namespace("preemption"));
    let allocatable = shared.cluster.kubectl("get node w1 -o jsonpath={.status.allocatable.ephemeral-storage}");
    let tenth = allocatable.parse::<Quantity>().unwrap().units() / 10;
    let asking = |name, tenths: i64, class| {
        let resources = json!({"resources": {"requests": {"ephemeral-storage": (tenths * tenth).to_string()}}});
        Pod::new(name, "sleep 600").on("w1").container(resources).spec(json!({"priorityClassName": class}))
    };
    namespace.running(&asking("small", 1, ""));
    namespace.running(&asking("large", 6, ""));
    assert_eq!(namespace.ended(&asking("ordinary", 6, ""))["reason"], "OutOfephemeral-storage");

    namespace.running(&asking("critical", 6, "system-cluster-critical"));
    let large = namespace.wait("pod/large", |pod| pod["status"]["phase"] == "Failed");
    assert_eq!(large["status"]["reason"], "Preempting");
    assert_eq!(condition(&large, "DisruptionTarget")["reason"], "TerminationByKubelet");
    namespace.events("large", &["Preempting: "]);

    // Nobody is preempted in vain.
    assert_eq!(namespace.ended(&asking("second", 6, "system-cluster-critical"))["reason"], "OutOfephemeral-storage");
    assert!(is_ready(&namespace.get("pod/small")) && is_ready(&namespace.get("pod/critical")));
}
