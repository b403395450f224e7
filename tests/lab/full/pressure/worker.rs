//! A worker of a test's own, in a cluster that these tests share. `LAB_NODE_AGENT=kubelet` gives it the stock kubelet.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use serde_json::{Value, json};

use crate::harness::{Cluster, FOR_KUBEADM, Host, KUBECTL, Lab, Namespace, Pod, Trait, eventually, is_ready};
use crate::pressure::condition;

/// One tmpfs for images, containers, volumes and logs, as most nodes have one disk.
const SMALL_DISK: &str = "mkdir /var/lib/disk; mount -t tmpfs -o size=1000m,nr_inodes=20000 disk /var/lib/disk
for path in lib/containerd lib/kubelet log/pods; do
  mkdir -p /var/lib/disk/$path /var/$path; mount --bind /var/lib/disk/$path /var/$path
done
systemctl start containerd; ctr -n k8s.io images import /opt/lab/busybox.tar";

static SITE: LazyLock<(Lab, Cluster)> = LazyLock::new(|| {
    let lab = Lab::new();
    let cluster = Cluster::init(&lab.host("cp1", 1, &[]));
    cluster.kubectl("create priorityclass high --value 1000");
    cluster.kubectl("-n kube-system rollout status deployment coredns");
    (lab, cluster)
});

pub struct Worker {
    pub host: Host,
    pub cluster: &'static Cluster,
    /// It has the worker's name.
    pub namespace: Namespace<'static>,
    service: &'static str,
}

impl Worker {
    pub fn new(name: &str) -> Self {
        Self::join(Self::boot(name, &[]), "")
    }

    /// Its images come from a bundle, but for busybox.
    pub fn with_small_disk(name: &str) -> Self {
        let host = Self::boot(name, &[Trait::NoImages, Trait::ContainerdStopped]);
        host.sh(SMALL_DISK);
        Self::join(host, "--bundle /opt/lab/bundle.tar")
    }

    fn boot(name: &str, traits: &[Trait]) -> Host {
        static NUMBER: Mutex<u8> = Mutex::new(1);
        let mut number = NUMBER.lock().unwrap_or_else(PoisonError::into_inner);
        *number += 1;
        SITE.0.host(name, *number, &[FOR_KUBEADM, traits].concat())
    }

    fn join(host: Host, flags: &str) -> Self {
        let (cluster, agent) = (&SITE.1, std::env::var("LAB_NODE_AGENT").unwrap_or("embedded".into()));
        host.sh(&format!("{} --node-agent={agent} {flags}", cluster.join_command()));
        host.sh("sed '/^imageGCHigh/d; /^evictionHard/d; /fs.available/d; /GCAge/d; /^evictionPressure/d' \
                   /var/lib/kubelet/config.yaml >/root/base.yaml");
        let service = if agent == "kubelet" { "kubelet" } else { "nodectl-agent" };
        Self { namespace: cluster.namespace(&host.name), host, cluster, service }
    }

    /// Restarts the agent with these fields in place of the earlier ones, and checks that `/configz` shows them.
    #[track_caller]
    pub fn configure(&self, fields: &Value) {
        let mut all = json!({"evictionHard": {"nodefs.available": "0%"}, "imageGCHighThresholdPercent": 100});
        let all = all.as_object_mut().expect("an object");
        all.extend(fields.as_object().expect("fields are an object").clone());
        let lines: String = all.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let install = "cat /root/base.yaml - >/var/lib/kubelet/config.yaml";
        self.host.feed(&format!("systemctl stop {0}; {install}; systemctl start {0}", self.service), &lines).success();

        let read = format!("{KUBECTL} get --raw /api/v1/nodes/{}/proxy/configz", self.host.name);
        let shown: Value = serde_json::from_str(&self.cluster.control.until(&read)).expect("JSON");
        for (name, value) in all {
            assert_eq!(shown["kubeletconfig"][name.as_str()], *value, "{name}");
        }
    }

    pub fn pod(&self, name: &str, script: &str) -> Pod {
        Pod::new(name, script).on(&self.host.name)
    }

    /// Gives the arguments with which `kubectl get` finds its mirror.
    pub fn run_static_pod(&self, script: &str) -> String {
        self.host.write("/etc/kubernetes/manifests/static.json", &Pod::new("static", script).manifest());
        let mirror = format!("pod/static-{}", self.host.name);
        self.cluster.wait(&mirror, is_ready);
        mirror
    }

    #[track_caller]
    pub fn wait_for(&self, kind: &str, status: &str) {
        self.cluster.wait(&format!("node/{}", self.host.name), |node| condition(node, kind)["status"] == status);
    }

    /// Waits until a pod has been evicted for want of `resource`, and gives the event.
    #[track_caller]
    pub fn evicted(&self, name: &str, resource: &str) -> Value {
        let pod = self.namespace.wait(&format!("pod/{name}"), |pod| pod["status"]["phase"] == "Failed");
        let start = format!("The node was low on resource: {resource}.");
        assert!(pod["status"]["reason"] == "Evicted", "{pod}");
        assert!(pod["status"]["message"].as_str().is_some_and(|message| message.starts_with(&start)), "{pod}");
        assert_eq!(condition(&pod, "DisruptionTarget")["reason"], "TerminationByKubelet");
        let events = format!("events --field-selector involvedObject.name={name},reason=Evicted");
        let event = self.namespace.wait(&events, |events| events["items"][0].is_object())["items"][0].take();
        assert_eq!(event["metadata"]["annotations"]["starved_resource"], resource, "{event}");
        event
    }

    #[track_caller]
    pub fn assert_running(&self, names: &[&str]) {
        for name in names {
            let pod = self.namespace.get(&format!("pod/{name}"));
            assert!(is_ready(&pod) && pod["status"]["reason"].is_null(), "{pod}");
        }
    }

    /// Imports `example.test/NAME:1`, of one layer.
    pub fn add_image(&self, name: &str, mebibytes: u32) {
        self.host.sh(&format!(
            r#"cd $(mktemp -d); head -c {mebibytes}M /dev/urandom >data; tar -cf layer.tar data
            layer=$(sha256sum <layer.tar | cut -d' ' -f1); machine=$(uname -m | sed 's/x86_/amd/; s/aarch/arm/')
            echo '{{"architecture": "'$machine'", "os": "linux", "rootfs": {{"type": "layers", "diff_ids": ["sha256:'$layer'"]}}}}' >config.json
            echo '[{{"Config": "config.json", "RepoTags": ["example.test/{name}:1"], "Layers": ["layer.tar"]}}]' >manifest.json
            tar -c manifest.json config.json layer.tar | ctr -n k8s.io images import -; rm -r $PWD"#
        ));
    }

    /// Waits until the images are just these, by the last part of their names, in order.
    #[track_caller]
    pub fn wait_for_images(&self, expected: &str) {
        let list = "ctr -n k8s.io images ls -q | grep -v sha256: | sed 's|.*/||; s|:.*||' | sort | xargs";
        eventually(&format!("the images are {expected}"), || self.host.sh(list), |images| images == expected);
    }

    /// Fills the small disk until this much is left.
    pub fn leave_free(&self, mebibytes: u32) {
        self.host.sh(&format!(
            "cd /var/lib/disk; rm -f filler; fallocate -l $(($(df -m --output=avail . | tail -1) - {mebibytes}))M filler"
        ));
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{:?}", self.host.run(&format!("journalctl -n 60 -o cat -u {}", self.service)));
        }
        SITE.0.power_off(&self.host);
    }
}
