//! What a node keeps up by itself: its static pods, their logs, and its Lease.

use serde_json::{Value, json};

use super::{pod, status_of, text, with_metadata};
use crate::harness::{eventually, is_ready, shared};
use crate::pods::container_id;
use crate::pressure::condition;

const MANIFEST: &str = "/etc/kubernetes/manifests/lingering.json";
const MIRROR: &str = "pod/lingering-w1";
const DIRECTORY: &str = "/var/lib/lingering";
/// Notes each run. Once asked to stop, it waits for leave to do so.
const LINGER: &str = "trap 'touch /host/asked; until rm /host/go; do sleep 0.2; done; rm /host/asked; exit' TERM
                      echo $VERSION >> /host/runs; sleep 600 & wait";

fn manifest(version: &str, script: &str, grace: u32) -> String {
    let built = pod("lingering", script)
        .volume("host", json!({ "hostPath": { "path": DIRECTORY, "type": "DirectoryOrCreate" } }))
        .container(json!({ "env": [{ "name": "VERSION", "value": version }] }))
        .spec(json!({ "restartPolicy": "Always", "terminationGracePeriodSeconds": grace }));
    with_metadata(&built, "namespace", "lingering".into()).to_string()
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_static_pod_has_its_grace_period_whatever_happens_to_its_manifest() {
    let (namespace, node) = (shared().namespace("lingering"), &shared().near);
    let uid = |pod: &Value| pod["metadata"]["uid"].clone();
    let await_runs = |runs: &str| node.until(&format!("[[ $(xargs < {DIRECTORY}/runs) == '{runs}' ]]"));
    let assert_lingers = |mirror: &Value| {
        node.until(&format!("test -e {DIRECTORY}/asked"));
        assert!(node.containers().contains(container_id(mirror)));
        assert_eq!(uid(&namespace.get(MIRROR)), uid(mirror));
    };
    let release = || node.sh(&format!("touch {DIRECTORY}/go"));
    node.write(MANIFEST, &manifest("first", LINGER, 300));
    let first = namespace.wait(MIRROR, is_ready);
    await_runs("first");
    namespace.kubectl(&format!("delete {MIRROR} --force --grace-period=0 --wait=false"));
    let mirrored = namespace.wait(MIRROR, |pod| is_ready(pod) && uid(pod) != uid(&first));
    assert_eq!(container_id(&mirrored), container_id(&first));

    node.write(MANIFEST, &manifest("passing", "sleep 600", 1));
    assert_lingers(&mirrored);
    node.write(MANIFEST, &manifest("fleeting", "sleep 600", 1));
    node.write(MANIFEST, &manifest("last", LINGER, 300));
    release();
    await_runs("first last");
    let last = namespace.wait(MIRROR, |pod| is_ready(pod) && pod["spec"]["containers"][0]["env"][0]["value"] == "last");
    assert_eq!(json!([last["metadata"]["generation"], last["status"]["observedGeneration"]]), json!([1, null]));

    node.sh(&format!("rm {MANIFEST}"));
    assert_lingers(&last);
    node.write(MANIFEST, &manifest("last", LINGER, 300));
    release();
    await_runs("first last last");
    let earlier = &status_of(&last, "main")["containerID"];
    namespace.wait(MIRROR, |pod| is_ready(pod) && status_of(pod, "main")["containerID"] != *earlier);
    release();
    node.sh(&format!("rm {MANIFEST}"));
    namespace.wait(MIRROR, Value::is_null);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn logs_are_filed_and_filtered_and_the_lease_is_the_heartbeat() {
    let (shared, namespace) = (shared(), shared().namespace("filing"));
    assert_eq!(namespace.output(&pod("p", "echo one; echo two")), "one\ntwo");
    let filters = [
        ("--tail=1", "two"),
        ("--limit-bytes=1", "o"),
        ("--since=24h", "one\ntwo"),
        ("--since-time=2200-01-01T00:00:00Z", ""),
    ];
    for (flag, expected) in filters {
        assert_eq!(namespace.kubectl(&format!("logs p {flag}")), expected, "{flag}");
    }
    let stamped = namespace.kubectl("logs p --tail=1 --timestamps");
    let (time, line) = stamped.split_once(' ').unwrap();
    assert!(line == "two" && time.get(10..11) == Some("T"), "{stamped}");
    shared.near.sh(&format!("date -d {time}"));
    let recent = || namespace.kubectl("logs p --since=1s");
    eventually("no line is recent", recent, String::is_empty);

    let found = namespace.get("pod/p");
    let (uid, id) = (text(&found["metadata"]["uid"]), container_id(&found));
    for file in [format!("pods/filing_p_{uid}/main/0.log"), format!("containers/p_filing_main-{id}.log")] {
        assert_eq!(shared.near.sh(&format!("cut -d' ' -f2- /var/log/{file}")), "stdout F one\nstdout F two");
    }

    let (lease, node) = ("-n kube-node-lease lease/w1", shared.cluster.get("node/w1"));
    let held = shared.cluster.get(lease);
    let owner = json!({ "apiVersion": "v1", "kind": "Node", "name": "w1", "uid": node["metadata"]["uid"] });
    assert_eq!(held["metadata"]["ownerReferences"], json!([owner]));
    assert_eq!(json!([held["spec"]["holderIdentity"], held["spec"]["leaseDurationSeconds"]]), json!(["w1", 40]));
    let heartbeat = || condition(&shared.cluster.get("node/w1"), "Ready")["lastHeartbeatTime"].clone();
    // Another test may change the status meanwhile, as by adding an image.
    let around_renewals = || {
        let before = heartbeat();
        for _ in 0..2 {
            let renewed = shared.cluster.get(lease)["spec"]["renewTime"].take();
            shared.cluster.wait(lease, |lease| lease["spec"]["renewTime"].as_str() > renewed.as_str());
        }
        [before, heartbeat()]
    };
    eventually("the Lease is renewed without the status", around_renewals, |[before, after]| before == after);
}
