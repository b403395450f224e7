//! Volumes from their attachment to their release.

use serde_json::{Value, json};

use super::driver::{Driver, STAGES};
use crate::harness::{Pod, eventually, shared};
use crate::volumes::{await_event, await_log, claim_spec, claimed, directory, make_volume, mounts, sub_path};

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_persistent_volume_is_attached_staged_published_and_handed_back() {
    let (namespace, cluster, node) = (shared().namespace("csi-life"), &shared().cluster, &shared().near);
    let driver = Driver::install(cluster, node, "life", &[STAGES, "GET_VOLUME_STATS"]);
    driver.start();
    namespace.kubectl("create secret generic stage --from-literal=key=one");
    namespace.kubectl("create secret generic publish --from-literal=key=two");
    let secret = |name| json!({ "name": name, "namespace": "csi-life" });
    let source = json!({
        "fsType": "tmpfs", "volumeAttributes": { "tier": "fast" },
        "nodeStageSecretRef": secret("stage"), "nodePublishSecretRef": secret("publish"),
    });
    driver.provide(&namespace, "life", json!({ "csi": source, "mountOptions": ["noatime"] }));
    let writer = Pod::new("writer", "head -c 8192 /dev/zero > /part/data; stat -c %g /v /part/data; sleep 600")
        .on("w1")
        .volume("v", claimed("life"))
        .container(mounts(json!([{ "name": "v", "mountPath": "/v" }, sub_path("v", "part", "/part")])))
        .spec(json!({ "securityContext": { "runAsUser": 5, "fsGroup": 7 } }));
    namespace.start(&writer);

    let attachment = driver.await_attachment("life");
    eventually("the volume is in use", || driver.is_in_use("life"), |is_in_use| *is_in_use);
    assert_eq!(driver.history("life"), "");
    driver.attach("life");
    await_log(&namespace, "writer", "7\n7");

    let (staging, own) =
        (driver.staging_directory("life"), directory(&namespace, "writer") + "/volumes/kubernetes.io~csi/life");
    let mount = json!({ "fs_type": "tmpfs", "mount_flags": ["noatime"], "volume_mount_group": "" });
    let mut expected = json!({
        "call": "Stage", "instance": "one", "volume_id": "life", "secrets": { "key": "one" },
        "publish_context": { "devicePath": "/dev/life" }, "volume_context": { "tier": "fast" },
        "staging_target_path": format!("{staging}/globalmount"),
        "volume_capability": { "access_mode": { "mode": 1 }, "block": null, "mount": mount },
    });
    assert_eq!(driver.await_call("Stage", 1), expected);
    (expected["call"], expected["secrets"]["key"]) = (json!("Publish"), json!("two"));
    (expected["target_path"], expected["readonly"]) = (json!(format!("{own}/mount")), json!(false));
    assert_eq!(driver.await_call("Publish", 1), expected);
    let record = |directory: &str, keys: &[&str]| {
        let record: Value = serde_json::from_str(&node.sh(&format!("cat {directory}/vol_data.json"))).unwrap();
        keys.iter().map(|key| record[key].clone()).collect::<Value>()
    };
    assert_eq!(record(&staging, &["driverName", "volumeHandle"]), json!(["life.test", "life"]));
    assert_eq!(
        record(&own, &["driverName", "volumeHandle", "specVolID", "nodeName", "attachmentID", "volumeLifecycleMode"]),
        json!(["life.test", "life", "life", "w1", attachment, "Persistent"])
    );

    let measured = || {
        let summary: Value =
            serde_json::from_str(&cluster.kubectl("get --raw /api/v1/nodes/w1/proxy/stats/summary")).unwrap();
        let pods = summary["pods"].as_array().into_iter().flatten();
        let mut volumes = pods.flat_map(|pod| pod["volume"].as_array().into_iter().flatten());
        volumes.find(|volume| volume["pvcRef"]["name"] == "life").cloned().unwrap_or_default()
    };
    let usage = eventually("the volume is measured", measured, |usage| usage["usedBytes"] == 8192);
    assert_eq!(
        json!([usage["capacityBytes"], usage["availableBytes"], usage["inodesUsed"]]),
        json!([1 << 20, (1 << 20) - 8192, 4])
    );

    let read_only = json!({ "persistentVolumeClaim": { "claimName": "life", "readOnly": true } });
    let reader = Pod::new("reader", "wc -c < /v/part/data; touch /v/x 2>/dev/null || echo read-only").on("w1");
    assert_eq!(namespace.output(&reader.volume("v", read_only)), "8192\nread-only");
    assert_eq!(driver.await_call("Publish", 2)["readonly"], true);
    assert_eq!(driver.await_history("life", "Unpublish"), "Stage Publish Publish Unpublish");

    // It is in use, and so stays attached, until the driver has answered the last call.
    driver.sh("touch hold-Unstage");
    namespace.kubectl("delete pod/writer");
    assert_eq!(driver.await_history("life", "Unstage"), "Stage Publish Publish Unpublish Unpublish Unstage");
    assert!(driver.is_in_use("life"));
    driver.sh("rm hold-Unstage");
    driver.await_release("life");
    cluster.wait(&format!("volumeattachment/{attachment}"), Value::is_null);
    assert_eq!(driver.sh("wc -c < disks/life/part/data"), "8192");
    driver.stop("TERM");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn inline_and_generic_ephemeral_volumes_follow_the_csi_driver_object() {
    let (namespace, cluster, node) = (shared().namespace("csi-inline"), &shared().cluster, &shared().near);
    let driver = Driver::install(cluster, node, "inline", &["VOLUME_MOUNT_GROUP", "SINGLE_NODE_MULTI_WRITER"]);
    let spec = json!({
        "attachRequired": false, "podInfoOnMount": true, "requiresRepublish": true, "fsGroupPolicy": "File",
        "volumeLifecycleModes": ["Ephemeral", "Persistent"], "tokenRequests": [{ "audience": "vault" }],
    });
    driver.declare(&namespace, spec);
    driver.start();
    namespace.kubectl("create secret generic login --from-literal=key=three");
    make_volume(&namespace, "generic", json!({ "csi": { "driver": driver.name, "volumeHandle": "generic" } }));
    let inline = json!({ "driver": driver.name, "volumeAttributes": { "size": "small" }, "nodePublishSecretRef": { "name": "login" } });
    let pod = Pod::new("p", "echo a > /inline/file; echo b > /generic/file; stat -c %g /inline /generic; sleep 600")
        .on("w1")
        .volume("inline", json!({ "csi": inline }))
        .volume("generic", json!({ "ephemeral": { "volumeClaimTemplate": { "spec": claim_spec("generic") } } }))
        .spec(json!({ "securityContext": { "fsGroup": 7 } }));
    namespace.start(&pod);
    // The group is the business of a driver that says so, and this one does nothing about it.
    await_log(&namespace, "p", "0\n0");

    let uid = namespace.kubectl("get pod/p -o jsonpath={.metadata.uid}");
    let handle = format!("csi-{}", driver.sha256(&format!("{uid}inline")));
    assert_eq!(driver.sh(&format!("cat disks/{handle}/file disks/generic/file")), "a\nb");
    assert!(!driver.is_in_use("generic"));
    let published = |volume: &str| driver.calls().into_iter().find(|call| call["volume_id"] == volume).unwrap();
    let mut request = published(&handle);
    let context = request["volume_context"].as_object_mut().unwrap();
    let tokens = context.remove("csi.storage.k8s.io/serviceAccount.tokens").unwrap();
    let mount = json!({ "fs_type": "", "mount_flags": [], "volume_mount_group": "7" });
    let expected = json!({
        "call": "Publish", "instance": "one", "volume_id": handle, "secrets": { "key": "three" }, "readonly": false,
        "publish_context": {}, "staging_target_path": "",
        "target_path": directory(&namespace, "p") + "/volumes/kubernetes.io~csi/inline/mount",
        "volume_capability": { "access_mode": { "mode": 7 }, "block": null, "mount": mount },
        "volume_context": {
            "size": "small", "csi.storage.k8s.io/ephemeral": "true", "csi.storage.k8s.io/serviceAccount.name": "default",
            "csi.storage.k8s.io/pod.name": "p", "csi.storage.k8s.io/pod.namespace": "csi-inline", "csi.storage.k8s.io/pod.uid": uid,
        },
    });
    assert_eq!(request, expected);
    assert_eq!(published("generic")["volume_context"]["csi.storage.k8s.io/ephemeral"], "false");
    let tokens: Value = serde_json::from_str(tokens.as_str().unwrap()).unwrap();
    assert!(tokens["vault"]["expirationTimestamp"].is_string(), "{tokens}");
    let spec = json!({ "token": tokens["vault"]["token"], "audiences": ["vault"] });
    let review = json!({ "apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": spec });
    let user =
        cluster.kubectl(&format!("create --validate=false -o jsonpath={{.status.user.username}} -f - <<< '{review}'"));
    assert_eq!(user, "system:serviceaccount:csi-inline:default");

    // A change to the pod brings the next publishing forward.
    namespace.kubectl(r#"patch secret login -p '{"stringData": {"key": "four"}}'"#);
    namespace.kubectl("annotate pod/p changed=yes");
    eventually(
        "the new secret arrives",
        || driver.calls(),
        |all| all.iter().any(|call| call["secrets"]["key"] == "four"),
    );
    namespace.kubectl("delete pod/p");
    for volume in [&handle, "generic"] {
        assert_eq!(driver.await_history(volume, "Publish Unpublish").replace("Publish ", ""), "Unpublish");
    }
    driver.stop("TERM");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_pod_is_told_what_its_volume_waits_for() {
    let (namespace, cluster, node) = (shared().namespace("csi-waits"), &shared().cluster, &shared().near);
    let driver = Driver::install(cluster, node, "waits", &[STAGES]);
    driver.declare(&namespace, json!({ "attachRequired": false }));
    let secret = json!({ "name": "late", "namespace": "csi-waits" });
    driver.provide(&namespace, "waits", json!({ "csi": { "nodeStageSecretRef": secret } }));
    namespace.start(&Pod::new("p", "echo started").on("w1").volume("v", claimed("waits")));
    await_event(
        &namespace,
        "p",
        "FailedMount",
        "driver name waits.test not found in the list of registered CSI drivers",
    );
    driver.start();
    await_event(&namespace, "p", "FailedMount", r#""late" not found"#);
    namespace.kubectl("create secret generic late");
    await_log(&namespace, "p", "started");

    namespace.start(&Pod::new("inline", "true").on("w1").volume("v", json!({ "csi": { "driver": driver.name } })));
    await_event(&namespace, "inline", "FailedMount", r#"volume mode "Ephemeral" not supported by driver waits.test"#);
    assert_eq!(driver.await_history("waits", "Unstage"), "Stage Publish Unpublish Unstage");
    driver.stop("TERM");
}
