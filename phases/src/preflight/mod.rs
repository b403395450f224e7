//! Checks before anything changes, under kubeadm's names for them. All that fail are told together.

pub mod external_etcd;
pub mod firewall;
pub mod kernel;
pub mod kubelet;
pub mod machine;
pub mod manifests;
pub mod node;
pub mod ranges;
pub mod runtime;

use std::io::{self, BufRead, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::fault::{Fault, Faults};

use crate::environment::Environment;
use crate::runner::{Flag, Step};

/// How long a host that is unfit anyway waits for what would only add to its list of faults.
pub const BRIEFLY: Duration = Duration::from_secs(3);
const LONGEST_ANSWER: u64 = 1024;

pub struct Checks<'a> {
    step: &'a Step,
    ignored: &'a [String],
    failed: Vec<(String, Fault)>,
    refused: Vec<Fault>,
    /// `join` checks some things twice: before it knows the cluster, and after.
    told: Vec<Fault>,
}

impl<'a> Checks<'a> {
    /// The failures of `ignored` are only warnings. It may name `all`.
    pub fn new(step: &'a Step, ignored: &'a [String]) -> Self {
        Self { step, ignored, failed: Vec::new(), refused: Vec::new(), told: Vec::new() }
    }

    pub fn step(&self) -> &'a Step {
        self.step
    }

    /// Notes a failure that stops the command.
    pub fn fail(&mut self, name: &str, fault: Fault) {
        if self.told.contains(&fault) {
            return;
        }
        self.told.push(fault.clone());
        if is_ignored(self.ignored, name) {
            self.warn(name, fault);
        } else {
            self.failed.push((name.into(), fault.about(name)));
        }
    }

    /// The same, but ignoring `all` does not pass it.
    pub fn fail_unless_named(&mut self, name: &str, fault: Fault) {
        if is_named(self.ignored, name) {
            self.warn(name, fault);
        } else {
            self.failed.push((name.into(), fault.about(name)));
        }
    }

    /// Notes a failure that cannot be ignored, since going on could never work.
    pub fn refuse(&mut self, name: &str, fault: Fault) {
        self.refused.push(fault.about(name));
    }

    pub fn warn(&self, name: &str, fault: Fault) {
        self.step.warn(fault.about(name));
    }

    pub fn suspect(&self, faults: impl IntoIterator<Item = Fault>) {
        faults.into_iter().for_each(|fault| self.step.suspect(fault));
    }

    /// Notes a fault that belongs to no check of preflight.
    pub fn find(&mut self, fault: Fault) {
        if !self.refused.contains(&fault) {
            self.refused.push(fault);
        }
    }

    /// The failures so far, for one who only looks.
    pub fn into_faults(self) -> Vec<Fault> {
        self.failed.into_iter().map(|(_, fault)| fault).chain(self.refused).collect()
    }

    pub fn has_failed(&self) -> bool {
        !self.failed.is_empty() || !self.refused.is_empty()
    }

    /// Ends the checks here if any has failed.
    pub fn conclude(&mut self) -> Result<(), Faults> {
        let (mut names, mut faults): (Vec<_>, Vec<_>) = std::mem::take(&mut self.failed).into_iter().unzip();
        if faults.is_empty() || !self.refused.is_empty() {
            faults.append(&mut self.refused);
            return Faults(faults).into_result();
        }
        names.dedup();
        let count =
            if faults.len() == 1 { "a preflight check".into() } else { format!("{} preflight checks", faults.len()) };
        let help = format!("where you know better, pass --ignore-preflight-errors={}", names.join(","));
        faults.push(Fault::new(format!("{count} failed")).help(help));
        Err(Faults(faults))
    }
}

pub fn is_ignored(ignored: &[String], name: &str) -> bool {
    is_named(ignored, name) || is_named(ignored, "all")
}

/// For a check that guards data: scripts pass `all` as a matter of course.
pub fn is_named(ignored: &[String], name: &str) -> bool {
    ignored.iter().any(|ignored| ignored.eq_ignore_ascii_case(name))
}

/// Fails unless the operator says yes to `question`. `flag` is the one that spares them the `deed`'s question.
pub async fn confirm(environment: &Environment, step: &Step, question: &str, deed: &str, flag: Flag) -> Result<()> {
    let ask = async {
        step.ask(format!("{question} [y/N]"));
        let read = || io::stdin().lock().take(LONGEST_ANSWER).lines().next().transpose();
        let answer = tokio::task::spawn_blocking(read).await??.unwrap_or_default();
        if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            return Ok(());
        }
        let fault = Fault::new(format!("the {deed} was not confirmed, and has not begun"));
        Err(fault.help(format!("answer y, or pass {flag} to skip the question")).into())
    };
    environment.act(step, "ask before going on", ask).await
}

/// The name of a check on a path, such as `DirAvailable--var-lib-etcd`.
pub fn named_after(check: &str, path: impl AsRef<Path>) -> String {
    format!("{check}-{}", path.as_ref().to_string_lossy().replace('/', "-"))
}
