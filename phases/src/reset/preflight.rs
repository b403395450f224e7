//! Makes sure that the operator means it.

use std::io;

use anyhow::Result;
use nodectl_cluster::fault::Fault;

use super::Reset;
use crate::preflight::{Checks, machine};
use crate::runner::Step;

pub async fn run(reset: &Reset, step: &Step) -> Result<()> {
    let mut checks = Checks::new(step, &reset.configuration.ignore_preflight_errors);
    machine::privileges(&mut checks);
    checks.conclude()?;
    if reset.configuration.force {
        return Ok(());
    }
    let confirm = async {
        step.ask("This deletes the node's pods, certificates and etcd data. Go on? [y/N]");
        let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose()).await??.unwrap_or_default();
        if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            return Err(Fault::new("the reset was not confirmed, and nothing has changed")
                .help("--force does not ask")
                .into());
        }
        Ok(())
    };
    reset.environment.act(step, "ask before going on", confirm).await
}
