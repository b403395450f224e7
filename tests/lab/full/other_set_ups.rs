//! `init`, `join` and bundles again, with another network, node agent, etcd or source of images.

use serde_json::json;

use crate::bundles::{leave_versions_open, serve_registry};
use crate::harness::{Cluster, INIT, KUBECTL, Lab, Pod, Trait, is_ready};
use crate::images::password_setting;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn with_no_pod_network_init_returns_and_the_coredns_phase_runs_again() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd]);
    host.sh(&format!("{INIT} --pod-network=none"));
    let cluster = Cluster::on(&host);
    assert!(!is_ready(&cluster.get("node/cp1")));
    assert_eq!(host.sh("ls /etc/cni/net.d"), "");

    let phase = "nodectl init phase addon coredns --config /root/cluster.yaml";
    host.sh(phase);
    cluster.kubectl("-n kube-system delete deployment/coredns");
    host.sh(phase);
    let deployment = cluster.get("-n kube-system deployment/coredns");
    assert_eq!((&deployment["spec"]["replicas"], &deployment["status"]["readyReplicas"]), (&json!(2), &json!(null)));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_worker_with_the_stock_kubelet_gets_the_pod_network() {
    let lab = Lab::new();
    let cluster = Cluster::init(&lab.host("cp1", 1, &[]));
    let worker = lab.host("w1", 2, &[Trait::Systemd, Trait::Kubelet]);
    worker.sh(&format!("{} --node-agent=kubelet", cluster.join_command()));
    let node = cluster.get("node/w1");
    assert!(is_ready(&node), "{node}");
    assert_eq!(node["status"]["nodeInfo"]["kubeletVersion"], worker.sh("kubelet --version | cut -d' ' -f2"));

    let namespace = cluster.namespace("mixed");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/").on("w1")), "hello");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn control_planes_share_an_external_etcd() {
    let lab = Lab::new();
    let [cp1, cp2, store] = [("cp1", 1), ("cp2", 2), ("store", 3)].map(|(name, number)| lab.host(name, number, &[]));
    store.sh("nodectl init phase certs all");
    store.copy("/etc/kubernetes/pki", "etcd/ca.crt apiserver-etcd-client.*", &cp1, "/etc/store");
    let files = "caFile: /etc/store/etcd/ca.crt, certFile: /etc/store/apiserver-etcd-client.crt, \
                 keyFile: /etc/store/apiserver-etcd-client.key";
    cp1.configure(
        "local:\n    imageTag: 3.5.16-0",
        &format!("external: {{endpoints: ['https://172.30.0.3:2379'], {files}}}"),
    );
    cp1.run(INIT).refusal(&["ExternalEtcdVersion", "refused"]);

    store.sh("cd /etc/kubernetes/pki/etcd
              setsid /opt/lab/bin/etcd --data-dir /var/lib/store --client-cert-auth --trusted-ca-file ca.crt \\
                --cert-file server.crt --key-file server.key --advertise-client-urls https://172.30.0.3:2379 \\
                --listen-client-urls https://0.0.0.0:2379 >/var/log/etcd.log 2>&1 </dev/null &");
    store.etcd_members();
    let printed = cp1.sh(&format!("{INIT} --upload-certs"));
    cp2.sh(printed.lines().find(|line| line.contains("--control-plane")).unwrap());
    for control in [&cp1, &cp2] {
        assert!(!control.has("/etc/kubernetes/manifests/etcd.yaml") && !control.has("/etc/kubernetes/pki/etcd"));
        control.sh(&format!("{KUBECTL} --server https://{}:6443 get node cp1 cp2", control.address));
    }
    cp2.sh("nodectl reset --force");
    assert_eq!(store.etcd_members(), ["default"]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_bundle_from_a_private_registry_outlives_it() {
    let lab = Lab::new();
    let (server, host) = (lab.host("registry", 9, &[]), lab.host("cp1", 1, &[Trait::NoImages]));
    server.sh("cd /root; new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
               $new -subj /CN=ca -keyout ca.key -out ca.crt
               $new -subj /CN=registry -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \
                 -addext subjectAltName=IP:172.30.0.9 -addext basicConstraints=CA:FALSE");
    server.copy("/root", "ca.crt", &host, "/root");
    let https = "http: {addr: ':5000', tls: {certificate: /root/tls.crt, key: /root/tls.key}}";
    let settings = format!("{https}\n{}", password_setting(&server));
    let registry = serve_registry(&server, &settings, "--local --tlscacert /root/ca.crt --user ada:sesame");
    let digest = server.sh("ctr -n k8s.io images ls | awk '$1 ~ /busybox/ { print $3 }'");
    let extra = format!("{registry}/k8s/busybox:lab@{digest}");

    let create = format!(
        "nodectl bundle create --config /root/cluster.yaml --image-repository {registry}/k8s --image {extra} \
         --sandbox-image {registry}/k8s/pause:3.10.1 -o /var/lib/bundle.tar"
    );
    host.run(&create).refusal(&["cannot reach", "--registry-ca"]);
    let create = format!("{create} --registry-ca /root/ca.crt");
    host.run(&create).refusal(&["wants a password"]);
    host.write("/root/.docker/config.json", &json!({"auths": {&registry: {"auth": "YWRhOm5v"}}}).to_string());
    host.run(&create).refusal(&["does not let ada read"]);
    assert!(!host.has("/var/lib/bundle.tar"));
    host.write("/root/.docker/config.json", &json!({"auths": {&registry: {"auth": "YWRhOnNlc2FtZQ=="}}}).to_string());
    host.sh(&create);

    host.write("/root/.docker/config.json", &json!({"credHelpers": {&registry: "lab"}}).to_string());
    host.run(&create).refusal(&["docker-credential-lab, which is not installed"]);
    let helper = format!(r#"[ "$1 $(cat)" = "get {registry}" ] && echo '{{"Username": "ada", "Secret": "sesame"}}'"#);
    host.write("/usr/local/bin/docker-credential-lab", &format!("#!/bin/sh\n{helper}\n"));
    host.sh(&format!("chmod +x /usr/local/bin/docker-credential-lab; {create}"));

    lab.power_off(&server);
    leave_versions_open(&host);
    host.sh(&format!("{INIT} --bundle /var/lib/bundle.tar"));
    let namespace = Cluster::on(&host).namespace("extras");
    assert_eq!(namespace.output(&Pod::new("p", "echo hello").container(json!({"image": extra}))), "hello");
}
