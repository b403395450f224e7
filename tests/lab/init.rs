//! `nodectl init`.

use serde_json::json;

use crate::harness::{Cluster, INIT, KUBECTL, Lab, Pod, Trait, eventually, is_ready};

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn init_leaves_a_usable_cluster_and_prints_how_to_join_it() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, &[Trait::Systemd]));
    let outcome = control.run(&format!("{INIT} -v"));
    let (told, printed) = (outcome.stderr.clone(), outcome.success());

    // No waiting: all of this must hold the moment that `init` returns.
    let cluster = Cluster::on(&control);
    assert!(is_ready(&cluster.get("node/cp1")));
    control.feed(&format!("{KUBECTL} create -f -"), &Pod::new("first", "echo hello").manifest()).success();
    cluster.wait("pod/first", |pod| pod["status"]["phase"] == "Succeeded");
    assert_eq!(cluster.kubectl("logs first"), "hello");
    assert!(printed.contains("Pods use the built-in network."), "{printed}");

    let start_of = |name: &str| {
        let row = told.lines().find(|line| line.split_whitespace().nth(2) == Some(name) && !line.contains("took"));
        row.and_then(|row| row.split_whitespace().next()?.parse::<f64>().ok()).expect("the timeline has it")
    };
    assert!(["certs", "kube-apiserver", "kube-controller-manager"].map(start_of).is_sorted(), "{told}");

    // etcd has started before most keys were made, and the output does not show it.
    let older = control.sh("cd /etc/kubernetes; find . -name '*.key' ! -newer manifests/etcd.yaml | sort | xargs");
    assert_eq!(older, "./pki/ca.key ./pki/etcd/ca.key ./pki/etcd/peer.key ./pki/etcd/server.key");
    let line_of = |words| printed.find(words).expect("init tells of it");
    assert!(
        ["making sa.key", "making admin.conf", "writing /etc/kubernetes/manifests/etcd.yaml"].map(line_of).is_sorted()
    );

    let joined_lines = printed.replace("\\\n", " ");
    let mut commands = joined_lines.lines().map(str::trim).filter(|line| line.starts_with("nodectl join"));
    worker.sh(commands.next_back().expect("init prints a join command"));
    assert!(is_ready(&cluster.get("node/w1")));
    // `init` has given the first range, and the controller-manager has taken note of it.
    let ranges = ["cp1", "w1"].map(|name| cluster.get(&format!("node/{name}"))["spec"]["podCIDRs"].take());
    assert_eq!(ranges, [json!(["10.244.0.0/24"]), json!(["10.244.1.0/24"])]);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn init_and_join_run_again_and_disturb_nothing() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, &[]));
    let cluster = Cluster::init(&control);
    let join = cluster.join_command();
    worker.sh(&join);
    cluster.kubectl("-n kube-system rollout status deployment/coredns");
    cluster.kubectl("-n kube-system rollout status daemonset/kube-proxy");

    for (host, command) in [(&control, INIT), (&worker, &join)] {
        let state =
            || (host.agents(), host.containers(), host.sh("find /etc/kubernetes -type f | sort | xargs sha256sum"));
        let before = state();
        host.sh(command);
        assert_eq!(state(), before, "{command}");
    }

    let token = || control.sh(&format!("{INIT} -o json | grep -oE '[a-z0-9]{{6}}\\.[a-z0-9]{{16}}' | head -1"));
    let leaked = token();
    control.sh(&format!("nodectl token delete {leaked}"));
    let (successor, listed) = (token(), control.sh("nodectl token list"));
    assert!(listed.contains(&successor) && !listed.contains(&leaked), "{listed}");
    assert_eq!(token(), successor);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn a_dry_run_changes_nothing() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::Systemd, Trait::Kubelet]);
    let before = host.fingerprint();
    let printed = host.sh(&format!("{INIT} --dry-run"));
    assert!(printed.contains("kube-apiserver") && printed.contains("coredns"), "{printed}");
    assert_eq!(host.fingerprint(), before);
    assert_eq!(host.containers(), "");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn an_interrupted_init_stops_cleanly_and_the_same_command_finishes() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    // Job control gives `init` a process group to signal, as a terminal would.
    let interrupted = host.run(&format!(
        "set -m; {INIT} &
         until [[ -e /run/nodectl/nodectl-agent.pid ]]; do kill -0 $!; sleep 0.02; done
         kill -INT -- -$!; wait $!"
    ));
    assert!(!interrupted.succeeded() && interrupted.stderr.contains("interrupted"), "{interrupted:?}");
    // The agent may be in the middle of a write of its own. One that `init` abandoned would stay.
    eventually(
        "no draft is left",
        || host.sh("find /etc/kubernetes /var/lib/nodectl -name '.nodectl-*'"),
        String::is_empty,
    );

    let authority = host.sh("cat /etc/kubernetes/pki/ca.crt");
    let cluster = Cluster::init(&host);
    assert_eq!(host.sh("cat /etc/kubernetes/pki/ca.crt"), authority);
    assert_eq!(cluster.namespace("after").output(&Pod::new("p", "echo hello")), "hello");
}
