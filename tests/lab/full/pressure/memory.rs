//! Memory. The pods as a whole are given little of it, so that they can really run short.

use nodectl_cluster::quantity::Quantity;
use serde_json::{Value, json};

use crate::full::worker::Worker;
use crate::harness::{eventually, is_ready};

fn holding(mebibytes: u32) -> String {
    format!("dd if=/dev/zero bs={mebibytes}M count=1 | sleep 3000")
}

fn requesting(memory: &str) -> Value {
    json!({"resources": {"requests": {"memory": memory}}})
}

fn large_pods(summary: &str) -> usize {
    let summary: Value = serde_json::from_str(summary).expect("JSON");
    let is_large = |usage: &Value| usage["memory"]["workingSetBytes"].as_u64() > Some(150 << 20);
    summary["pods"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|pod| is_large(pod) && is_large(&pod["containers"][0]))
        .count()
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
    let growing = format!("{} & until [ -e /tmp/grow ]; do sleep 0.2; done; {}", holding(200), holding(180));
    namespace.running(&worker.pod("within", &growing).container(requesting("450Mi")));
    namespace.running(&worker.pod("important", &holding(200)).spec(json!({"priorityClassName": "high"})));
    namespace.running(&worker.pod("modest", &holding(10)));
    namespace.running(&worker.pod("greedy", &holding(150)).container(requesting("10Mi")));
    let summary = || worker.cluster.kubectl("get --raw /api/v1/nodes/memory/proxy/stats/summary");
    eventually("all that they hold is measured", || large_pods(&summary()), |&count| count == 3);
    worker.wait_for("MemoryPressure", "False");
    namespace.kubectl("exec within -- touch /tmp/grow");

    let event = worker.evicted("greedy", "memory");
    let annotations = &event["metadata"]["annotations"];
    assert_eq!(annotations["offending_containers"], "main");
    let used: Quantity = annotations["offending_containers_usage"].as_str().unwrap().parse().unwrap();
    assert!((150 << 20..160 << 20).contains(&used.units()), "{event}");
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
    assert!(refused["message"].to_string().contains("MemoryPressure"), "{refused}");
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
