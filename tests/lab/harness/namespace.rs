//! One test's corner of a cluster.

use std::thread;

use serde_json::{Value, json};

use super::{Cluster, KUBECTL, Lab, Pod, eventually, is_ready};

pub struct Namespace<'lab> {
    cluster: Cluster,
    name: String,
    /// A lab that outlives the test, and so would not explain its failure by itself.
    shared_lab: Option<&'lab Lab>,
}

impl<'lab> Namespace<'lab> {
    pub(super) fn create(cluster: &Cluster, name: &str, shared_lab: Option<&'lab Lab>) -> Self {
        cluster.kubectl(&format!("create namespace {name}"));
        let namespace = Self { cluster: cluster.clone(), name: name.into(), shared_lab };
        namespace.wait("serviceaccount/default", Value::is_object);
        namespace
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.cluster.kubectl(&format!("-n {} {arguments}", self.name))
    }

    #[track_caller]
    pub fn get(&self, what: &str) -> Value {
        self.cluster.get(&format!("-n {} {what}", self.name))
    }

    #[track_caller]
    pub fn wait(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        self.cluster.wait(&format!("-n {} {what}", self.name), holds)
    }

    #[track_caller]
    pub fn apply(&self, object: &Value) {
        let create = format!("{KUBECTL} -n {} create --validate=false -f -", self.name);
        self.cluster.control.feed(&create, &object.to_string()).success();
    }

    #[track_caller]
    pub fn start(&self, pod: &Pod) {
        self.apply(&pod.0);
    }

    /// Starts a pod, and returns its status once it is Ready.
    #[track_caller]
    pub fn running(&self, pod: &Pod) -> Value {
        self.start(pod);
        self.wait(&format!("pod/{}", pod.name()), is_ready)["status"].take()
    }

    /// Starts a pod, and returns its status once it has ended.
    #[track_caller]
    pub fn ended(&self, pod: &Pod) -> Value {
        self.start(pod);
        let has_ended = |pod: &Value| matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"));
        self.wait(&format!("pod/{}", pod.name()), has_ended)["status"].take()
    }

    /// Starts a pod, and returns its log once it has ended.
    #[track_caller]
    pub fn output(&self, pod: &Pod) -> String {
        self.ended(pod);
        self.kubectl(&format!("logs {}", pod.name()))
    }

    /// Waits until the events of a pod have each of these, given as `Reason: the start of its message`.
    #[track_caller]
    pub fn events(&self, pod: &str, wanted: &[&str]) {
        let listing = r#"-o jsonpath='{range .items[*]}{.reason}: {.message}{"\n"}{end}'"#;
        let told = || self.kubectl(&format!("get events --field-selector involvedObject.name={pod} {listing}"));
        let has_all = |told: &String| wanted.iter().all(|start| told.lines().any(|line| line.starts_with(start)));
        eventually(&format!("{pod} has the events {wanted:?}"), told, has_all);
    }

    /// Runs a [`Pod::server`] behind a Service of the same name, at port 8080. Returns the pod's addresses.
    #[track_caller]
    pub fn serve(&self, name: &str, node: &str) -> Vec<String> {
        let ports = json!([{ "port": 8080, "targetPort": 80 }]);
        let spec = json!({ "selector": { "app": name }, "ports": ports, "ipFamilyPolicy": "PreferDualStack" });
        self.apply(&json!({ "apiVersion": "v1", "kind": "Service", "metadata": { "name": name }, "spec": spec }));
        let status = self.running(&Pod::server(name).on(node));
        let addresses = status["podIPs"].as_array().into_iter().flatten();
        addresses.filter_map(|entry| entry["ip"].as_str()).map(String::from).collect()
    }
}

impl Drop for Namespace<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{:?}", self.cluster.control.run(&format!("{KUBECTL} -n {} get pods,events -o wide", self.name)));
        }
        if let Some(lab) = self.shared_lab {
            lab.explain_failure();
            self.cluster.control.run(&format!("{KUBECTL} -n {} delete pods --all --wait=false", self.name));
        }
    }
}
