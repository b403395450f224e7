//! The commands, phases and flags in kubeadm's own help.

use serde_json::{Map, Value, json};

use super::both;
use super::comparison::{Allowance, Comparison, added, dropped};
use crate::harness::{Host, Lab, Trait};

const ALLOWED: &[Allowance] = &[
    Allowance { row: "new flags", at: "* flags -*", when: added },
    Allowance { row: "logging", at: "* flags --vmodule", when: dropped },
];

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn every_command_phase_and_flag_of_kubeadm_is_there() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::ContainerdStopped]);
    let mut comparison = Comparison::allowing(ALLOWED);
    let (mut pending, mut seen) = (vec![String::new()], Vec::new());
    while let Some(command) = pending.pop() {
        let helps = both(|tool| help(&host, tool, &command));
        let children = section(&helps[0], "Available Commands:").filter_map(|line| line.split_whitespace().next());
        let children = children.filter(|child| *child != "help");
        pending.extend(children.map(|child| format!("{command} {child}")));
        let is_leaf = !helps[0].contains("Available Commands:") || helps[0].contains("following phases");
        let [theirs, mut ours] = helps.each_ref().map(|help| if is_leaf { flags(help) } else { Map::new() });
        for (flag, takes_value) in &theirs {
            if !ours.contains_key(flag) && knows_hidden_flag(&host, &command, flag) {
                ours.insert(flag.clone(), takes_value.clone());
            }
        }
        comparison.compare(&format!("{command} flags"), &[theirs.into(), ours.into()]);
        comparison.compare(&format!("{command} phases"), &helps.map(|help| json!(phases(&help))));
        seen.push(command);
    }
    assert!(seen.contains(&" join phase control-plane-join etcd".into()), "{seen:?}");
    comparison.finish();
}

fn help(host: &Host, tool: &str, command: &str) -> String {
    host.sh(&format!("{tool} {command} --help"))
}

fn knows_hidden_flag(host: &Host, command: &str, flag: &str) -> bool {
    !host.run(&format!("nodectl {command} {flag}=true --help")).stderr.contains("unexpected argument")
}

fn section<'a>(help: &'a str, heading: &str) -> impl Iterator<Item = &'a str> {
    help.lines().skip_while(move |line| *line != heading).skip(1).take_while(|line| line.starts_with(' '))
}

/// Each flag, long or short, with whether it needs a value.
fn flags(help: &str) -> Map<String, Value> {
    let mut flags = Map::new();
    for line in help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --")) {
        let synopsis = line.trim_start().split("  ").next().unwrap_or_default();
        let (names, value): (Vec<_>, Vec<_>) = synopsis.split(' ').partition(|word| word.starts_with('-'));
        for name in names.into_iter().filter_map(|name| name.split([',', '[']).next()) {
            // A bare -v is nodectl's own; with a level, it is as kubeadm's.
            flags.insert(name.into(), json!(!value.is_empty() || ["-v", "--v"].contains(&name)));
        }
    }
    flags
}

fn phases(help: &str) -> Vec<&str> {
    let listing = help.lines().skip_while(|line| !["```", "Phases:"].contains(line)).skip(1);
    listing.take_while(|line| !["```", ""].contains(line)).filter_map(|line| line.split_whitespace().next()).collect()
}
