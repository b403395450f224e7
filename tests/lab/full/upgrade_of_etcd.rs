//! From 1.33 to 1.34 on the default images, which takes etcd from 3.5 to 3.6.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::harness::{Cluster, Host, KUBECTL, Lab, Pod, eventually};
use crate::upgrade::wait_until_upgraded;

/// Makes one ConfigMap after another, through each API server in turn, and notes those that were acknowledged.
const WRITER: &str = r#"
cd /root
for field in client-certificate-data client-key-data; do
  awk "/$field/ { print \$2 }" /etc/kubernetes/admin.conf | base64 -d
done >admin.pem
for ((n = 0; ; n++)); do
  [[ ! -e stop ]] || exec touch stopped
  curl -sf -m 10 -o /dev/null --cacert /etc/kubernetes/pki/ca.crt --cert admin.pem \
    --json "{\"metadata\": {\"name\": \"w$n\"}}" "https://172.30.0.$((n % 3 + 1)):6443/api/v1/namespaces/default/configmaps" &&
    echo "w$n" >>acknowledged
  sleep 0.2
done
"#;

fn on_the_defaults(host: Host) -> Host {
    host.configure("etcd:\n  local:\n    imageTag: 3.5.16-0\ndns:\n  imageTag: v1.8.4\n", "");
    host
}

fn etcdctl(host: &Host, arguments: &str) -> String {
    host.sh(&format!(
        "cd /etc/kubernetes/pki/etcd
         etcdctl --cacert ca.crt --cert healthcheck-client.crt --key healthcheck-client.key {arguments}"
    ))
}

fn etcd_version(host: &Host) -> Value {
    serde_json::from_str::<Value>(&etcdctl(host, "endpoint status -w json")).expect("JSON")[0]["Status"]["version"]
        .take()
}

#[track_caller]
fn assert_no_tag_is_stored(cluster: &Cluster) {
    let stored = cluster.get("-n kube-system configmap/kubeadm-config")["data"].to_string();
    assert!(stored.contains("v1.34.3") && !stored.contains("imageTag"), "{stored}");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn three_control_planes_lose_no_acknowledged_write() {
    let lab = Lab::new();
    let planes = [1, 2, 3].map(|number| on_the_defaults(lab.host_to_upgrade(&format!("cp{number}"), number, &[])));
    let [cp1, cp2, cp3] = planes.each_ref();
    lab.upstream(&[cp1, cp2, cp3]);
    let cluster = Cluster::init(cp1);
    let join = cluster.control_plane_join_command();
    cp2.sh(&join);
    cp3.sh(&join);
    assert_eq!(planes.each_ref().map(etcd_version), ["3.5.21"; 3]);
    let planned = cp1.run("nodectl upgrade plan");
    assert!(planned.stdout.contains("upgrade apply v1.34.3") && !planned.stderr.contains("etcd"), "{planned:?}");

    cp1.write("/root/writer", WRITER);
    cp1.sh("setsid bash /root/writer >/dev/null 2>&1 </dev/null &");
    let count = || cp1.until("wc -l </root/acknowledged").parse::<usize>().unwrap();
    let while_writing = |host: &Host, command: &str| {
        let (before, printed) = (count(), host.sh(command));
        assert!(count() > before, "nothing was written during {command}");
        printed
    };
    while_writing(cp1, "nodectl upgrade apply v1.34.3 --yes");
    let late = lab.host("late", 4, &[]);
    late.run(&format!("{join} --ignore-preflight-errors=ImagePull"))
        .refusal(&["cp2 runs 3.5.21", "finish the upgrade"]);
    lab.power_off(&late);
    while_writing(cp2, "nodectl upgrade node");
    let last = while_writing(cp3, "nodectl upgrade node");
    assert!(last.contains("`nodectl upgrade node` on each of these in turn: cp1, cp2, cp3"), "{last}");
    assert_eq!(planes.each_ref().map(etcd_version), ["3.5.32"; 3]);
    planes.iter().for_each(|host| drop(while_writing(host, "nodectl upgrade node")));
    assert_eq!(planes.each_ref().map(etcd_version), ["3.6.5"; 3]);

    cp1.until("touch /root/stop; [[ -e /root/stopped ]]");
    let acknowledged = cp1.sh("cat /root/acknowledged");
    println!("{} writes were acknowledged", acknowledged.lines().count());
    for host in &planes {
        let lost = || {
            let keys = etcdctl(host, "get --consistency s --keys-only --prefix /registry/configmaps/default/");
            let kept: BTreeSet<_> = keys.lines().filter_map(|key| key.rsplit('/').next()).collect();
            acknowledged.lines().filter(|name| !kept.contains(name)).collect::<Vec<_>>()
        };
        eventually("the member has every write", lost, Vec::is_empty);
    }
    wait_until_upgraded(&cluster);
    assert_no_tag_is_stored(&cluster);
    cp1.sh(&format!("{KUBECTL} -n kube-system rollout status deployment/coredns"));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn one_control_plane_takes_both_steps_at_once_from_a_bundle_and_each_snapshot_is_restored() {
    let lab = Lab::new();
    let host = on_the_defaults(lab.host_to_upgrade("cp1", 1, &[]));
    let upstream = lab.upstream(&[&host]);
    let cluster = Cluster::init(&host);
    let restores = |has_etcdutl: bool| {
        cluster.kubectl("create configmap kept");
        host.sh("nodectl etcd snapshot /var/lib/cluster.tar");
        cluster.kubectl("delete configmap kept");
        let said = host.sh("nodectl etcd restore /var/lib/cluster.tar --yes 2>&1");
        assert_eq!(!said.contains("has no etcdutl"), has_etcdutl, "{said}");
        cluster.kubectl("delete configmap kept");
    };
    restores(false);

    host.sh("nodectl bundle create --kubernetes-version v1.34.3 -o /var/lib/bundle.tar");
    lab.power_off(&upstream);
    host.sh("nodectl upgrade apply --bundle /var/lib/bundle.tar --yes");
    assert_eq!(etcd_version(&host), "3.6.5");
    wait_until_upgraded(&cluster);
    assert_no_tag_is_stored(&cluster);
    restores(true);
    // Upstream's images of 3.6 had none at first.
    host.sh("rm $(find /var/lib/containerd -name etcdutl)");
    restores(false);
    let namespace = cluster.namespace("upgraded");
    namespace.serve("web", "cp1");
    assert_eq!(namespace.output(&Pod::client("client", "http://web:8080/")), "hello");
}
