//! A DRA driver, and the claims that the scheduler allocates from its slice.

use serde_json::{Value, json};

use super::peer::{Peer, pod_resources};
use super::{limits, modern};
use crate::full::worker::{Worker, has_stock_kubelet};
use crate::harness::{Pod, eventually, is_ready};
use crate::volumes::await_event;

const PREPARE: &str = "NodePrepareResources";
const UNPREPARE: &str = "NodeUnprepareResources";
const FAILED: &str = "FailedPrepareDynamicResources";
const DEVICES: &str = "echo $(env | grep ^DRA_ | cut -d= -f2 | sort)";

/// It has four devices, in a DeviceClass and an extended resource that are named after the worker.
fn driver(worker: &Worker, flags: &str) -> Peer {
    let name = &worker.host.name;
    worker.cluster.control.copy("/etc/kubernetes", "admin.conf", &worker.host, "/root");
    let flags = format!("-kubeconfig /root/admin.conf -node {name} -driver {name}.test -devices a,b,c,d {flags}");
    let driver = Peer::install(&worker.host, "dra-driver", "driver", &flags);
    driver.start();
    let selectors = json!([{"cel": {"expression": format!("device.driver == '{name}.test'")}}]);
    make(
        worker,
        "DeviceClass",
        name,
        json!({"selectors": selectors, "extendedResourceName": format!("{name}.test/device")}),
    );
    await_slices(worker, 1);
    driver
}

fn make(worker: &Worker, kind: &str, name: &str, spec: Value) {
    worker
        .namespace
        .apply(&json!({"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}));
}

/// That of a claim with one device for each of these requests.
fn asking(worker: &Worker, requests: &[&str]) -> Value {
    let request = |name| json!({"name": name, "exactly": {"deviceClassName": worker.host.name}});
    json!({"devices": {"requests": requests.iter().map(request).collect::<Value>()}})
}

/// It is left to the scheduler, which allocates the claim.
fn user(name: &str, mut claim: Value, request: Option<&str>) -> Pod {
    claim["name"] = "own".into();
    let uses = json!({"resources": {"claims": [{"name": "own", "request": request}]}});
    Pod::new(name, "sleep 600").container(uses).spec(json!({"resourceClaims": [claim]}))
}

fn await_slices(worker: &Worker, count: usize) {
    let own = format!("resourceslices --field-selector spec.nodeName={}", worker.host.name);
    worker.cluster.wait(&own, |slices| slices["items"].as_array().map_or(0, Vec::len) == count);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_claim_is_prepared_for_its_first_pod_and_unprepared_after_its_last() {
    let worker = modern("claims");
    let (driver, namespace) = (driver(&worker, ""), &worker.namespace);
    make(&worker, "ResourceClaim", "shared", asking(&worker, &["left", "right"]));
    let shared = json!({"resourceClaimName": "shared"});
    namespace.running(&user("both", shared.clone(), None));
    namespace.running(&user("one", shared, Some("right")));
    assert_eq!([worker.exec("both", DEVICES), worker.exec("one", DEVICES)], ["shared shared", "shared"]);
    assert_eq!(driver.calls(PREPARE).len(), 1);
    let listed =
        pod_resources(&worker.host, "get claims both")["podResources"]["containers"][0]["dynamicResources"][0].take();
    assert_eq!([&listed["claimName"], &listed["claimResources"][1]["driverName"]], ["shared", "claims.test"]);

    let running = worker.host.containers();
    worker.while_agent_is_down(|| {});
    namespace.kubectl("delete pod both");
    assert_eq!((driver.calls(UNPREPARE).len(), worker.exec("one", DEVICES).as_str()), (0, "shared"));
    assert!(worker.host.containers().lines().all(|id| running.contains(id)));
    namespace.kubectl("delete pod one");
    assert_eq!(driver.calls(UNPREPARE).len(), 1);

    make(&worker, "ResourceClaimTemplate", "each", json!({"spec": asking(&worker, &["one"])}));
    let brief = user("brief", json!({"resourceClaimTemplateName": "each"}), None)
        .container(json!({"command": ["sh", "-c", DEVICES]}));
    assert!(namespace.output(&brief).starts_with("brief-own-"));
    assert_eq!(driver.calls(UNPREPARE).len(), 2, "a pod ends only once its claim is unprepared");

    // The kubelet of 1.34.3 shows no claim's health, even with the gate.
    if !has_stock_kubelet() {
        namespace.running(&user("sick", json!({"resourceClaimTemplateName": "each"}), None));
        driver.write("health", "a Unhealthy\nb Unhealthy\nc Unhealthy\nd Unhealthy\n");
        namespace.wait("pod/sick", |pod| {
            let told = &pod["status"]["containerStatuses"][0]["allocatedResourcesStatus"][0];
            told["name"] == "claim:own" && told["resources"][0]["health"] == "Unhealthy"
        });
    }

    let extended = Pod::new("extended", DEVICES).container(limits(json!({"claims.test/device": 1})));
    assert!(namespace.output(&extended).starts_with("extended-extended-resources-"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_driver_that_fails_holds_up_only_its_pods_and_one_that_leaves_loses_its_slices() {
    let worker = Worker::new("faulty-driver");
    let (driver, namespace) = (driver(&worker, "-v1beta1-only"), &worker.namespace);
    for (name, file, fault, words) in [
        ("refused", "claim", "no such luck", "no such luck"),
        ("skipped", PREPARE, "nonsense", "skipped 1 ResourceClaims"),
        ("crashed", PREPARE, "crash", PREPARE),
    ] {
        driver.have(file, fault);
        make(&worker, "ResourceClaim", name, asking(&worker, &["one"]));
        namespace.start(&user(name, json!({"resourceClaimName": name}), None));
        await_event(namespace, name, FAILED, words);
        assert_eq!(namespace.output(&worker.pod(&format!("beside-{name}"), "echo fine")), "fine");
        driver.recover();
        if fault == "crash" {
            driver.await_end();
            driver.start();
        }
        // Or its next try could meet the fault that is meant for another pod.
        namespace.wait(&format!("pod/{name}"), is_ready);
    }

    driver.have(UNPREPARE, "fail");
    namespace.kubectl("delete pod refused --wait=false");
    eventually("the driver is asked", || driver.calls(UNPREPARE).len(), |calls| *calls > 0);
    assert!(namespace.get("pod/refused").is_object());
    driver.recover();
    namespace.wait("pod/refused", Value::is_null);

    driver.stop();
    await_slices(&worker, 0);
    worker.assert_running(&["skipped", "crashed"]);
}
