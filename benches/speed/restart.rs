//! An agent that restarts under a full node, beside a kubelet that does.

use crate::api::Api;
use crate::harness::Lab;
use crate::race::seconds;
use crate::table::Figures;
use crate::tool::{Tool, await_dns};
use crate::usage::Usage;

const PODS: usize = 110;

pub fn run() {
    Tool::compare(1, measure);
}

/// Both run under a control plane of nodectl's.
fn measure(tool: Tool) -> Figures {
    let lab = Lab::new();
    let (control, worker) = (Tool::Nodectl.host(&lab, "cp1", 1), tool.host(&lab, "w1", 2));
    control.configure("cgroupDriver:", "maxPods: 120\ncgroupDriver:");
    let api = Api::of(&control);
    Tool::Nodectl.init(&control);
    Tool::Nodectl.follow_up(&control);
    await_dns(&api);
    worker.sh(&tool.join_command(&control));
    api.run_pods("w1", "idle", PODS);

    let before = worker.containers();
    let unit = if tool == Tool::Kubeadm { "kubelet" } else { "nodectl-agent" };
    let took = seconds(|| {
        worker.sh(&format!("systemctl restart {unit}"));
        api.run_pods("w1", "new", 1);
    });
    let (usage, _) = Usage::at_rest(&worker);
    let after = worker.containers();
    assert!(before.lines().all(|id| after.contains(id)), "a container has not outlived the restart");
    vec![
        ("from the restart until a new pod is Ready, s", took),
        ("processor time in the first 30 s after that, s", usage.processor_seconds),
        ("memory then, MiB", usage.mebibytes),
    ]
}
