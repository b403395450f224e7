//! Whether the agent's time, memory and requests grow faster than its work.

use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use crate::api::Api;
use crate::audit::Audit;
use crate::harness::{Host, Lab};
use crate::table::{Figures, side_by_side};
use crate::tool::{Tool, init_and_settle};
use crate::usage::Usage;

/// Events and kube-proxy's start come a little after the Ready that a measurement waits for.
const AFTERMATH: Duration = Duration::from_secs(15);

pub fn in_pods() {
    side_by_side(&["25 pods", "250 pods"], &[25, 250].map(with_pods));
}

pub fn in_workers() {
    side_by_side(&["1 worker", "10 workers"], &[1, 10].map(with_workers));
}

fn with_pods(count: usize) -> Figures {
    let lab = Lab::new();
    let (api, audit, join) = cluster(&lab);
    let worker = Tool::Nodectl.host(&lab, "w1", 2);
    worker.sh(&join);
    sleep(AFTERMATH);

    let (before, asked, began) = (Usage::on(&worker), audit.of("w1"), Instant::now());
    api.run_pods("w1", "many", count);
    let took = began.elapsed().as_secs_f64();
    sleep(AFTERMATH);
    let (after, requests) = (Usage::on(&worker), audit.of("w1").since(&asked).count());
    let (Usage { mebibytes: memory, anonymous_mebibytes, .. }, idle) = Usage::at_rest(&worker);
    let pods = count as f64;
    vec![
        ("until all are Ready, s", took),
        ("the same for each pod, ms", 1000.0 * took / pods),
        (
            "agent's processor time for each pod, ms",
            1000.0 * (after.processor_seconds - before.processor_seconds) / pods,
        ),
        ("requests for each pod", requests / pods),
        ("agent's memory, MiB", memory),
        ("of that, anonymous, MiB", anonymous_mebibytes),
        ("its growth for each pod, KiB", 1024.0 * (memory - before.mebibytes) / pods),
        ("agent's idle time, % of a core", idle),
        ("open watches", audit.of("w1").open_watches()),
    ]
}

fn with_workers(count: u8) -> Figures {
    let lab = Lab::new();
    let (_, audit, join) = cluster(&lab);
    let workers: Vec<_> =
        (1..=count).map(|number| Tool::Nodectl.host(&lab, &format!("w{number}"), number + 1)).collect();

    let began = Instant::now();
    scope(|threads| workers.iter().for_each(|worker| drop(threads.spawn(|| worker.sh(&join)))));
    let took = began.elapsed().as_secs_f64();
    sleep(AFTERMATH);
    let mean = |figure: &dyn Fn(&Host) -> f64| workers.iter().map(figure).sum::<f64>() / f64::from(count);
    vec![
        ("until all are Ready, s", took),
        ("each agent's processor time, ms", mean(&|worker| 1000.0 * Usage::on(worker).processor_seconds)),
        ("each agent's memory, MiB", mean(&|worker| Usage::on(worker).mebibytes)),
        ("each agent's requests", mean(&|worker| audit.of(&worker.name).count())),
    ]
}

/// A control plane that has settled, and the command that joins it.
fn cluster(lab: &Lab) -> (Api, Audit, String) {
    let control = Tool::Nodectl.host(lab, "cp1", 1);
    control.configure("cgroupDriver:", "maxPods: 253\ncgroupDriver:");
    let (api, audit) = (Api::of(&control), Audit::enable(&control));
    init_and_settle(&control, &api);
    (api, audit, Tool::Nodectl.join_command(&control))
}
