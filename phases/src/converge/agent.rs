//! Moves the node's agent to other files, and back if it is not healthy on them. Its pods keep running.

use std::path::{Path, PathBuf};

use anyhow::Result;
use k8s_openapi::ByteString;
use nodectl_cluster::kubelet::flags_file;
use nodectl_cluster::paths::{AGENT_UNDO, KUBELET_CONFIG, KUBELET_FLAGS, KUBELET_INSTANCE_CONFIG, LAST_KNOWN_GOOD};
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::settings::Change;
use nodectl_cluster::upgrade::AgentUndo;
use nodectl_cluster::yaml;
use nodectl_host::backup::Backup;
use nodectl_host::durable::PRIVATE;
use nodectl_host::files::Files;
use nodectl_host::services;
use serde_json::{Value, json};

use super::swap::after_roll_back;
use crate::runner::Step;
use crate::setup::{Setup, agent};

const CONFIGURATION: [&str; 3] = [KUBELET_CONFIG, KUBELET_INSTANCE_CONFIG, KUBELET_FLAGS];

#[derive(Clone)]
pub struct AgentFile {
    pub path: PathBuf,
    pub text: String,
    mode: u32,
}

impl AgentFile {
    pub fn new(path: &str, text: String, mode: u32) -> Self {
        Self { path: path.into(), text, mode }
    }

    /// How its settings differ from those on disk, however that file is laid out.
    pub fn changes(&self, files: &Files) -> Result<Vec<Change>> {
        let settings = |bytes: &[u8]| match self.path.to_str() {
            Some(KUBELET_CONFIG) => yaml::from_bytes::<Value>(bytes).unwrap_or_default(),
            Some(KUBELET_FLAGS) => {
                let flags = yaml::decode(bytes).and_then(|text| flags_file::parse(&text)).unwrap_or_default();
                json!({"kubeletExtraArgs": Value::from_iter(flags.iter().map(|it| json!({"name": it.0, "value": it.1})))})
            }
            _ => Value::Null,
        };
        Ok(Change::between(&settings(&files.read(&self.path)?.unwrap_or_default()), &settings(self.text.as_bytes())))
    }

    fn differs(&self, files: &Files) -> Result<bool> {
        Ok(files.read(&self.path)?.as_deref() != Some(self.text.as_bytes()))
    }

    /// Says whether it has changed.
    pub fn write(&self, files: &Files) -> Result<bool> {
        files.write(&self.path, &self.text, self.mode)
    }
}

/// Whether a run was stopped before it saw the agent healthy.
pub fn is_unproven(files: &Files) -> bool {
    files.exists(AGENT_UNDO)
}

/// The way back is written down first, and is that of an interrupted run if there was one.
pub async fn replace(
    setup: &Setup,
    new: &[AgentFile],
    restart: impl AsyncFn() -> Result<()>,
    step: &Step,
) -> Result<()> {
    let (environment, files) = (&setup.environment, &setup.environment.files);
    let undo = files.read(AGENT_UNDO)?.map(|bytes| AgentUndo::from_json(&bytes)).transpose();
    let (mut undo, mut is_configured_anew) = (undo.map_err(|fault| fault.at(AGENT_UNDO))?.unwrap_or_default(), false);
    for file in new {
        undo.files.entry(file.path.clone()).or_insert(files.read(&file.path)?.map(ByteString));
        is_configured_anew |= CONFIGURATION.map(Path::new).contains(&&*file.path) && file.differs(files)?;
    }
    if is_configured_anew {
        let save = async {
            let path = Backup::of(CONFIGURATION)?.finish("kubelet")?;
            step.notice(format!("the node agent's configuration is saved in {}", path.display()));
            Ok(())
        };
        environment.act(step, "save the node agent's configuration", save).await?;
    }
    files.write(AGENT_UNDO, undo.to_json(), PRIVATE)?;
    for file in new {
        step.note(format!("{} {}", if file.write(files)? { "writing" } else { "keeping" }, file.path.display()));
    }
    if is_configured_anew {
        // Were the restarted agent to fall back, it would look healthy without having taken these.
        files.remove(LAST_KNOWN_GOOD)?;
    }
    let Err(cause) = environment.act(step, "restart the node agent", restart()).await else {
        return files.remove(AGENT_UNDO).map(drop);
    };

    for (path, content) in &undo.files {
        match content {
            Some(content) => files.write(path, &content.0, PRIVATE)?,
            None => files.remove(path)?,
        };
    }
    let outcome = restart().await;
    files.remove(AGENT_UNDO)?;
    Err(after_roll_back(&cause, outcome, "the agent is back on its earlier configuration, and healthy again").into())
}

/// Restarts nodectl's agent and the stock kubelet, whichever the node has.
pub async fn restart(setup: &Setup, step: &Step) -> Result<()> {
    restart_own(setup, step).await?;
    if setup.choices.agent == NodeAgent::Kubelet {
        services::restart_kubelet().await?;
        step.note("the kubelet is restarted");
        agent::wait_until_healthy(setup, step).await?;
    }
    Ok(())
}

/// A node that kubeadm set up has its kubelet alone, and stays that way.
pub async fn restart_own(setup: &Setup, step: &Step) -> Result<()> {
    let Some(record) = setup.environment.record()? else { return Ok(()) };
    let is_beside_kubelet = record.node_agent == NodeAgent::Kubelet;
    if !is_beside_kubelet {
        // After a switch that was cut short, the kubelet would answer in the agent's place.
        agent::sideline_kubelet(step).await?;
    }
    services::start_agent_afresh(is_beside_kubelet).await?;
    step.note("the agent is restarted");
    if is_beside_kubelet { Ok(()) } else { agent::wait_until_healthy(setup, step).await }
}
