//! Mounts that pass between a pod and its node.

use serde_json::json;

use super::{await_log, directory, host_path, mounts, pod};
use crate::harness::shared;

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn mounts_propagate_as_asked_and_the_hosts_outlive_the_pod() {
    let (namespace, node) = (shared().namespace("propagation"), &shared().near);
    node.sh("mkdir -p /var/lib/flow/part/{hosts,pods}");
    let script = "mount -t tmpfs tmpfs /both/part/pods; mkdir /scratch/own; mount -t tmpfs tmpfs /scratch/own; echo mounted
                  until test -e /follows/hosts/file; do sleep 0.2; done; echo $(ls /private/part/hosts) followed; sleep 600";
    let mounter = pod("p", script)
        .volume("v", host_path("/var/lib/flow"))
        .volume("scratch", json!({ "emptyDir": {} }))
        .container(json!({ "securityContext": { "privileged": true } }))
        .container(mounts(json!([
            { "name": "v", "mountPath": "/private" },
            { "name": "v", "mountPath": "/follows", "subPath": "part", "mountPropagation": "HostToContainer" },
            { "name": "v", "mountPath": "/both", "mountPropagation": "Bidirectional" },
            { "name": "scratch", "mountPath": "/scratch", "mountPropagation": "Bidirectional" },
        ])));
    namespace.running(&mounter);
    await_log(&namespace, "p", "mounted");
    let directory = directory(&namespace, "p");
    node.sh(&format!(
        "mountpoint /var/lib/flow/part/pods; mountpoint {directory}/volumes/kubernetes.io~empty-dir/scratch/own"
    ));
    node.sh("cd /var/lib/flow/part; mount -t tmpfs tmpfs hosts; echo kept > hosts/file");
    await_log(&namespace, "p", "mounted\nfollowed");

    namespace.kubectl("delete pod/p");
    node.until(&format!("test ! -e {directory}"));
    assert_eq!(node.sh("cat /var/lib/flow/part/hosts/file"), "kept");
}
