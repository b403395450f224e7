//! The cluster that the faults strike, one after the other, and the pods that live on its worker throughout.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::audit::{audit, statuses};
use super::inventory::Inventory;
use crate::harness::{Cluster, Host, Lab, Namespace, Pod, Trait, eventually, is_ready};
use crate::pods::{container_id, main_container};

pub const MANIFESTS: &str = "/etc/kubernetes/manifests";
/// Ends at once when it is asked to.
pub const IDLE: &str = "trap exit TERM; sleep 100000 & wait";

/// A test that fails takes its site with it, so the next begins with a sound one.
static VACANT: Mutex<Option<Site>> = Mutex::new(None);

pub struct Site {
    pub pods: Namespace<'static>,
    pub cluster: Cluster,
    pub node: Host,
    pub lab: Lab,
}

/// The node at rest.
pub struct Snapshot {
    pub inventory: Inventory,
    /// Each container's id, restart count and readiness, as the API server shows them.
    reported: Vec<String>,
}

/// Runs a test, after which the node must hold exactly what it held before.
pub fn unharmed_by(test: impl FnOnce(&Site)) {
    let site = Site::take();
    let before = site.at_rest();
    test(&site);
    site.pods.kubectl("delete pods -l 'app notin (web, restarted, once, done)'");
    site.is_as(&before);
    *VACANT.lock().unwrap_or_else(PoisonError::into_inner) = Some(site);
}

/// A pod on the worker that notes each of its runs there.
pub fn counted(name: &str, script: &str) -> Pod {
    Pod::new(name, &format!("echo >> /runs/{name}; {script}"))
        .volume("runs", json!({ "hostPath": { "path": "/var/lib/runs", "type": "DirectoryOrCreate" } }))
        .on("w1")
}

/// A pod with one of everything that could be left behind.
pub fn furnished(pod: Pod, host_port: u16) -> Pod {
    let part = json!({ "name": "settings", "mountPath": "/greeting", "subPath": "greeting" });
    pod.volume("memory", json!({ "emptyDir": { "medium": "Memory" } }))
        .volume("settings", json!({ "configMap": { "name": "settings" } }))
        .mount(part)
        .container(json!({
            "ports": [{ "containerPort": 80, "hostPort": host_port }],
            "envFrom": [{ "configMapRef": { "name": "settings" } }],
            "resources": { "requests": { "memory": "8Mi" } },
        }))
        .on("w1")
}

pub fn always(pod: Pod) -> Pod {
    pod.spec(json!({ "restartPolicy": "Always" }))
}

pub fn restarts(pod: &Value) -> &Value {
    &main_container(pod)["restartCount"]
}

impl Site {
    pub fn take() -> Self {
        let vacant = VACANT.lock().unwrap_or_else(PoisonError::into_inner).take();
        vacant.unwrap_or_else(Self::build)
    }

    fn build() -> Self {
        let lab = Lab::new();
        let control = lab.host("cp1", 1, &[Trait::Systemd]);
        let impatience = "controllerManager: {extraArgs: [{name: node-monitor-grace-period, value: 25s}]}";
        control.configure("networking:", &format!("{impatience}\nnetworking:"));
        let cluster = Cluster::init(&control);
        cluster.kubectl("-n kube-system rollout status deployment/coredns");
        let node = lab.host("w1", 2, &[Trait::Systemd]);
        // The sooner the next agent starts, the more of its forerunner's work is still under way.
        node.write("/etc/systemd/system/nodectl-agent.service.d/soon.conf", "[Service]\nRestartSec=100ms\n");
        // systemd would give containerd up after five kills in ten seconds.
        node.write("/etc/systemd/system/containerd.service.d/tireless.conf", "[Unit]\nStartLimitIntervalSec=0\n");
        node.sh("systemctl daemon-reload");
        cluster.join(&node);
        let pods = cluster.namespace("faults");
        pods.kubectl("create configmap settings --from-literal greeting=hello");

        let init = json!([{ "name": "first", "image": "docker.io/library/busybox:lab", "command": ["true"] }]);
        let alive =
            json!({ "exec": { "command": ["true"] }, "periodSeconds": 2, "timeoutSeconds": 60, "failureThreshold": 1 });
        let web =
            Pod::server("web").spec(json!({ "initContainers": init })).container(json!({ "livenessProbe": alive }));
        pods.start(&furnished(web, 8080));
        pods.start(&always(counted("restarted", &format!("[ $(wc -l < /runs/restarted) != 1 ] || exit 1; {IDLE}"))));
        pods.start(&counted("once", IDLE));
        pods.ended(&counted("done", "true"));
        node.write(&format!("{MANIFESTS}/static.yaml"), &always(counted("static", IDLE)).manifest());
        pods.wait("pod/restarted", |pod| is_ready(pod) && restarts(pod) == 1);
        cluster.wait("pod/static-w1", is_ready);
        Self { pods, cluster, node, lab }
    }

    /// Waits until the node and its pods are Ready, and the audit finds nothing.
    #[track_caller]
    pub fn at_rest(&self) -> Snapshot {
        self.cluster.wait("node/w1", is_ready);
        let has_settled =
            |pod: &Value| is_ready(pod) || matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"));
        let mut snapshot = None;
        let findings = || {
            let (pods, inventory) = (self.pods_on("w1"), Inventory::of(&self.node));
            let mut findings = audit(&inventory, &pods);
            findings
                .extend(pods.iter().filter(|pod| !has_settled(pod)).map(|pod| format!("not ready: {}", pod["status"])));
            let describe = |it: &Value| format!("{} {} {}", it["containerID"], it["restartCount"], it["ready"]);
            snapshot = Some(Snapshot { inventory, reported: pods.iter().flat_map(statuses).map(describe).collect() });
            findings
        };
        eventually("nothing is lost, duplicated or leaked", findings, Vec::is_empty);
        snapshot.expect("the node has been looked at")
    }

    /// Has the agent run one more pod first, so that it has had its chance to do harm.
    #[track_caller]
    pub fn is_as(&self, before: &Snapshot) {
        assert_eq!(self.pods.output(&Pod::new("errand", "echo done").on("w1")), "done");
        self.pods.kubectl("delete pod/errand");
        let now = self.at_rest();
        assert_eq!(now.inventory.changes_since(&before.inventory), [""; 0]);
        assert_eq!(now.reported, before.reported);
        self.serves();
    }

    /// The resident answers at its host port, and the agent knows it.
    #[track_caller]
    pub fn serves(&self) {
        assert_eq!(self.cluster.control.until(&format!("curl -fsm 5 http://{}:8080", self.node.address)), "hello");
        assert_eq!(self.pods.kubectl("exec web -c main -- cat /greeting"), "hello");
    }

    pub fn pods_on(&self, node: &str) -> Vec<Value> {
        let mut list = self.cluster.get(&format!("pods -A --field-selector spec.nodeName={node}"));
        serde_json::from_value(list["items"].take()).expect("a list has items")
    }

    /// How often the command of a [`counted`] pod has run.
    pub fn runs(&self, name: &str) -> usize {
        self.node.sh(&format!("cat /var/lib/runs/{name} | wc -l")).parse().expect("a count")
    }

    #[track_caller]
    pub fn has_run(&self, name: &str, times: usize) {
        assert_eq!(eventually(&format!("{name} has run"), || self.runs(name), |&runs| runs >= times), times, "{name}");
    }

    pub fn crash(&self, pod: &Value) {
        self.node.sh(&format!("ctr -n k8s.io tasks kill -s KILL {}", container_id(pod)));
    }

    pub fn without_agent(&self, meanwhile: impl FnOnce()) {
        self.node.sh("systemctl stop nodectl-agent");
        meanwhile();
        self.node.sh("systemctl start nodectl-agent");
    }

    /// Signals the main process of a service, and waits for its successor.
    #[track_caller]
    pub fn kill(&self, service: &str, signal: &str) {
        let process = || self.node.sh(&format!("systemctl show -P MainPID {service}"));
        let first = eventually("it runs", process, |pid| pid != "0");
        self.node.sh(&format!("kill -{signal} {first}"));
        eventually("another runs", process, |pid| pid != "0" && *pid != first);
    }

    /// Waits until this run of the agent has logged a line with all these words.
    #[track_caller]
    pub fn logs(&self, words: &[&str]) {
        let log = || {
            self.node.sh("journalctl -qo cat _SYSTEMD_INVOCATION_ID=$(systemctl show -P InvocationID nodectl-agent)")
        };
        let has_line = |log: &String| log.lines().any(|line| words.iter().all(|word| line.contains(word)));
        eventually(&format!("the log has {words:?}"), log, has_line);
    }
}
