//! Pulling the control plane's images, from a registry on the host's own loopback.

use crate::harness::{Host, Lab};

const REGISTRY: &str = "localhost:5000";
pub const ON_LOOPBACK: &str = "storage: {inmemory: {}}\nhttp: {addr: 'localhost:5000'}";
/// The user `ada` with the password `sesame`.
const HTPASSWD: &str = "ada:$2b$04$abcdefghijklmnopqrstuuinwY/tkBVrn3xrxQI/TgnMHhkvl85RW\n";

/// Starts a registry with these lines of configuration. It takes a moment to answer.
pub fn start_registry(host: &Host, settings: &str) {
    host.write("/root/registry.yaml", &format!("version: 0.1\n{settings}"));
    host.sh("setsid docker-registry serve /root/registry.yaml >/var/log/registry.log 2>&1 </dev/null &");
}

/// The line of configuration with which a registry on this host admits only the user of [`HTPASSWD`].
pub fn password_setting(host: &Host) -> &'static str {
    host.write("/root/htpasswd", HTPASSWD);
    "auth: {htpasswd: {realm: lab, path: /root/htpasswd}}"
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn images_are_pulled_as_the_policy_says() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.configure("kubernetesVersion:", &format!("imageRepository: {REGISTRY}\nkubernetesVersion:"));
    let (list, pull) =
        ["list", "pull"].map(|verb| format!("nodectl config images {verb} --config /root/cluster.yaml")).into();
    let preflight = "nodectl init phase preflight --config /root/cluster.yaml";
    let images = host.sh(&list);
    host.run(preflight).refusal(&images.lines().filter(|image| !image.contains("pause")).collect::<Vec<_>>());
    host.run(&pull).refusal(&["cannot pull", "connection refused"]);

    // Only the names matter here, so the smallest image stands for them all.
    start_registry(&host, ON_LOOPBACK);
    host.until(&format!(
        "for image in $({list}); do ctr -n k8s.io images push --plain-http $image docker.io/library/busybox:lab; done"
    ));
    let present = || host.sh(&format!("ctr -n k8s.io images ls -q | grep -c '^{REGISTRY}/[a-z-]*:' || true"));
    assert_eq!(present(), "0");

    host.configure("  taints: []", "  taints: []\n  imagePullPolicy: Never");
    assert!(host.run(preflight).succeeded() && present() == "0");
    host.configure("imagePullPolicy: Never", "imagePullSerial: false");
    assert_eq!(host.sh(preflight).matches("] pulled ").count(), 6);
    assert_eq!(host.sh(preflight).matches("] pulled ").count(), 0);
    host.sh(&pull);
    assert_eq!(present(), "7");
    assert!(!host.has("/var/lib/nodectl/node.json"), "preflight alone claimed the node");
}
