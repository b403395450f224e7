//! A whole cluster, while it serves.

use serde_json::Value;

use super::{APPLY, BUNDLE, running_version, tags, wait_until_upgraded};
use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Pod, Trait};

const POLL: &str = "until timeout 5 wget -qO /dev/null http://web.shop:8080/; do sleep 0.5; done 2>/dev/null
    while :; do timeout 20 wget -qO- http://$WEB_SERVICE_HOST:8080/ || echo FAILED; sleep 0.2; done";

fn certificates(control: &Host) -> Vec<String> {
    let files = "pki/{apiserver*,front-proxy-client,etcd/{server,peer,healthcheck-client}}.crt {admin,controller-manager,scheduler}.conf";
    control.sh(&format!("cd /etc/kubernetes; sha256sum {files}")).lines().map(String::from).collect()
}

fn proxy_image(cluster: &Cluster) -> Value {
    cluster.get("-n kube-system daemonset/kube-proxy")["spec"]["template"]["spec"]["containers"][0]["image"].take()
}

/// Makes the cluster's CoreDNS pass for 1.6.9, with a Corefile of that time in which the operator has a name of their own.
fn age_coredns(cluster: &Cluster, hosts: [&Host; 3]) {
    let image = "registry.k8s.io/coredns/coredns";
    for host in hosts {
        host.sh(&format!("ctr -n k8s.io images tag {image}:v1.8.4 {image}:v1.6.9"));
    }
    cluster.kubectl(&format!("-n kube-system set image deployment/coredns coredns={image}:v1.6.9"));
    cluster.kubectl("-n kube-system rollout status deployment/coredns");
    edit_corefile(
        cluster,
        "    ready\\n",
        "    ready\\n    hosts {\\n       192.0.2.7 own.example\\n       fallthrough\\n    }\\n",
    );
}

fn edit_corefile(cluster: &Cluster, old: &str, new: &str) {
    let edit = format!("jq '.data.Corefile |= sub(\"{old}\"; \"{new}\")'");
    cluster.kubectl(&format!("-n kube-system get configmap coredns -o json | {edit} | {KUBECTL} replace -f -"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn two_control_planes_and_a_worker_are_upgraded_from_a_bundle_while_they_serve() {
    let lab = Lab::new();
    let (cp1, cp2) = (lab.host_to_upgrade("cp1", 1, &[Trait::Systemd]), lab.host_to_upgrade("cp2", 2, &[]));
    let worker = lab.host_to_upgrade("w1", 3, &[Trait::Systemd]);
    let made: Value = serde_json::from_str(&cp1.sh(&format!("{INIT} --upload-certs -o json"))).expect("JSON");
    cp2.sh(made["controlPlaneJoinCommand"].as_str().expect("a command"));
    let cluster = Cluster::on(&cp1);
    cluster.join(&worker);
    age_coredns(&cluster, [&cp1, &cp2, &worker]);
    let shop = cluster.namespace("shop");
    shop.serve("web", "w1");
    shop.running(&Pod::new("client", POLL).on("cp2"));
    cp1.until(&format!("{KUBECTL} -n shop logs client | grep hello"));
    let containers = || shop.kubectl("get pods -o jsonpath='{..containerID} {..restartCount}'");
    let (workload, old_certificates) = (containers(), certificates(&cp1));

    worker.run(APPLY).refusal(&["w1 is not a control plane"]);
    worker.run(&format!("nodectl upgrade node {BUNDLE}")).refusal(&["the cluster is at v1.33.4"]);
    edit_corefile(&cluster, "    loop\\n", "    federation a b\\n    loop\\n");
    cp1.run(APPLY).refusal(&["CoreDNSMigration", "federation"]);
    assert!(cp1.sh(&format!("nodectl upgrade plan {BUNDLE}")).contains("mended first:\n  CoreDNSMigration"));
    edit_corefile(&cluster, "    federation a b\\n", "");
    edit_corefile(&cluster, "pods insecure\\n", "pods insecure\\n       upstream\\n");
    let kubelet_config = format!("{KUBECTL} -n kube-system get configmap kubelet-config -o json");
    cp1.sh(&format!("{kubelet_config} | jq '.data.kubelet += \"maxPods: 77\\n\"' | {KUBECTL} replace -f -"));

    let load = "nodectl bundle load /var/lib/1.34.3/bundle.tar";
    let planned = cp1.sh(&format!("nodectl upgrade plan {BUNDLE}"));
    assert!(planned.contains(&format!("{load}    on w1")) && !planned.contains("install the kubelet"), "{planned}");
    let applied = cp1.sh(APPLY);
    assert!(
        applied.contains(load) && applied.contains(&format!("{BUNDLE}` on each other control plane: cp2")),
        "{applied}"
    );
    assert_eq!((running_version(&cp1), running_version(&cp2)), ("v1.34.3".into(), "v1.33.4".into()));
    assert!(certificates(&cp1).iter().all(|renewed| !old_certificates.contains(renewed)));
    assert_eq!(proxy_image(&cluster), "registry.k8s.io/kube-proxy:v1.33.4");
    cp2.run(made["controlPlaneJoinCommand"].as_str().expect("a command")).refusal(&["only an upgrade takes it"]);
    let half_way = cp1.sh("nodectl upgrade plan");
    assert!(half_way.contains("half-way to v1.34.3") && half_way.contains("upgrade node    on cp2"), "{half_way}");
    cp1.sh("cd /etc/kubernetes/tmp/nodectl-backup-control-plane-*; grep v1.33.4 kube-apiserver.yaml
            /opt/lab/bin/etcdutl snapshot restore etcd.db --data-dir /var/lib/restored
            grep -qa /registry/pods/shop/web /var/lib/restored/member/snap/db");

    // A member with peers gets its manifest back, and its data is never touched.
    cp2.write(
        "/root/patches/etcd+json.json",
        r#"[{"op": "add", "path": "/spec/containers/0/command/-", "value": "--x"}]"#,
    );
    let broken = cp2.run(&format!("nodectl upgrade node {BUNDLE} --patches /root/patches"));
    assert!(!broken.stdout.contains("data"), "{broken:?}");
    broken.refusal(&["flag provided but not defined: -x", "etcd is rolled back"]);
    assert_eq!((cp2.sh("ls /var/lib/etcd"), tags(&cp2)), ("member".into(), "v1.33.4 v1.33.4 v1.33.4".into()));

    worker.sh(load);
    assert!(cp2.sh(&format!("nodectl upgrade node {BUNDLE}")).contains("in the Corefile"));
    assert_eq!(proxy_image(&cluster), "registry.k8s.io/kube-proxy:v1.34.3");
    worker.sh("cd /usr/local/bin; cp nodectl new; mv new nodectl");
    worker.sh(&format!("nodectl upgrade node {BUNDLE}"));
    worker.sh(&format!("[[ /proc/{}/exe -ef /usr/local/bin/nodectl ]]", worker.agents()));
    wait_until_upgraded(&cluster);
    assert_eq!(cluster.get("node/w1")["status"]["capacity"]["pods"], "77");

    cluster.kubectl("-n kube-system rollout status deployment/coredns");
    let lookup = Pod::new("lookup", "until nslookup own.example. | grep 192.0.2.7; do sleep 1; done 2>/dev/null");
    assert_eq!(containers(), workload);
    assert!(shop.output(&lookup).contains("192.0.2.7"));
    let polled = shop.kubectl("logs client");
    assert!(polled.lines().count() > 50 && polled.lines().all(|line| line == "hello"), "{polled}");
    assert_eq!(cp1.etcd_members(), ["cp1", "cp2"]);

    let settled = (cp1.sh("ls /etc/kubernetes/tmp"), certificates(&cp1));
    assert!(cp1.sh(APPLY).contains("every component is as it should be"));
    assert_eq!((cp1.sh("ls /etc/kubernetes/tmp"), certificates(&cp1)), settled);
}
