//! Air-gap bundles, on hosts that have no image. The lab's own is made from the programs, by `prepare`.

use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Pod, Trait};
use crate::images::start_registry;

const BUNDLE: &str = "--bundle /opt/lab/bundle.tar";
const IMPORT_BUSYBOX: &str = "ctr -n k8s.io images import /opt/lab/busybox.tar";

/// The names of a host's images that match `filter`.
fn images(host: &Host, filter: &str) -> Vec<String> {
    let listed = host.sh(&format!("ctr -n k8s.io images ls -q {filter}"));
    listed.lines().filter(|name| !name.starts_with("sha256:")).map(String::from).collect()
}

fn pinned(host: &Host) -> Vec<String> {
    images(host, r#"'labels."io.cri-containerd.pinned"==pinned'"#)
}

/// Takes every version out of the host's `cluster.yaml`.
pub fn leave_versions_open(host: &Host) {
    host.configure("kubernetesVersion: v1.34.3\n", "");
    host.configure("etcd:\n  local:\n    imageTag: 3.5.16-0\ndns:\n  imageTag: v1.8.4\n", "");
}

/// For a host whose containerd has not started yet.
fn set_sandbox_image(host: &Host, image: &str) {
    host.sh(&format!("sed -i 's|sandbox_image = .*|sandbox_image = \"{image}\"|' /etc/containerd/config.toml"));
}

fn start_containerd(host: &Host, sandbox_image: &str) {
    set_sandbox_image(host, sandbox_image);
    host.sh("setsid containerd >/var/log/containerd.log 2>&1 </dev/null &");
    host.until("ctr version");
}

/// Serves the host's own images as `ADDRESS:5000/k8s/NAME`, with these further settings. It gives the registry.
pub fn serve_registry(host: &Host, settings: &str, push_flags: &str) -> String {
    let registry = format!("{}:5000", host.address);
    let storage = "storage: {filesystem: {rootdirectory: /var/lib/registry}}";
    start_registry(host, &format!("{storage}\n{settings}"));
    host.until(&format!(
        "for image in $(ctr -n k8s.io images ls -q | grep -v ^sha256:); do
           ctr -n k8s.io images push {push_flags} {registry}/k8s/${{image##*/}} $image >/dev/null
         done"
    ));
    registry
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_cluster_comes_up_from_a_bundle_alone() {
    let lab = Lab::new();
    let control = lab.host("cp1", 1, &[Trait::NoImages]);
    let worker = lab.host("w1", 2, &[Trait::NoImages, Trait::ContainerdStopped]);
    leave_versions_open(&control);
    set_sandbox_image(&worker, "registry.k8s.io/pause:3.8");

    control.sh(&format!("{INIT} {BUNDLE} --dry-run"));
    assert_eq!(images(&control, ""), [""; 0]);
    let init = control.run(&format!("{INIT} {BUNDLE}"));
    assert!(!init.stderr.contains("look up"), "{init:?}");
    let printed = init.success();
    assert_eq!(printed.matches("] loaded ").count(), 7);
    assert_eq!(pinned(&control).len(), 7);
    assert_eq!(control.sh(&format!("{INIT} {BUNDLE}")).matches("] loaded ").count(), 0);

    let cluster = Cluster::on(&control);
    let joined = worker.sh(printed.lines().next_back().expect("a join command"));
    assert!(joined.contains("containerd asks for registry.k8s.io/pause:3.8"), "{joined}");
    let expected = ["coredns/coredns:v1.8.4", "kube-proxy:v1.34.3", "pause:3.10.1", "pause:3.8"];
    assert_eq!(pinned(&worker), expected.map(|image| format!("registry.k8s.io/{image}")));

    // By name and through a Service, which takes CoreDNS and kube-proxy's iptables.
    control.sh(IMPORT_BUSYBOX);
    worker.sh(IMPORT_BUSYBOX);
    let namespace = cluster.namespace("bundled");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/").on("w1")), "hello");
    assert_eq!(cluster.kubectl("get events -A --field-selector reason=Pulling -o name"), "");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn programs_make_a_bundle_with_extras_and_the_local_sandbox_image() {
    let lab = Lab::new();
    let host = lab.host("builder", 1, &[Trait::ContainerdStopped]);
    start_containerd(&host, "corp.example/sandbox:1");
    host.sh("ctr -n k8s.io images rm $(ctr -n k8s.io images ls -q | grep ^registry.k8s.io)");
    let registry = serve_registry(&host, "http: {addr: ':5000'}", "--plain-http");
    host.sh("mkdir /root/bin; ln -s /opt/lab/bin/* /root/bin; cp /usr/sbin/nft /root/bin");
    let create = "nodectl bundle create --from-binaries /root/bin -o /var/lib/bundle.tar";

    host.run(&format!("{create} --kubernetes-version v1.33.4")).refusal(&["kube-proxy is of Kubernetes v1.34.3"]);
    host.configure("imageTag: 3.5.16-0", "imageTag: 3.6.5-0");
    host.run(&format!("{create} --config /root/cluster.yaml")).refusal(&["3.6.5-0, but the program is 3.5.16"]);
    let create = format!("{create} --image {registry}/k8s/busybox:lab");
    host.run(&create).refusal(&[&format!("--plain-http {registry}")]);
    assert_eq!(host.sh("find /var/lib -maxdepth 1 -name bundle.tar -o -name '.nodectl-*'"), "");

    let said = host.sh(&format!("{create} --plain-http {registry} 2>&1"));
    assert!(said.contains("nft from /root/bin/nft") && said.contains("conntrack from this machine's"), "{said}");
    let listing = host.sh("nodectl bundle verify /var/lib/bundle.tar");
    for image in ["corp.example/sandbox:1", "registry.k8s.io/pause:3.10.1", "/k8s/busybox:lab"] {
        assert!(listing.contains(image), "{listing}");
    }

    host.sh("ctr -n k8s.io images import /var/lib/bundle.tar");
    let tools = [
        ("kube-proxy:v1.34.3", "nft add table ip lab ; add chain ip lab c ; add rule ip lab c ip protocol tcp accept"),
        ("kube-proxy:v1.34.3", "ip6tables -t raw -A OUTPUT -p udp -m comment --comment lab -j NOTRACK"),
        ("kube-proxy:v1.34.3", "conntrack --version"),
        ("etcd:3.5.16-0", "etcdutl version"),
    ];
    for (image, command) in tools {
        let run = "ctr -n k8s.io run --rm --cap-add CAP_NET_ADMIN";
        host.sh(&format!("{run} registry.k8s.io/{image} tool {}", command.replace(';', "\\;")));
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_refused_bundle_leaves_the_host_as_it_was() {
    let lab = Lab::new();
    let (control, host) = (lab.host("cp1", 1, &[]), lab.host("w1", 2, &[Trait::NoImages, Trait::ContainerdStopped]));
    let cluster = Cluster::init(&control);
    let join = cluster.join_command();
    host.sh("cd /var/lib; head -c 100000000 /opt/lab/bundle.tar >short.tar; cp /opt/lab/bundle.tar flawed.tar
             echo flaw | dd of=flawed.tar bs=1 seek=200000000 conv=notrunc");
    let before = host.fingerprint();
    for command in [INIT, &join] {
        host.run(&format!("{command} --bundle /var/lib/short.tar")).refusal(&["truncated", "short.tar"]);
        host.run(&format!("{command} --bundle /var/lib/flawed.tar")).refusal(&["damaged", "kube-scheduler"]);
    }
    host.run(&format!("{INIT} {BUNDLE} --kubernetes-version v1.33.4")).refusal(&["v1.34.3, not v1.33.4"]);
    let rewrite = |old: &str, new: &str| {
        let get = "-n kube-system get configmap kubeadm-config -o yaml";
        cluster.kubectl(&format!("{get} | sed s/{old}/{new}/ | {KUBECTL} replace -f -"));
    };
    rewrite("v1.34.3", "v1.34.2");
    host.run(&format!("{join} {BUNDLE}")).refusal(&["the cluster runs v1.34.2"]);
    rewrite("v1.34.2", "v1.34.3");
    assert!(!host.run("pgrep -x containerd").succeeded());

    // What follows takes the runtime's word.
    start_containerd(&host, "corp.example/sandbox:1");
    rewrite("v1.8.4", "v1.8.5");
    host.run(&format!("{join} {BUNDLE}")).refusal(&[
        "--sandbox-image corp.example/sandbox:1",
        "lacks",
        "coredns:v1.8.5",
    ]);
    host.sh("mv /usr/local/bin/ctr /root/");
    host.run(&format!("{INIT} {BUNDLE} --ignore-preflight-errors=all")).refusal(&["ctr is not installed"]);
    host.sh("mv /root/ctr /usr/local/bin/");
    assert_eq!((host.fingerprint(), images(&host, "")), (before, Vec::new()));
}
