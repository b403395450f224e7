//! A worker of a test's own, in a cluster that these tests share. `LAB_NODE_AGENT=kubelet` gives it the stock kubelet.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering};
use std::thread;

use serde_json::{Value, json};

use crate::harness::{Cluster, FOR_KUBEADM, Host, KUBECTL, LENIENT, Lab, Namespace, Pod, Trait};

/// What later minors have on by default, and the lab's has too.
pub const LATER_FEATURES: [&str; 9] = [
    "ClusterTrustBundle",
    "ClusterTrustBundleProjection",
    "ContainerRestartRules",
    "DRAExtendedResource",
    "EnvFiles",
    "HostnameOverride",
    "ImageVolume",
    "PodCertificateRequest",
    "ResourceHealthStatus",
];

const KUBELET_UNIT: &str = "[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS \
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf
Restart=always
RestartSec=5
[Install]
WantedBy=multi-user.target
";

static SITE: LazyLock<(Lab, Cluster)> = LazyLock::new(|| {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[]);
    let gates = json!({"name": "feature-gates", "value": LATER_FEATURES.map(|gate| format!("{gate}=true")).join(",")});
    let apis = json!({"name": "runtime-config", "value": "certificates.k8s.io/v1alpha1=true,certificates.k8s.io/v1beta1=true"});
    let arguments = format!("apiServer: {{extraArgs: [{gates}, {apis}]}}\nscheduler: {{extraArgs: [{gates}]}}");
    control.configure("networking:", &format!("{arguments}\nnetworking:"));
    let cluster = Cluster::init(&control);
    cluster.kubectl("create priorityclass high --value 1000");
    cluster.kubectl("-n kube-system rollout status deployment coredns");
    (lab, cluster)
});

pub struct Worker {
    pub host: Host,
    pub cluster: &'static Cluster,
    /// It has the worker's name.
    pub namespace: Namespace<'static>,
}

pub fn has_stock_kubelet() -> bool {
    std::env::var("LAB_NODE_AGENT").is_ok_and(|agent| agent == "kubelet")
}

fn service() -> &'static str {
    if has_stock_kubelet() { "kubelet" } else { "nodectl-agent" }
}

fn next_number() -> u8 {
    static NUMBER: AtomicU8 = AtomicU8::new(2);
    NUMBER.fetch_add(1, Ordering::Relaxed)
}

impl Worker {
    pub fn new(name: &str) -> Self {
        Self::join(Self::boot(name, &[]), "")
    }

    pub fn on_numa_machine(name: &str) -> Self {
        let host = SITE.0.numa_machine(name, next_number());
        if has_stock_kubelet() {
            host.write("/etc/systemd/system/kubelet.service", KUBELET_UNIT);
            host.sh("systemctl enable kubelet");
        }
        Self::join(host, LENIENT)
    }

    pub fn boot(name: &str, traits: &[Trait]) -> Host {
        SITE.0.host(name, next_number(), &[FOR_KUBEADM, traits].concat())
    }

    pub fn join(host: Host, flags: &str) -> Self {
        let cluster = &SITE.1;
        host.sh(&format!(
            "{} {flags} {}",
            cluster.join_command(),
            if has_stock_kubelet() { "--node-agent=kubelet" } else { "" }
        ));
        host.sh("grep -vE '^(imageGCHigh|eviction(Hard|Pressure)|featureGates|memorySwap)|fs.available|GCAge|KubeletInUser' \
                   /var/lib/kubelet/config.yaml >/root/base.yaml");
        Self { namespace: cluster.namespace(&host.name), host, cluster }
    }

    /// Restarts the agent with these fields in place of the earlier ones, and gives what `/configz` then shows.
    #[track_caller]
    pub fn reconfigure(&self, fields: &Value) -> Value {
        let mut all = json!({"evictionHard": {"nodefs.available": "0%"}, "imageGCHighThresholdPercent": 100});
        fields.as_object().expect("fields are an object").iter().for_each(|(name, value)| all[name] = value.clone());
        all["featureGates"]["KubeletInUserNamespace"] = true.into();
        let lines: String =
            all.as_object().into_iter().flatten().map(|(name, value)| format!("{name}: {value}\n")).collect();
        // The kubelet does not start with the state of another policy.
        let install = "cd /var/lib/kubelet; rm -f {cpu,memory}_manager_state; cat /root/base.yaml - >config.yaml";
        self.while_agent_is_down(|| drop(self.host.feed(install, &lines).success()))["kubeletconfig"].take()
    }

    /// Gives what `/configz` shows once the agent is back.
    #[track_caller]
    pub fn while_agent_is_down(&self, meanwhile: impl FnOnce()) -> Value {
        self.host.sh(&format!("systemctl stop {}", service()));
        meanwhile();
        self.host.sh(&format!("systemctl start {}", service()));
        let read = format!("{KUBECTL} get --raw /api/v1/nodes/{}/proxy/configz", self.host.name);
        serde_json::from_str(&self.cluster.control.until(&read)).expect("JSON")
    }

    pub fn reboot(&self) {
        SITE.0.reboot(&self.host);
    }

    pub fn pod(&self, name: &str, script: &str) -> Pod {
        Pod::new(name, script).on(&self.host.name)
    }

    /// The Node's status, once `holds` is true of it.
    #[track_caller]
    pub fn status(&self, holds: impl Fn(&Value) -> bool) -> Value {
        self.cluster.wait(&format!("node/{}", self.host.name), |node| holds(&node["status"]))["status"].take()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{:?}", self.host.run(&format!("journalctl -n 60 -o cat -u {}", service())));
        }
        SITE.0.power_off(&self.host);
    }
}
