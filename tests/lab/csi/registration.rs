//! Drivers that come, restart and leave.

use serde_json::{Value, json};

use super::driver::{Driver, KUBELET};
use crate::harness::{Pod, shared};

const NODE_IDS: &str = "csi.volume.kubernetes.io/nodeid";

fn install(name: &str) -> Driver {
    Driver::install(&shared().cluster, &shared().near, name, &[])
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_driver_is_announced_for_as_long_as_it_is_there() {
    let (cluster, driver) =
        (&shared().cluster, install("coming").with("topology", json!({ "coming.test/rack": "r1" })));
    let annotated = |node: &Value| node["metadata"]["annotations"][NODE_IDS].as_str().unwrap_or("").to_owned();
    driver.sh("echo 12 > limit");
    driver.start();
    assert_eq!(driver.await_call("Notify", 1)["plugin_registered"], true);
    let entry = json!({ "name": "coming.test", "nodeID": "one", "topologyKeys": ["coming.test/rack"], "allocatable": { "count": 12 } });
    assert_eq!(driver.await_entry(json!("one")), entry);
    let node = cluster.get("node/w1");
    assert_eq!(node["metadata"]["labels"]["coming.test/rack"], "r1");
    assert!(annotated(&node).contains(r#""coming.test":"one""#), "{node}");
    assert_eq!(cluster.get("csinode/w1")["metadata"]["ownerReferences"][0]["uid"], node["metadata"]["uid"]);

    // It is killed, and comes back at the same sockets with something else to tell.
    driver.stop("KILL");
    let driver = driver.with("instance", json!("two"));
    driver.start();
    assert_eq!(driver.await_call("Notify", 1)["plugin_registered"], true);
    driver.await_entry(json!("two"));

    driver.stop("TERM");
    driver.await_entry(Value::Null);
    let node = cluster.wait("node/w1", |node| !annotated(node).contains("coming.test"));
    assert_eq!(node["metadata"]["labels"]["coming.test/rack"], "r1");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_driver_that_is_refused_is_told_why() {
    let driver = install("refused");
    let cases = [
        (driver.instance("old", &["0.2.0", "0.3.0"]), "CSI 0.x is not supported"),
        (
            driver.instance("astray", &["1.0.0"]).with("topology", json!({ "kubernetes.io/os": "plan9" })),
            "topology value collision",
        ),
    ];
    for (driver, words) in cases {
        driver.start();
        let told = driver.await_call("Notify", 1);
        assert!(told["plugin_registered"] == false && told["error"].to_string().contains(words), "{told}");
        driver.await_entry(Value::Null);
        driver.stop("TERM");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn the_highest_version_serves_wherever_it_registers() {
    let (namespace, driver) = (shared().namespace("csi-versions"), install("versions"));
    driver.declare(&namespace, json!({ "volumeLifecycleModes": ["Ephemeral"] }));
    let serves = |driver: &Driver, pod: &str| {
        driver.await_entry(driver.settings["instance"].clone());
        namespace.ended(&Pod::new(pod, "true").on("w1").volume("v", json!({ "csi": { "driver": driver.name } })));
        driver.await_call("Unpublish", 1);
    };
    let in_old_place = json!(format!("{KUBELET}/plugins/versions.test/registration.sock"));
    let old = driver.instance("old", &["1.2.0"]);
    let new = driver.instance("new", &["0.3.0", "1.10.0", "2.0.0"]).with("registration", in_old_place);
    let late = driver.instance("late", &["1.9.0"]);
    for driver in [&old, &new, &late] {
        driver.start();
        assert_eq!(driver.await_call("Notify", 1)["plugin_registered"], true);
    }
    old.stop("TERM");
    serves(&new, "first");
    // The sockets that it leaves do not keep the next best from taking over.
    new.stop("KILL");
    serves(&late, "second");
    late.stop("TERM");
}
