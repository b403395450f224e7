//! Commands that could lose a cluster's data.

use serde_json::Value;

use crate::harness::{Cluster, Host, INIT, Lab, Trait};

const SNAPSHOT: &str = "/var/lib/cluster.tar";
const RESET: &str = "nodectl reset --force";
const DATA: &str = "/var/lib/etcd/member/snap/db";
const ETCDCTL: &str = "cd /etc/kubernetes/pki/etcd
    etcdctl --cacert ca.crt --cert healthcheck-client.crt --key healthcheck-client.key";

/// For good, as no agent is left to start it again.
fn kill_etcd(host: &Host) {
    host.sh("systemctl stop nodectl-agent; kill -KILL $(pgrep -x etcd)");
}

/// Makes `/var/lib/edited.tar`, with new checksums, from the snapshot as `script` leaves it.
fn edit_snapshot(host: &Host, script: &str) {
    host.sh(&format!(
        "cd $(mktemp -d -p /var/lib); tar -xf {SNAPSHOT}; {script}
         members=\"snapshot.json $(find files ! -type d) etcd.db\"
         sha256sum $members >SHA256SUMS; tar -cf /var/lib/edited.tar $members SHA256SUMS"
    ));
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn reset_keeps_the_data_of_a_member_that_is_not_alone() {
    let lab = Lab::new();
    let [cp1, cp2] = [1, 2].map(|number| lab.host(&format!("cp{number}"), number, &[Trait::Systemd]));
    cp1.write("/root/patches/etcd+json.yaml", "[{op: add, path: /spec/containers/0/command/-, value: --no-such-flag}]");
    cp1.run(&format!("{INIT} --patches /root/patches")).refusal(&["no-such-flag"]);
    cp1.sh(RESET);
    let join = Cluster::init(&cp1).control_plane_join_command();

    // The default route is on a link of its own, as a virtual machine's NAT is.
    cp2.sh("ip link add nat type bridge; ip address add 10.0.2.15/24 dev nat; ip link set nat up
            ip route replace default via 10.0.2.2 dev nat");
    cp2.run(&join).refusal(&["advertise address 10.0.2.15", "--apiserver-advertise-address 172.30.0.2"]);
    assert_eq!(cp1.etcd_members(), ["cp1"]);
    cp2.sh(&format!("{join} --apiserver-advertise-address 172.30.0.2"));

    kill_etcd(&cp1);
    for _ in 0..2 {
        cp1.run(RESET).refusal(&["its data is kept", "another member at https://172.30.0.2", "nodectl etcd restore"]);
        assert!(cp1.has(DATA));
    }
    cp2.sh(&format!("nodectl etcd snapshot {SNAPSHOT}; nodectl etcd restore {SNAPSHOT} --yes"));
    assert!(cp1.sh(RESET).contains("has left etcd"));
    assert_eq!(cp2.etcd_members(), ["cp2"]);

    // Its manifest still names cp1, but its data knows better.
    kill_etcd(&cp2);
    assert!(cp2.sh(RESET).contains("names no other member"));
    for host in [&cp1, &cp2] {
        assert_eq!(host.sh("find /var/lib/{etcd,nodectl} -type f"), "");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_snapshot_writes_only_where_it_may_and_needs_no_etcdutl() {
    let lab = Lab::new();
    let (cp1, cp2) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("cp2", 2, &[]));
    cp1.sh("rm $(find /var/lib/containerd -name etcdutl -o -name etcdctl)");
    let cluster = Cluster::init(&cp1);
    cluster.kubectl("create configmap kept");

    cp1.sh("cd /root; nodectl etcd snapshot /dev/stdout >/var/lib/other.tar; [[ -L /dev/stdout ]]");
    assert_eq!(cp1.sh("stat -c %a /var/lib/other.tar; nodectl etcd snapshot /var/lib/other.tar >&2"), "600");
    for command in ["snapshot", "restore"] {
        let on_terminal = cp1.run(&format!("script -qec 'nodectl etcd {command} -' /dev/null"));
        assert!(on_terminal.code == Some(1) && on_terminal.stdout.contains("a terminal"), "{on_terminal:?}");
    }
    cp1.sh(&format!("set -o pipefail; cd /root; nodectl etcd snapshot - | cat >{SNAPSHOT}; [[ ! -e ./- ]]"));
    cp1.run("nodectl etcd restore /dev/zero").refusal(&["not a snapshot"]);
    // The other end of the pipe never moves, and one signal is enough.
    for stalled in ["snapshot - >&3", "restore - <&3"] {
        let outcome = cp1.run(&format!(
            "cd $(mktemp -d); mkfifo pipe; exec 3<>pipe
             timeout --foreground --preserve-status --kill-after=60 3 nodectl etcd {stalled}"
        ));
        assert_eq!(outcome.code, Some(130), "{outcome:?}");
    }

    let restore = "nodectl etcd restore /var/lib/edited.tar";
    edit_snapshot(&cp1, "sed -i 's|path: /var/lib/etcd|path: /opt/outside|' files/etc/kubernetes/manifests/etcd.yaml");
    cp1.run(restore).refusal(&["/opt/outside/member", "not confirmed"]);
    cp1.sh("ln -s /opt /etc/kubernetes/link");
    edit_snapshot(&cp1, "install -D /dev/null files/etc/kubernetes/link/outside/planted");
    cp1.run(&format!("{restore} --yes")).refusal(&["OutsideFiles", "/opt/outside/planted"]);
    cp1.run(&format!("{restore} --yes --ignore-preflight-errors=all")).refusal(&["OutsideFiles"]);
    edit_snapshot(&cp1, "install -D -m 6777 /dev/null files/opt/outside/planted");
    cp1.run(&format!("{restore} --yes")).refusal(&["OutsideFiles", "/opt/outside/planted"]);
    assert!(!cp1.has("/opt/outside"));

    cluster.kubectl("create configmap too-late");
    let version = |object| cluster.get(object)["metadata"]["resourceVersion"].as_str().unwrap().parse::<u64>().unwrap();
    let seen = version("configmap/too-late");
    let said =
        cp1.sh("cat /var/lib/edited.tar | nodectl etcd restore - --yes --ignore-preflight-errors=OutsideFiles 2>&1");
    assert!(said.contains("/opt/outside/planted") && said.contains("has no etcdutl"), "{said}");

    // At once, while the controller-manager still waits for the lease that is in the snapshot.
    let join = cluster.control_plane_join_command();
    assert!(cp2.sh(&join).contains("waiting for kube-controller-manager to sign"));
    assert_eq!(cp1.sh("stat -c %a /opt/outside/planted"), "775");
    assert_eq!(cluster.get("configmap/too-late"), Value::Null);
    cluster.kubectl("create configmap afterwards");
    assert!(version("configmap/afterwards") > seen + 1_000_000);
    let in_own_copy = cp2.sh(&format!("{ETCDCTL} get --prefix --keys-only /registry/configmaps/default/"));
    assert!(in_own_copy.contains("/kept") && in_own_copy.contains("/afterwards"), "{in_own_copy}");
    let behind = cp2.run(&format!("{ETCDCTL} get --rev {seen} /registry"));
    assert!(behind.stderr.contains("compacted"), "{behind:?}");

    let token = join.split(' ').skip_while(|word| *word != "--token").nth(1).unwrap();
    let stranger = lab.host("stranger", 3, &[]);
    stranger.run(&join.replace(token, "nosuch.0123456789abcdef")).refusal(&["nosuch is unknown or expired"]);
    lab.reboot(&cp1);
    assert_eq!(cp1.etcd_members(), ["cp1", "cp2"]);
}
