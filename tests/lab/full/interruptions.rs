//! However `init` or `join` is stopped, the same command finishes the job.

use crate::harness::{Cluster, Host, INIT, KUBECTL, Lab, Pod, Trait, is_ready};

const ROOT: &str = "/mnt/root";
const FILE_PHASES: &str = "nodectl --rootfs /mnt/root init --config /root/cluster.yaml --skip-phases \
    preflight,kubelet-start,wait-control-plane,upload-config,upload-certs,mark-control-plane,bootstrap-token,addon,\
    show-join-command";
/// The keys that nothing may ever replace, with their checksums.
const LASTING_KEYS: &str = "find /mnt/root -type f '(' -name '*ca.key' -o -name sa.key ')' | xargs -r sha256sum";

/// With quick keys, and the names of the files that an undisturbed run leaves.
fn host_for_file_phases(lab: &Lab) -> (Host, String) {
    let host = lab.host("cp1", 1, &[Trait::ContainerdStopped]);
    host.configure("networking:", "encryptionAlgorithm: ECDSA-P256\nnetworking:");
    host.sh(&format!("mkdir {ROOT}; {FILE_PHASES}"));
    let files = recovered(&host);
    (host, files)
}

/// Runs it again, has openssl judge the result, and gives the files' names and modes.
#[track_caller]
fn recovered(host: &Host) -> String {
    host.sh(&format!(
        r#"set -o pipefail; {LASTING_KEYS} >/root/keys
           {FILE_PHASES} >/dev/null
           [[ ! -s /root/keys ]] || sha256sum --quiet -c /root/keys
           cd {ROOT}/etc/kubernetes/pki
           openssl verify -CAfile <(cat ca.crt front-proxy-ca.crt etcd/ca.crt) *.crt etcd/*.crt >/dev/null
           # A third run checks each key against its certificate, and must find nothing to do.
           if {FILE_PHASES} | grep -E 'making|writing|replacing' >&2; then exit 1; fi
           find {ROOT} -type f ! -name 'kubelet-client-2*' -printf '%m %p\n' | sort; find {ROOT} -mindepth 1 -delete"#
    ))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_kill_at_every_write_rename_and_sync() {
    let lab = Lab::new();
    let (host, whole) = host_for_file_phases(&lab);
    for calls in ["write", "/^rename", "fsync"] {
        let is_killed_at = |count: &usize| {
            let inject = format!("-e trace={calls} -e inject={calls}:signal=KILL:when={count}");
            let outcome = host.run(&format!("strace -o /dev/null {inject} {FILE_PHASES} >/dev/null; exit $?"));
            assert_eq!(recovered(&host), whole, "after a kill at {calls} {count}");
            !outcome.succeeded()
        };
        let kills = (1..).take_while(is_killed_at).count();
        eprintln!("{kills} kills at {calls}");
        assert!(kills >= whole.lines().count(), "only {kills} kills at {calls}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_full_disk_of_every_size() {
    let lab = Lab::new();
    let (host, whole) = host_for_file_phases(&lab);
    host.sh(&format!("mount -t tmpfs none {ROOT}"));
    for (limit, unit) in [("size", 4096), ("nr_inodes", 1)] {
        let is_too_small = |count: &usize| {
            let outcome = host.run(&format!("mount -o remount,{limit}={} {ROOT}; {FILE_PHASES}", count * unit));
            let has_failed = !outcome.succeeded();
            if has_failed {
                outcome.refusal(&["No space left on device", ROOT]);
            }
            host.sh(&format!("mount -o remount,size=10M,nr_inodes=1000 {ROOT}"));
            assert_eq!(recovered(&host), whole, "after {count} of {limit}");
            has_failed
        };
        let sizes = (2..).take_while(is_too_small).count();
        eprintln!("{sizes} full disks by {limit}");
        assert!(sizes + 2 >= whole.lines().count(), "only {sizes} full disks by {limit}");
    }
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_init_that_started_only_etcd_keeps_its_name_and_address() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    for phase in ["certs ca", "kubeconfig kubelet", "kubelet-start", "certs all", "etcd local"] {
        host.sh(&format!("nodectl init phase {phase} --config /root/cluster.yaml"));
    }
    host.until("test -d /var/lib/etcd/member");
    host.sh("cp /root/cluster.yaml /root/first.yaml; ip address add 172.30.0.99/24 dev eth0");
    host.configure("nodeRegistration:", "localAPIEndpoint: {advertiseAddress: 172.30.0.99}\nnodeRegistration:");
    host.run(INIT).refusal(&["etcd peer URL", "172.30.0.99"]);
    host.sh("cp /root/first.yaml /root/cluster.yaml");
    host.run(&format!("{INIT} --node-name other")).refusal(&["cp1", "other"]);
    Cluster::init(&host);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_init_that_started_only_the_agent_may_finish_under_another_name() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    for phase in ["certs ca", "kubeconfig kubelet", "kubelet-start"] {
        host.sh(&format!("nodectl init phase {phase} --config /root/cluster.yaml"));
    }
    host.sh(&format!("{INIT} --node-name other"));
    assert_eq!(Cluster::on(&host).kubectl("get nodes -o name"), "node/other");
}

/// Kills `command` at moments that `LAB_SEED` picks, one from each equal part of an undisturbed run.
fn kill_at_random(cluster: &Cluster, host: &Host, command: &str, kills: u32, check: impl Fn()) {
    let seed = std::env::var("LAB_SEED").unwrap_or("1".into());
    let milliseconds =
        host.sh(&format!("began=$(date +%s%3N); {command} >/dev/null; echo $(($(date +%s%3N) - began))"));
    let mut hits = 0;
    for part in 0..kills {
        host.sh("nodectl reset --force");
        if host.name != cluster.control.name {
            cluster.control.until(&format!("{KUBECTL} delete node {} --ignore-not-found", host.name));
        }
        let moment =
            format!("RANDOM={seed}{part}; at=$(({milliseconds} * ({part} * 32768 + RANDOM) / ({kills} * 32768) + 1))");
        let first =
            host.run(&format!("{moment}; echo killing at $at ms; timeout --foreground -s KILL ${{at}}e-3 {command}"));
        let second = host.run(command);
        assert!(second.succeeded(), "{first:?}\n\n{second:?}");
        hits += u32::from(!first.succeeded());
        check();
        assert_eq!(host.agents().lines().count(), 1);
    }
    assert!(hits > 0, "no kill hit");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn kills_of_a_real_init_and_of_both_kinds_of_join() {
    let lab = Lab::new();
    let (cp1, cp2, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("cp2", 2, &[]), lab.host("w1", 3, &[]));
    let cluster = Cluster::on(&cp1);
    let runs_pods = |node: &str| {
        assert!(is_ready(&cluster.get(&format!("node/{node}"))));
        let name = format!("n{}", cp1.sh("date +%s%N"));
        assert_eq!(cluster.namespace(&name).output(&Pod::new("p", "echo hello").on(node)), "hello");
    };
    kill_at_random(&cluster, &cp1, INIT, 4, || runs_pods("cp1"));
    kill_at_random(&cluster, &worker, &cluster.join_command(), 4, || runs_pods("w1"));
    kill_at_random(&cluster, &cp2, &cluster.control_plane_join_command(), 4, || {
        assert_eq!(cp1.etcd_members(), ["cp1", "cp2"]);
        runs_pods("cp2");
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn two_runs_at_once_exclude_each_other() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    host.sh(&format!(
        "{INIT} >/dev/null & first=$!
         until [[ -e /var/lib/nodectl/node.json ]]; do kill -0 $first; sleep 0.01; done
         kill -STOP $first
         for second in '{INIT}' 'nodectl reset --force' 'nodectl certs renew all --config /root/cluster.yaml'; do
           $second 2>&1 | grep 'another nodectl is changing this node'
         done
         kill -CONT $first; wait $first"
    ));
}
