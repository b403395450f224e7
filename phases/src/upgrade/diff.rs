//! `upgrade diff`: how an upgrade would change this node's manifests.

use std::collections::HashSet;

use anyhow::Result;
use nodectl_cluster::redaction::without_passwords;
use similar::TextDiff;

use super::control_plane::{self, Replacement};
use super::{Command, Upgrade};
use crate::request::Request;
use crate::runner::Step;

const DEFAULT_CONTEXT_LINES: u64 = 3;

/// A unified diff. Both sides are laid out alike, so that only what would differ in the pod shows.
pub async fn run(request: Request, step: &Step) -> Result<String> {
    let context = request.configuration.upgrade.diff.context_lines.unwrap_or(DEFAULT_CONTEXT_LINES);
    let upgrade = Upgrade::new(request, Command::Diff, step)?;
    let mut diffs = String::new();
    for Replacement { component, old, new, .. } in control_plane::replacements(&upgrade, step).await? {
        let (old, new) = (old.map(|old| old.to_yaml()).transpose()?.unwrap_or_default(), new.to_yaml()?);
        let (old, new) = redacted(&old, &new);
        let radius = usize::try_from(context).unwrap_or(usize::MAX).min(old.len() + new.len());
        let diff = TextDiff::from_lines(&old, &new);
        diffs +=
            &diff.unified_diff().context_radius(radius).header(&component.manifest_path(), "new manifest").to_string();
    }
    Ok(diffs)
}

/// Before the diff is cut into hunks, as a secret is known by the lines around it. One that changes still shows.
fn redacted(old: &str, new: &str) -> (String, String) {
    let (known, hidden): (HashSet<_>, _) = (old.lines().collect(), without_passwords(new));
    let mark = |(line, shown)| {
        if line == shown || known.contains(line) { format!("{shown}\n") } else { format!("{shown} # new\n") }
    };
    (without_passwords(old), new.lines().zip(hidden.lines()).map(mark).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_changes_differs_and_is_not_shown() {
        let with = |secret: &str| format!("- name: VAULT_TOKEN\n  value: {secret}\n");
        assert_eq!(redacted(&with("a"), &with("a")), (with("***"), with("***")));
        assert_eq!(redacted(&with("a"), &with("b")), (with("***"), with("*** # new")));
    }
}
