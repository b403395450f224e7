//! A cluster, as its administrator sees it from a control plane.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{FOR_KUBEADM, Host, INIT, KUBECTL, Lab, Namespace, Trait, eventually};

#[derive(Clone)]
pub struct Cluster {
    pub control: Host,
}

impl Cluster {
    #[track_caller]
    pub fn init(control: &Host) -> Self {
        control.sh(INIT);
        Self::on(control)
    }

    /// The cluster that `control` already belongs to.
    pub fn on(control: &Host) -> Self {
        Self { control: control.clone() }
    }

    pub fn join_command(&self) -> String {
        self.control.sh("nodectl token create --print-join-command")
    }

    pub fn control_plane_join_command(&self) -> String {
        let key = self.control.sh("set -o pipefail; nodectl init phase upload-certs --upload-certs | tail -1");
        self.control.sh(&format!("nodectl token create --print-join-command --certificate-key {key}"))
    }

    #[track_caller]
    pub fn join(&self, worker: &Host) {
        worker.sh(&self.join_command());
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.control.sh(&format!("{KUBECTL} {arguments}"))
    }

    /// What `kubectl get` finds, or null.
    #[track_caller]
    pub fn get(&self, what: &str) -> Value {
        let found = self.kubectl(&format!("get {what} --ignore-not-found -o json"));
        if found.is_empty() { Value::Null } else { serde_json::from_str(&found).expect("kubectl prints JSON") }
    }

    /// The object, once `holds` is true of it.
    #[track_caller]
    pub fn wait(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{what} is as expected"), || self.get(what), holds)
    }

    /// Edits a ConfigMap of `kube-system`, as `kubectl edit` would, by replacing a piece of one of its values.
    #[track_caller]
    pub fn edit(&self, config_map: &str, key: &str, old: &str, new: &str) {
        let text = self.stored(config_map, key);
        assert!(text.contains(old), "{config_map} has no {old:?}:\n{text}");
        let patch = json!({"data": {key: text.replacen(old, new, 1)}}).to_string();
        let command = format!("{KUBECTL} -n kube-system patch configmap {config_map} --patch-file /dev/stdin");
        self.control.feed(&command, &patch).success();
    }

    #[track_caller]
    pub fn stored(&self, config_map: &str, key: &str) -> String {
        self.get(&format!("-n kube-system configmap/{config_map}"))["data"][key].as_str().unwrap_or_default().into()
    }

    pub fn namespace(&self, name: &str) -> Namespace<'static> {
        Namespace::create(self, name, None)
    }
}

/// One cluster for all the tests that leave its nodes as they are.
pub struct SharedCluster {
    pub cluster: Cluster,
    /// `w1`, on the control plane's link, with no systemd. `LAB_NODE_AGENT=kubelet` gives it the stock kubelet.
    pub near: Host,
    /// `w2`, behind a router.
    pub far: Host,
    pub lab: Lab,
}

impl SharedCluster {
    pub fn namespace(&self, name: &str) -> Namespace<'_> {
        Namespace::create(&self.cluster, name, Some(&self.lab))
    }
}

pub fn shared() -> &'static SharedCluster {
    static SHARED: LazyLock<SharedCluster> = LazyLock::new(|| {
        let lab = Lab::new();
        let control = lab.host("cp1", 1, &[Trait::Systemd]);
        let agent = std::env::var("LAB_NODE_AGENT").unwrap_or("embedded".into());
        let near = lab.host("w1", 2, if agent == "kubelet" { FOR_KUBEADM } else { &[] });
        let far = lab.host("w2", 3, &[Trait::Systemd, Trait::Routed]);
        // The harder case for the pod network: Docker's policy, and a bridge that bypasses the packet filter.
        for host in [&control, &near, &far] {
            host.sh("iptables -P FORWARD DROP; sysctl net.bridge.bridge-nf-call-iptables=0");
        }
        let cluster = Cluster::init(&control);
        near.sh(&format!("{} --node-agent={agent}", cluster.join_command()));
        cluster.join(&far);
        SharedCluster { cluster, near, far, lab }
    });
    &SHARED
}
