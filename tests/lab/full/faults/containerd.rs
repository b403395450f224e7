//! containerd is restarted or killed.

use serde_json::Value;

use super::site::{IDLE, always, counted, furnished, restarts, unharmed_by};
use super::tripwire::{STEPS, start_and_kill};
use crate::harness::is_ready;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn pods_outlast_it_and_what_waited_for_it_is_done() {
    unharmed_by(|site| {
        let (before, agent) = (site.at_rest(), site.node.agents());
        site.kill("containerd", "KILL");
        site.is_as(&before);

        site.pods.running(&furnished(counted("leaving", IDLE), 9000));
        site.pods.running(&always(counted("fragile", "until rm /runs/crash; do sleep 0.2; done; exit 1")));
        site.node.sh("systemctl stop containerd; touch /var/lib/runs/crash");
        site.pods.kubectl("delete pod/leaving --wait=false");
        site.pods.start(&furnished(counted("arriving", IDLE), 9001));
        site.cluster.wait("node/w1", |node| {
            !is_ready(node) && node["status"].to_string().contains("container runtime is down")
        });
        site.node.sh(&format!("curl -fsm 5 http://{}:8080; systemctl start containerd", site.node.address));

        site.pods.wait("pod/leaving", Value::is_null);
        site.pods.wait("pod/fragile", |pod| is_ready(pod) && restarts(pod) == 1);
        site.has_run("arriving", 1);
        site.has_run("fragile", 2);
        site.at_rest();
        assert_eq!(site.node.agents(), agent);
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_pod_starts_once_at_whatever_step_it_is_killed() {
    unharmed_by(|site| {
        for (port, step) in (9000..).zip(STEPS) {
            let name = format!("runtime-{port}");
            start_and_kill(site, &furnished(counted(&name, IDLE), port), step, "containerd", "KILL");
            let pod = site.pods.wait(&format!("pod/{name}"), |pod| is_ready(pod) || pod["status"]["phase"] == "Failed");
            assert!(is_ready(&pod) && restarts(&pod) == 0, "at {step:?}: {}", pod["status"]);
            site.has_run(&name, 1);
        }
        site.at_rest();
    });
}
