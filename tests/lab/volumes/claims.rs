//! PersistentVolumes that need no driver.

use serde_json::json;

use super::{
    await_event, await_log, claim_spec, claimed, directory, host_path, local, make_volume, mounts, pod, provide,
    sub_path,
};
use crate::harness::shared;

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_local_volume_keeps_its_data_and_goes_to_the_fs_group() {
    let (namespace, node) = (shared().namespace("local-volume"), &shared().near);
    node.sh("mkdir -p /var/lib/local/disk/{old,mounted}; cd /var/lib/local; touch outside disk/old/file; ln -s ../outside disk/link
             mount -t tmpfs -o mode=755 tmpfs disk/mounted");
    let mut spec = local("/var/lib/local/disk", "w1");
    spec["mountOptions"] = json!(["noexec"]);
    provide(&namespace, "local", spec);
    namespace.kubectl("annotate pv/local pv.beta.kubernetes.io/gid=9");
    let with = |name, script, context| {
        pod(name, script).volume("v", claimed("local")).spec(json!({ "securityContext": context }))
    };
    let owners =
        || node.sh("cd /var/lib/local; echo $(stat -c %a:%g disk disk/old disk/old/file disk/mounted outside)");

    let script = "echo kept > /part/data; cp /bin/true /v/; /v/true 2>/dev/null || echo noexec; id -G; sleep 600";
    let at = json!([{ "name": "v", "mountPath": "/v" }, sub_path("v", "part", "/part")]);
    namespace.running(
        &with("writer", script, json!({ "runAsUser": 5, "runAsGroup": 6, "fsGroup": 7 })).container(mounts(at)),
    );
    await_log(&namespace, "writer", "noexec\n6 7 9");
    assert_eq!(owners(), "2775:7 2775:7 664:7 755:0 644:0");
    let directory = directory(&namespace, "writer");
    let data = format!(
        "cd {directory}; cat volumes/kubernetes.io~local-volume/local/part/data volume-subpaths/local/main/1/data"
    );
    assert_eq!(node.sh(&data), "kept\nkept");

    // While a pod has it, another does not take it over.
    namespace.ended(&with("rival", "true", json!({ "fsGroup": 8 })));
    await_event(
        &namespace,
        "rival",
        "AlreadyMountedVolume",
        "The requested fsGroup is 8, but the volume local has GID 7.",
    );
    namespace.kubectl("delete pod/writer pod/rival");
    node.until(&format!("test ! -e {directory}"));

    node.sh("chgrp 0 /var/lib/local/disk/old/file");
    let read_only = json!({ "persistentVolumeClaim": { "claimName": "local", "readOnly": true } });
    let reader = pod("reader", "cat /v/part/data; can_write /v").volume("v", read_only);
    assert_eq!(namespace.output(&reader.spec(json!({ "securityContext": { "fsGroup": 8 } }))), "kept\nread-only");
    for (name, policy, group) in [("lazy", "OnRootMismatch", 0), ("thorough", "Always", 7)] {
        node.until("! grep local-volume/local' ' /proc/mounts");
        namespace.ended(&with(name, "true", json!({ "fsGroup": 7, "fsGroupChangePolicy": policy })));
        assert_eq!(owners(), format!("2775:7 2775:7 664:{group} 755:0 644:0"), "{policy}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_pod_waits_until_its_claim_is_bound_to_a_volume_of_its_node() {
    let (namespace, node) = (shared().namespace("claims"), &shared().near);
    provide(&namespace, "elsewhere", local("/tmp", "w2"));
    provide(&namespace, "pathless", local("/var/lib/pathless", "w1"));
    provide(&namespace, "optioned", json!({ "hostPath": { "path": "/tmp" }, "mountOptions": ["noexec"] }));
    provide(&namespace, "foreign-v", host_path("/tmp"));
    let ephemeral = |volume| json!({ "ephemeral": { "volumeClaimTemplate": { "spec": claim_spec(volume) } } });
    let cases = [
        ("elsewhere", claimed("elsewhere"), r#"NodeAffinity check failed for volume "elsewhere" : no matching"#),
        ("pathless", claimed("pathless"), r#"volume "pathless" : path "/var/lib/pathless" does not exist"#),
        ("optioned", claimed("optioned"), "options are not supported for this volume type"),
        ("foreign", ephemeral("none"), "was not created for pod claims/foreign (pod is not owner)"),
        ("early", ephemeral("late"), "error processing PVC claims/early-v: PVC is not bound"),
    ];
    for (name, source, _) in &cases {
        let writer = pod(name, "echo kept > /v/data; stat -c %g /v").volume("v", source.clone());
        namespace.start(&writer.spec(json!({ "securityContext": { "fsGroup": 7 } })));
    }
    cases.iter().for_each(|(name, _, words)| await_event(&namespace, name, "FailedMount", words));

    make_volume(&namespace, "late", json!({ "hostPath": { "path": "/var/lib/late", "type": "DirectoryOrCreate" } }));
    // Any change has the controller look at the claim again before its next round.
    namespace.kubectl("annotate pvc/early-v volume=made");
    await_log(&namespace, "early", "0");
    namespace.kubectl("delete pod/early");
    assert_eq!(node.sh("cat /var/lib/late/data"), "kept");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn other_persistent_volumes_are_refused_by_name() {
    let namespace = shared().namespace("claim-refusals");

    let local_with = |field, value| {
        let mut spec = local("/tmp", "w1");
        spec[field] = value;
        spec
    };
    let cases = [
        ("flex", json!({ "flexVolume": { "driver": "example.test/disks" } }), "spec.flexVolume"),
        ("raw", json!({ "hostPath": { "path": "/tmp" }, "volumeMode": "Block" }), "spec.volumeMode: Block"),
        ("discarding", local_with("mountOptions", json!(["noatime", "discard"])), "spec.mountOptions[discard]"),
    ];
    for (name, spec, _) in &cases {
        provide(&namespace, name, spec.clone());
        namespace.start(&pod(name, "true").volume("v", claimed(name)));
    }
    for (name, _, field) in cases {
        let words = format!("does not support {field} of PersistentVolume {name} (spec.volumes[v]); run this pod on");
        await_event(&namespace, name, "Unsupported", &words);
        let status = &namespace.wait(&format!("pod/{name}"), |pod| pod["status"]["reason"] == "Unsupported")["status"];
        assert!(status["phase"] == "Pending" && status["message"].as_str().unwrap().contains(&words), "{status}");
    }
}
