//! Moves the node's agent to the new configuration, version and binary. Its pods keep running.

use anyhow::Result;

use super::{Found, Upgrade};
use crate::converge::agent;
use crate::runner::Step;
use crate::setup::agent::Instructions;

/// It always restarts, since a binary that was replaced under its old name leaves no other trace. The stock kubelet
/// does not, as it must be upgraded first.
pub async fn run(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let Found { setup, stored, .. } = upgrade.cluster(step).await?;
    let instructions = Instructions::new(setup, &stored.kubelet, step).await?;
    instructions.warn(step);
    let mut files = Vec::from(instructions.files);
    if upgrade.local.record.is_some() {
        files.push(setup.record(step).await?);
    }
    agent::replace(setup, &files, async || agent::restart_own(setup, step).await, step).await
}
