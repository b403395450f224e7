//! The snapshots that a control plane takes by itself.

use serde_json::Value;

use crate::harness::{Cluster, KUBECTL, Lab, eventually};
use crate::settings::APPLY;

const DIRECTORY: &str = "/var/lib/nodectl-snapshots";

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn they_are_taken_pruned_and_shown_and_never_fill_the_disk() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[]);
    let cluster = Cluster::init(&host);
    assert_eq!(["snapshotInterval", "snapshotsKept"].map(|key| cluster.stored("nodectl-config", key)), ["6h0m0s", "8"]);
    for flag in ["--snapshot-interval daily", "--snapshots-kept 0"] {
        host.run(&format!("{APPLY} {flag}")).refusal(&[flag.split(' ').next().unwrap()]);
    }
    host.sh(&format!("mkdir {DIRECTORY}; mount -t tmpfs -o size=40M none {DIRECTORY}; touch {DIRECTORY}/mine.tar"));
    let listed = || {
        host.sh(&format!("cd {DIRECTORY}; ls | grep ^cluster- || true")).lines().map(String::from).collect::<Vec<_>>()
    };

    host.sh(&format!("{APPLY} --snapshot-interval 2s --snapshots-kept 2"));
    let first = eventually("there is one", listed, |names| !names.is_empty()).remove(0);
    eventually("the first has gone", listed, |names| names.len() == 2 && !names.contains(&first));
    assert!(host.has(&format!("{DIRECTORY}/mine.tar")));
    host.until("nodectl doctor | grep -E '^ok +snapshots +the last is [0-9]s old'");
    host.sh(&format!(
        "{KUBECTL} get --raw /api/v1/nodes/cp1/proxy/metrics | grep '^nodectl_etcd_snapshot_age_seconds [0-9]'"
    ));

    // Many more than there is room for.
    host.sh(&format!("head -c 28M /dev/zero >{DIRECTORY}/mine.tar; {APPLY} --snapshots-kept 100"));
    let oldest = listed().remove(0);
    eventually("old ones make room", listed, |names| !names.contains(&oldest));
    let used = || host.sh(&format!("df --output=pcent {DIRECTORY} | tr -dc 0-9")).parse::<u8>().unwrap();
    assert!(used() <= 86, "{}% is used", used());

    host.sh(&format!("mount -o remount,size=400M {DIRECTORY}; head -c 320M /dev/zero >>{DIRECTORY}/mine.tar"));
    host.until(&format!("{KUBECTL} get events --field-selector reason=SnapshotFailed | grep 'MiB free'"));
    host.sh("nodectl doctor | grep 'a snapshot is taken only with'");
    let last = listed().pop().expect("the newest stays");
    host.sh(&format!(
        "cd {DIRECTORY}; mv {last} /root/last.tar; rm cluster-*; cp /root/last.tar {}20200101T000000Z.tar",
        &last[..17]
    ));
    host.run("nodectl doctor").refusal(&["faults: snapshots"]);

    cluster.kubectl("create configmap too-late");
    host.sh(&format!("nodectl etcd restore /root/last.tar --yes; {APPLY} --snapshot-interval 0"));
    assert_eq!(cluster.get("configmap/too-late"), Value::Null);
    host.until("nodectl doctor");
    assert!(host.sh("nodectl reset --force 2>&1").contains(DIRECTORY));
    assert_eq!(listed().len(), 1);
}
