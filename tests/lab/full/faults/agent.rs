//! The agent is stopped or killed.

use serde_json::{Value, json};

use super::site::{IDLE, MANIFESTS, always, counted, furnished, restarts, unharmed_by};
use super::tripwire::{COMMAND, STEPS, start_and_kill};
use crate::harness::is_ready;
use crate::pods::container_id;

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_runs_is_adopted_and_looked_after() {
    unharmed_by(|site| {
        site.pods.running(&always(counted("adopted", IDLE)));
        for (signal, crashes) in [("TERM", 1), ("KILL", 2)] {
            let before = site.at_rest();
            site.kill("nodectl-agent", signal);
            site.is_as(&before);

            site.crash(&site.pods.get("pod/adopted"));
            site.pods.wait("pod/adopted", |pod| is_ready(pod) && restarts(pod) == crashes);
            site.has_run("adopted", crashes + 1);
        }
        assert_eq!(["once", "done"].map(|name| site.runs(name)), [1, 1]);
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_pod_starts_once_at_whatever_step_the_agent_ends() {
    unharmed_by(|site| {
        let cases = ["TERM", "KILL"].into_iter().flat_map(|signal| STEPS.map(|step| (signal, step)));
        for (port, (signal, step)) in (9000..).zip(cases) {
            // containerd then kills a command that may have begun, which only a pod that restarts gets over.
            let is_cut_short = (signal, step) == ("KILL", COMMAND);
            let name = format!("start-{port}");
            let pod = furnished(counted(&name, IDLE), port);
            start_and_kill(site, &if is_cut_short { always(pod) } else { pod }, step, "nodectl-agent", signal);
            let pod = site.pods.wait(&format!("pod/{name}"), |pod| is_ready(pod) || pod["status"]["phase"] == "Failed");
            assert!(is_ready(&pod) && restarts(&pod) == 0, "SIG{signal} at {step:?}: {}", pod["status"]);
            if !is_cut_short {
                site.has_run(&name, 1);
            }
        }
        site.at_rest();
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn many_pods_come_and_go_while_the_agent_is_killed_again_and_again() {
    unharmed_by(|site| {
        let names = || (9000..9010).map(|port| (format!("crowd-{port}"), port));
        let kill_when_busy = |signal, path: &str| {
            let count = format!("ls {path} | wc -l");
            site.node.sh(&format!(
                "was=$({count}); for _ in {{1..200}}; do [[ $({count}) == $was ]] || break; sleep 0.01; done"
            ));
            site.kill("nodectl-agent", signal);
        };
        site.without_agent(|| {
            names().for_each(|(name, port)| site.pods.start(&always(furnished(counted(&name, IDLE), port))))
        });
        for (signal, path) in [("KILL", "/run/netns"), ("KILL", "/var/log/containers"), ("TERM", "/var/log/containers")]
        {
            kill_when_busy(signal, path);
        }
        site.at_rest();
        for (name, _) in names() {
            assert_eq!(restarts(&site.pods.get(&format!("pod/{name}"))), 0, "{name}");
        }

        let all = names().map(|(name, _)| name).collect::<Vec<_>>().join(" ");
        site.without_agent(|| drop(site.pods.kubectl(&format!("delete pods --wait=false {all}"))));
        for path in ["/run/netns", "/var/log/containers"] {
            kill_when_busy("KILL", path);
        }
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn a_shim_that_dies_with_the_agent_fails_no_pod() {
    unharmed_by(|site| {
        let names: Vec<_> = (0..3).map(|number| format!("never-{number}")).collect();
        for name in &names {
            // containerd kills a shim that is still starting when its caller goes, and this one waits for that.
            site.node.sh(r#"cd /usr/local/bin; mv containerd-shim-runc-v2 shim; rm -f /root/held
                printf '%s\n' '#!/bin/bash' \
                  'if [[ ${!#} == start ]] && grep -qs never- config.json && ! grep -qs "container-type.:.sandbox" config.json' \
                  'then touch /root/held; exec sleep 600; fi' 'exec -a "$0" /usr/local/bin/shim "$@"' >containerd-shim-runc-v2
                chmod +x containerd-shim-runc-v2"#);
            site.pods.start(&counted(name, IDLE));
            site.node.until("[[ -e /root/held ]] && mv /usr/local/bin/{shim,containerd-shim-runc-v2}");
            site.kill("nodectl-agent", "KILL");
            let pod = site.pods.wait(&format!("pod/{name}"), |pod| is_ready(pod) || pod["status"]["phase"] == "Failed");
            assert!(is_ready(&pod) && restarts(&pod) == 0, "{}", pod["status"]);
            site.has_run(name, 1);
        }
        site.at_rest();
    });
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn what_happened_while_the_agent_was_down_is_caught_up_with() {
    unharmed_by(|site| {
        let polite = |name| counted(name, &format!("trap 'touch /runs/{name}.term; exit' TERM; sleep 100000 & wait"));
        let patient = json!({ "terminationGracePeriodSeconds": 60 });
        for (port, name) in (9000..).zip(["deleted", "forced", "reborn"]) {
            site.pods.running(&furnished(polite(name), port).spec(patient.clone()));
        }
        site.pods.running(&always(counted("crashed", IDLE)));
        site.pods.running(&counted("ended", IDLE));
        site.node.write(&format!("{MANIFESTS}/removed.yaml"), &polite("removed").spec(patient).manifest());
        site.cluster.wait("pod/removed-w1", is_ready);
        let first = site.pods.get("pod/reborn");
        start_and_kill(site, &furnished(counted("unborn", IDLE), 9003), STEPS[1], "nodectl-agent", "KILL");

        site.without_agent(|| {
            site.pods.kubectl("delete pod/deleted --wait=false");
            site.pods.kubectl("delete pods forced reborn unborn --force");
            site.pods.start(&furnished(counted("reborn", IDLE), 9002));
            site.node.sh(&format!("rm {MANIFESTS}/removed.yaml"));
            ["pod/crashed", "pod/ended"].into_iter().for_each(|pod| site.crash(&site.pods.get(pod)));
        });

        site.pods.wait("pod/deleted", Value::is_null);
        site.cluster.wait("pod/removed-w1", Value::is_null);
        assert_ne!(container_id(&site.pods.wait("pod/reborn", is_ready)), container_id(&first));
        site.pods.wait("pod/crashed", |pod| is_ready(pod) && restarts(pod) == 1);
        let ended = site.pods.wait("pod/ended", |pod| pod["status"]["phase"] == "Failed");
        assert_eq!(ended["status"]["containerStatuses"][0]["state"]["terminated"]["exitCode"], 137);
        site.at_rest();
        site.node.sh("cd /var/lib/runs; ls {deleted,forced,reborn,removed}.term");
        assert_eq!(["reborn", "crashed", "ended"].map(|name| site.runs(name)), [2, 2, 1]);
    });
}
