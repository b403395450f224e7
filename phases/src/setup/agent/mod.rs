//! The phase that configures and starts the node's agent: nodectl's own, or the stock kubelet.

mod extra_flags;
mod in_force;

use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::config::Arguments;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::kubelet::{self, Finding, Flags, HostDemands, Settings, Severity, flags_file};
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::{node_setup, paths, yaml};
use nodectl_host::control_plane::ControlPlane;
use nodectl_host::durable::{PRIVATE, PUBLIC};
use nodectl_host::files::Files;
use nodectl_host::kubelet_files;
use nodectl_host::machine::displacement;
use nodectl_host::runtime::Runtime;
use nodectl_host::services::{self, KubeletState};
use serde_json::Value;
use tokio::time::sleep;

pub use self::extra_flags::ExtraFlags;
use self::in_force::{health_address, port_in, with_drop_ins};
pub use self::in_force::{health_url, written_flags, written_port};
pub(crate) use self::in_force::{pod_logs_dir, written_dns};
use super::Setup;
use crate::converge::agent::AgentFile;
use crate::preflight::{kernel, runtime};
use crate::runner::Step;
use crate::waiting::until_well;

pub const DEFAULT_PORT: u16 = 10250;

/// What this node's agent will be told.
pub struct Instructions {
    /// The KubeletConfiguration with its drop-ins, and with what flags say of its fields.
    in_force: Value,
    pub files: [AgentFile; 3],
    warnings: Vec<Fault>,
}

impl Instructions {
    /// Fails where the agent would refuse to start on them.
    pub async fn new(setup: &Setup, shared: &Value, step: &Step) -> Result<Self> {
        let (plan, choices) = (&setup.plan, &setup.choices);
        let configuration = node_setup::node_configuration(plan, shared, &setup.patches)?;
        let written = node_setup::flags(plan, setup.release(step).await?, choices.role, choices.agent);
        let extra = ExtraFlags::read(&setup.environment.files)?;
        extra.refuse_other_name(&plan.name)?;
        extra.refuse_other_socket(&plan.runtime_socket())?;
        let flags = Arguments([written.0.clone(), extra.flags.0.clone()].concat());
        let (parsed, _) = Flags::parse(&flags.pairs());
        let amended = with_drop_ins(&setup.environment.files, configuration.clone(), &parsed)?;
        let findings = match choices.agent {
            NodeAgent::Embedded => kubelet::review(&amended, &flags.pairs()),
            NodeAgent::Kubelet => kubelet::check(&amended),
        };
        if choices.agent == NodeAgent::Embedded && setup.environment.is_this_machine() {
            kubelet_files::credential_providers(&setup.environment.files, &parsed)?;
        }
        let already_told = kubelet::check(shared);
        let faults = |severity| {
            let is_news = |finding: &&Finding| severity == Severity::Error || !already_told.contains(finding);
            let found = findings.iter().filter(|finding| finding.severity == severity).filter(is_news);
            let placed = |finding: &Finding| match finding.field.strip_prefix("--").and_then(|it| extra.flags.get(it)) {
                Some(_) => Fault::new(finding.to_string()).at(extra.path),
                None => Fault::new(finding.to_string()),
            };
            found.map(placed).collect()
        };
        Faults(faults(Severity::Error)).into_result()?;
        let warnings = faults(Severity::Warning);
        let files = [
            AgentFile::new(paths::KUBELET_FLAGS, flags_file::render(&written.pairs())?, PUBLIC),
            AgentFile::new(
                paths::KUBELET_INSTANCE_CONFIG,
                yaml::to_string(&node_setup::instance_configuration(plan))?,
                PUBLIC,
            ),
            AgentFile::new(paths::KUBELET_CONFIG, yaml::to_string(&configuration)?, PRIVATE),
        ];
        Ok(Self { in_force: parsed.overlay(&amended), files, warnings })
    }

    /// Tells of what the agent will not honour.
    pub fn warn(&self, step: &Step) {
        self.warnings.iter().cloned().for_each(|warning| step.warn(warning));
    }

    /// Says whether any file has changed.
    pub fn write(&self, files: &Files, step: &Step) -> Result<bool> {
        self.warn(step);
        files.make_directory(paths::KUBELET_DIR, 0o700)?;
        files.make_directory(paths::MANIFESTS_DIR, 0o700)?;
        let mut has_changed = false;
        for file in &self.files {
            let is_written = file.write(files)?;
            step.note(format!("{} {}", if is_written { "writing" } else { "keeping" }, file.path.display()));
            has_changed |= is_written;
        }
        if has_changed {
            // Were the restarted agent to fall back, it would look healthy without having taken these.
            files.remove(paths::LAST_KNOWN_GOOD)?;
        }
        Ok(has_changed)
    }

    /// A field of the KubeletConfiguration, or its flag. Null if neither is set.
    pub fn setting(&self, field: &str) -> &Value {
        &self.in_force[field]
    }

    pub fn demands(&self) -> Option<HostDemands> {
        Some(Settings::parse(&self.in_force).ok()?.demands)
    }

    pub fn ports(&self) -> impl Iterator<Item = u16> {
        let others = [health_address(&self.in_force).map(|it| it.port()), port_in(&self.in_force, "readOnlyPort")];
        [self.port()].into_iter().chain(others.into_iter().flatten())
    }

    /// The port of the node's API.
    pub fn port(&self) -> u16 {
        port_in(&self.in_force, "port").unwrap_or(DEFAULT_PORT)
    }
}

/// `has_new_credentials` says that an agent which already runs must look at its kubeconfigs again.
pub async fn start(setup: &Setup, shared: &Value, has_new_credentials: bool, step: &Step) -> Result<()> {
    let (environment, choices) = (&setup.environment, &setup.choices);
    let instructions = Instructions::new(setup, shared, step).await?;
    if choices.agent == NodeAgent::Embedded && environment.is_this_machine() {
        // Before its configuration exists, or it would wake.
        environment.act(step, "mask an idle kubelet.service", sideline_kubelet(step)).await?;
    }

    let files = &environment.files;
    let before = files.read(paths::NODE_RECORD)?;
    setup.remember(step).await?;
    let was_displaced = files.remove(displacement::NOTE)?;
    let was_unproven = files.remove(paths::AGENT_UNDO)?;
    let has_changed = instructions.write(files, step)?
        || was_unproven
        || has_new_credentials
        || was_displaced
        || files.read(paths::NODE_RECORD)? != before;
    let socket = setup.plan.runtime_socket();
    if environment.is_this_machine() {
        kernel::prepare(environment, setup.plan.cluster.networking.families(), &socket, step).await?;
    }
    let start = async {
        runtime::start(environment, &socket, step).await?;
        // What made a component crash may have been mended outside its manifest, and its back-off lasts minutes.
        let plane = ControlPlane { runtime: Runtime::connect(&socket.to_string())?, node: setup.plan.name.clone() };
        let had_crashes = before.is_some() && plane.forget_crashes().await.unwrap_or(false);
        launch(choices.agent, has_changed || had_crashes, step).await
    };
    environment.act(step, "start the node agent", start).await
}

pub async fn sideline_kubelet(step: &Step) -> Result<()> {
    match services::kubelet_state().await? {
        KubeletState::Absent | KubeletState::Masked => {}
        KubeletState::Idle => {
            services::mask_kubelet().await?;
            step.notice(
                "the idle kubelet.service is masked, so that it does not run beside the agent; `reset` undoes that",
            );
        }
        KubeletState::Working => {
            let help = "two agents would fight over the same pods: stop it, or pass --node-agent=kubelet; a node that has joined changes over with `nodectl agent switch embedded`";
            return Err(Fault::new("kubelet.service is at work on this host").help(help).into());
        }
    }
    Ok(())
}

pub async fn launch(agent: NodeAgent, has_changed: bool, step: &Step) -> Result<()> {
    let is_beside_kubelet = agent == NodeAgent::Kubelet;
    if has_changed {
        services::start_agent_afresh(is_beside_kubelet).await?;
    } else {
        services::start_agent(is_beside_kubelet).await?;
    }
    if is_beside_kubelet && (has_changed || services::kubelet_state().await? != KubeletState::Working) {
        services::unmask_kubelet().await?;
        services::restart_kubelet().await?;
    }
    step.note(if is_beside_kubelet { "the kubelet is started" } else { "the agent is started" });
    Ok(())
}

pub async fn wait_until_healthy(setup: &Setup, step: &Step) -> Result<()> {
    let Some(url) = health_url(&setup.environment.files)? else { return Ok(()) };
    let (limit, agent) = (setup.timeouts.kubelet_health_check, setup.choices.agent);
    let waiting = format!("waiting for the node agent at {url}");
    let message = tokio::select! {
        outcome = step.during(&waiting, until_well(&url, limit)) => match outcome? {
            Ok(()) => return Ok(()),
            Err(why) => format!("the node agent is not healthy after {limit}: {why}"),
        },
        () = keeps_exiting(agent) => "the node agent keeps exiting".into(),
    };
    Err(blame(agent, message).await.into())
}

/// Ends once the agent has exited, and has then had the time to come up.
async fn keeps_exiting(agent: NodeAgent) {
    let mark = async || {
        sleep(Duration::from_secs(1)).await;
        services::exit_mark(agent).await
    };
    let before = mark().await;
    while mark().await <= before {}
    sleep(Duration::from_secs(5)).await;
}

/// A fault that the agent's log may explain.
pub async fn blame(agent: NodeAgent, message: String) -> Fault {
    match agent {
        NodeAgent::Embedded => Fault::new(message)
            .evidence(services::agent_log_tail(8).await)
            .help("mend what the agent's log says, and run the same command again"),
        NodeAgent::Kubelet => Fault::new(message)
            .evidence(services::kubelet_log_tail(3).await)
            .help("`journalctl -u kubelet` may say more"),
    }
}
