//! Every command and flag of the released program still parses.

use super::RELEASED;
use crate::harness::{Lab, Trait};

/// What its help does not list.
const HIDDEN: [&str; 13] = [
    "certificates",
    "man-pages",
    "supervise",
    "init phase wait-node-ready",
    "join phase wait-node-ready",
    "join phase check-etcd",
    "join phase etcd-join",
    "join phase kubelet-wait-bootstrap",
    "upgrade apply phase resume",
    "upgrade node phase resume",
    "config --kubeconfig=1",
    "token list --show-managed-fields",
    "config images list --show-managed-fields=false",
];

/// Each flag in a command's help: its names, and the values that it lists or else any value that it may need.
fn flags(help: &str) -> Vec<String> {
    let (mut flags, mut unwrapped) = (Vec::new(), String::new());
    for line in help.lines() {
        unwrapped += &if line.starts_with("        ") { format!("  {}", line.trim()) } else { format!("\n{line}") };
    }
    for line in unwrapped.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --")) {
        let synopsis = line.trim_start().split("  ").next().unwrap_or_default();
        let listed = line.split_once("[possible values: ").and_then(|(_, rest)| rest.split(']').next());
        let values = match (listed, synopsis.contains('<')) {
            (Some(listed), _) => listed.split(',').map(|value| format!("={}", value.trim())).collect(),
            (None, true) if synopsis.contains("<ARCH>") => vec!["=arm64".into()],
            (None, true) if synopsis.contains("<DURATION>") => vec!["=1h".into()],
            (None, true) if synopsis.contains("[=") => vec![String::new(), "=1".into()],
            (None, true) => vec!["=1".into()],
            (None, false) => vec![String::new()],
        };
        let names = synopsis.split([' ', ',', '[']).filter(|word| word.starts_with('-'));
        flags.extend(names.flat_map(|name| values.iter().map(move |value| format!("{name}{value}"))));
    }
    flags
}

fn subcommands(help: &str) -> impl Iterator<Item = &str> {
    let listing = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    listing.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|name| !["", "help"].contains(name))
}

#[test]
#[ignore = "needs root and the lab: run scripts/test --full"]
fn every_released_command_and_flag_parses() {
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::ContainerdStopped]);
    host.install(&RELEASED, "/usr/local/bin/released");
    let (mut pending, mut lines) = (Vec::from(HIDDEN.map(String::from)), Vec::new());
    pending.push(String::new());
    while let Some(command) = pending.pop() {
        let help = host.sh(&format!("released {command} -h"));
        pending.extend(subcommands(&help).map(|name| format!("{command} {name}")));
        lines.extend(flags(&help).into_iter().map(|flag| format!("{command} {flag}")));
        lines.push(command);
    }
    assert!(lines.contains(&" upgrade apply phase addon coredns --patches=1".into()), "{lines:#?}");

    // The help is printed only if all before it has parsed.
    let refused = |program: &str| {
        host.feed(
            &format!("while read -r line; do {program} $line -h &>/dev/null || echo \"$line\"; done"),
            &(lines.join("\n") + "\n"),
        )
        .success()
    };
    host.run("nodectl init --no-such-flag -h").refusal(&["--no-such-flag"]);
    println!("{} command lines", lines.len());
    assert_eq!((refused("released"), refused("nodectl")), Default::default());
}
