//! A pod's course from its images to its end, in the kubelet's words.

use serde_json::{Value, json};

use crate::harness::{Pod, is_ready, shared};
use crate::images::{ON_LOOPBACK, password_setting, start_registry};
use crate::pods::main_container;

const BUSYBOX: &str = "docker.io/library/busybox:lab";

fn waits_for(reason: &str) -> impl Fn(&Value) -> bool {
    move |pod| main_container(pod)["state"]["waiting"]["reason"] == reason
}

fn on_host(directory: &str) -> Value {
    json!({"hostPath": {"path": directory, "type": "DirectoryOrCreate"}})
}

fn exec(script: &str) -> Value {
    json!({"exec": {"command": ["sh", "-c", script]}})
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_ephemeral_container_sees_its_target_and_runs_once() {
    let namespace = shared().namespace("ephemeral");
    namespace.running(&Pod::new("p", "exec sleep 4321").on("w1").spec(json!({"restartPolicy": "Always"})));
    for (name, target) in [("apart", ""), ("beside", "--target main")] {
        namespace
            .kubectl(&format!("debug p --profile general --image {BUSYBOX} -c {name} {target} -- sh -c 'ps; exit 3'"));
    }
    let ended = |pod: &Value, index: usize| {
        pod["status"]["ephemeralContainerStatuses"][index]["state"]["terminated"]["exitCode"] == 3
    };
    namespace.wait("pod/p", |pod| ended(pod, 0) && ended(pod, 1));
    namespace.kubectl(&format!("debug p --profile general --image {BUSYBOX} -c absent -- /absent"));
    let pod = namespace.wait("pod/p", |pod| {
        let statuses = pod["status"]["ephemeralContainerStatuses"].as_array().into_iter().flatten();
        statuses.filter(|status| status["state"]["terminated"].is_object()).count() == 3
    });
    assert!(is_ready(&pod) && pod["status"]["ephemeralContainerStatuses"][1]["restartCount"] == 0, "{pod}");
    assert_eq!(
        ["apart", "beside"].map(|name| namespace.kubectl(&format!("logs p -c {name}")).contains("4321")),
        [false, true]
    );
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_container_counts_as_started_only_after_its_post_start_hook() {
    let shared = shared();
    let namespace = shared.namespace("post-start");
    let hook = exec("touch /host/hooked; until [ -e /host/go ]; do sleep 0.1; done");
    let held = Pod::new("held", "sleep 600").on("w1").volume("host", on_host("/tmp/post-start"));
    namespace.start(&held.container(json!({"lifecycle": {"postStart": hook}})));
    shared.near.until("test -e /tmp/post-start/hooked");
    assert_eq!(namespace.wait("pod/held", waits_for("ContainerCreating"))["status"]["phase"], "Pending");
    shared.near.sh("touch /tmp/post-start/go");
    namespace.wait("pod/held", is_ready);

    let failing =
        Pod::new("failing", "sleep 600").on("w1").container(json!({"lifecycle": {"postStart": exec("exit 1")}}));
    assert_eq!(namespace.ended(&failing)["phase"], "Failed");
    namespace.events("failing", &["FailedPostStartHook: PostStartHook failed"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn hooks_run_at_once_and_sidecars_stop_last() {
    let shared = shared();
    let namespace = shared.namespace("stop-order");
    let noting =
        |name: &str| format!("trap 'echo {name} >> /host/order; exit' TERM; touch /host/{name}; sleep 600 & wait");
    let sidecar = |name: &str, script: String, hook: Value| {
        let mounts = json!([{"name": "host", "mountPath": "/host"}]);
        json!({"name": name, "image": BUSYBOX, "command": ["sh", "-c", script], "restartPolicy": "Always",
            "volumeMounts": mounts, "lifecycle": {"preStop": hook}})
    };
    let serving = "mkdir -p /tmp/cgi-bin; cd /tmp; printf '#!/bin/sh\\necho hook >> /host/order; echo' > cgi-bin/a; chmod +x cgi-bin/a; httpd";
    let sidecars = [
        sidecar(
            "first",
            format!("{serving}; {}", noting("first")),
            json!({"httpGet": {"port": 80, "path": "/cgi-bin/a"}}),
        ),
        sidecar("second", noting("second"), json!({"sleep": {"seconds": 1}})),
    ];
    let pod = Pod::new("p", &noting("main"))
        .on("w1")
        .volume("host", on_host("/tmp/stop-order"))
        .spec(json!({"initContainers": sidecars, "terminationGracePeriodSeconds": 120}))
        .container(json!({"lifecycle": {"preStop": exec("until grep -q hook /host/order; do sleep 0.1; done")}}));
    namespace.running(&pod);
    shared.near.until("cd /tmp/stop-order; test -e first -a -e second -a -e main");
    namespace.kubectl("delete pod/p");
    assert_eq!(shared.near.sh("xargs < /tmp/stop-order/order"), "hook main second first");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_pod_that_ends_says_why() {
    let namespace = shared().namespace("last-words");
    let message = |status: Value| status["containerStatuses"][0]["state"]["terminated"]["message"].clone();
    let overdue = Pod::new("overdue", "sleep 600").on("w1").spec(json!({"activeDeadlineSeconds": 2}));
    namespace.start(&overdue);
    assert_eq!(message(namespace.ended(&Pod::new("written", "printf done > /dev/termination-log").on("w1"))), "done");
    let fallback = json!({"terminationMessagePolicy": "FallbackToLogsOnError"});
    assert_eq!(
        message(namespace.ended(&Pod::new("logged", "echo oops; exit 1").on("w1").container(fallback))),
        "oops\n"
    );
    let wordy = namespace.ended(&Pod::new("wordy", "yes | head -c 1000000 > /dev/termination-log").on("w1"));
    assert_eq!(message(wordy).as_str().map(str::len), Some(4096));
    let missing = namespace.ended(&Pod::new("missing", "").on("w1").container(json!({"command": ["/absent"]})));
    assert_eq!(missing["containerStatuses"][0]["state"]["terminated"]["reason"], "StartError");
    let overdue = namespace.wait("pod/overdue", |pod| pod["status"]["phase"] == "Failed");
    assert_eq!(overdue["status"]["reason"], "DeadlineExceeded");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_gate_holds_readiness_and_a_new_image_keeps_the_address() {
    let shared = shared();
    let namespace = shared.namespace("in-place");
    let spec = json!({"readinessGates": [{"conditionType": "example.test/open"}], "restartPolicy": "OnFailure"});
    namespace.start(&Pod::new("p", "trap 'exit 0' TERM; sleep 600 & wait").on("w1").spec(spec));
    let gated =
        namespace.wait("pod/p", |pod| pod["status"]["conditions"].to_string().contains("ReadinessGatesNotReady"));
    assert!(!is_ready(&gated));
    let open = json!({"status": {"conditions": [{"type": "example.test/open", "status": "True"}]}});
    namespace.kubectl(&format!("patch pod p --subresource status -p '{open}'"));
    let before = namespace.wait("pod/p", is_ready);

    shared.near.sh(&format!("ctr -n k8s.io images tag {BUSYBOX} localhost/other:1"));
    namespace.kubectl("set image pod/p main=localhost/other:1");
    let after = namespace.wait("pod/p", |pod| is_ready(pod) && main_container(pod)["restartCount"] == 1);
    assert_eq!(after["status"]["podIPs"], before["status"]["podIPs"]);
    namespace.events("p", &["Killing: Container main definition changed, will be restarted"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn images_are_pulled_with_the_pods_secret_and_backed_off_without() {
    let shared = shared();
    let (namespace, host) = (shared.namespace("pulls"), &shared.near);
    let image = "localhost:5000/private/app:1";
    start_registry(host, &format!("{ON_LOOPBACK}\n{}", password_setting(host)));
    host.until(&format!("ctr -n k8s.io images push --plain-http -u ada:sesame {image} {BUSYBOX}"));
    let pod = |name, image: &str, policy| {
        Pod::new(name, "echo pulled").on("w1").container(json!({"image": image, "imagePullPolicy": policy}))
    };

    namespace.start(&pod("never", "localhost:5000/absent:1", "Never"));
    namespace.start(&pod("invalid", "localhost:5000/Upper:1", "IfNotPresent"));
    namespace.start(&pod("denied", image, "Always"));
    namespace.wait("pod/never", waits_for("ErrImageNeverPull"));
    namespace.wait("pod/invalid", waits_for("InvalidImageName"));
    namespace.wait("pod/denied", waits_for("ImagePullBackOff"));
    let told = [
        "Pulling: Pulling image",
        "Failed: Failed to pull image",
        "Failed: Error: ErrImagePull",
        "BackOff: Back-off pulling",
    ];
    namespace.events("denied", &told);

    for (name, password) in [("wrong", "guess"), ("right", "sesame")] {
        let login = format!("--docker-server localhost:5000 --docker-username ada --docker-password {password}");
        namespace.kubectl(&format!("create secret docker-registry {name} {login}"));
    }
    let secrets = json!({"imagePullSecrets": [{"name": "absent"}, {"name": "wrong"}, {"name": "right"}]});
    assert_eq!(namespace.output(&pod("admitted", image, "Always").spec(secrets)), "pulled");
    namespace
        .events("admitted", &["Pulled: Successfully pulled image", "Created: Created container: main", "Started: "]);
}
