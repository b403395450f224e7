//! The main job as a new user does it: on two machines as Debian leaves them, with no flag and no file.

use std::thread;

use serde_json::{Value, json};

use super::packages::PACKAGES;
use crate::harness::{Cluster, Host, Lab, Namespace, Pod, eventually, is_ready};

const PROFILE: &str = "profile no-notes flags=(attach_disconnected) {\n  file,\n  signal,\n  deny /tmp/note w,\n}\n";
const APT: &str = "DEBIAN_FRONTEND=noninteractive apt-get install -qq";

fn with_nodectl(machine: Host) -> Host {
    let facts = "stat -fc %T /sys/fs/cgroup; cat /sys/module/apparmor/parameters/enabled /proc/sys/net/ipv4/ip_forward
                 containerd --version | grep -o ' 2\\.'; ctr -n k8s.io images ls -q; dpkg --verify containerd | grep /etc || true";
    assert_eq!(machine.sh(facts), "cgroup2fs\nY\n0\n 2.");
    machine.install(&PACKAGES.deb, "/tmp/nodectl.deb");
    machine.sh(&format!("{APT} /tmp/nodectl.deb"));
    machine
}

/// The one line of what `init` printed that starts so.
fn printed<'a>(text: &'a str, start: &str) -> &'a str {
    text.lines().map(str::trim).find(|line| line.starts_with(start)).expect("init prints the command")
}

#[track_caller]
fn assert_each_node_reaches_the_other(namespace: &Namespace, stage: &str) {
    for (node, other) in [("cp1", "w1"), ("w1", "cp1")] {
        let client = Pod::client(&format!("{stage}-{node}"), &format!("http://on-{other}:8080/")).on(node);
        assert_eq!(namespace.output(&client), "hello");
        assert_eq!(namespace.kubectl(&format!("exec on-{node} -- hostname")), format!("on-{node}"));
    }
}

#[track_caller]
fn assert_apparmor_is_enforced(namespace: &Namespace, worker: &Host) {
    let script = "cat /proc/self/attr/current; touch /tmp/note 2>&1 && echo written";
    let by_default = namespace.output(&Pod::new("usual", script).on("w1"));
    assert_eq!(by_default, "cri-containerd.apparmor.d (enforce)\nwritten");
    worker.feed("apparmor_parser", PROFILE).success();
    let context =
        json!({"securityContext": {"appArmorProfile": {"type": "Localhost", "localhostProfile": "no-notes"}}});
    let confined = namespace.output(&Pod::new("confined", script).on("w1").spec(context));
    assert_eq!(confined, "no-notes (enforce)\ntouch: /tmp/note: Permission denied");
}

/// The pod fills the machine's real memory, slowly enough that the default threshold is met before the kernel's.
#[track_caller]
fn assert_the_greedy_pod_is_evicted(namespace: &Namespace) {
    let greedy = "while :; do
        dd if=/dev/zero bs=1M count=20 >>/hoard/all 2>/dev/null
        [ $(awk '/MemAvailable/ { print $2 }' /proc/meminfo) -gt 250000 ] || sleep 10
    done";
    let status = namespace
        .ended(&Pod::new("greedy", greedy).on("w1").volume("hoard", json!({"emptyDir": {"medium": "Memory"}})));
    assert!(status["reason"] == "Evicted" && status["message"].to_string().contains("memory"), "{status}");
    assert!(is_ready(&namespace.get("pod/on-w1")));
}

/// Preflight names what a firewall shuts out, and has nothing to say once its advice is followed.
#[track_caller]
fn assert_advice_opens(machine: &Host, firewall: &str) {
    let warning = || {
        let told = machine.sh("nodectl init phase preflight 2>&1");
        told.split_once("Firewall: ").map(|(_, warning)| warning.to_owned())
    };
    let told = warning().expect("a warning");
    assert!(told.starts_with(&format!("{firewall} is active, and shuts out 6443/tcp, 2379/tcp")), "{told}");
    machine.sh(told.split('`').nth(1).expect("a command"));
    assert_eq!(warning(), None);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_flagless_init_and_join_make_a_cluster_that_works() {
    let lab = Lab::new();
    // The machines have no kubectl, so the administrator sits at this host.
    let desk = lab.upstream(&[]);
    let [control, worker] = [("cp1", 1), ("w1", 2)].map(|(name, number)| with_nodectl(lab.stock_machine(name, number)));
    let said = control.sh("nodectl init 2>&1");
    // containerd's pause image is a patch behind that of Kubernetes.
    let is_quiet = |text: &str| text.matches("warning:").count() == text.matches("warning: SandboxImage").count();
    assert!(said.contains("Kubernetes v1.34.3") && is_quiet(&said), "{said}");
    let joined = worker.sh(&format!("{} 2>&1", printed(&said, "nodectl join")));
    assert!(is_quiet(&joined), "{joined}");
    control.copy("/etc/kubernetes", "admin.conf", &desk, "/etc/kubernetes");
    let cluster = Cluster::on(&desk);
    cluster.kubectl(printed(&said, "kubectl taint").trim_start_matches("kubectl"));

    let namespace = cluster.namespace("stock");
    for node in ["cp1", "w1"] {
        namespace.serve(&format!("on-{node}"), node);
    }
    assert_each_node_reaches_the_other(&namespace, "first");
    assert_apparmor_is_enforced(&namespace, &worker);

    thread::scope(|scope| {
        scope.spawn(|| lab.reboot(&worker));
        lab.reboot(&control);
    });
    for machine in [&control, &worker] {
        machine.until("nodectl doctor");
        assert_eq!(machine.sh("cat /proc/sys/net/ipv4/ip_forward"), "1");
    }
    for pod in ["pod/on-cp1", "pod/on-w1"] {
        namespace.wait(pod, |pod| is_ready(pod) && pod["status"]["containerStatuses"][0]["restartCount"] == 1);
    }
    assert_each_node_reaches_the_other(&namespace, "rebooted");

    control.sh("nodectl etcd snapshot /root/cluster.tar");
    namespace.kubectl("create configmap too-late");
    control.sh("nodectl etcd restore /root/cluster.tar --yes");
    assert_eq!(namespace.get("configmap/too-late"), Value::Null);
    assert_each_node_reaches_the_other(&namespace, "restored");

    assert_the_greedy_pod_is_evicted(&namespace);
    let conditions = || cluster.get("node/w1")["status"]["conditions"].to_string();
    eventually("the node tells of it", conditions, |told| told.contains("KubeletHasInsufficientMemory"));

    for machine in [&worker, &control] {
        // The restore has left a backup.
        machine.sh("nodectl reset --force --cleanup-tmp-dir");
        assert_eq!((machine.agents(), machine.containers()), Default::default());
        let left =
            "find /etc/kubernetes /var/lib/{kubelet,etcd,nodectl} /etc/*.d/*nodectl* -type f 2>/dev/null || true";
        assert_eq!(machine.sh(left), "");
    }

    control.sh(&format!("{APT} ufw; ufw allow ssh; ufw --force enable"));
    assert_advice_opens(&control, "ufw");
    control.sh(&format!("ufw disable; {APT} --no-install-recommends firewalld"));
    control.sh("systemctl start firewalld");
    control.until("firewall-cmd --state");
    assert_advice_opens(&control, "firewalld");
}
