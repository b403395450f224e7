//! The node loses the API server.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::inventory::Inventory;
use super::site::{IDLE, MANIFESTS, always, counted, furnished, restarts, unharmed_by};
use crate::harness::{KUBECTL, is_ready};

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn the_api_server_is_away_for_a_minute() {
    unharmed_by(|site| {
        let control = &site.cluster.control;
        site.pods.running(&always(furnished(counted("steadfast", IDLE), 9000)));
        site.pods.running(&counted("finishing", "until rm /runs/finish; do sleep 0.2; done"));
        let (steadfast, adopted) = (site.pods.get("pod/steadfast"), site.at_rest());
        site.kill("nodectl-agent", "TERM");
        site.is_as(&adopted);
        control.sh(&format!("mv {MANIFESTS}/kube-apiserver.yaml /root/"));
        control.until("! pgrep -x kube-apiserver");
        let back_at = Instant::now() + Duration::from_secs(60);

        // Its environment comes from a ConfigMap, and an earlier agent started it.
        site.crash(&steadfast);
        site.has_run("steadfast", 2);
        site.node.sh("touch /var/lib/runs/finish");
        site.node.write(&format!("{MANIFESTS}/meanwhile.yaml"), &counted("meanwhile", IDLE).manifest());
        site.has_run("meanwhile", 1);
        site.logs(&["cannot report the node's status"]);

        // An agent that cannot learn which pods are wanted must take none for an orphan.
        let before = Inventory::of(&site.node);
        site.kill("nodectl-agent", "KILL");
        site.logs(&["cannot watch nodes"]);
        assert_eq!(Inventory::of(&site.node).changes_since(&before), [""; 0]);
        // The length of the fault, and no wait for an outcome.
        sleep(back_at.saturating_duration_since(Instant::now()));

        control.sh(&format!("mv /root/kube-apiserver.yaml {MANIFESTS}/"));
        control.until(&format!("{KUBECTL} get --raw /readyz"));
        site.pods.wait("pod/steadfast", |pod| is_ready(pod) && restarts(pod) == 1);
        site.pods.wait("pod/finishing", |pod| pod["status"]["phase"] == "Succeeded");
        site.cluster.wait("pod/meanwhile-w1", is_ready);
        site.at_rest();
        site.node.sh(&format!("rm {MANIFESTS}/meanwhile.yaml"));
        site.cluster.wait("pod/meanwhile-w1", Value::is_null);
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_node_is_cut_off_until_it_is_given_up_and_returns() {
    unharmed_by(|site| {
        site.pods.running(&furnished(counted("evicted", IDLE), 9000));
        site.pods.running(&furnished(counted("written-off", IDLE), 9001));
        let before = site.at_rest().inventory;
        site.lab.while_cut_off(&site.node, || {
            site.pods.kubectl("delete pod/evicted --wait=false");
            site.pods.kubectl("delete pod/written-off --force");
            site.pods.start(&furnished(counted("assigned", IDLE), 9002));
            site.cluster.wait("node/w1", |node| node["spec"]["taints"].to_string().contains("unreachable"));
            site.pods.wait("pod/web", |pod| !is_ready(pod));
            assert_eq!(Inventory::of(&site.node).changes_since(&before), [""; 0]);
        });
        site.pods.wait("pod/evicted", Value::is_null);
        site.has_run("assigned", 1);
        site.cluster.wait("node/w1", |node| node["spec"]["taints"].is_null());
        site.at_rest();
    });
}
