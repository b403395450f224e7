//! How pods end, or do not, under each restart policy.

use serde_json::{Value, json};

use super::{POLITE, await_phase, container, mounting, pod, pod_of, status_of, with_metadata};
use crate::harness::{KUBECTL, Pod, is_ready, shared};
use crate::pressure::condition;
use crate::volumes::{await_log, directory};

/// Adds the init containers `first` and `second`, which share `/v`.
fn initialized(pod: Pod, policy: &str, first: &str, second: &str) -> Pod {
    let init = [container("first", first, mounting(&["v"])), container("second", second, mounting(&["v"]))];
    pod.volume("v", json!({ "emptyDir": {} })).spec(json!({ "restartPolicy": policy, "initContainers": init }))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_restart_policy_decides_what_follows_each_exit() {
    let namespace = shared().namespace("policies");
    let (first, second) = ("echo first >> /v/order", "echo second >> /v/order");
    let fallback = json!({ "terminationMessagePolicy": "FallbackToLogsOnError" });
    let elsewhere = json!({ "terminationMessagePath": "/dev/words", "securityContext": { "runAsUser": 1000 } });
    let speakers = [
        container("main", "echo $(cat /v/order)", json!({})),
        container("silent", "echo logged", fallback.clone()),
        container("written", "echo logged; printf filed > /dev/termination-log", fallback),
        container("elsewhere", "printf moved > /dev/words", elsewhere),
    ];
    namespace.start(&initialized(pod_of("never", &speakers), "Never", first, second));
    // It fails, then succeeds, and then stays.
    let runs = "echo >> /v/runs; case $(wc -l < /v/runs) in 1) exit 1;; 2) exit 0;; esac
                echo $(cat /v/order); sleep 600";
    namespace.start(&initialized(pod("always", runs), "Always", first, second));
    namespace.start(&initialized(pod("on-failure", runs), "OnFailure", first, second));
    namespace.start(&initialized(pod("stuck", "true"), "Always", "exit 1", "true"));
    namespace.start(&initialized(pod("doomed", "true"), "Never", "true", "exit 1"));
    let foreign = namespace.ended(&pod("foreign", "true").spec(json!({ "os": { "name": "windows" } })));
    assert_eq!(json!([foreign["phase"], foreign["reason"]]), json!(["Failed", "PodOSNotSupported"]));

    let restarts = |pod: &Value| json!(["first", "second", "main"].map(|name| &status_of(pod, name)["restartCount"]));
    let never = await_phase(&namespace, "never", "Succeeded");
    assert_eq!(namespace.kubectl("logs never -c main"), "first second");
    assert_eq!(json!([condition(&never, "Initialized")["status"], restarts(&never)]), json!(["True", [0, 0, 0]]));
    let ends = ["silent", "written", "elsewhere"].map(|name| &status_of(&never, name)["state"]["terminated"]);
    assert_eq!(ends.map(|end| end["message"].as_str().unwrap_or_default()), ["", "filed", "moved"]);

    assert_eq!(restarts(&await_phase(&namespace, "on-failure", "Succeeded")), json!([0, 0, 1]));
    let always = namespace.wait("pod/always", |pod| is_ready(pod) && restarts(pod) == json!([0, 0, 2]));
    assert_eq!(json!(["first", "second"].map(|name| &status_of(&always, name)["ready"])), json!([true, true]));
    await_log(&namespace, "always -c main", "first second");

    let stuck = namespace.wait("pod/stuck", |pod| status_of(pod, "first")["restartCount"].as_u64() >= Some(2));
    assert_eq!(stuck["status"]["phase"], "Pending");
    let doomed = await_phase(&namespace, "doomed", "Failed");
    let failure = &status_of(&doomed, "second")["state"]["terminated"];
    assert_eq!(json!([failure["reason"], failure["exitCode"]]), json!(["Error", 1]));
    for (pod, names) in [(&stuck, "first second"), (&doomed, "second")] {
        let lack = condition(pod, "Initialized");
        let message = format!("containers with incomplete status: [{names}]");
        assert_eq!(json!([lack["reason"], lack["message"]]), json!(["ContainersNotInitialized", message]));
        assert!(status_of(pod, "main")["containerID"].is_null(), "{pod}");
    }
    namespace.kubectl("delete pods stuck doomed");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_evicted_pod_ends_in_the_phase_that_its_exit_code_gives() {
    let (shared, namespace) = (shared(), shared().namespace("last-phase"));
    let hold = |pod: Pod| namespace.apply(&with_metadata(&pod, "finalizers", json!(["example.test/hold"])));
    let mut cases = Vec::new();
    for policy in ["Always", "OnFailure", "Never"] {
        let deaf = "trap '' TERM; echo waiting; sleep 600";
        for (script, grace, phase, code) in [(POLITE, 120, "Succeeded", 0), (deaf, 1, "Failed", 137)] {
            let name = format!("{}-{code}", policy.to_lowercase());
            let spec = json!({ "restartPolicy": policy, "terminationGracePeriodSeconds": grace });
            hold(pod(&name, script).volume("v", json!({ "emptyDir": {} })).spec(spec));
            cases.push((name, phase, code));
        }
    }
    // No registry listens there.
    let unpulled = pod("unpulled", "true").container(json!({ "image": "localhost:1/absent:1" }));
    hold(unpulled.spec(json!({ "restartPolicy": "Always" })));

    for (name, ..) in &cases {
        await_log(&namespace, name, "waiting");
        let eviction = json!({ "apiVersion": "policy/v1", "kind": "Eviction", "metadata": { "name": name } });
        let evict = format!("{KUBECTL} create --raw /api/v1/namespaces/last-phase/pods/{name}/eviction -f -");
        shared.cluster.control.feed(&evict, &eviction.to_string()).success();
    }
    let pending = namespace.wait("pod/unpulled", |pod| {
        let reason = status_of(pod, "main")["state"]["waiting"]["reason"].as_str();
        matches!(reason, Some("ErrImagePull" | "ImagePullBackOff"))
    });
    assert_eq!(pending["status"]["phase"], "Pending");
    namespace.kubectl("delete pod/unpulled --wait=false");
    await_phase(&namespace, "unpulled", "Failed");
    for (name, phase, code) in &cases {
        let ended = await_phase(&namespace, name, phase);
        assert_eq!(status_of(&ended, "main")["state"]["terminated"]["exitCode"], *code, "{name}");
        assert_eq!(condition(&ended, "DisruptionTarget")["reason"], "EvictionByEvictionAPI", "{name}");
        shared.near.until(&format!("test ! -e {}/volumes/kubernetes.io~empty-dir/v", directory(&namespace, name)));
    }

    for name in namespace.kubectl("get pods -o name").lines() {
        namespace.kubectl(&format!(r#"patch {name} --type merge -p '{{"metadata": {{"finalizers": null}}}}'"#));
    }
    namespace.wait("pods", |list| list["items"][0].is_null());
}
