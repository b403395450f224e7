//! Whatever stops a run, it says where, and the next one carries on.

use super::listing;
use crate::harness::{Cluster, Desk, Lab, Outcome, Trait, is_ready};

/// Starts `apply`, and runs `event` once its log has these words. `$!` is its process.
fn apply_until(desk: &Desk, words: &str, event: &str) -> Outcome {
    desk.run(&format!(
        "set -m; : > log; nodectl cluster apply --config cluster.yaml --yes 2>log &
         until grep -qF '{words}' log; do kill -0 $!; sleep 0.02; done
         {event}
         wait $! || code=$?; cat log >&2; cat log >> logs; exit $code"
    ))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_next_apply_carries_on_and_no_secret_is_left_or_shown() {
    let lab = Lab::new();
    let desk = Desk::new(&lab);
    let [cp1, cp2, w1] =
        [("cp1", 1), ("cp2", 2), ("w1", 3)].map(|(name, number)| desk.machine(&lab, name, number, &[Trait::Systemd]));
    let all = [&cp1, &cp2, &w1];
    desk.describe(&format!("virtualAddress: 172.30.0.100\n{}", listing(&all)));
    // A token or a key would be in one of these.
    let watch = "while :; do cat /proc/[0-9]*/cmdline | tr '\\0' '\\n' | awk '!seen[$0]++'; sleep 0.2; done >/root/commands 2>/dev/null </dev/null &";
    all.iter().chain([&&desk.host]).for_each(|host| drop(host.sh(watch)));

    // The whole process group gets it, as from a terminal.
    let stopped = apply_until(&desk, "[root@172.30.0.1] the agent is started", "kill -INT -- -$!");
    assert_eq!(stopped.code, Some(130), "{stopped:?}");
    assert!(stopped.stderr.contains("root@172.30.0.1: interrupted at this step: start a cluster"), "{stopped:?}");

    let drop_connection = "kill $(pgrep -P $! -f 'ControlMaster=yes.* -- 172.30.0.2 ')";
    apply_until(&desk, "adding cp2 to etcd as a learner", drop_connection)
        .refusal(&["root@172.30.0.2: the connection was lost"]);
    let cluster = Cluster::on(&cp1);
    let killed = apply_until(&desk, "[root@172.30.0.2] joining as cp2", "kill -KILL $!");
    assert_eq!(killed.code, Some(137), "{killed:?}");
    let secrets = "-n kube-system get secrets -o go-template='{{range .items}}{{with index .data \"token-secret\"}}{{base64decode .}} {{end}}{{end}}'";
    let secrets = cluster.kubectl(secrets);
    assert!(!secrets.is_empty(), "the run that was killed has left its token");

    desk.run("nodectl cluster apply --config cluster.yaml --yes >> logs 2>&1 || { cat logs; exit 1; }").success();
    assert!(all.iter().all(|host| is_ready(&cluster.get(&format!("node/{}", host.name)))));
    assert_eq!((cp1.etcd_members(), desk.steps("plan")), (vec!["cp1".into(), "cp2".into()], Vec::new()));
    assert_eq!(cluster.kubectl("-n kube-system get secrets -o name"), "");

    // Stopped while an API server is on a flag that it refuses.
    let flag = "apiServer: {extraArgs: [{name: no-such-flag, value: '1'}]}\n";
    desk.edit("networking:", &format!("{flag}networking:"));
    assert_eq!(apply_until(&desk, "starting kube-apiserver", "kill -INT -- -$!").code, Some(130));
    desk.edit(flag, "");
    assert_eq!(desk.steps("apply --yes"), ["apply-settings cp1"]);
    assert!(desk.cluster("status").succeeded() && !cp1.has("/var/lib/nodectl/undo.json"));
    for host in all.iter().chain([&&desk.host]) {
        assert_eq!(host.sh("ls -d /var/lib/nodectl-transfer* 2>/dev/null || true"), "", "{}", host.name);
        // A backup of etcd has its history, and so the token that was deleted.
        let places = "/root/commands /home/*/logs /etc/kubernetes /var/lib/nodectl /var/lib/kubelet/*.* /tmp/nodectl* <(journalctl)";
        let found = host
            .feed(&format!("grep -rlsF --exclude=etcd.db -f <(tr ' ' '\\n' | grep .) {places} || true"), &secrets)
            .success();
        assert_eq!(found, "", "{}", host.name);
        host.sh("grep -aq dev/stdin /root/commands");
        assert_eq!(
            host.sh(
                "grep -aE -e '^--(token|certificate-key)' -e '\\b[a-z0-9]{6}\\.[a-z0-9]{16}\\b' /root/commands || true"
            ),
            ""
        );
    }
}
