//! The same work under kubeadm with the kubelet and under nodectl, in turn, on fresh hosts.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::api::Api;
use crate::harness::Lab;
use crate::table::{Figures, median};
use crate::tool::{Tool, await_dns};
use crate::usage::Usage;
use crate::variant::Variant;

const ROUNDS: usize = 3;
const SINGLE_PODS: u64 = 10;

pub fn run() {
    Tool::compare(ROUNDS, |tool| measure(tool, Variant::Usual));
}

pub fn run_on(variant: Variant) {
    Tool::compare(1, |tool| measure(tool, variant));
}

fn measure(tool: Tool, variant: Variant) -> Figures {
    let lab = Lab::new();
    let (control, worker) = (variant.host(tool, &lab, "cp1", 1), variant.host(tool, &lab, "w1", 2));
    let (api, mut figures) = (Api::of(&control), Figures::new());
    let mut note = |name, began: Instant| figures.push((name, began.elapsed().as_secs_f64()));
    control.sh("sync");

    let began = Instant::now();
    tool.init(&control);
    note("`init` returns, s", began);
    tool.follow_up(&control);
    api.schedule_pod("cp1", "first");
    note("`init` to the first pod Ready, s", began);
    await_dns(&api);
    note("`init` to CoreDNS Ready, s", began);

    let join = tool.join_command(&control);
    figures.extend(on_a_new_worker(&api, || drop(worker.sh(&join))));
    let (usage, processor) = Usage::at_rest(&worker);
    figures.extend([
        ("agent's memory with 62 pods, MiB", usage.mebibytes),
        ("of that, anonymous, MiB", usage.anonymous_mebibytes),
        ("agent's idle time, % of a core", processor),
    ]);
    figures
}

/// `join` returns when the worker `w1` has joined. It ends with 62 pods, of which one is kube-proxy's.
pub fn on_a_new_worker(api: &Api, join: impl FnOnce()) -> Figures {
    sleep(Duration::from_secs(5));
    let joined = seconds(|| {
        join();
        api.schedule_pod("w1", "joined");
    });
    // The pauses differ, so that the pods meet a periodic loop at all its stages.
    let single = |number: u64| {
        sleep(Duration::from_millis(500 + 1000 * number / SINGLE_PODS));
        seconds(|| api.run_pods("w1", &format!("single-{number}"), 1))
    };
    vec![
        ("`join` to the first pod Ready, s", joined),
        ("a pod created to Ready, s", median((0..SINGLE_PODS).map(single).collect())),
        ("50 pods at once, s", seconds(|| api.run_pods("w1", "burst", 50))),
    ]
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}
