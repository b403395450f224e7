//! Many rotations of one log.

use serde_json::json;

use crate::full::worker::Worker;
use crate::pressure::follow;

const COUNT: &str = "echo ready; until [ -e /tmp/go ]; do sleep 0.2; done
n=0; until [ -e /tmp/end ]; do seq $((n + 1)) $((n + 100)); n=$((n + 100)); sleep 0.2; done";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_log_keeps_to_its_files_and_loses_no_line() {
    let worker = Worker::new("logs");
    let (namespace, host, control) = (&worker.namespace, &worker.host, &worker.cluster.control);
    worker.configure(&json!({
        "containerLogMaxSize": "10Ki",
        "containerLogMaxFiles": 3,
        "containerLogMaxWorkers": 2,
        "containerLogMonitorInterval": "3s",
    }));
    namespace.running(&worker.pod("counter", COUNT).spec(json!({"restartPolicy": "Always"})));
    follow(control, "logs", "counter");
    control.until("grep ready /root/counter");
    namespace.kubectl("exec counter -- touch /tmp/go");

    let enter = "cd /var/log/pods/logs_counter_*/main";
    let oldest = host.until(&format!("{enter}; ls *.gz"));
    host.until(&format!("{enter}; [[ ! -e {oldest} && $(echo *) =~ ^0.log\\ 0.log.[-0-9]+.gz\\ 0.log.[-0-9]+$ ]]"));
    namespace.kubectl("exec counter -- touch /tmp/end");
    host.until(&format!("{enter}; ls 1.log"));
    let kept = host.sh(&format!("{enter}; zcat -f 0.log.* 0.log | cut -d' ' -f4"));
    let kept: Vec<u32> = kept.lines().map(|line| line.parse().unwrap()).collect();
    assert!(kept[0] > 1 && kept.windows(2).all(|pair| pair[1] == pair[0] + 1), "{kept:?}");
    control.until(&format!("diff -q /root/counter <(echo ready; seq {})", kept.last().unwrap()));

    // As after a stop in the middle of a rotation.
    host.sh(&format!("{enter}; mv 1.log 1.log.20000101-000000"));
    host.until(&format!("{enter}; ls 1.log"));
    namespace.kubectl("exec counter -- touch /tmp/go /tmp/end");
    host.until(&format!("{enter}; ls 2.log; ! ls | grep ^0"));
}
