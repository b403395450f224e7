//! What an idle agent asks of the API server, beside a kubelet in the same cluster.

use std::collections::BTreeSet;
use std::thread::sleep;
use std::time::Duration;

use crate::api::Api;
use crate::audit::{Audit, Requests};
use crate::harness::{KUBECTL, Lab};
use crate::table::{heading, row};
use crate::tool::{Tool, init_and_settle};

/// The longest that either keeps a watch.
const SPELL: Duration = Duration::from_secs(600);
const SETTLING: Duration = Duration::from_secs(45);
const WORKERS: [(Tool, &str, u8); 2] = [(Tool::Kubeadm, "w1", 2), (Tool::Nodectl, "w2", 3)];

pub fn run() {
    let lab = Lab::new();
    let control = Tool::Nodectl.host(&lab, "cp1", 1);
    let (api, audit) = (Api::of(&control), Audit::enable(&control));
    init_and_settle(&control, &api);
    for (tool, name, number) in WORKERS {
        tool.host(&lab, name, number).sh(&tool.join_command(&control));
        api.run_pods(name, name, 10);
    }
    sleep(SETTLING);
    let before = WORKERS.map(|(_, name, _)| audit.of(name));
    sleep(SPELL);
    let during = [0, 1].map(|index| audit.of(WORKERS[index].1).since(&before[index]));

    heading(&["kubelet", "agent"]);
    let counts = during.each_ref().map(Requests::by_kind);
    for kind in counts.iter().flat_map(|counts| counts.keys()).collect::<BTreeSet<_>>() {
        row(kind, counts.iter().map(|counts| counts.get(kind).unwrap_or(&0).to_string()));
    }
    row("all requests in 10 minutes", during.iter().map(|requests| requests.count().to_string()));
    row("open watches", before.iter().map(|requests| requests.open_watches().to_string()));
    let size = |node| control.sh(&format!("{KUBECTL} get --raw /api/v1/nodes/{node} | wc -c"));
    row("its Node as JSON, bytes", WORKERS.map(|(_, name, _)| size(name)));
}
