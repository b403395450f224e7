//! Memory. The pods as a whole are given little of it, so that they can really run short.

use nodectl_cluster::quantity::Quantity;
use serde_json::{Value, json};

use super::worker::Worker;
use crate::harness::is_ready;

fn holding(mebibytes: u32) -> String {
    format!("dd if=/dev/zero bs={mebibytes}M count=1 | sleep 3000")
}

fn requesting(memory: &str) -> Value {
    json!({"resources": {"requests": {"memory": memory}}})
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_pod_furthest_above_its_request_goes_and_no_other() {
    let worker = Worker::new("memory");
    let namespace = &worker.namespace;
    let total: u64 = worker.host.sh("awk '/MemTotal/ { print $2 }' /proc/meminfo").parse().unwrap();
    worker.configure(&json!({
        "kubeReserved": {"memory": format!("{}Ki", total - 1200 * 1024)},
        "evictionHard": {"memory.available": "500Mi"},
        "evictionPressureTransitionPeriod": "20s",
    }));
    let mirror = worker.run_static_pod(&holding(10));
    namespace.running(&worker.pod("within", &holding(240)).container(requesting("300Mi")));
    namespace.running(&worker.pod("important", &holding(240)).spec(json!({"priorityClassName": "high"})));
    namespace.running(&worker.pod("modest", &holding(10)));
    worker.wait_for("MemoryPressure", "False");
    namespace.start(&worker.pod("greedy", &holding(230)).container(requesting("10Mi")));

    let event = worker.evicted("greedy", "memory");
    let annotations = &event["metadata"]["annotations"];
    assert_eq!(annotations["offending_containers"], "main");
    let used: Quantity = annotations["offending_containers_usage"].as_str().unwrap().parse().unwrap();
    assert!((100 << 20..240 << 20).contains(&used.units()), "{event}");
    worker.host.until("! ls /var/log/pods | grep greedy");

    for reason in ["EvictionThresholdMet", "NodeHasInsufficientMemory"] {
        let events = format!("events --field-selector involvedObject.name=memory,reason={reason}");
        worker.cluster.wait(&events, |events| events["items"][0].is_object());
    }
    worker.wait_for("MemoryPressure", "False");
    worker.assert_running(&["within", "important", "modest"]);
    assert!(is_ready(&worker.cluster.get(&mirror)));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_soft_threshold_waits_and_leaves_time_to_stop_and_a_hard_one_does_not() {
    let worker = Worker::new("soft");
    let namespace = &worker.namespace;
    let soft = |patience| {
        json!({
            "evictionSoft": {"memory.available": "99.99%"},
            "evictionSoftGracePeriod": {"memory.available": patience},
            "evictionMaxPodGracePeriod": 3000,
        })
    };
    worker.configure(&soft("1h0m0s"));
    worker.wait_for("MemoryPressure", "True");
    let refused = namespace.ended(&worker.pod("best-effort", "true"));
    assert_eq!(refused["reason"], "Evicted");
    assert_eq!(refused["message"], "Pod was rejected: The node had condition: [MemoryPressure]. ");
    let stubborn = worker.pod("stubborn", "trap 'echo told' TERM; while :; do sleep 1; done");
    namespace.running(&stubborn.container(requesting("10Mi")).spec(json!({"terminationGracePeriodSeconds": 3000})));

    worker.configure(&soft("5s"));
    worker.host.until("grep told /var/log/pods/soft_stubborn_*/main/0.log");
    let stopping = namespace.wait("pod/stubborn", |pod| pod["status"]["reason"] == "Evicted");
    assert_eq!(stopping["status"]["phase"], "Running");

    // The message shows that the first eviction went on after the restart.
    worker.configure(&json!({"evictionHard": {"pid.available": "99.99%"}}));
    worker.evicted("stubborn", "memory");
}
