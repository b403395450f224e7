//! What monitoring costs an agent and a kubelet that each have 110 pods.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::harness::{Host, Lab};
use crate::table::{heading, number, row};
use crate::tool::Tool;
use crate::usage::Usage;

const PODS: usize = 110;
const PATHS: [&str; 4] = ["metrics/cadvisor", "metrics", "metrics/resource", "metrics/probes"];
const SCRAPES: u32 = 20;
const INTERVAL: Duration = Duration::from_secs(15);
const ROUNDS: u32 = 4;

pub fn run() {
    let [theirs, ours] = [Tool::Kubeadm, Tool::Nodectl].map(measure);
    heading(&["kubelet", "agent", "ratio"]);
    for ((name, theirs), (_, ours)) in theirs.into_iter().zip(ours) {
        row(&name, [theirs, ours, ours / theirs].map(number));
    }
}

fn measure(tool: Tool) -> Vec<(String, f64)> {
    let lab = Lab::new();
    let (_, control, worker) = tool.worker_with_pods(&lab, PODS);
    let (_, idle) = Usage::at_rest(&worker);

    let mut figures = Vec::new();
    for path in PATHS {
        // Each scrape waits for its own reading.
        let (spent, seconds) = spent_on(&worker, || {
            for _ in 0..SCRAPES {
                scrape(&control, path);
                sleep(Duration::from_secs(1));
            }
        });
        let each = 1000.0 * (spent - seconds * idle / 100.0) / f64::from(SCRAPES);
        figures.push((format!("one scrape of `/{path}`, less the idle time, ms"), each));
    }
    let (spent, _) = spent_on(&worker, || {
        for _ in 0..ROUNDS {
            PATHS.iter().for_each(|path| scrape(&control, path));
            sleep(INTERVAL);
        }
    });
    figures.push((
        "all processor time, for each 15 s with a scrape of all four, ms".into(),
        1000.0 * spent / f64::from(ROUNDS),
    ));
    figures.push(("memory after that, MiB".into(), Usage::on(&worker).mebibytes));
    figures
}

/// The agent's processor time, and the time that passed.
fn spent_on(worker: &Host, work: impl FnOnce()) -> (f64, f64) {
    let (before, began) = (Usage::on(worker).processor_seconds, Instant::now());
    work();
    (Usage::on(worker).processor_seconds - before, began.elapsed().as_secs_f64())
}

/// Compressed, as Prometheus asks for it.
fn scrape(control: &Host, path: &str) {
    let identity = "/etc/kubernetes/pki/apiserver-kubelet-client";
    control.sh(&format!(
        "curl -fsk --compressed --cert {identity}.crt --key {identity}.key -o /dev/null https://172.30.0.2:10250/{path}"
    ));
}
