//! What the tests of pressure do with their worker.

use serde_json::Value;

use crate::full::worker::Worker;
use crate::harness::{Pod, Trait, eventually, is_ready};
use crate::pressure::condition;

/// One tmpfs for images, containers, volumes and logs, as most nodes have one disk.
const SMALL_DISK: &str = "mkdir /var/lib/disk; mount -t tmpfs -o size=1000m,nr_inodes=20000 disk /var/lib/disk
for path in lib/containerd lib/kubelet log/pods; do
  mkdir -p /var/lib/disk/$path /var/$path; mount --bind /var/lib/disk/$path /var/$path
done
systemctl start containerd; ctr -n k8s.io images import /opt/lab/busybox.tar";

impl Worker {
    /// Its images come from a bundle, but for busybox.
    pub fn with_small_disk(name: &str) -> Self {
        let host = Self::boot(name, &[Trait::NoImages, Trait::ContainerdStopped]);
        host.sh(SMALL_DISK);
        Self::join(host, "--bundle /opt/lab/bundle.tar")
    }

    /// Restarts the agent with these fields in place of the earlier ones, and checks that `/configz` shows them.
    #[track_caller]
    pub fn configure(&self, fields: &Value) {
        let shown = self.reconfigure(fields);
        for (name, value) in fields.as_object().expect("fields are an object") {
            assert_eq!(shown[name], *value, "{name}");
        }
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
