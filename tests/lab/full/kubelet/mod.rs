//! What a kubelet does beyond ordinary workloads. Each test passes on the stock kubelet too: `LAB_NODE_AGENT=kubelet`.

mod credential_providers;
mod device_plugins;
mod dra;
mod fields;
mod images;
mod numa_machine;
pub mod peer;
mod projections;
mod resources;
mod settings;

use serde_json::{Value, json};

use super::worker::{LATER_FEATURES, Worker};
use crate::harness::{Pod, Trait};

const IMAGE: &str = "docker.io/library/busybox:lab";

/// It has containerd 2, and the feature gates of later minors.
fn modern(name: &str) -> Worker {
    let worker = Worker::join(Worker::boot(name, &[Trait::Containerd2]), "");
    worker.reconfigure(&json!({"featureGates": later_features()}));
    worker
}

fn later_features() -> Value {
    LATER_FEATURES.iter().map(|&gate| (gate, true)).collect()
}

/// Its requests are the same.
fn limits(amounts: Value) -> Value {
    json!({"resources": {"limits": amounts}})
}

/// An init container, with these further fields.
fn init(name: &str, script: &str, mut fields: Value) -> Value {
    (fields["name"], fields["image"], fields["command"]) = (name.into(), IMAGE.into(), json!(["sh", "-ec", script]));
    fields
}

impl Worker {
    #[track_caller]
    fn exec(&self, pod: &str, script: &str) -> String {
        self.namespace.kubectl(&format!("exec {pod} -c main -- sh -c '{script}'"))
    }

    /// Starts a pod that must be turned away for this reason, and with these words.
    #[track_caller]
    fn assert_rejects(&self, pod: &Pod, reason: &str, words: &str) {
        let status = self.namespace.ended(pod);
        let has_words = status["message"].as_str().is_some_and(|message| message.contains(words));
        assert!(status["reason"] == reason && has_words, "{status}");
    }

    /// Starts a pod whose container must wait for this reason, and with these words.
    #[track_caller]
    fn assert_waits(&self, name: &str, pod: &Pod, reason: &str, words: &str) {
        self.namespace.start(pod);
        self.namespace.wait(&format!("pod/{name}"), |pod| {
            let waiting = &pod["status"]["containerStatuses"][0]["state"]["waiting"];
            waiting["reason"] == reason && waiting["message"].as_str().is_some_and(|message| message.contains(words))
        });
    }

    /// Waits until the Node has this capacity of a resource, and this much of it allocatable.
    #[track_caller]
    fn await_resource(&self, resource: &str, capacity: &str, allocatable: &str) {
        self.status(|status| {
            status["capacity"][resource] == capacity && status["allocatable"][resource] == allocatable
        });
    }
}
