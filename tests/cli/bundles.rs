//! Making bundles, and what `init` makes of one before it needs a runtime.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use nodectl_cluster::bundle::Digest;
use serde_json::json;

use crate::registry::{Registry, layer};
use crate::root::{Outcome, Root};

/// Made by the first nodectl that had bundles, from [`Registry`].
const FORMAT_1: &[u8] = include_bytes!("../../testdata/stored/bundle-format-1.tar");

fn create(root: &Root, registry: &Registry, more: &str) -> Outcome {
    let at = &registry.address;
    root.run(&format!(
        "bundle create -o /bundle.tar --kubernetes-version v1.34.3 --image-repository {at}/k8s --plain-http {at} {more}"
    ))
}

fn bundle_of(root: &Root) -> Vec<u8> {
    fs::read(root.path("/bundle.tar")).expect("a bundle")
}

fn position(bytes: &[u8], text: &str) -> Option<usize> {
    bytes.windows(text.len()).position(|window| window == text.as_bytes())
}

fn verify(bytes: &[u8]) -> Outcome {
    let root = Root::new();
    root.put("bundle.tar", bytes);
    root.run("bundle verify bundle.tar")
}

#[test]
fn a_bundle_has_the_configurations_images_and_the_extras_for_one_architecture() {
    let (root, registry) = (Root::new(), Registry::start());
    let (at, index) = (&registry.address, Digest::of(&registry.state().content["*"]));
    let more =
        format!("--arch arm64 --sandbox-image {at}/pause:3.8 --image {at}/app --image {at}/b:1@{index},{at}/app");
    create(&root, &registry, &more).success();
    assert_eq!(registry.state().layers_sent, 1, "a layer that images share is fetched once");

    let needed = root.run(&format!("config images list --kubernetes-version v1.34.3 --image-repository {at}/k8s"));
    // The last is the etcd that an upgrade from 1.33 stops over at.
    let extras = ["pause:3.8", "app:latest", &format!("b@{index}"), "k8s/etcd:3.5.32-0"].map(|it| format!("{at}/{it}"));
    let expected: Vec<_> = needed.stdout.lines().chain(extras.iter().map(String::as_str)).collect();
    let listing = root.run("bundle verify /bundle.tar").success().stdout;
    assert!(listing.starts_with("Kubernetes v1.34.3 for arm64\n"), "{listing}");
    assert_eq!(listing.lines().skip(1).filter_map(|line| line.split(' ').nth(1)).collect::<Vec<_>>(), expected);

    let bundle = bundle_of(&root);
    assert!(position(&bundle, "built for arm64").is_some() && position(&bundle, "built for amd64").is_none());
    create(&root, &registry, &more).success();
    assert!(bundle_of(&root) == bundle, "the same images gave other bytes");
}

#[test]
fn every_image_that_cannot_be_had_is_named_and_nothing_is_written() {
    let (root, registry) = (Root::new(), Registry::start());
    let at = &registry.address;
    create(&root, &registry, &format!("--arch amd64 --image {at}/a:absent --image {at}/b:single")).refusal(&[
        "a:absent",
        "manifest unknown",
        "b:single is not built for linux/amd64",
    ]);
    create(&root, &registry, "--arch ppc64le").refusal(&["linux/amd64, linux/arm64, linux/s390x"]);
    create(&root, &registry, "--arch sparc").refusal(&["not an architecture"]);
    create(&root, &registry, "--image Upper").refusal(&["not the name of an image"]);
    create(&root, &registry, "--registry-ca cluster.yaml").refusal(&["holds no certificate"]);
    create(&root, &registry, "-o -").refusal(&["name a plain file"]);
    assert_eq!((root.contents().len(), registry.state().layers_sent), (0, 0));
}

#[test]
fn content_that_does_not_match_its_digest_leaves_the_earlier_bundle() {
    let (root, registry) = (Root::new(), Registry::start());
    create(&root, &registry, "--arch amd64").success();
    let before = root.contents();
    let digest = Digest::of(&layer("amd64")).to_string();
    registry.state().content.insert(digest.clone(), layer("arm64"));
    create(&root, &registry, "--arch amd64").refusal(&["kube-apiserver", "does not match", &digest]);

    let other = Digest::of(b"other");
    let index = registry.state().content["*"].clone();
    registry.state().content.insert(other.to_string(), index);
    create(&root, &registry, &format!("--arch arm64 --image {}/a@{other}", registry.address))
        .refusal(&[&format!("does not match {other}")]);
    assert!(root.contents() == before);
}

#[test]
fn a_transfer_that_breaks_off_is_tried_again_but_not_for_ever() {
    let (root, registry) = (Root::new(), Registry::start());
    registry.state().breaks = 4;
    create(&root, &registry, "").refusal(&["broke off"]);
    assert!(root.contents().is_empty());
    create(&root, &registry, "").success();
    assert_eq!(registry.state().breaks, 0);
    verify(&bundle_of(&root)).success();
}

#[test]
fn a_token_is_had_for_the_password_that_docker_stored() {
    let (root, registry) = (Root::new(), Registry::start());
    registry.state().login = Some(format!("Basic {}", BASE64_STANDARD.encode("ada:se:same")));
    let store = |login: &str| {
        let auths = json!({format!("https://{}/v2/", registry.address): {"auth": BASE64_STANDARD.encode(login)}});
        root.put("root/root/.docker/config.json", json!({"auths": auths}).to_string());
    };
    create(&root, &registry, "").refusal(&["wants a password", "docker login"]);
    store("ada:mistyped");
    assert!(!create(&root, &registry, "").refusal(&["does not let ada read"]).stderr.contains("mistyped"));
    store("ada:se:same");
    create(&root, &registry, "").success();
}

#[test]
fn a_stored_bundle_opens_whole() {
    let listing = verify(FORMAT_1).success().stdout;
    assert!(listing.starts_with("Kubernetes v1.34.3 for amd64\n") && listing.contains("/k8s/etcd:3.6.5-0"));
    assert_eq!(listing.lines().count(), 8);
}

#[test]
fn a_bundle_carries_the_runtime_of_its_own_architecture_and_checks_it() {
    let (root, registry) = (Root::new(), Registry::start());
    for name in ["containerd", "containerd-shim-runc-v2", "ctr", "runc", "kubectl"] {
        root.put(&format!("programs/{name}"), "#!/bin/sh");
    }
    create(&root, &registry, "--with-runtime programs").refusal(&["runc is not a whole Linux program"]);
    create(&root, &registry, "--with-runtime absent").refusal(&["absent is no directory"]);
    for name in ["containerd", "containerd-shim-runc-v2", "ctr", "runc", "kubectl"] {
        let path = root.path(&format!("../programs/{name}"));
        let program = [fs::read("/bin/true").expect("a program"), format!("marked as {name}.").into()].concat();
        fs::create_dir_all(root.path("")).and_then(|()| fs::write(&path, program)).expect("a writable file");
        fs::set_permissions(path, Permissions::from_mode(0o755)).expect("a mode");
    }
    create(&root, &registry, "--with-runtime programs --arch s390x").refusal(&["not s390x"]);
    create(&root, &registry, "--with-runtime programs").success();
    let mut bytes = bundle_of(&root);
    assert!(verify(&bytes).success().stdout.lines().any(|line| line.ends_with(" containerd-shim-runc-v2")));
    let inside_runc = position(&bytes, "marked as runc.").expect("runc");
    bytes[inside_runc] ^= 1;
    verify(&bytes).refusal(&["damaged", "a part of runc"]);
}

#[test]
fn a_bundle_that_is_cut_short_anywhere_is_refused() {
    let lengths = (512..FORMAT_1.len()).step_by(256).chain([FORMAT_1.len() - 1]);
    lengths.for_each(|length| drop(verify(&FORMAT_1[..length]).refusal(&["truncated", "bundle.tar"])));
}

#[test]
fn a_bundle_with_one_bit_changed_is_refused() {
    let places = ["built for", "diff_ids", "\"layers\":", "kube-proxy", "kubernetesVersion", "1.0.0", "blobs/sha256"];
    for text in places {
        let mut bytes = FORMAT_1.to_vec();
        bytes[position(FORMAT_1, text).expect(text) + 1] ^= 1;
        verify(&bytes).refusal(&["damaged"]);
    }
}

#[test]
fn what_is_no_bundle_is_called_so() {
    for bytes in [&[][..], b"text", &[7; 4096], &layer("amd64")] {
        verify(bytes).refusal(&["not a bundle"]);
    }
    Root::new().run("bundle verify absent.tar").refusal(&["cannot read", "absent.tar"]);
    Root::new().run("bundle verify .").refusal(&["plain file"]);
}

#[test]
fn init_takes_its_versions_from_the_bundle_and_refuses_others() {
    let (root, registry) = (Root::new(), Registry::start());
    let cluster =
        "{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, etcd: {local: {imageTag: 3.5.9-0}}}";
    root.put("old-etcd.yaml", cluster);
    create(&root, &registry, "--config old-etcd.yaml").success();
    let scheduler = "init phase control-plane scheduler --bundle /bundle.tar";
    root.run(&format!("{scheduler} --kubernetes-version v1.33.4")).refusal(&["for Kubernetes v1.34.3, not v1.33.4"]);
    root.run(&format!("{scheduler} --image-repository other.example")).refusal(&["lacks other.example/kube-proxy"]);
    assert_eq!(root.contents().len(), 1);

    root.put("node.yaml", "{apiVersion: kubeadm.k8s.io/v1beta4, kind: InitConfiguration, localAPIEndpoint: {advertiseAddress: 192.0.2.1}}");
    assert_eq!(root.run("init phase control-plane all --config node.yaml --bundle /bundle.tar").success().stderr, "");
    root.run("init phase etcd local --config node.yaml --bundle /bundle.tar").success();
    let at = &registry.address;
    assert!(root.read("manifests/kube-apiserver.yaml").contains(&format!("{at}/k8s/kube-apiserver:v1.34.3")));
    assert!(root.read("manifests/etcd.yaml").contains(&format!("{at}/k8s/etcd:3.5.9-0")));

    create(&root, &registry, "--arch s390x").success();
    root.run(scheduler).refusal(&["the bundle is for s390x", "--arch"]);
}

#[test]
fn programs_that_are_missing_or_unfit_are_named_together() {
    let root = Root::new();
    let mut foreign = fs::read("/bin/sh").expect("a shell");
    foreign[18..20].copy_from_slice(&22u16.to_le_bytes());
    root.put("release/kube-apiserver", foreign);
    root.put("release/kube-scheduler", "#!/bin/sh\n");
    root.put("release/etcd", fs::read("/bin/sh").expect("a shell"));
    let create = "bundle create -o /bundle.tar --from-binaries";
    root.run(&format!("{create} release")).refusal(&[
        "kube-apiserver is built for s390x",
        "kube-scheduler is not a whole Linux program",
        "etcd is not executable",
        "lacks kube-controller-manager, kube-proxy, coredns",
    ]);
    root.run(&format!("{create} release --arch s390x")).refusal(&["cannot build for s390x"]);
    root.run(&format!("{create} absent")).refusal(&["absent is not a directory"]);
    assert!(root.contents().is_empty());
}
