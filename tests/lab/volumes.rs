//! Volumes, and what the tests of them share.

mod claims;
mod contents;
mod propagation;
mod restarts;
mod sub_paths;

use serde_json::{Value, json};

use crate::harness::{Namespace, Pod, eventually};

const CAN_WRITE: &str = "can_write() { touch $1/probe 2>/dev/null && echo writable || echo read-only; }";

fn pod(name: &str, script: &str) -> Pod {
    Pod::new(name, &format!("{CAN_WRITE}\n{script}")).on("w1")
}

pub fn mounts(mounts: Value) -> Value {
    json!({ "volumeMounts": mounts })
}

pub fn sub_path(volume: &str, path: &str, at: &str) -> Value {
    json!({ "name": volume, "subPath": path, "mountPath": at })
}

/// An init container that has the volume `v` at `/v`.
fn seed(script: &str) -> Value {
    let (image, mounts) = ("docker.io/library/busybox:lab", json!([{ "name": "v", "mountPath": "/v" }]));
    json!({ "initContainers": [{ "name": "seed", "image": image, "command": ["sh", "-ec", script], "volumeMounts": mounts }] })
}

fn host_path(path: &str) -> Value {
    json!({ "hostPath": { "path": path } })
}

pub fn local(path: &str, node: &str) -> Value {
    let on_node = json!({ "key": "kubernetes.io/hostname", "operator": "In", "values": [node] });
    let affinity = json!({ "required": { "nodeSelectorTerms": [{ "matchExpressions": [on_node] }] } });
    json!({ "local": { "path": path }, "nodeAffinity": affinity })
}

pub fn claimed(name: &str) -> Value {
    json!({ "persistentVolumeClaim": { "claimName": name } })
}

pub fn claim_spec(volume: &str) -> Value {
    json!({ "volumeName": volume, "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } })
}

pub fn make_claim(namespace: &Namespace, name: &str, spec: Value) {
    namespace.apply(
        &json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": { "name": name }, "spec": spec }),
    );
}

pub fn make_volume(namespace: &Namespace, name: &str, mut spec: Value) {
    spec["capacity"] = json!({ "storage": "1Gi" });
    if spec["accessModes"].is_null() {
        spec["accessModes"] = json!(["ReadWriteOnce"]);
    }
    namespace
        .apply(&json!({ "apiVersion": "v1", "kind": "PersistentVolume", "metadata": { "name": name }, "spec": spec }));
}

/// A PersistentVolume, and a claim on it with the same name.
pub fn provide(namespace: &Namespace, name: &str, spec: Value) {
    let mut claim = claim_spec(name);
    for field in ["accessModes", "storageClassName", "volumeMode"].into_iter().filter(|field| !spec[field].is_null()) {
        claim[field] = spec[field].clone();
    }
    make_volume(namespace, name, spec);
    make_claim(namespace, name, claim);
}

pub fn directory(namespace: &Namespace, pod: &str) -> String {
    format!("/var/lib/kubelet/pods/{}", namespace.kubectl(&format!("get pod/{pod} -o jsonpath={{.metadata.uid}}")))
}

#[track_caller]
pub fn await_event(namespace: &Namespace, pod: &str, reason: &str, words: &str) {
    let messages =
        format!("get events --field-selector involvedObject.name={pod},reason={reason} -o jsonpath={{..message}}");
    eventually(
        &format!("{pod} has an event with {words:?}"),
        || namespace.kubectl(&messages),
        |all| all.contains(words),
    );
}

/// Waits until the log of the pod's current run ends with this.
#[track_caller]
pub fn await_log(namespace: &Namespace, pod: &str, end: &str) {
    let log = || namespace.kubectl(&format!("logs {pod} 2>&1 || true"));
    eventually(&format!("{pod} has printed {end:?}"), log, |log| log.ends_with(end));
}
