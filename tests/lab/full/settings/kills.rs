//! However a change is stopped, the same command finishes it.

use super::moving::assert_no_trace;
use super::switching::assert_runs;
use super::{add_address, assert_it_works, drop_address};
use crate::harness::{Cluster, FOR_KUBEADM, Host, INIT, Lab, Trait};
use crate::settings::{APPLY_FILE, CLUSTER, serves};

/// Kills the command of round N as it is about to put its Nth file in place, and runs it again.
#[track_caller]
fn kill_at_every_write(host: &Host, least: usize, command: impl Fn(usize) -> String, check: impl Fn(usize)) {
    let is_killed_at = |&round: &usize| {
        let (command, calls) = (command(round), "/^rename");
        let first = host.run(&format!(
            "strace -o /dev/null -e trace={calls} -e inject={calls}:signal=KILL:when={round} {command}; exit $?"
        ));
        assert!(matches!(first.code, Some(0 | 137)), "{first:?}");
        let second = host.run(&command);
        assert!(second.succeeded(), "{first:?}\n\n{second:?}");
        check(round);
        assert_eq!(host.sh("ls /var/lib/nodectl | grep -E 'undo|move' || true"), "");
        !first.succeeded()
    };
    let kills = (1..).take_while(is_killed_at).count();
    eprintln!("{kills} kills on {}", host.name);
    assert!(kills >= least, "only {kills} kills");
}

/// For what takes too long to begin anew for each write, or writes to the cluster.
#[track_caller]
fn kill_ever_later(host: &Host, command: &str) {
    let is_killed = |&kills: &i32| {
        let run = host.run(&format!("timeout -s KILL {} {command}", 0.05 * 1.25_f64.powi(kills)));
        assert!(matches!(run.code, None | Some(0 | 137)), "after {kills} kills: {run:?}");
        !run.succeeded()
    };
    let kills = (0..).take_while(is_killed).count();
    eprintln!("{kills} kills of {command}");
    assert!(kills > 5, "only {kills} kills");
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn of_a_change_of_settings() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    let (cluster, plain) = (Cluster::init(&host), host.sh("cat /root/cluster.yaml"));
    let configure = |round: usize| {
        let lines = format!(
            "apiServer: {{certSANs: [n{round}.example]}}\nscheduler: {{extraArgs: [{{name: kube-api-burst, value: '10{round}'}}]}}\n"
        );
        let changed = plain.replace("networking:", &format!("{lines}networking:"));
        host.write(
            "/root/cluster.yaml",
            &changed.replace("cgroupDriver:", &format!("maxPods: 10{round}\ncgroupDriver:")),
        );
    };
    let check = |round: usize| {
        assert!(serves(&host, &format!("n{round}.example")));
        // That is the name which the same command was given last time.
        assert!(!serves(&host, &format!("n{}.example", round.saturating_sub(2))));
        host.sh(&format!(
            "pgrep -f 'kube-scheduler.*burs[t]=10{round}'; grep 'maxPods: 10{round}' /var/lib/kubelet/config.yaml"
        ));
        assert!(cluster.stored("kubeadm-config", CLUSTER).contains(&format!("n{round}.example")));
        host.until("nodectl doctor | grep '^ok *settings'");
    };
    let in_turn = |round| {
        configure(round);
        [APPLY_FILE, INIT][round % 2].to_owned()
    };
    kill_at_every_write(&host, 8, in_turn, check);
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn of_moves_switches_and_a_new_endpoint() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.host("w1", 2, FOR_KUBEADM));
    let cluster = Cluster::init(&control);
    cluster.join(&worker);

    let agent = |round: usize| ["embedded", "kubelet"][round % 2];
    let switch = |round| format!("nodectl agent switch {} --yes", agent(round));
    kill_at_every_write(&worker, 3, switch, |round| assert_runs(&cluster, &worker, agent(round)));
    worker.sh(&switch(0));

    let number = |round: usize| if round == 0 { 2 } else { 20 + u8::try_from(round).unwrap() };
    let move_on = |round| format!("nodectl move --address {} --yes", add_address(&worker, number(round)));
    kill_at_every_write(&worker, 3, move_on, |round| {
        let old = format!("172.30.0.{}", number(round - 1));
        drop_address(&worker, &old);
        assert_no_trace(&cluster, &worker, &old);
    });

    control.configure("172.30.0.1", &add_address(&control, 100));
    kill_ever_later(&control, APPLY_FILE);
    kill_ever_later(&control, &format!("nodectl move --address {} --yes", add_address(&control, 11)));
    drop_address(&control, "172.30.0.1");
    for host in [&control, &worker] {
        assert_no_trace(&cluster, host, "172.30.0.1");
    }
    assert_it_works(&cluster, "finished", &["w1", "cp1"]);
}
