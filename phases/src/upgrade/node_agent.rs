//! Moves the node's agent to the new configuration, version and binary. Its pods keep running.

use anyhow::Result;
use nodectl_cluster::paths::{KUBELET_CONFIG, KUBELET_FLAGS, KUBELET_INSTANCE_CONFIG, NODE_RECORD};
use nodectl_cluster::record::NodeAgent;
use nodectl_host::backup::Backup;
use nodectl_host::durable::PRIVATE;
use nodectl_host::services;

use super::swap::after_roll_back;
use super::{Found, Upgrade};
use crate::runner::Step;
use crate::setup::Setup;
use crate::setup::agent::{self, Instructions};

const INSTRUCTIONS: [&str; 3] = [KUBELET_CONFIG, KUBELET_INSTANCE_CONFIG, KUBELET_FLAGS];

pub async fn run(upgrade: &Upgrade, step: &Step) -> Result<()> {
    let Found { setup, stored, .. } = upgrade.cluster(step).await?;
    let (environment, files) = (&upgrade.environment, &upgrade.environment.files);
    let instructions = Instructions::new(setup, &stored.kubelet, step).await?;
    let mut before = Vec::new();
    for path in INSTRUCTIONS.into_iter().chain([NODE_RECORD]) {
        before.extend(files.read(path)?.map(|content| (path, content)));
    }
    if instructions.differ_from(files)? {
        let save = async {
            let path = Backup::of(INSTRUCTIONS)?.finish("kubelet")?;
            step.notice(format!("the node agent's configuration is saved in {}", path.display()));
            Ok(())
        };
        environment.act(step, "save the node agent's configuration", save).await?;
    }
    instructions.write(files, step)?;
    // A node that kubeadm set up has its kubelet alone, and stays that way.
    if upgrade.local.record.is_none() {
        return Ok(());
    }
    setup.remember(step).await?;
    let Err(cause) = environment.act(step, "restart the node agent", restart(setup, step)).await else { return Ok(()) };

    before.into_iter().try_for_each(|(path, content)| files.write(path, content, PRIVATE).map(drop))?;
    let recovered = "the agent is back on its earlier configuration, and healthy again";
    Err(after_roll_back(&cause, restart(setup, step).await, recovered).into())
}

/// Always, since a binary that was replaced under its old name leaves no other trace.
async fn restart(setup: &Setup, step: &Step) -> Result<()> {
    let is_beside_kubelet = setup.choices.agent == NodeAgent::Kubelet;
    services::start_agent(is_beside_kubelet).await?;
    services::restart_agent().await?;
    step.note("the agent is restarted");
    if is_beside_kubelet { Ok(()) } else { agent::wait_until_healthy(setup, step).await }
}
