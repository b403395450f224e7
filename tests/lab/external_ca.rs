//! Clusters whose CAs are kept elsewhere, with openssl as the CA.

use std::thread;

use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Pod, is_ready};

/// Changes when anything that was supplied does.
const SUPPLIED: &str = "cd /etc/kubernetes; find pki *.conf -type f | sort | xargs sha256sum";

fn new_ca(lab: &Lab) -> Host {
    let ca = lab.host("ca", 20, &[]);
    ca.write("/root/external-ca", include_str!("bin/external-ca"));
    ca.sh("cd /root; bash external-ca create");
    ca
}

/// Takes a node's requests to the CA, and brings the certificates back to `/root/signed`.
fn have_signed(node: &Host, ca: &Host) {
    let name = &node.name;
    node.sh("nodectl certs generate-csr --config /root/cluster.yaml");
    node.copy("/etc/kubernetes", "$(find . -name '*.csr')", ca, &format!("/root/{name}/requests"));
    ca.sh(&format!("cd /root; bash external-ca deliver {name}/requests {name}/signed"));
    ca.copy(&format!("/root/{name}"), "signed", node, "/root");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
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

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_import_tells_every_problem_and_places_nothing() {
    let lab = Lab::new();
    let ca = new_ca(&lab);
    have_signed(&ca, &ca);
    let before = ca.sh(SUPPLIED);
    ca.sh("cd /root; requests=/etc/kubernetes; sign() { bash external-ca sign \"$@\"; }
           sign ca -copy_extensions none <$requests/pki/apiserver.csr >signed/apiserver.crt
           sign ca <$requests/pki/etcd/peer.csr >signed/etcd/peer.crt
           sign ca -days -1 <$requests/admin.conf.csr >signed/admin.conf.crt
           sign ca -subj /CN=somebody <$requests/scheduler.conf.csr >signed/scheduler.conf.crt
           sign ca -copy_extensions none -extfile <(echo extendedKeyUsage=serverAuth) <$requests/kubelet.conf.csr >signed/kubelet.conf.crt
           cp signed/etcd/healthcheck-client.crt signed/apiserver-etcd-client.crt
           openssl x509 -in signed/front-proxy-client.crt -out signed/front-proxy-client.crt");
    ca.run("nodectl certs import /root/signed").refusal(&[
        "apiserver.crt is not valid for",
        "peer.crt is not signed by its CA",
        "admin.conf.crt expired",
        "scheduler.conf.crt has the subject CN=somebody",
        "kubelet.conf.crt lacks the usage clientAuth",
        "apiserver-etcd-client.crt does not match its key",
        "front-proxy-client.crt is not signed by its CA",
    ]);
    assert_eq!(ca.sh(SUPPLIED), before);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_ca_whose_subject_repeats_its_parts_can_sign_here() {
    let lab = Lab::new();
    let host = new_ca(&lab);
    host.sh("cd /root; mkdir -p /etc/kubernetes/pki; cat ca.crt root.crt >/etc/kubernetes/pki/ca.crt; cp ca.key /etc/kubernetes/pki/
             nodectl init phase certs all --config cluster.yaml
             openssl verify -x509_strict -purpose sslserver -CAfile root.crt -untrusted ca.crt /etc/kubernetes/pki/apiserver.crt");
    let issuer = host.sh("openssl x509 -in /etc/kubernetes/pki/apiserver.crt -noout -issuer");
    assert_eq!(issuer, "issuer=DC = example, DC = corp, OU = platform, OU = clusters, CN = ca");
}
