//! The collection of unused images, and the list of them in the Node's status.

use serde_json::json;

use crate::full::worker::Worker;
use crate::pressure::image_sizes;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn images_go_when_the_disk_is_full_or_they_are_old_unless_they_cannot_come_back() {
    let worker = Worker::with_small_disk("images");
    let host = &worker.host;
    for (name, mebibytes) in [("large", 40), ("small", 2), ("named", 1), ("sandbox", 1), ("pinned", 1), ("awaited", 1)]
    {
        worker.add_image(name, mebibytes);
    }
    worker.namespace.ended(&worker.pod("finished", "true"));
    let absent = json!({"configMap": {"name": "absent"}});
    let waiting = worker.pod("waiting", "true").container(json!({"image": "example.test/awaited:1"}));
    worker.namespace.start(&waiting.volume("absent", absent));
    host.sh(r#"ctr -n k8s.io images label example.test/pinned:1 io.cri-containerd.pinned=pinned
        sed -i 's|sandbox_image = .*|sandbox_image = "example.test/sandbox:1"|' /etc/containerd/config.toml
        systemctl restart containerd
        sed -i 's|"$| --pod-infra-container-image=example.test/named:1"|' /var/lib/kubelet/kubeadm-flags.env"#);

    worker.leave_free(140);
    let mut settings =
        json!({"imageGCHighThresholdPercent": 85, "imageGCLowThresholdPercent": 83, "imageMinimumGCAge": "1s"});
    settings["nodeStatusMaxImages"] = 3.into();
    worker.configure(&settings);
    worker.wait_for_images("awaited busybox coredns kube-proxy named pause pinned sandbox small");
    let is_current = |node: &serde_json::Value| !node["status"]["images"].to_string().contains("large");
    let largest =
        image_sizes(&worker.cluster.wait("node/images", |node| image_sizes(node).len() == 3 && is_current(node)));
    worker.wait_for_images("awaited busybox coredns kube-proxy named pause pinned sandbox small");

    worker.configure(&json!({"imageMinimumGCAge": "1s", "imageMaximumGCAge": "2s", "nodeStatusMaxImages": -1}));
    worker.wait_for_images("awaited busybox coredns kube-proxy named pause pinned sandbox");
    assert_eq!(
        image_sizes(&worker.cluster.wait("node/images", |node| image_sizes(node).len() == 8))[..2],
        largest[..2]
    );

    worker.leave_free(50);
    settings["nodeStatusMaxImages"] = 0.into();
    worker.configure(&settings);
    let events = "events --field-selector involvedObject.name=images,reason=ImageGCFailed";
    worker.cluster.wait(events, |events| events["items"][0].is_object());
    worker.cluster.wait("node/images", |node| image_sizes(node).is_empty());
    worker.wait_for_images("awaited busybox coredns kube-proxy named pause pinned sandbox");
}
