//! Device plugins, which give their socket's path as the authority of their requests.

use serde_json::{Value, json};

use super::peer::{Peer, pod_resources};
use super::{init, limits, modern};
use crate::full::worker::{Worker, has_stock_kubelet};
use crate::harness::{Pod, eventually};

const WIDGET: &str = "example.test/widget";
const UNEXPECTED: &str = "UnexpectedAdmissionError";

/// It has the devices a to d.
fn plugin(worker: &Worker, flags: &str) -> Peer {
    let plugin = Peer::install(&worker.host, "device-plugin", "widget", &format!("-resource {WIDGET} {flags}"));
    plugin.write("devices", "a Healthy\nb Healthy\nc Healthy\nd Healthy\n");
    plugin.start();
    worker.await_resource(WIDGET, "4", "4");
    plugin
}

/// It ends when /tmp/end is there, and then starts again.
fn user(worker: &Worker, name: &str, count: u32) -> Pod {
    let pod = worker.pod(name, "until [ -e /tmp/end ]; do sleep 0.2; done").container(limits(json!({WIDGET: count})));
    pod.spec(json!({"restartPolicy": "Always"}))
}

fn restart(worker: &Worker, pod: &str, count: u32) {
    worker.namespace.kubectl(&format!("exec {pod} -c main -- touch /tmp/end || true"));
    let status = |pod: &Value| pod["status"]["containerStatuses"][0].clone();
    worker
        .namespace
        .wait(&format!("pod/{pod}"), |pod| status(pod)["restartCount"] == count && status(pod)["ready"] == true);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_pod_gets_the_devices_that_the_plugin_prefers_and_keeps_them_through_restarts() {
    let worker = modern("devices");
    let (plugin, namespace) = (plugin(&worker, "-preferred -pre-start -cdi"), &worker.namespace);
    let first = json!({"initContainers": [init("first", "echo $WIDGET", limits(json!({WIDGET: 1})))]});
    namespace.running(&user(&worker, "two", 2).spec(first));
    let seen = "echo $WIDGET $CDI_WIDGET_c $CDI_WIDGET_a /dev/widget-* $(wc -l </widget-devices)";
    let expected = "c,d yes /dev/widget-c /dev/widget-d 4";
    assert_eq!([namespace.kubectl("logs two -c first"), worker.exec("two", seen)], ["d", expected]);
    assert_eq!(plugin.calls("GetPreferredAllocation")[1]["containerRequests"][0]["mustIncludeDeviceIDs"], json!(["d"]));
    assert_eq!([plugin.calls("Allocate").len(), plugin.calls("PreStartContainer").len()], [2, 2]);

    let listed = pod_resources(&worker.host, "get devices two")["podResources"]["containers"].take();
    let mut ids: Vec<_> =
        listed[0]["devices"].as_array().unwrap().iter().map(|it| it["deviceIds"].to_string()).collect();
    ids.sort();
    assert_eq!((ids.concat().as_str(), &listed[0]["name"]), (r#"["c"]["d"]"#, &json!("main")));
    assert!(pod_resources(&worker.host, "list").to_string().contains(WIDGET));
    worker.host.run("pod-resources get devices absent").refusal(&["pod absent in namespace devices not found"]);

    plugin.write("devices", "a Unhealthy\nb Healthy\nc Unhealthy\nd Healthy\n");
    worker.await_resource(WIDGET, "4", "2");
    assert_eq!(pod_resources(&worker.host, "allocatable")["devices"].as_array().map(Vec::len), Some(2));
    namespace.wait("pod/two", |pod| {
        let health = &pod["status"]["containerStatuses"][0]["allocatedResourcesStatus"][0];
        let all = health["resources"].as_array().cloned().unwrap_or_default();
        health["name"] == WIDGET && all.contains(&json!({"resourceID": "c", "health": "Unhealthy"}))
    });
    worker.assert_rejects(&user(&worker, "greedy", 2), UNEXPECTED, "Requested: 2, Available: 1");

    plugin.write("devices", "a Healthy\nb Healthy\nc Healthy\nd Healthy\n");
    plugin.kill();
    worker.await_resource(WIDGET, "4", "0");
    let running = worker.host.containers();
    // A kubelet that restarts while the plugin is away fails the pods that run on its devices.
    if !has_stock_kubelet() {
        worker.while_agent_is_down(|| {});
    }
    worker.assert_rejects(&user(&worker, "early", 1), UNEXPECTED, "no healthy devices present");
    plugin.start();
    worker.await_resource(WIDGET, "4", "4");
    assert_eq!(worker.host.containers(), running);

    let registrations = plugin.calls("GetDevicePluginOptions").len();
    worker.while_agent_is_down(|| {});
    eventually("the plugin is back", || plugin.calls("GetDevicePluginOptions").len(), |now| *now > registrations);
    worker.await_resource(WIDGET, "4", "4");
    restart(&worker, "two", 1);
    assert_eq!(worker.exec("two", seen), expected);
    assert_eq!([plugin.calls("Allocate").len(), plugin.calls("PreStartContainer").len()], [2, 3]);
    namespace.running(&user(&worker, "rest", 2));
    assert_eq!(worker.exec("rest", "echo $WIDGET"), "a,b");
    namespace.kubectl("delete pod two");
    assert_eq!(namespace.output(&worker.pod("heir", "echo $WIDGET").container(limits(json!({WIDGET: 2})))), "c,d");

    // The kubelet fails the pods whose plugin is not back before they are admitted anew.
    if !has_stock_kubelet() {
        let allocations = plugin.calls("Allocate").len();
        worker.reboot();
        namespace.events("rest", &["WaitingForDevicePlugin"]);
        namespace.wait("pod/rest", |pod| !crate::harness::is_ready(pod));
        plugin.start();
        namespace.wait("pod/rest", crate::harness::is_ready);
        assert_eq!(plugin.calls("Allocate").len(), allocations + 1);
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_plugin_that_fails_harms_only_the_pods_that_need_it() {
    let worker = Worker::new("faulty-plugin");
    let (plugin, namespace) = (plugin(&worker, "-preferred -pre-start -registry"), &worker.namespace);
    namespace.running(&user(&worker, "early", 1));
    for (name, method, fault, words) in [
        ("refused", "Allocate", "fail", "as the test asked"),
        ("empty", "Allocate", "nonsense", "no containers return in allocation response"),
        ("choosy", "GetPreferredAllocation", "fail", "GetPreferredAllocation rpc failed"),
    ] {
        plugin.have(method, fault);
        worker.assert_rejects(&user(&worker, name, 1), UNEXPECTED, words);
        namespace.events(name, &[UNEXPECTED]);
        plugin.recover();
    }

    plugin.have("GetPreferredAllocation", "nonsense");
    plugin.have("PreStartContainer", "fail");
    worker.assert_waits(
        "late",
        &user(&worker, "late", 1),
        "CreateContainerConfigError",
        "PreStartContainer rpc failed",
    );
    plugin.recover();
    namespace.wait("pod/late", crate::harness::is_ready);

    // The kubelet admits no other pod while a plugin hangs, and waits for ever.
    if !has_stock_kubelet() {
        plugin.have("Allocate", "hang");
        namespace.start(&user(&worker, "hung", 1));
        assert_eq!(namespace.output(&worker.pod("plain", "echo fine")), "fine");
        namespace.events("hung", &[UNEXPECTED]);
    }
    plugin.have("Allocate", "crash");
    worker.assert_rejects(&user(&worker, "fatal", 1), UNEXPECTED, "Allocate failed");
    worker.await_resource(WIDGET, "4", "0");
    worker.assert_running(&["early", "late"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_pod_keeps_its_devices_when_the_agent_takes_over_from_the_kubelet() {
    let host = Worker::boot("taken-over", &[]);
    let worker = Worker::join(host, if has_stock_kubelet() { "" } else { "--node-agent=kubelet" });
    let plugin = plugin(&worker, "-preferred");
    worker.namespace.running(&user(&worker, "old", 2));
    plugin.stop();
    worker.host.sh("nodectl agent switch embedded --yes");
    plugin.start();
    worker.status(|status| {
        status["nodeInfo"]["kubeletVersion"] == "v1.34.3+nodectl" && status["allocatable"][WIDGET] == "4"
    });
    let seen = || worker.namespace.kubectl("exec old -- sh -c 'echo $WIDGET' || true");
    eventually("the pod runs with its devices", seen, |seen| seen == "c,d");
    worker.namespace.running(&user(&worker, "new", 2));
    assert_eq!((worker.exec("new", "echo $WIDGET").as_str(), plugin.calls("Allocate").len()), ("a,b", 2));
    worker.host.run("nodectl agent switch kubelet --yes").refusal(&["taken-over/old", "devices"]);
}
