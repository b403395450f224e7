//! The whole upgrade of a cluster's one control plane, with its node agent, from 1.33.4 to 1.34.3.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::api::Api;
use crate::harness::{FOR_KUBEADM, Host, Lab, Trait, is_ready, with_other_network};
use crate::table::Figures;
use crate::tool::Tool;

const NEW: &str = "/var/lib/1.34.3";
const IGNORED: &str = "SystemVerification,CoreDNSMigration,CoreDNSUnsupportedPlugins";
const GLANCE: Duration = Duration::from_millis(100);
/// A longer time between two answers counts as an absence.
const LONGEST_GAP: Duration = Duration::from_secs(1);
/// A new kubelet restarts the static pods some time after it has started.
const AFTERMATH: Duration = Duration::from_secs(30);

pub fn run() {
    Tool::compare(1, measure);
}

fn measure(tool: Tool) -> Figures {
    let lab = Lab::new();
    let control = match tool {
        Tool::Kubeadm => with_other_network(lab.host_to_upgrade("cp1", 1, FOR_KUBEADM), 0),
        Tool::Nodectl => lab.host_to_upgrade("cp1", 1, &[Trait::Systemd]),
    };
    let api = Api::of(&control);
    tool.init(&control);
    tool.follow_up(&control);
    control.sh(&format!("ctr -n k8s.io images import {NEW}/bundle.tar"));
    await_static_pods(&api, "v1.33.4");
    // kubeadm then starts no Job, for which it would wait in vain with the lab's sandbox image.
    api.change("PATCH", "/api/v1/nodes/cp1", &json!({"spec": {"unschedulable": true}}));

    let (began, is_over) = (Instant::now(), AtomicBool::new(false));
    let (ended, absences) = scope(|threads| {
        let absences = threads.spawn(|| absences(&api, &is_over));
        upgrade(tool, &control);
        let ended = Instant::now();
        sleep(AFTERMATH);
        await_static_pods(&api, "v1.34.3");
        is_over.store(true, Ordering::Relaxed);
        (ended, absences.join().expect("the observer ends"))
    });
    let settled = absences.iter().map(|&(_, back)| back).fold(ended, Instant::max);
    vec![
        ("until the commands have ended and the API is back, s", (settled - began).as_secs_f64()),
        ("the API is away, s", absences.iter().map(|&(left, back)| (back - left).as_secs_f64()).sum()),
    ]
}

fn upgrade(tool: Tool, control: &Host) {
    control.sh(&match tool {
        Tool::Kubeadm => format!(
            "{NEW}/bin/kubeadm upgrade apply v1.34.3 --yes --ignore-preflight-errors={IGNORED}
             ln -sf {NEW}/bin/kubelet /usr/local/bin/; systemctl restart kubelet"
        ),
        Tool::Nodectl => "nodectl upgrade apply v1.34.3 --yes".into(),
    });
}

/// When the API server last answered before each absence, and when it did again.
fn absences(api: &Api, is_over: &AtomicBool) -> Vec<(Instant, Instant)> {
    let mut answers = vec![Instant::now()];
    while !is_over.load(Ordering::Relaxed) {
        answers.extend(api.answers("/api/v1/namespaces/default").then(Instant::now));
        sleep(GLANCE);
    }
    answers.windows(2).map(|pair| (pair[0], pair[1])).filter(|&(left, back)| back - left > LONGEST_GAP).collect()
}

fn await_static_pods(api: &Api, version: &str) {
    for component in ["apiserver", "controller-manager", "scheduler"] {
        api.watch("/api/v1/namespaces/kube-system/pods", |pod| {
            let image = pod["spec"]["containers"][0]["image"].as_str().unwrap_or_default();
            image.ends_with(&format!("kube-{component}:{version}")) && is_ready(pod)
        });
    }
}
