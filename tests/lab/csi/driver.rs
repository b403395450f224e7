//! The test driver on a lab host, and what its controllers would do in the cluster.

use std::env;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::harness::{Cluster, Host, Namespace, eventually};
use crate::volumes::provide;

pub const KUBELET: &str = "/var/lib/kubelet";
pub const STAGES: &str = "STAGE_UNSTAGE_VOLUME";

/// `cargo test --test lab` builds no examples.
static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--frozen",
        "--workspace",
        "--example=csi_driver",
        "--message-format=json-render-diagnostics",
    ]);
    // Build scripts that saw these would run again.
    for (name, _) in env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG") || name.starts_with("CARGO_MANIFEST"))
    {
        cargo.env_remove(name);
    }
    let built = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().expect("cargo runs");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let mut messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>().flatten();
    messages.find_map(|message| message["executable"].as_str().map(String::from)).expect("cargo names the program")
});

#[derive(Clone)]
pub struct Driver {
    pub name: String,
    pub home: String,
    pub settings: Value,
    cluster: Cluster,
    node: Host,
}

impl Driver {
    /// Puts `NAME.test` on the node, as the instance `one`, and does not start it.
    pub fn install(cluster: &Cluster, node: &Host, name: &str, abilities: &[&str]) -> Self {
        let (home, name) = (format!("/var/lib/drivers/{name}"), format!("{name}.test"));
        node.sh(&format!("mkdir -p {home}; touch {home}/calls"));
        node.install(&PROGRAM, &format!("{home}/program"));
        let settings = json!({ "name": name, "home": home, "topology": {}, "abilities": abilities });
        Self { name, home, settings, cluster: cluster.clone(), node: node.clone() }.instance("one", &["1.0.0"])
    }

    /// Another process of the same driver, with sockets of its own.
    pub fn instance(&self, instance: &str, versions: &[&str]) -> Self {
        self.with("instance", json!(instance))
            .with("versions", json!(versions))
            .with("registration", json!(format!("{KUBELET}/plugins_registry/{}-{instance}.sock", self.name)))
            .with("endpoint", json!(format!("{KUBELET}/plugins/{}/{instance}.sock", self.name)))
    }

    pub fn with(&self, setting: &str, value: Value) -> Self {
        let mut changed = self.clone();
        changed.settings[setting] = value;
        changed
    }

    pub fn start(&self) {
        let Self { home, settings, .. } = self;
        let pid_file = self.pid_file();
        self.node.sh(&format!("setsid {home}/program '{settings}' </dev/null &>>{home}/log & echo $! > {pid_file}"));
    }

    /// `TERM` makes it remove its sockets, and `KILL` does not.
    pub fn stop(&self, signal: &str) {
        let pid = self.node.sh(&format!("cat {}", self.pid_file()));
        self.node.sh(&format!("kill -{signal} {pid}; while test -e /proc/{pid}/exe; do sleep 0.05; done"));
    }

    fn pid_file(&self) -> String {
        format!("{}/{}.pid", self.home, self.settings["instance"])
    }

    /// Makes its CSIDriver.
    pub fn declare(&self, namespace: &Namespace, spec: Value) {
        let metadata = json!({ "name": self.name });
        namespace.apply(
            &json!({ "apiVersion": "storage.k8s.io/v1", "kind": "CSIDriver", "metadata": metadata, "spec": spec }),
        );
    }

    /// Runs a script in its home, where `hold-CALL` and `fail-CALL` make it misbehave and `disks/` has its volumes.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.node.sh(&format!("cd {}; {script}", self.home))
    }

    pub fn calls(&self) -> Vec<Value> {
        serde_json::Deserializer::from_str(&self.sh("cat calls")).into_iter().flatten().collect()
    }

    /// The names of the calls about a volume so far, in order.
    pub fn history(&self, volume: &str) -> String {
        let calls = self.calls();
        let own = calls.iter().filter(|call| call["volume_id"] == volume);
        own.filter_map(|call| call["call"].as_str()).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn await_history(&self, volume: &str, end: &str) -> String {
        eventually(&format!("the calls about {volume} end in {end}"), || self.history(volume), |all| all.ends_with(end))
    }

    /// The request of this instance's call of that name and number, counted from 1, once it has come.
    #[track_caller]
    pub fn await_call(&self, name: &str, number: usize) -> Value {
        let is_it = |call: &Value| call["call"] == name && call["instance"] == self.settings["instance"];
        let named = || self.calls().into_iter().filter(is_it).collect::<Vec<_>>();
        eventually(&format!("{name} has come {number} times"), named, |all| all.len() >= number).remove(number - 1)
    }

    /// Its entry in the CSINode, once that has this node id. Null stands for no entry.
    #[track_caller]
    pub fn await_entry(&self, node_id: Value) -> Value {
        let entry = || {
            let found = self.cluster.get(&format!("csinode/{}", self.node.name));
            let mut entries = found["spec"]["drivers"].as_array().into_iter().flatten();
            entries.find(|entry| entry["name"] == self.name).cloned().unwrap_or_default()
        };
        eventually(&format!("{} has the node id {node_id}", self.name), entry, |entry| entry["nodeID"] == node_id)
    }

    /// A PersistentVolume with these further fields, and a claim. Both are named as the volume's handle is.
    pub fn provide(&self, namespace: &Namespace, volume: &str, mut spec: Value) {
        (spec["csi"]["driver"], spec["csi"]["volumeHandle"]) = (json!(self.name), json!(volume));
        provide(namespace, volume, spec);
    }

    /// The name of the volume's VolumeAttachment, once the controller-manager has made one.
    #[track_caller]
    pub fn await_attachment(&self, volume: &str) -> String {
        let name = format!("csi-{}", self.sha256(&format!("{volume}{}{}", self.name, self.node.name)));
        self.cluster.wait(&format!("volumeattachment/{name}"), Value::is_object);
        name
    }

    /// As external-attacher does. The publish context has `devicePath: /dev/VOLUME`.
    #[track_caller]
    pub fn attach(&self, volume: &str) {
        let status =
            json!({ "status": { "attached": true, "attachmentMetadata": { "devicePath": format!("/dev/{volume}") } } });
        let name = self.await_attachment(volume);
        self.cluster.kubectl(&format!("patch volumeattachment/{name} --subresource=status --type=merge -p '{status}'"));
    }

    pub fn is_in_use(&self, volume: &str) -> bool {
        let node = self.cluster.get(&format!("node/{}", self.node.name));
        let name = json!(format!("kubernetes.io/csi/{}^{volume}", self.name));
        node["status"]["volumesInUse"].as_array().is_some_and(|all| all.contains(&name))
    }

    /// Waits until the node has let go of the volume, and has nothing left of it.
    #[track_caller]
    pub fn await_release(&self, volume: &str) {
        self.node.until(&format!("test ! -e {}", self.staging_directory(volume)));
        eventually(&format!("{volume} is not in use"), || self.is_in_use(volume), |is_in_use| !is_in_use);
        assert_eq!(self.sh(&format!("grep -E '{KUBELET}/.*csi/{volume}/' /proc/mounts || true")), "");
    }

    /// Holds `globalmount`.
    pub fn staging_directory(&self, volume: &str) -> String {
        format!("{KUBELET}/plugins/kubernetes.io/csi/{}/{}", self.name, self.sha256(volume))
    }

    pub fn sha256(&self, text: &str) -> String {
        self.node.sh(&format!("printf %s '{text}' | sha256sum | cut -c1-64"))
    }
}
