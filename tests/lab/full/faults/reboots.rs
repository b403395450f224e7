//! A host loses power.

use serde_json::Value;

use super::audit::{audit, statuses};
use super::inventory::Inventory;
use super::site::{IDLE, Site, counted, furnished, restarts};
use crate::harness::{KUBECTL, eventually, is_ready};

/// It uses up the site, whose pods do not all come back.
#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_worker_and_then_the_control_plane_come_back_by_themselves() {
    let site = Site::take();
    site.pods.running(&furnished(counted("dropped", IDLE), 9000));
    site.at_rest();
    let boot = |node: &Value| node["status"]["nodeInfo"]["bootID"].clone();
    let first_boot = boot(&site.cluster.get("node/w1"));

    site.lab.while_off(&site.node, || drop(site.pods.kubectl("delete pod/dropped --force")));
    site.cluster.wait("node/w1", |node| is_ready(node) && boot(node) != first_boot);
    let web = site.pods.wait("pod/web", |pod| is_ready(pod) && restarts(pod) == 1);
    assert!(statuses(&web).all(|status| status["restartCount"] == 1), "the init container runs again: {web}");
    site.pods.wait("pod/restarted", |pod| is_ready(pod) && restarts(pod) == 2);
    site.cluster.wait("pod/static-w1", |pod| is_ready(pod) && restarts(pod) == 1);
    site.pods.wait("pod/once", |pod| pod["status"]["phase"] == "Failed");
    assert_eq!(site.pods.get("pod/done")["status"]["phase"], "Succeeded");
    let rebooted = site.at_rest();
    site.serves();
    assert_eq!(["restarted", "static", "once", "done", "dropped"].map(|name| site.runs(name)), [3, 2, 1, 1, 1]);

    // The worker's watches are left open, with nobody at the other end.
    let control = &site.cluster.control;
    site.lab.reboot(control);
    control.until(&format!("{KUBECTL} get --raw /readyz"));
    site.is_as(&rebooted);
    let findings = || {
        let pods = site.pods_on("cp1");
        let mut findings = audit(&Inventory::of(control), &pods);
        findings.extend(pods.iter().filter(|pod| !is_ready(pod)).map(|pod| format!("not ready: {}", pod["status"])));
        findings
    };
    eventually("the control plane is whole", findings, Vec::is_empty);
}
