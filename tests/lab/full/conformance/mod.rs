//! What upstream's conformance tests ask of a node, where no other lab test asserts it. `tests/lab/conformance.tsv`
//! says which test stands for which. The expected values are the stock kubelet's: `LAB_NODE_AGENT=kubelet`.

mod endings;
mod environment;
mod files;
mod grpc;
mod hooks;
mod images;
mod network;
mod node;
mod probes;
mod resizing;
mod security;

use serde_json::{Value, json};

use crate::harness::{Namespace, Pod};

const IMAGE: &str = "docker.io/library/busybox:lab";
/// Runs until it is asked to stop, and says when it can be asked.
const POLITE: &str = "trap 'exit 0' TERM; echo waiting; sleep 600 & wait";

fn pod(name: &str, script: &str) -> Pod {
    Pod::new(name, script).on("w1")
}

/// A pod that has these containers in place of `main`.
fn pod_of(name: &str, containers: &[Value]) -> Pod {
    pod(name, "").spec(json!({ "containers": containers }))
}

/// A container that runs a script, unless its further fields say otherwise.
fn container(name: &str, script: &str, fields: Value) -> Value {
    let mut container = json!({ "name": name, "image": IMAGE, "command": ["sh", "-c", script] });
    for (field, value) in fields.as_object().expect("fields are an object") {
        container[field] = value.clone();
    }
    container
}

fn sidecar(mut container: Value) -> Value {
    container["restartPolicy"] = "Always".into();
    container
}

/// The field of a container that mounts each of these volumes at `/NAME`.
fn mounting(volumes: &[&str]) -> Value {
    let mounts: Value = volumes.iter().map(|name| json!({ "name": name, "mountPath": format!("/{name}") })).collect();
    json!({ "volumeMounts": mounts })
}

fn exec(script: &str) -> Value {
    json!({ "exec": { "command": ["sh", "-c", script] } })
}

/// The pod as an object, with one more field of metadata.
fn with_metadata(pod: &Pod, field: &str, value: Value) -> Value {
    let mut object: Value = serde_json::from_str(&pod.manifest()).expect("a manifest is JSON");
    object["metadata"][field] = value;
    object
}

/// The status of a container or an init container, or null.
fn status_of<'a>(pod: &'a Value, name: &str) -> &'a Value {
    let lists = ["initContainerStatuses", "containerStatuses"].map(|list| pod["status"][list].as_array());
    lists.into_iter().flatten().flatten().find(|status| status["name"] == name).unwrap_or(&Value::Null)
}

fn is_in(state: &str, pod: &Value, name: &str) -> bool {
    status_of(pod, name)["state"][state].is_object()
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

#[track_caller]
fn await_phase(namespace: &Namespace, pod: &str, phase: &str) -> Value {
    namespace.wait(&format!("pod/{pod}"), |pod| pod["status"]["phase"] == phase)
}
