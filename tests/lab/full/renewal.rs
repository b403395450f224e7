//! A control plane whose certificates last minutes.

use jiff::Timestamp;

use super::rotation::validity;
use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Pod, Trait, eventually, is_ready};

const LEASE: &str = "-n kube-system lease/nodectl-certificate-renewal";

fn expiry(host: &Host, pem: &str) -> Timestamp {
    validity(host, pem)[1]
}

fn served(host: &Host, port: u16) -> Timestamp {
    expiry(host, &format!("openssl s_client -connect {}:{port} </dev/null 2>/dev/null", host.address))
}

fn pid(host: &Host, component: &str) -> String {
    host.until(&format!("pgrep -f '^{component} '"))
}

fn warnings(host: &Host, words: &str) -> String {
    host.until(&format!("{KUBECTL} get events --field-selector reason=CertificateExpiring | grep -F '{words}'"))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn certificates_are_renewed_in_turn_and_after_a_long_sleep() {
    let lab = Lab::new();
    let [control, worker] = [("cp1", 1), ("w1", 2)].map(|(name, number)| lab.host(name, number, &[Trait::Systemd]));
    let short = "certificateValidityPeriod: 180s\n\
                 controllerManager: {extraArgs: [{name: cluster-signing-duration, value: 2m}]}\nnetworking:";
    control.configure("networking:", short);
    let cluster = Cluster::init(&control);
    cluster.join(&worker);
    control.sh("rm /etc/kubernetes/pki/front-proxy-ca.key");
    let supplied = control.sh("cat /etc/kubernetes/pki/front-proxy-client.crt");
    let taken = format!(
        "{{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {{name: nodectl-certificate-renewal}}, \
          spec: {{holderIdentity: cp2, leaseDurationSeconds: 600, renewTime: '{:.6}'}}}}",
        Timestamp::now()
    );
    control.feed(&format!("{KUBECTL} -n kube-system create -f -"), &taken).success();
    let components = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];
    let (first, before) = (served(&control, 6443), components.map(|component| pid(&control, component)));

    warnings(&control, "front-proxy-client is valid only until");
    control.until("journalctl -u nodectl-agent | grep 'it is the turn of cp2'");
    assert_eq!(served(&control, 6443), first);
    cluster.kubectl(&format!("delete {LEASE}"));
    cluster.wait(LEASE, |lease| lease.is_object() && lease["spec"]["holderIdentity"].is_null());
    assert!(Timestamp::now() < first, "the test was too slow to see a renewal before the expiry");
    assert!([6443, 2379, 2380].iter().all(|&port| served(&control, port) > first));
    let after = components.map(|component| pid(&control, component));
    assert_eq!(before.iter().zip(&after).map(|(old, new)| old == new).collect::<Vec<_>>(), [true, true, false, false]);
    assert_eq!(control.sh("cat /etc/kubernetes/pki/front-proxy-client.crt"), supplied);
    let metrics = format!("{KUBECTL} get --raw /api/v1/nodes/cp1/proxy/metrics");
    let overdue = control.until(&format!("{metrics} | grep '^nodectl_certificate_overdue.* 1$'"));
    assert_eq!(overdue, "nodectl_certificate_overdue{name=\"front-proxy-client\"} 1");

    let works = |name: &str| {
        cluster.kubectl(&format!("create deployment {name} --image busybox:lab -- sh -c 'echo hello; sleep 600'"));
        assert_eq!(control.until(&format!("{KUBECTL} logs deployment/{name} | grep .")), "hello");
    };
    eventually("the first certificates have expired", Timestamp::now, |now| *now > first);
    works("renewed");

    let own = "cat /var/lib/kubelet/pki/kubelet-client-current.pem";
    let last = [served(&control, 6443), expiry(&control, own), expiry(&worker, own)].into_iter().max().unwrap();
    let all_expire = || eventually("all have expired", Timestamp::now, |now| *now > last);
    lab.while_off(&worker, || lab.while_off(&control, || _ = all_expire()));
    control.until(&format!("{KUBECTL} get --raw /readyz"));
    control.until("nodectl doctor | grep -E '^ok +node'");
    worker.run("nodectl certs check-expiration").refusal(&["kubelet.conf expired"]);
    cluster.wait("node/w1", |node| !is_ready(node));
    cluster.join(&worker);
    assert!(is_ready(&cluster.get("node/w1")));
    assert_eq!(cluster.namespace("back").output(&Pod::new("p", "echo hello").on("w1")), "hello");
    works("woken");

    let before = worker.sh(own);
    worker.sh("nodectl certs renew all; nodectl certs check-expiration");
    assert_ne!(worker.sh(own), before);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn with_renewal_off_the_agent_only_warns() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.configure("networking:", "certificateValidityPeriod: 150s\nnetworking:");
    host.sh(&format!("{INIT} --auto-renew-certificates=false"));
    let first = served(&host, 6443);
    // The choice is remembered.
    host.sh(INIT);
    warnings(&host, "run `nodectl certs renew apiserver`");
    assert_eq!(served(&host, 6443), first);

    host.write("/var/lib/nodectl/node.json", r#"{"format": 99}"#);
    host.until("grep 'cannot renew the certificates: a newer nodectl' /var/log/nodectl-agent.log");
    assert_eq!(served(&host, 6443), first);
}
