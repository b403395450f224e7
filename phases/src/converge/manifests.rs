//! A static pod that is not as it should be.

use std::collections::HashSet;

use anyhow::Result;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::pki::Issued;
use nodectl_cluster::redaction::without_passwords;
use similar::TextDiff;

pub struct Replacement {
    pub component: Component,
    pub old: Option<Manifest>,
    pub new: Manifest,
    pub text: String,
    /// The certificates that are renewed with it, and go back with it.
    pub renewals: Vec<Issued>,
}

impl Replacement {
    /// None where `text` describes the same pod as `old`.
    pub fn of(component: Component, old: Option<Manifest>, text: String) -> Result<Option<Self>> {
        let new = Manifest::parse(text.as_bytes())?;
        let differs = old.as_ref().map(Manifest::to_yaml).transpose()? != Some(new.to_yaml()?);
        Ok(differs.then_some(Self { component, old, new, text, renewals: Vec::new() }))
    }

    /// The flags, variables, mounts and containers that the new pod lacks or has otherwise.
    pub fn losses(&self) -> Vec<String> {
        self.old.as_ref().map(|old| old.lost_in(&self.new)).unwrap_or_default()
    }

    /// A unified diff. Both sides are laid out alike, so that only what would differ in the pod shows.
    pub fn diff(&self, context_lines: usize) -> Result<String> {
        let old = self.old.as_ref().map(Manifest::to_yaml).transpose()?.unwrap_or_default();
        let (old, new) = redacted(&old, &self.new.to_yaml()?);
        let (diff, radius) = (TextDiff::from_lines(&old, &new), context_lines.min(old.len() + new.len()));
        Ok(diff
            .unified_diff()
            .context_radius(radius)
            .header(&self.component.manifest_path(), "new manifest")
            .to_string())
    }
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
