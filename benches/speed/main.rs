//! The figures of docs/performance.md, measured on lab hosts. Run it as root, on an idle machine.
//!
//! `cargo bench --bench speed` measures all; after `--`, name the parts that you want.

mod api;
mod audit;
mod fleet;
mod floor;
mod growth;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/lab/harness/mod.rs"]
mod harness;
mod idle;
mod network;
mod race;
mod restart;
mod scrape;
mod table;
mod tool;
mod upgrade;
mod usage;
mod variant;

use std::process::ExitCode;

use crate::variant::Variant;

const PARTS: [(&str, fn()); 16] = [
    ("race", race::run),
    ("floor", floor::run),
    ("containerd-2", || race::run_on(Variant::Containerd2)),
    ("systemd", || race::run_on(Variant::SystemdDriver)),
    ("crun", || race::run_on(Variant::Crun)),
    ("restart", restart::run),
    ("upgrade", upgrade::run),
    ("cluster", fleet::from_nothing),
    ("address", fleet::virtual_address),
    ("pods", growth::in_pods),
    ("workers", growth::in_workers),
    ("idle", idle::run),
    ("scrape", scrape::run),
    ("plugin", network::plugin),
    ("policies", network::policies),
    ("nodes", network::nodes),
];

fn main() -> ExitCode {
    // Cargo adds --bench.
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("error: there is no part {unknown:?}, only {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in PARTS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        println!("\n## {name}\n");
        run();
    }
    ExitCode::SUCCESS
}
