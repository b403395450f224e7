//! A whole cluster whose CAs are kept elsewhere.

use std::thread;

use crate::external_ca::{SUPPLIED, have_signed, new_ca};
use crate::harness::{Cluster, INIT, KUBECTL, Lab, Pod, is_ready};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn two_control_planes_and_two_workers_run_with_no_ca_key() {
    let lab = Lab::new();
    let (ca, cp1, cp2) = (new_ca(&lab), lab.host("cp1", 1, &[]), lab.host("cp2", 2, &[]));
    for control in [&cp1, &cp2] {
        have_signed(control, &ca);
        control.sh("nodectl certs import /root/signed");
    }
    cp1.run(INIT).refusal(&["sa.key is missing"]);
    cp1.sh("nodectl init phase certs sa");
    let supplied = cp1.sh(SUPPLIED);
    let printed = cp1.sh(&format!("{INIT} --upload-certs"));
    assert!(
        ["ca", "etcd-ca", "front-proxy-ca"].iter().all(|name| printed.contains(&format!("] {name} is an external CA")))
    );
    assert_eq!(cp1.sh(SUPPLIED), supplied);

    let cluster = Cluster::on(&cp1);
    let supplied = cp2.sh(SUPPLIED);
    cp2.sh(printed.lines().find(|line| line.contains("--control-plane")).unwrap());
    assert_eq!(cp2.sh(&format!("{SUPPLIED} | grep -v pki/sa")), supplied);
    assert_eq!(cp2.etcd_members(), ["cp1", "cp2"]);
    for control in [&cp1, &cp2] {
        assert_eq!(control.sh("find /etc/kubernetes -name '*ca.key'"), "");
    }

    let w1 = lab.host("w1", 3, &[]);
    have_signed(&w1, &ca);
    w1.sh("cd /root/signed; find . -name '*.crt' ! -path ./ca.crt ! -name kubelet.conf.crt -delete; nodectl certs import .
           sed -i s/172.30.0.3/172.30.0.1/ /etc/kubernetes/kubelet.conf");
    let supplied = w1.sh(SUPPLIED);
    cluster.join(&w1);
    assert_eq!(w1.sh(SUPPLIED), supplied);
    assert_eq!(cluster.kubectl("get csr -o name"), "");

    let w2 = lab.host("w2", 4, &[]);
    thread::scope(|scope| {
        scope.spawn(|| w2.sh(&format!("{} >/root/join.log", cluster.join_command())));
        let name = w2.until("grep -oP 'CertificateSigningRequest \\K\\S+' /root/join.log");
        let request = cluster.kubectl(&format!("get csr {name} -o jsonpath={{.spec.request}}"));
        let signed =
            ca.feed("set -o pipefail; cd /root; base64 -d | bash external-ca sign ca | base64 -w0", &request).success();
        cp1.sh(&format!("{KUBECTL} patch csr {name} --subresource status --type merge -p '{{\"status\": {{\"certificate\": \"{signed}\"}}}}'"));
    });
    let namespace = cluster.namespace("external");
    for node in ["cp1", "cp2", "w1", "w2"] {
        assert!(is_ready(&cluster.get(&format!("node/{node}"))));
        assert_eq!(namespace.output(&Pod::new(node, "hostname").on(node)), node);
    }
}
