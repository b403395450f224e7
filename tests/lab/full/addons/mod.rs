//! Real add-ons on the agent. `tests/lab/bin/addons` builds them; their manifests here are our own.

mod flannel;
mod metrics_server;
mod prometheus;
mod tools;

use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::harness::{Host, Namespace, Outcome, Pod, script};

static DIRECTORY: LazyLock<String> = LazyLock::new(|| Outcome::of(&mut Command::new(script("addons")), "").success());

fn install(host: &Host, program: &str) {
    host.install(&format!("{}/{program}", *DIRECTORY), &format!("/var/lib/bin/{program}"));
}

fn import(host: &Host, name: &str) {
    host.install(&format!("{}/{name}.tar", *DIRECTORY), "/var/lib/addon.tar");
    host.sh("ctr -n k8s.io images import /var/lib/addon.tar; rm /var/lib/addon.tar");
}

/// It runs that add-on's image with these arguments.
fn pod_of(addon: &str, name: &str, arguments: &[&str]) -> Pod {
    let container = json!({"image": format!("addons.test/{addon}:lab"), "command": null, "args": arguments});
    Pod::new(name, "").container(container).spec(json!({"restartPolicy": "Always"}))
}

/// Gives the rights to the namespace's default service account.
fn grant(namespace: &Namespace, name: &str, verbs: &str, resources: &str) {
    namespace.kubectl(&format!("create clusterrole {name} --verb {verbs} --resource {resources}"));
    let own = namespace.get("serviceaccount/default")["metadata"]["namespace"].take();
    let account = format!("{}:default", own.as_str().expect("a namespace"));
    namespace.kubectl(&format!("create clusterrolebinding {name} --clusterrole {name} --serviceaccount {account}"));
}

/// Variables that tell a pod its own name and namespace.
fn own_names() -> Value {
    let variable = |name, path| json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}});
    json!({"env": [variable("POD_NAME", "metadata.name"), variable("POD_NAMESPACE", "metadata.namespace")]})
}
