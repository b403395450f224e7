//! CSI when calls fail or meet, and when the agent or its node goes away. Also block volumes and expansion.

use serde_json::{Value, json};

use crate::csi::driver::{Driver, KUBELET, STAGES};
use crate::harness::{Cluster, Lab, Namespace, Pod, Trait, eventually, is_ready, shared};
use crate::volumes::{await_event, await_log, claimed, directory, mounts, sub_path};

const NOT_FOUND: u8 = 5;
const UNAVAILABLE: u8 = 14;

/// A running driver on the shared cluster's `w1`, with a namespace of the same name.
fn scene(name: &str, abilities: &[&str], spec: Value) -> (Namespace<'static>, Driver) {
    let namespace = shared().namespace(&format!("csi-{name}"));
    let driver = Driver::install(&shared().cluster, &shared().near, name, abilities);
    driver.declare(&namespace, spec);
    driver.start();
    (namespace, driver)
}

fn user(name: &str, volume: &str, script: &str) -> Pod {
    Pod::new(name, &format!("{script}; sleep 600")).on("w1").volume("v", claimed(volume))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_stage_that_waits_behind_an_unstage_has_the_publish_context() {
    let (namespace, driver) = scene("queue", &[STAGES], json!({}));
    driver.provide(&namespace, "queue", json!({}));
    driver.provide(&namespace, "beside", json!({}));
    namespace.start(&user("first", "queue", "echo kept > /v/data; echo written"));
    driver.attach("queue");
    await_log(&namespace, "first", "written");
    driver.sh("touch hold-Unstage");
    namespace.kubectl("delete pod/first");
    driver.await_history("queue", "Unstage");

    // By the time that a later pod has another volume of the driver, this one is in the queue.
    namespace.start(&user("second", "queue", "cat /v/data"));
    namespace.start(&user("other", "beside", "echo started"));
    driver.attach("beside");
    await_log(&namespace, "other", "started");
    assert_eq!(driver.history("queue"), "Stage Publish Unpublish Unstage");
    driver.sh("rm hold-Unstage");
    await_log(&namespace, "second", "kept");
    assert_eq!(driver.history("queue"), "Stage Publish Unpublish Unstage Stage Publish");
    for request in [driver.await_call("Stage", 3), driver.await_call("Publish", 3)] {
        assert_eq!(request["publish_context"], json!({ "devicePath": "/dev/queue" }));
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_call_that_fails_is_undone() {
    let (namespace, driver) = scene("failing", &[STAGES], json!({ "attachRequired": false }));
    for volume in ["unknown", "crashed", "busy"] {
        driver.provide(&namespace, volume, json!({}));
    }
    // A driver that knows nothing of a volume is asked to undo it, and does not hold the pod by refusing that too.
    driver.sh(&format!("echo {NOT_FOUND} | tee fail-Publish fail-Unpublish"));
    namespace.start(&user("unknown", "unknown", "true"));
    await_event(
        &namespace,
        "unknown",
        "FailedMount",
        r#"SetUp failed for volume "unknown" : rpc error: code = NotFound"#,
    );
    namespace.kubectl("delete pod/unknown");
    driver.await_history("unknown", "Publish Unpublish Unstage");
    driver.await_release("unknown");

    // The driver dies with the mount made and the call unanswered.
    driver.sh("rm fail-*; touch hold-Stage");
    namespace.start(&user("crashed", "crashed", "true"));
    driver.await_history("crashed", "Stage");
    driver.stop("KILL");
    namespace.kubectl("delete pod/crashed");
    driver.sh(&format!("rm hold-Stage; mountpoint {}/globalmount", driver.staging_directory("crashed")));
    driver.start();
    driver.await_release("crashed");
    assert_eq!(driver.history("crashed"), "Stage Unstage");

    // A pod stays, with its mount and its data, for as long as its volume cannot be unpublished.
    namespace.start(&user("busy", "busy", "echo kept > /v/data; echo written"));
    await_log(&namespace, "busy", "written");
    let mount = directory(&namespace, "busy") + "/volumes/kubernetes.io~csi/busy/mount";
    driver.sh(&format!("echo {UNAVAILABLE} > fail-Unpublish"));
    namespace.kubectl("delete pod/busy --wait=false");
    driver.await_history("busy", "Unpublish Unpublish");
    assert_eq!(driver.sh(&format!("cat {mount}/data")), "kept");
    assert!(namespace.get("pod/busy").is_object());
    driver.sh("rm fail-Unpublish");
    namespace.wait("pod/busy", Value::is_null);
    driver.await_release("busy");
    assert_eq!(driver.sh("cat disks/busy/data"), "kept");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_call_that_is_never_answered_is_given_up_and_undone() {
    let (namespace, driver) = scene("silent", &[STAGES], json!({ "attachRequired": false }));
    driver.provide(&namespace, "silent", json!({}));
    driver.sh("touch hold-Publish");
    namespace.start(&user("p", "silent", "true"));
    driver.await_history("silent", "Publish");
    namespace.kubectl("delete pod/p --wait=false");
    // Only when its deadline has passed does another call come, which the driver is still too busy for.
    driver.await_call("Overlap", 1);
    driver.sh("rm hold-Publish");
    namespace.wait("pod/p", Value::is_null);
    driver.await_release("silent");
    assert_eq!(driver.history("silent").replace("Overlap ", ""), "Stage Publish Unpublish Unstage");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_volume_for_one_pod_goes_to_one_at_a_time() {
    let (namespace, driver) = scene("single", &["SINGLE_NODE_MULTI_WRITER"], json!({ "attachRequired": false }));
    driver.provide(&namespace, "single", json!({ "accessModes": ["ReadWriteOncePod"] }));
    namespace.running(&user("first", "single", "true"));
    assert_eq!(driver.await_call("Publish", 1)["volume_capability"]["access_mode"]["mode"], 6);
    namespace.start(&user("second", "single", "echo started"));
    await_event(&namespace, "second", "FailedMount", "ReadWriteOncePod access mode and is already in use");
    namespace.kubectl("delete pod/first");
    await_log(&namespace, "second", "started");
    assert_eq!(driver.history("single"), "Publish Unpublish Publish");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_block_volume_is_a_device_in_its_container() {
    let (namespace, driver) = scene("block", &[STAGES], json!({ "attachRequired": false }));
    driver.provide(&namespace, "block", json!({ "volumeMode": "Block" }));
    // No device has the driver's numbers, so a container that may open it is told that there is none.
    let script =
        "stat -c '%F %t:%T' /dev/disk; for way in if of; do dd $way=/dev/disk count=0 2>&1 | sed 's/.*: //'; done";
    let as_device = json!({ "volumeMounts": [], "volumeDevices": [{ "name": "v", "devicePath": "/dev/disk" }] });
    namespace.start(&user("writer", "block", script).container(as_device.clone()));
    await_log(&namespace, "writer", "block special file 3c:7\nNo such device or address\nNo such device or address");
    let (request, own) = (driver.await_call("Publish", 1), directory(&namespace, "writer"));
    let (devices, uid) =
        (format!("{KUBELET}/plugins/kubernetes.io/csi/volumeDevices"), own.rsplit('/').next().unwrap());
    assert_eq!(request["volume_capability"], json!({ "access_mode": { "mode": 1 }, "block": {}, "mount": null }));
    assert_eq!(request["staging_target_path"], format!("{devices}/staging/block"));
    assert_eq!(request["target_path"], format!("{devices}/publish/block/{uid}"));
    driver.sh(&format!("test -b {own}/volumeDevices/kubernetes.io~csi/block"));

    let read_only = json!({ "persistentVolumeClaim": { "claimName": "block", "readOnly": true } });
    let reader = Pod::new("reader", script).on("w1").volume("v", read_only).container(as_device);
    assert_eq!(
        namespace.output(&reader),
        "block special file 3c:7\nNo such device or address\nOperation not permitted"
    );
    namespace.start(&user("confused", "block", "true"));
    await_event(&namespace, "confused", "Failed", "volume v has volumeMode Block, but is specified in volumeMounts");

    namespace.kubectl("delete pods --all");
    driver.await_history("block", "Unpublish Unstage");
    shared().near.until(&format!("test -z \"$(find {devices} -name block)\""));
    driver.sh("test -b disks/block/device");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_volume_grows_before_its_pod_starts_and_while_it_runs() {
    let (namespace, driver) = scene("growing", &[STAGES, "EXPAND_VOLUME"], json!({ "attachRequired": false }));
    namespace.apply(&json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": { "name": "growing" },
        "provisioner": driver.name, "allowVolumeExpansion": true,
    }));
    namespace.kubectl("create secret generic expand --from-literal=key=five");
    let source = json!({ "nodeExpandSecretRef": { "name": "expand", "namespace": "csi-growing" } });
    driver.provide(&namespace, "growing", json!({ "storageClassName": "growing", "csi": source }));
    namespace.wait("pvc/growing", |claim| claim["status"]["phase"] == "Bound");
    // The user's part, and then external-resizer's.
    let enlarge = |size: &str| {
        let patch = |what, patch: Value| namespace.kubectl(&format!("patch {what} --type=merge -p '{patch}'"));
        let size = json!({ "storage": size });
        patch("pvc/growing", json!({ "spec": { "resources": { "requests": size } } }));
        patch("pv/growing", json!({ "spec": { "capacity": size } }));
        let status = json!({
            "allocatedResources": size, "allocatedResourceStatuses": { "storage": "NodeResizePending" },
            "conditions": [{ "type": "FileSystemResizePending", "status": "True" }],
        });
        patch("pvc/growing --subresource=status", json!({ "status": status }));
    };
    let await_capacity = |size: &str| {
        let status = &namespace.wait("pvc/growing", |claim| claim["status"]["capacity"]["storage"] == size)["status"];
        assert!(status["conditions"].is_null() && status["allocatedResourceStatuses"].is_null(), "{status}");
    };
    enlarge("2Gi");
    namespace.running(&user("p", "growing", "while sleep 0.5; do df -m /v | awk 'NR > 1 { print $2 }'; done"));
    await_log(&namespace, "p", "2048");
    assert_eq!(namespace.kubectl("logs p | uniq"), "2048");
    await_capacity("2Gi");
    assert_eq!(driver.await_call("Expand", 1)["secrets"], json!({ "key": "five" }));

    // A change to the pod brings the next look at its claim forward.
    enlarge("3Gi");
    namespace.kubectl("annotate pod/p size=3");
    await_log(&namespace, "p", "3072");
    await_capacity("3Gi");

    driver.sh(&format!("echo {NOT_FOUND} > fail-Expand"));
    enlarge("4Gi");
    namespace.kubectl("annotate pod/p size=4 --overwrite");
    await_event(&namespace, "p", "VolumeResizeFailed", "as the test wishes");
    namespace
        .wait("pvc/growing", |claim| claim["status"]["allocatedResourceStatuses"]["storage"] == "NodeResizeInfeasible");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn mounts_are_found_again_after_a_restart_and_their_data_outlasts_the_node() {
    let lab = Lab::new();
    let node = lab.host("cp1", 1, &[Trait::Systemd]);
    // The agent has to make its directory a shared mount, or no mount of a driver in a pod would reach the node.
    node.sh("mount --make-private /var/lib; mkdir /var/lib/drivers; mount --bind --make-shared /var/lib/drivers /var/lib/drivers");
    let gate = "apiServer: {extraArgs: [{name: feature-gates, value: MutableCSINodeAllocatableCount=true}]}";
    node.configure("networking:", &format!("{gate}\nnetworking:"));
    let cluster = Cluster::init(&node);
    let namespace = cluster.namespace("restarts");
    let driver = Driver::install(&cluster, &node, "restarts", &[STAGES]);
    driver.declare(&namespace, json!({ "nodeAllocatableUpdatePeriodSeconds": 10 }));
    namespace.running(&in_pod(&driver));
    assert_eq!(driver.await_entry(json!("one"))["allocatable"], Value::Null);
    driver.sh("echo 3 > limit");
    for name in ["stays", "goes", "lost"] {
        driver.provide(&namespace, name, json!({}));
        let script = "echo run >> /part/runs; echo $(cat /part/runs); sleep 600";
        let pod = Pod::new(name, script).volume("v", claimed(name)).spec(json!({ "restartPolicy": "Always" }));
        namespace.start(&pod.container(mounts(json!([sub_path("v", "part", "/part")]))));
    }
    ["stays", "goes", "lost"].iter().for_each(|name| driver.attach(name));
    ["stays", "goes", "lost"].iter().for_each(|name| await_log(&namespace, name, "run"));
    let [stays, goes, lost] = ["stays", "goes", "lost"].map(|name| directory(&namespace, name));
    eventually("the limit is 3", || driver.await_entry(json!("one")), |entry| entry["allocatable"]["count"] == 3);

    node.sh("systemctl kill --signal=KILL --kill-whom=main nodectl-agent; systemctl stop nodectl-agent");
    namespace.kubectl("delete pod/goes --force");
    node.sh(&format!("umount {lost}/volumes/*csi/lost/mount {}/globalmount", driver.staging_directory("lost")));
    node.sh("systemctl start nodectl-agent");
    assert_eq!(driver.await_call("Notify", 2)["plugin_registered"], true);
    driver.await_release("goes");
    node.until(&format!("test ! -e {goes}"));
    assert_eq!(driver.history("goes"), "Stage Publish Unpublish Unstage");
    assert_eq!(driver.await_history("lost", "Publish Stage Publish"), "Stage Publish Stage Publish");
    assert_eq!(driver.history("stays"), "Stage Publish");
    assert!(driver.is_in_use("stays"));
    assert_eq!(namespace.wait("pod/stays", is_ready)["status"]["containerStatuses"][0]["restartCount"], 0);

    // The driver's disks are in memory, so the volumes come back empty.
    assert_eq!(driver.sh("cat disks/goes/part/runs"), "run");
    lab.reboot(&node);
    node.until(&format!("cd {}; test -s disks/stays/part/runs -a -s disks/lost/part/runs", driver.home));
    assert_eq!(driver.history("stays"), "Stage Publish Stage Publish");

    // With no record to name its driver, a mount is left alone.
    node.sh(&format!("echo damaged | tee {stays}/volumes/*csi/stays/vol_data.json"));
    namespace.kubectl("delete pod/stays --wait=false");
    node.until("journalctl -u nodectl-agent | grep 'vol_data.json is missing or damaged'");
    assert_eq!(node.sh(&format!("cat {stays}/volumes/*csi/stays/mount/part/runs")), "run");
    assert_eq!(driver.history("stays"), "Stage Publish Stage Publish");

    node.sh("nodectl reset --force");
    assert_eq!(node.sh(&format!("grep {KUBELET}/ /proc/mounts || ls -A {KUBELET}")), "");
    assert_eq!(driver.sh("cat disks/{stays,lost}/part/runs"), "run\nrun");
}

/// As real drivers run, but with the node's libraries.
fn in_pod(driver: &Driver) -> Pod {
    let paths = [(KUBELET, "Bidirectional"), (&driver.home, "Bidirectional"), ("/lib", "None"), ("/lib64", "None")];
    let (mut volumes, mut at) = (Vec::new(), Vec::new());
    for (index, (path, propagation)) in paths.into_iter().enumerate() {
        volumes.push(json!({ "name": format!("v{index}"), "hostPath": { "path": path, "type": "DirectoryOrCreate" } }));
        at.push(json!({ "name": format!("v{index}"), "mountPath": path, "mountPropagation": propagation }));
    }
    Pod::new("driver", &format!("exec {}/program '{}'", driver.home, driver.settings))
        .spec(json!({ "volumes": volumes, "restartPolicy": "Always" }))
        .container(json!({ "volumeMounts": at, "securityContext": { "privileged": true } }))
}
