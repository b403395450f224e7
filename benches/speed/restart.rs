//! An agent that restarts under a full node, beside a kubelet that does.

use crate::harness::Lab;
use crate::race::seconds;
use crate::table::Figures;
use crate::tool::Tool;
use crate::usage::Usage;

const PODS: usize = 110;

pub fn run() {
    Tool::compare(1, measure);
}

fn measure(tool: Tool) -> Figures {
    let lab = Lab::new();
    let (api, _, worker) = tool.worker_with_pods(&lab, PODS);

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
