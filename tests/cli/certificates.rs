//! The PKI on disk: what a second run keeps, mends and refuses.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::pki::Key;
use nodectl_host::pki::Credential;
use serde_json::Value;

use crate::root::{CONFIGURATION, Root};

fn remove(root: &Root, names: &[&str]) {
    names.iter().for_each(|name| fs::remove_file(root.file(name)).expect(name));
}

fn server(root: &Root, name: &str) -> String {
    root.kubeconfig(name).cluster().expect("a cluster").server.clone()
}

#[test]
fn only_certificates_are_readable_by_others() {
    let root = Root::control_plane();
    for path in root.contents().keys() {
        let expected = if path.extension().unwrap() == "crt" { 0o644 } else { 0o600 };
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, expected, "{}", path.display());
    }
}

#[test]
fn components_use_the_local_api_server_and_administrators_the_endpoint() {
    let root = Root::control_plane();
    let servers = ["admin.conf", "controller-manager.conf", "scheduler.conf"].map(|name| server(&root, name));
    assert_eq!(servers, ["https://api.example:443", "https://192.0.2.1:6443", "https://192.0.2.1:6443"]);
}

#[test]
fn a_new_name_or_address_reissues_only_what_it_must() {
    let root = Root::control_plane();
    let before = root.contents();
    root.put("cluster.yaml", CONFIGURATION.replace("alias.example", "new.example").replace(":443", ":8443"));
    assert!(
        root.write_files().success().stdout.contains("replacing apiserver.crt, which is not valid for new.example")
    );
    let changed: Vec<_> =
        root.contents().into_iter().filter(|(path, content)| before[path] != *content).map(|(path, _)| path).collect();
    assert_eq!(changed, ["admin.conf", "pki/apiserver.crt", "super-admin.conf"].map(|name| root.file(name)));
    assert_eq!(server(&root, "admin.conf"), "https://api.example:8443");
}

#[test]
fn a_stop_between_a_key_and_its_certificate_is_mended() {
    let root = Root::control_plane();
    let keys = ["pki/ca.key", "pki/sa.key", "pki/etcd/peer.key"];
    let before = keys.map(|name| root.read(name));
    remove(&root, &["pki/ca.crt", "pki/sa.pub", "pki/etcd/peer.crt"]);
    fs::copy(root.file("pki/sa.key"), root.file("pki/apiserver.key")).unwrap();
    root.write_files().success();
    assert_eq!(keys.map(|name| root.read(name)), before);
    let served = root.certificate("pki/apiserver.crt");
    assert!(served.matches(&Key::from_pem(root.read("pki/apiserver.key")).unwrap()));
    assert!(served.chains_to(&[root.certificate("pki/ca.crt")], &[]));
}

#[test]
fn keys_that_cannot_be_made_again_are_never_replaced() {
    for name in ["pki/ca.key", "pki/etcd/ca.key", "pki/sa.key"] {
        let root = Root::control_plane();
        fs::write(root.file(name), "damaged").unwrap();
        let before = root.contents();
        root.write_files().refusal(&[name]);
        assert!(root.contents() == before);
    }
    let root = Root::control_plane();
    remove(&root, &["pki/sa.key"]);
    root.write_files().refusal(&["sa.key is missing"]);
}

#[test]
fn a_kubeconfig_of_another_cluster_is_left_alone() {
    let (root, other) = (Root::control_plane(), Root::control_plane());
    fs::copy(other.file("admin.conf"), root.file("admin.conf")).unwrap();
    root.write_files().refusal(&["admin.conf trusts another CA"]);
    assert_eq!(root.read("admin.conf"), other.read("admin.conf"));
}

#[test]
fn each_ca_is_judged_external_on_its_own() {
    let root = Root::control_plane();
    remove(&root, &["pki/front-proxy-ca.key", "pki/apiserver.crt"]);
    let stdout = root.write_files().success().stdout;
    assert!(stdout.contains("front-proxy-ca is an external CA") && stdout.contains("making apiserver.crt"));
    assert!(root.read("manifests/kube-controller-manager.yaml").contains("--cluster-signing-key-file=/etc"));
}

#[test]
fn what_an_external_ca_supplied_stays_byte_for_byte() {
    let root = Root::control_plane();
    remove(
        &root,
        &["pki/ca.key", "pki/etcd/ca.key", "pki/front-proxy-ca.key", "manifests/kube-controller-manager.yaml"],
    );
    fs::write(root.file("scheduler.conf"), root.read("scheduler.conf").replace("192.0.2.1:6443", "api.example:443"))
        .unwrap();
    let before = root.contents();
    root.write_files()
        .success()
        .says(&["warning", "scheduler.conf points at https://api.example:443, not at https://192.0.2.1:6443"]);
    assert!(root.read("manifests/kube-controller-manager.yaml").contains("--cluster-signing-key-file=\n"));
    remove(&root, &["manifests/kube-controller-manager.yaml"]);
    assert!(root.contents() == before);
}

#[test]
fn one_run_reports_every_problem_of_an_external_ca() {
    let (root, other) = (Root::control_plane(), Root::control_plane());
    remove(
        &root,
        &["pki/ca.key", "pki/etcd/ca.key", "pki/sa.key", "pki/sa.pub", "pki/etcd/peer.key", "scheduler.conf"],
    );
    let copy = |from: &Root, source: &str, target: &str| fs::copy(from.file(source), root.file(target)).unwrap();
    copy(&root, "pki/apiserver.crt", "pki/apiserver-kubelet-client.crt");
    copy(&other, "pki/etcd/server.crt", "pki/etcd/server.crt");
    copy(&other, "admin.conf", "admin.conf");
    root.put("cluster.yaml", CONFIGURATION.replace("alias.example", "new.example"));
    let before = root.contents();
    root.write_files().refusal(&[
        "apiserver.crt is not valid for new.example",
        "apiserver-kubelet-client.crt has the subject CN=kube-apiserver",
        "apiserver-kubelet-client.crt lacks the usage clientAuth",
        "apiserver-kubelet-client.crt does not match its key",
        "server.crt is not signed by its CA",
        "peer.key is missing",
        "sa.key is missing",
        "admin.conf trusts another CA",
        "scheduler.conf is missing",
    ]);
    assert!(root.contents() == before);
}

#[test]
fn renewal_keeps_what_a_certificate_says_and_adds_new_names() {
    let root = Root::control_plane();
    let (served, admin) = (root.certificate("pki/apiserver.crt"), root.kubeconfig("admin.conf"));
    root.put(
        "cluster.yaml",
        CONFIGURATION.replace("alias.example", "new.example") + "certificateValidityPeriod: 49h\n",
    );
    root.run("certs renew all --config cluster.yaml").success();
    let renewed = root.certificate("pki/apiserver.crt");
    let mut expected = served.profile().clone();
    expected.hosts.insert("new.example".parse().unwrap());
    assert!(*renewed.profile() == expected);
    assert!(renewed.matches(&Key::from_pem(root.read("pki/apiserver.key")).unwrap()));
    assert!(
        root.kubeconfig("admin.conf").cluster() == admin.cluster()
            && root.kubeconfig("admin.conf").user() != admin.user()
    );

    let report = root.run("certs check-expiration --config cluster.yaml -o json").success().stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    let days_left = |entry: &Value| entry["residualTime"].as_u64().unwrap() / 86_400;
    assert_eq!(report["certificates"].as_array().unwrap().iter().map(days_left).collect::<Vec<_>>(), [2; 12]);
}

#[test]
fn what_is_missing_or_cannot_be_renewed_fails_the_command() {
    let root = Root::control_plane();
    remove(&root, &["pki/etcd/ca.key", "pki/front-proxy-client.crt"]);
    let before = root.certificate("pki/apiserver.crt");
    root.run("certs renew all --config cluster.yaml")
        .refusal(&["peer.crt cannot be renewed", "front-proxy-client.crt is missing"]);
    assert_ne!(root.certificate("pki/apiserver.crt"), before);
    let listed = root.run("certs check-expiration --config cluster.yaml").refusal(&["front-proxy-client is missing"]);
    assert!(listed.stdout.contains("!MISSING! front-proxy-client"));
}

#[test]
fn a_user_can_be_in_several_groups() {
    let root = Root::control_plane();
    let printed =
        root.run("kubeconfig user --config cluster.yaml --client-name ada --org a,b --org c").success().stdout;
    let credential = Credential::of(&Kubeconfig::parse(printed.as_bytes()).unwrap()).unwrap();
    assert_eq!(credential.certificate().subject().to_string(), "O=a, O=b, O=c, CN=ada");
    assert!(credential.certificate().chains_to(&[root.certificate("pki/ca.crt")], &[]));
}
