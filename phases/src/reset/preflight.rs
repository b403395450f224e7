//! Makes sure that the operator means it.

use anyhow::Result;

use super::{Reset, etcd};
use crate::preflight::{Checks, confirm, machine};
use crate::runner::{Flag, Step};

pub async fn run(reset: &Reset, step: &Step) -> Result<()> {
    let mut checks = Checks::new(step, &reset.configuration.ignore_preflight_errors);
    machine::privileges(&mut checks);
    checks.conclude()?;
    etcd::spare_quorum(reset).await?;
    if reset.configuration.force {
        return Ok(());
    }
    let question = "This deletes the node's pods, certificates and etcd data. Go on?";
    confirm(&reset.environment, step, question, "reset", Flag::Force).await
}
