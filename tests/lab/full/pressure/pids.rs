//! Process ids. No eviction can meet this threshold, so every pod goes that may.

use serde_json::json;

use crate::full::worker::Worker;
use crate::harness::is_ready;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn pods_go_by_priority_and_processes_until_only_critical_ones_are_left() {
    let worker = Worker::new("pids");
    let namespace = &worker.namespace;
    let forking = |count| format!("for _ in $(seq {count}); do sleep 3000 & done; wait");
    let pod = |name, count, class| worker.pod(name, &forking(count)).spec(json!({"priorityClassName": class}));
    let mirror = worker.run_static_pod(&forking(20));
    namespace.running(&pod("critical", 20, "system-cluster-critical"));
    namespace.running(&pod("important", 20, "high"));
    namespace.running(&pod("few", 1, ""));
    namespace.running(&pod("many", 10, ""));

    worker.configure(&json!({"evictionHard": {"pid.available": "99.99%"}}));
    let moment = |name| worker.evicted(name, "pids")["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap();
    let moments: [u64; 3] = ["many", "few", "important"].map(moment);
    assert!(moments.is_sorted(), "{moments:?}");
    worker.wait_for("PIDPressure", "True");

    let refused = namespace.ended(&pod("late", 1, "high"));
    assert!(refused["message"].to_string().contains("PIDPressure"), "{refused}");
    namespace.running(&pod("needed", 1, "system-node-critical"));
    worker.assert_running(&["critical"]);
    assert!(is_ready(&worker.cluster.get(&mirror)));
}
