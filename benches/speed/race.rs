//! The same work under kubeadm with the kubelet and under nodectl, in turn, on fresh hosts.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::api::Api;
use crate::harness::Lab;
use crate::table::{Figures, heading, median, number, row, spread};
use crate::tool::{Tool, await_dns};
use crate::usage::Usage;

const ROUNDS: usize = 3;
const SINGLE_PODS: u64 = 9;

pub fn run() {
    let rounds: Vec<_> = (0..ROUNDS).map(|_| [Tool::Kubeadm, Tool::Nodectl].map(measure)).collect();
    heading(&["kubeadm", "nodectl", "ratio"]);
    for (index, (name, _)) in rounds[0][0].iter().enumerate() {
        let samples = [0, 1].map(|tool| rounds.iter().map(|round| round[tool][index].1).collect::<Vec<_>>());
        let [theirs, ours] = samples.clone().map(median);
        row(name, samples.map(spread).into_iter().chain([number(ours / theirs)]));
    }
}

fn measure(tool: Tool) -> Figures {
    let lab = Lab::new();
    let (control, worker) = (tool.host(&lab, "cp1", 1), tool.host(&lab, "w1", 2));
    let (api, mut figures) = (Api::of(&control), Figures::new());
    let mut note = |name, began: Instant| figures.push((name, began.elapsed().as_secs_f64()));
    control.sh("sync");

    let began = Instant::now();
    tool.init(&control);
    note("`init` returns, s", began);
    tool.follow_up(&control);
    api.run_pods("cp1", "first", 1);
    note("`init` to the first pod Ready, s", began);
    await_dns(&api);
    note("`init` to CoreDNS Ready, s", began);

    let join = tool.join_command(&control);
    sleep(Duration::from_secs(5));
    let began = Instant::now();
    worker.sh(&join);
    api.run_pods("w1", "joined", 1);
    note("`join` to the first pod Ready, s", began);

    // The pauses differ, so that the pods meet a periodic loop at all its stages.
    let single = |number: u64| {
        sleep(Duration::from_millis(500 + 1000 * number / SINGLE_PODS));
        let began = Instant::now();
        api.run_pods("w1", &format!("single-{number}"), 1);
        began.elapsed().as_secs_f64()
    };
    figures.push(("a pod created to Ready, s", median((0..SINGLE_PODS).map(single).collect())));

    let began = Instant::now();
    api.run_pods("w1", "burst", 50);
    figures.push(("50 pods at once, s", began.elapsed().as_secs_f64()));

    let (memory, processor) = Usage::at_rest(&worker);
    figures.extend([("agent's memory with 61 pods, MiB", memory), ("agent's idle time, % of a core", processor)]);
    figures
}
