//! Where secrets must never be found.

use crate::harness::{Host, INIT, Lab, Trait};

const TOKEN: &str = "abcdef.0123456789secret";
const KEY: &str = "5ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2";
const PROXY: &str = "export HTTPS_PROXY=http://ada:proxysecret@127.0.0.1:9 NO_PROXY=172.30.0.0/16,127.0.0.1";

/// The logs, and the files that anyone may read, in which there is a secret.
fn leaks(host: &Host) -> String {
    host.sh(&format!(
        "[ ! -d /run/systemd/system ] || journalctl >/var/log/journal.txt
         {{ find /var/log -type f
            find /etc/{{kubernetes,systemd,cni}} /var/lib/{{kubelet,nodectl,etcd}} /run/nodectl \\
              -type d ! -perm -o=x -prune -o -type f -perm -o=r -print
         }} | xargs -r grep -lE '{}|{KEY}|proxysecret|PRIVATE KEY|client-key-data' || true",
        &TOKEN[7..]
    ))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn no_log_error_or_public_file_holds_a_secret() {
    let lab = Lab::new();
    let (cp1, cp2) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("cp2", 2, &[]));
    let quietly = "--skip-token-print --skip-certificate-key-print";
    let init = format!("{INIT} --token {TOKEN} --upload-certs --certificate-key {KEY} {quietly}");
    let join = "nodectl join 172.30.0.1:6443 --discovery-token-unsafe-skip-ca-verification --control-plane";
    let logged = |host: &Host, command: String| {
        host.run(&format!("set -o pipefail; {PROXY}; {command} -v=9 2>&1 | tee -a /var/log/runs.log"))
    };

    logged(&cp1, format!("{init} --dry-run")).success();
    logged(&cp1, init).success();
    for wrong in [
        format!("--token {TOKEN}x --certificate-key {KEY}"),
        format!("--token {TOKEN} --certificate-key {KEY}0"),
        format!("--token {TOKEN} --certificate-key {}", KEY.replace('5', "6")),
    ] {
        assert!(!logged(&cp2, format!("{join} {wrong}")).succeeded(), "{wrong}");
    }
    logged(&cp2, format!("{join} --token {TOKEN} --certificate-key {KEY}")).success();
    cp1.until("nodectl doctor");
    // A command that failed early would pass for one that keeps its secrets.
    for (command, proof) in [
        ("doctor", "etcd"),
        ("etcd snapshot /var/lib/nodectl/cluster.tar", "cluster.tar"),
        ("upgrade diff v1.34.4 --offline", "kube-apiserver:v1.34.4"),
        ("certs renew all", "admin.conf"),
    ] {
        let said = logged(&cp1, format!("nodectl {command}")).success();
        assert!(said.contains(proof), "{command}: {said}");
    }
    cp1.sh("grep -q proxysecret /etc/kubernetes/manifests/kube-apiserver.yaml; grep -q 'ada:[*]' /var/log/runs.log");
    assert_eq!([leaks(&cp1), leaks(&cp2)], ["", ""]);

    cp2.sh("chmod o+r /etc/kubernetes/admin.conf");
    assert_eq!(leaks(&cp2), "/etc/kubernetes/admin.conf");
}
