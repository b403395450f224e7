//! Several control planes.

use serde_json::Value;

use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, is_ready};

const SHARED_FILES: &str = "ca.crt ca.key sa.key sa.pub front-proxy-ca.crt front-proxy-ca.key etcd/ca.crt etcd/ca.key";

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn three_control_planes_outlive_the_first() {
    let lab = Lab::new();
    let [cp1, cp2, cp3] = [1, 2, 3].map(|number| lab.host(&format!("cp{number}"), number, &[]));
    let result: Value = serde_json::from_str(&cp1.sh(&format!("{INIT} --upload-certs -o json"))).unwrap();
    let command = |field: &str| result[field].as_str().unwrap().to_owned();
    let by_hand = format!("{} --control-plane", command("joinCommand"));

    cp2.run(&by_hand).refusal(&["/etc/kubernetes/pki/sa.key", "--certificate-key"]);
    cp2.run(&format!("{by_hand} --certificate-key {}", "0".repeat(64))).refusal(&["does not open"]);
    assert!(!cp2.has("/etc/kubernetes/pki/sa.key"));
    cp2.sh(&command("controlPlaneJoinCommand"));
    let running = cp2.containers();
    cp2.sh(&command("controlPlaneJoinCommand"));
    assert!(running.lines().all(|id| cp2.containers().contains(id)), "a second join restarted something");

    cp1.copy("/etc/kubernetes/pki", SHARED_FILES, &cp3, "/etc/kubernetes/pki");
    cp3.sh(&by_hand);
    assert_eq!(cp1.etcd_members(), ["cp1", "cp2", "cp3"]);
    let third = Cluster::on(&cp1).get("node/cp3");
    assert!(
        is_ready(&third) && third["spec"]["taints"][0]["key"] == "node-role.kubernetes.io/control-plane",
        "{third}"
    );

    lab.power_off(&cp1);
    let through = |host: &Host| format!("{KUBECTL} --server https://{}:6443 --request-timeout 10s", host.address);
    cp2.until(&format!(
        "{} create configmap after --from-literal=a=b --dry-run=client -o yaml | {0} apply -f -",
        through(&cp2)
    ));
    assert_eq!(cp3.until(&format!("{} get configmap after -o jsonpath={{.data.a}}", through(&cp3))), "b");

    // With no quorum it cannot leave, and the others may yet need its data.
    lab.power_off(&cp2);
    cp3.write(
        "/root/reset.yaml",
        "{apiVersion: kubeadm.k8s.io/v1beta4, kind: ResetConfiguration, timeouts: {etcdAPICall: 2s}}",
    );
    cp3.run("nodectl reset --force --config /root/reset.yaml").refusal(&["its data is kept"]);
    assert!(cp3.has("/var/lib/etcd/member") && cp3.containers().is_empty());
    cp3.run("nodectl reset --force --ignore-preflight-errors=all").refusal(&["--ignore-preflight-errors=EtcdQuorum"]);
    cp3.sh("nodectl reset --force --ignore-preflight-errors=EtcdQuorum");
    assert!(!cp3.has("/var/lib/etcd/member"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_failed_join_and_a_reset_each_take_their_member_out() {
    let lab = Lab::new();
    let (cp1, cp2) = (lab.host("cp1", 1, &[]), lab.host("cp2", 2, &[]));
    let cluster = Cluster::init(&cp1);
    let join = cluster.control_plane_join_command();

    cp2.write("/root/patches/etcd+json.yaml", "[{op: add, path: /spec/containers/0/command/-, value: --no-such-flag}]");
    cp2.run(&format!("{join} --patches /root/patches")).refusal(&[
        "etcd keeps exiting",
        "no-such-flag",
        "taken out again",
    ]);
    assert_eq!(cp1.etcd_members(), ["cp1"]);

    cp2.sh(&join);
    assert_eq!(cp1.etcd_members(), ["cp1", "cp2"]);
    let elsewhere = "nodectl join phase etcd-join --control-plane --apiserver-advertise-address 172.30.0.99";
    cp2.run(elsewhere).refusal(&["still has a member cp2"]);
    assert!(cp2.has("/var/lib/etcd/member") && cp2.has("/etc/kubernetes/manifests/etcd.yaml"));
    cp2.sh("nodectl reset --force");
    assert_eq!(cp1.etcd_members(), ["cp1"]);
    assert!(!cp2.has("/var/lib/etcd/member"));
    cluster.kubectl("create configmap still-writable");
}
