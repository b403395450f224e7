//! An upgrade that is killed again and again, ever later.

use crate::harness::{Cluster, Lab};
use crate::upgrade::wait_until_upgraded;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn an_upgrade_finishes_however_often_it_is_killed() {
    let lab = Lab::new();
    let control = lab.host_to_upgrade("cp1", 1, &[]);
    let cluster = Cluster::init(&control);
    cluster.kubectl("create configmap precious");
    control.sh("nodectl bundle load /var/lib/1.34.3/bundle.tar");
    control.write("/root/patches/etcd.yaml", "metadata: {labels: {patched: 'yes'}}");

    let mut kills = 0;
    loop {
        let seconds = 0.05 * 1.12_f64.powi(kills);
        let run =
            control.run(&format!("timeout -s KILL {seconds} nodectl upgrade apply v1.34.3 -y --patches /root/patches"));
        if run.succeeded() {
            break;
        }
        assert!(matches!(run.code, None | Some(137)), "after {kills} kills: {run:?}");
        kills += 1;
    }
    assert!(kills > 10, "only {kills} kills");
    wait_until_upgraded(&cluster);
    assert!(cluster.get("configmap/precious").is_object());
    control.sh("nodectl certs check-expiration");
}
