//! ufw and firewalld, on an emulated machine, after the command that preflight prints.

use crate::harness::{Cluster, Lab, Trait};
use crate::pod_network::assert_connected;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn pods_are_reached_behind_ufw_and_firewalld() {
    let lab = Lab::new();
    let (control, worker) = (lab.host("cp1", 1, &[Trait::Systemd]), lab.virtual_machine("w1", 2));
    let cluster = Cluster::init(&control);
    let follow_advice = |told: String, firewall: &str| {
        let advice = told.split_once(&format!("{firewall} is active")).and_then(|(_, rest)| rest.split('`').nth(1));
        worker.sh(advice.unwrap_or_else(|| panic!("no advice for {firewall} in {told}")));
        assert_connected(&cluster.namespace(firewall), &control, &worker);
        control.until("nodectl doctor --network");
    };
    worker.sh("ufw allow ssh; ufw default reject routed; ufw --force enable");
    follow_advice(worker.sh(&format!("{} 2>&1", cluster.join_command())), "ufw");
    worker.sh("ufw disable; systemctl start firewalld");
    worker.until("firewall-cmd --state");
    follow_advice(worker.run("nodectl doctor").stdout, "firewalld");
}
