//! Images as volumes, the node's own logins, and private images that another pod has pulled.

use serde_json::json;

use super::{IMAGE, later_features, modern};
use crate::full::worker::{Worker, has_stock_kubelet};
use crate::images::{ON_LOOPBACK, password_setting, start_registry};
use crate::volumes::sub_path;

const PRIVATE: &str = "localhost:5000/private:1";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_image_is_a_volume_that_cannot_be_written() {
    let (worker, remote) = (modern("image-volume"), "localhost:5000/data:1");
    worker.add_image("data", 1);
    start_registry(&worker.host, ON_LOOPBACK);
    worker.host.until(&format!("ctr -n k8s.io images push --plain-http {remote} example.test/data:1"));
    let volume = |reference, policy| json!({"image": {"reference": reference, "pullPolicy": policy}});
    let pod = worker.pod("reader", "echo $(ls /data /tools/bin/sh); touch /data/x 2>/dev/null || echo read-only");
    let pod = pod.volume("data", volume(remote, "Always")).volume("tools", volume(IMAGE, "Never"));
    assert_eq!(worker.namespace.output(&pod), "/tools/bin/sh /data: data\nread-only");
    worker.namespace.events("reader", &[&format!("Pulled: Successfully pulled image {remote:?}")]);
    let absent = worker.pod("absent", "true").volume("data", volume("example.test/absent:1", "Never"));
    worker.assert_waits("absent", &absent, "ErrImageNeverPull", "example.test/absent:1");
    // The kubelet lets containerd 2.1 mount the whole image instead.
    if !has_stock_kubelet() {
        let part =
            worker.pod("part", "true").volume("tools", volume(IMAGE, "Never")).mount(sub_path("tools", "bin", "/part"));
        worker.assert_waits("part", &part, "CreateContainerConfigError", "needs containerd 2.2");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_private_image_is_for_pods_that_could_pull_it_or_for_all_with_the_nodes_login() {
    let worker = Worker::new("private");
    let (host, namespace) = (&worker.host, &worker.namespace);
    let mut gates = later_features();
    gates["KubeletEnsureSecretPulledImages"] = true.into();
    worker.reconfigure(&json!({"featureGates": gates}));
    // An image of its own, since a pull with a login makes an image private under all its names.
    worker.add_image("private", 1);
    start_registry(host, &format!("{ON_LOOPBACK}\n{}", password_setting(host)));
    host.until(&format!("ctr -n k8s.io images push --plain-http --user ada:sesame {PRIVATE} example.test/private:1"));
    host.sh(r#"images() { ctr -n k8s.io images "$@"; }; digest=$(images ls | awk '/private/ { print $3; exit }')
               images rm --sync $(images ls | grep $digest | cut -d' ' -f1)"#);
    let user = |name, policy| worker.pod(name, "true").container(json!({"image": PRIVATE, "imagePullPolicy": policy}));
    let secret = |name: &str, password: &str| {
        let login = format!("--docker-server localhost:5000 --docker-username ada --docker-password {password}");
        namespace.kubectl(&format!("create secret docker-registry {name} {login}"));
        json!({"imagePullSecrets": [{"name": name}]})
    };
    let (pulled, present) = ("Pulled: Successfully pulled", "Pulled: Container image");
    assert_eq!(namespace.output(&worker.pod("preloaded", "echo fine")), "fine");
    namespace.start(&user("owner", "IfNotPresent").spec(secret("right", "sesame")));
    namespace.events("owner", &[pulled]);

    worker.while_agent_is_down(|| {});
    worker.assert_waits("never", &user("never", "Never"), "ErrImageNeverPull", "not present");
    namespace.start(&user("guesser", "IfNotPresent").spec(secret("wrong", "guess")));
    namespace.events("guesser", &["Failed: Failed to pull image"]);
    namespace.start(&user("friend", "Never").spec(secret("alike", "sesame")));
    namespace.events("friend", &[present]);

    let login = json!({"auths": {"localhost:5000": {"username": "ada", "password": "sesame"}}});
    worker.while_agent_is_down(|| host.write("/var/lib/kubelet/config.json", &login.to_string()));
    namespace.start(&user("anybody", "Always"));
    namespace.events("anybody", &[pulled]);
    namespace.start(&user("everybody", "Never"));
    namespace.events("everybody", &[present]);
}
