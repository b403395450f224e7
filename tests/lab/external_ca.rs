//! Clusters whose CAs are kept elsewhere, with openssl as the CA.

use crate::harness::{Host, Lab};

/// Changes when anything that was supplied does.
pub const SUPPLIED: &str = "cd /etc/kubernetes; find pki *.conf -type f | sort | xargs sha256sum";

pub fn new_ca(lab: &Lab) -> Host {
    let ca = lab.host("ca", 20, &[]);
    ca.write("/root/external-ca", include_str!("bin/external-ca"));
    ca.sh("cd /root; bash external-ca create");
    ca
}

/// Takes a node's requests to the CA, and brings the certificates back to `/root/signed`.
pub fn have_signed(node: &Host, ca: &Host) {
    let name = &node.name;
    node.sh("nodectl certs generate-csr --config /root/cluster.yaml");
    node.copy("/etc/kubernetes", "$(find . -name '*.csr')", ca, &format!("/root/{name}/requests"));
    ca.sh(&format!("cd /root; bash external-ca deliver {name}/requests {name}/signed"));
    ca.copy(&format!("/root/{name}"), "signed", node, "/root");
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
