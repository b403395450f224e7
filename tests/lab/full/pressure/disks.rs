//! Bytes and inodes, on a small disk that really fills.

use serde_json::json;

use crate::full::worker::Worker;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_is_unused_goes_before_any_pod() {
    let worker = Worker::with_small_disk("disk");
    let (namespace, host) = (&worker.namespace, &worker.host);
    let writing = |name, mebibytes: u32, then| {
        worker.pod(name, &format!("dd if=/dev/zero of=/tmp/data bs=1M count={mebibytes}; {then}"))
    };
    namespace.running(&writing("bystander", 5, "sleep 3000"));
    let finished = namespace.ended(&writing("finished", 40, "true"));
    worker.add_image("unused", 20);

    // Each of the two frees 40 MiB, and the minimum reclaim takes both.
    worker.leave_free(90);
    let mut settings = json!({
        "evictionHard": {"imagefs.available": "100Mi", "nodefs.inodesFree": "50%"},
        "evictionMinimumReclaim": {"imagefs.available": "50Mi"},
        "evictionPressureTransitionPeriod": "15s",
    });
    worker.configure(&settings);
    worker.wait_for("DiskPressure", "True");
    worker.wait_for_images("busybox coredns kube-proxy pause");
    worker.wait_for("DiskPressure", "False");
    worker.assert_running(&["bystander"]);
    assert_eq!(host.sh("ls /var/log/pods | grep -c finished || true"), "0");

    // The status outlives the containers, also when the agent has forgotten them.
    settings["evictionMinimumReclaim"] = json!({"imagefs.available": "1Mi"});
    worker.configure(&settings);
    namespace.start(&writing("hog", 100, "sleep 3000"));
    assert_eq!(worker.evicted("hog", "ephemeral-storage")["metadata"]["annotations"]["offending_containers"], "main");
    worker.wait_for("DiskPressure", "False");
    let status = namespace.get("pod/finished")["status"].take();
    let end = |status: &serde_json::Value| json!([status["phase"], status["containerStatuses"][0]["state"]]);
    assert_eq!(end(&status), end(&finished));

    let litter = worker.pod("litter", "cd /files; seq 11000 | xargs touch; sleep 3000");
    namespace.start(&litter.volume("files", json!({"emptyDir": {}})));
    worker.evicted("litter", "inodes");
    worker.wait_for("DiskPressure", "False");
    worker.assert_running(&["bystander"]);
    namespace.kubectl("delete pod finished hog litter");
}
