//! `nodectl etcd`.

use serde_json::Value;

use crate::harness::{Cluster, Host, KUBECTL, Lab, Pod, Trait, is_ready};

const SNAPSHOT: &str = "/var/lib/saved/cluster.tar";

fn states(host: &Host) -> String {
    host.run("nodectl etcd members | awk 'NR > 1 { print $1, $4 }' | xargs").stdout
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_only_control_plane_is_restored_on_a_fresh_host() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, &[]));
    let encrypting = "apiServer: {extraArgs: [{name: encryption-provider-config, value: /etc/keys/keys.yaml}], \
                      extraVolumes: [{name: keys, hostPath: /srv/keys, mountPath: /etc/keys}]}\nnetworking:";
    control.configure("networking:", encrypting);
    control.write(
        "/srv/keys/keys.yaml",
        "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources: [{resources: [secrets], \
          providers: [{aescbc: {keys: [{name: one, secret: MDEyMzQ1Njc4OWFiY2RlZg==}]}}]}]",
    );
    let cluster = Cluster::init(&control);
    cluster.join(&worker);
    let namespace = cluster.namespace("kept");
    namespace.running(&Pod::new("p", "echo hello; sleep 3600").on("w1"));
    let container =
        |cluster: &Cluster| cluster.get("-n kept pod/p")["status"]["containerStatuses"][0]["containerID"].clone();
    let running = container(&cluster);
    cluster.kubectl("create secret generic sealed --from-literal=a=b");

    control
        .sh(&format!("nodectl etcd snapshot {SNAPSHOT}; cd $(mktemp -d); tar -xf {SNAPSHOT}; sha256sum -c SHA256SUMS"));
    assert_eq!(control.sh(&format!("stat -c %a {SNAPSHOT}")), "600");
    cluster.kubectl("create configmap too-late");
    control.copy("/var/lib/saved", "cluster.tar", &worker, "/var/lib/saved");
    let restore = format!("nodectl etcd restore {SNAPSHOT}");
    worker.run(&restore).refusal(&["has not that address", "this host is w1, not cp1"]);
    std::mem::forget(namespace);
    lab.power_off(&control);

    let fresh = lab.host("fresh", 1, &[Trait::Systemd, Trait::Kubelet, Trait::NoImages]);
    worker.copy("/var/lib/saved", "cluster.tar", &fresh, "/var/lib/saved");
    let untouched = fresh.fingerprint();
    fresh.run(&format!("head -c -100000 {SNAPSHOT} >/root/cut; nodectl etcd restore /root/cut")).refusal(&["damaged"]);
    fresh.run("nodectl etcd restore /root/cluster.yaml").refusal(&["not a snapshot"]);
    assert_eq!(fresh.fingerprint(), untouched);
    let from_bundle = format!("{restore} --bundle /opt/lab/bundle.tar");
    fresh.run(&from_bundle).refusal(&["/srv/keys/keys.yaml", "not confirmed"]);
    assert!(!fresh.has("/srv/keys"));
    fresh.sh(&format!("{from_bundle} --yes"));

    let cluster = Cluster::on(&fresh);
    assert_eq!(cluster.get("secret/sealed")["data"]["a"], "Yg==");
    assert_eq!(cluster.get("configmap/too-late"), Value::Null);
    assert_eq!(cluster.namespace("new").output(&Pod::new("p", "echo new").on("w1")), "new");
    assert_eq!((container(&cluster), cluster.kubectl("-n kept logs p")), (running, "hello".into()));
    cluster.wait("node/cp1", is_ready);
    assert_eq!(cluster.kubectl("get nodes -o name"), "node/cp1\nnode/w1");
    fresh.until("nodectl doctor");

    // Over a cluster that runs, it asks first, and keeps what was there.
    cluster.kubectl("create configmap too-late");
    fresh.run(&restore).refusal(&["not confirmed"]);
    let version = |object| cluster.get(object)["metadata"]["resourceVersion"].as_str().unwrap().parse::<u64>().unwrap();
    let seen = version("configmap/too-late");
    fresh.sh(&format!("{restore} --yes; ls /var/lib/etcd/member.2*/snap/db"));
    assert_eq!(cluster.get("configmap/too-late"), Value::Null);
    // The worker's watches have got as far as the first restore took them.
    cluster.kubectl("create configmap afterwards");
    assert!(version("configmap/afterwards") > seen + 1_000_000);
    assert_eq!(cluster.namespace("newer").output(&Pod::new("p", "echo newer").on("w1")), "newer");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_dead_member_is_replaced_and_a_lost_quorum_is_regained() {
    let lab = Lab::new();
    let [cp1, cp2, cp3] = [1, 2, 3].map(|number| lab.host(&format!("cp{number}"), number, &[]));
    let cluster = Cluster::init(&cp1);
    let join = cluster.control_plane_join_command();
    cp1.run("nodectl etcd remove-member cp1").refusal(&["last member"]);
    cp2.sh(&join);
    cp3.sh(&join);
    let listed: Value = serde_json::from_str(&cp2.sh("nodectl etcd members -o json")).unwrap();
    let roles: Vec<_> = listed["members"].as_array().unwrap().iter().map(|member| &member["role"]).collect();
    assert_eq!((roles.len(), roles.iter().filter(|role| **role == "leader").count()), (3, 1), "{listed}");

    lab.power_off(&cp3);
    cp1.until(&format!("{KUBECTL} delete node cp3 --ignore-not-found"));
    assert_eq!(states(&cp1), "cp1 up cp2 up cp3 down");
    cp1.run("nodectl etcd members").refusal(&["cp3 does not answer"]);
    cp2.run("nodectl reset --force").refusal(&["nothing has been reset", "cp3 does not answer"]);
    cp1.run("nodectl etcd remove-member cp2").refusal(&["without cp2, etcd would have no quorum"]);

    let replacement = lab.host("cp3", 3, &[]);
    let told = replacement.run(&join).refusal(&["still has a member cp3"]);
    cp2.sh(told.split('`').find(|part| part.starts_with("nodectl etcd remove-member")).unwrap());
    replacement.sh(&join);
    assert_eq!(states(&cp1), "cp1 up cp2 up cp3 up");

    cp1.sh(&format!("nodectl etcd snapshot {SNAPSHOT}"));
    cp1.run(&format!("nodectl etcd restore {SNAPSHOT} --yes")).refusal(&["cp2 still runs", "cp3 still runs"]);
    lab.power_off(&cp2);
    lab.power_off(&replacement);
    cp1.run("nodectl etcd remove-member cp2").refusal(&["has no quorum", "nodectl etcd snapshot"]);
    cp1.sh(&format!("nodectl etcd snapshot {SNAPSHOT}; nodectl etcd restore {SNAPSHOT} --yes"));
    assert_eq!(states(&cp1), "cp1 up");
    cluster.kubectl("create configmap writable-again");
}
