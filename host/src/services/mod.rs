//! The programs that must keep running on a node: the agent, containerd and, on some nodes, the stock kubelet.
//!
//! systemd runs them where it is PID 1. Elsewhere each runs detached, under `nodectl supervise`.

mod detached;
mod kubelet;
mod supervisor;
mod systemd;
mod unit_file;

use std::env;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nodectl_cluster::record::NodeAgent;

pub use kubelet::{KubeletState, kubelet_state, mask_kubelet, restart_kubelet, stop_kubelet, unmask_kubelet};
pub use supervisor::supervise;

use self::kubelet::KUBELET;
use crate::programs;

const AGENT: &str = "nodectl-agent";
/// Not `containerd`, which would shadow the unit of a package that is installed later.
const OWN_CONTAINERD: &str = "nodectl-containerd";
const PACKAGED_CONTAINERD: &str = "containerd";

/// A program to keep running.
struct Service {
    name: &'static str,
    description: &'static str,
    program: PathBuf,
    arguments: Vec<&'static str>,
    /// Lines for the `[Unit]` section.
    ordering: &'static str,
    /// Lines for the `[Service]` section.
    settings: &'static str,
}

impl Service {
    fn agent(program: PathBuf, beside_kubelet: bool) -> Self {
        Self {
            name: AGENT,
            description: "Kubernetes node agent (nodectl)",
            program,
            arguments: if beside_kubelet { vec!["agent", "--beside-kubelet"] } else { vec!["agent"] },
            ordering: "Wants=network-online.target\n\
                       After=network-online.target containerd.service nodectl-containerd.service\n",
            // So that `journalctl -u kubelet` and `-t kubelet` show the log of what runs the pods.
            settings: match beside_kubelet {
                true => "",
                false => "SyslogIdentifier=kubelet\nLogExtraFields=OBJECT_SYSTEMD_UNIT=kubelet.service\n",
            },
        }
    }

    fn containerd(program: PathBuf) -> Self {
        Self {
            name: OWN_CONTAINERD,
            description: "containerd (started by nodectl)",
            program,
            arguments: Vec::new(),
            ordering: "After=network.target local-fs.target\n",
            // Containers must outlive their daemon, and their cgroups are not systemd's to rearrange.
            settings: "Delegate=yes\nKillMode=process\nTasksMax=infinity\nOOMScoreAdjust=-999\n",
        }
    }

    fn command(&self) -> Vec<OsString> {
        std::iter::once(self.program.clone().into()).chain(self.arguments.iter().map(OsString::from)).collect()
    }

    /// Says whether it had to: one that runs with the same command is left alone.
    async fn start(&self) -> Result<bool> {
        let started = if systemd::is_init() { systemd::install(self).await } else { detached::start(self).await };
        started.with_context(|| format!("cannot start {}", self.name))
    }
}

/// Makes this executable run as the node's agent. An agent that already runs with the same command is left alone.
pub async fn start_agent(beside_kubelet: bool) -> Result<()> {
    Service::agent(own_executable()?, beside_kubelet).start().await.map(drop)
}

/// The same, but an agent that runs is restarted in any case.
pub async fn start_agent_afresh(beside_kubelet: bool) -> Result<()> {
    restart_agent_from(&own_executable()?, beside_kubelet).await
}

/// Restarts the agent with the command that it has. Pods keep running.
pub async fn restart_agent() -> Result<()> {
    let restarted = if systemd::is_init() { systemd::restart(AGENT).await } else { detached::restart(AGENT).await };
    restarted.with_context(|| format!("cannot restart {AGENT}"))
}

/// The same from another executable, which it then keeps.
pub async fn restart_agent_from(program: &Path, beside_kubelet: bool) -> Result<()> {
    if Service::agent(program.into(), beside_kubelet).start().await? { Ok(()) } else { restart_agent().await }
}

/// Whether the agent's service is up, which it also is in the pause before a restart.
pub async fn agent_is_running() -> bool {
    if systemd::is_init() {
        systemd::status(AGENT).await.is_ok_and(|status| status.is_up())
    } else {
        supervisor::find(AGENT).is_ok_and(|supervisor| supervisor.is_some())
    }
}

/// The agent's last words, as evidence for an error message. A log that cannot be read has none.
pub async fn agent_log_tail(lines: usize) -> Vec<String> {
    log_tail(AGENT, lines).await
}

/// The same for containerd, where it is a service or nodectl has started it.
pub async fn containerd_log_tail(lines: usize) -> Vec<String> {
    let own = log_tail(OWN_CONTAINERD, lines).await;
    if own.is_empty() { log_tail(PACKAGED_CONTAINERD, lines).await } else { own }
}

pub async fn kubelet_log_tail(lines: usize) -> Vec<String> {
    log_tail(KUBELET, lines).await
}

/// A number that rises when the program that runs the node's pods exits with an error.
pub async fn exit_mark(agent: NodeAgent) -> u64 {
    if systemd::is_init() {
        let unit = if agent == NodeAgent::Kubelet { KUBELET } else { AGENT };
        return systemd::status(unit).await.map_or(0, |status| status.restarts());
    }
    let has_failed = agent_log_tail(4).await.iter().any(|line| line.starts_with("error: "));
    supervisor::log_path(AGENT).metadata().ok().filter(|_| has_failed).map_or(0, |log| log.len())
}

async fn log_tail(name: &str, lines: usize) -> Vec<String> {
    let log = if systemd::is_init() { systemd::journal(name, lines).await } else { detached::end_of_log(name) };
    last_lines(&log.unwrap_or_default(), lines)
}

/// Stops the agent for good. Pods and containerd keep running.
pub async fn remove_agent() -> Result<()> {
    let removed = if systemd::is_init() { systemd::uninstall(AGENT).await } else { detached::stop(AGENT).await };
    removed.with_context(|| format!("cannot remove {AGENT}"))
}

pub fn is_systemd() -> bool {
    systemd::is_init()
}

pub async fn has_containerd_unit() -> Result<bool> {
    Ok(systemd::is_init() && systemd::status(PACKAGED_CONTAINERD).await?.exists())
}

/// Starts this host's containerd, and says whether there is one. Its socket may take a moment more to answer.
pub async fn start_containerd() -> Result<bool> {
    if has_containerd_unit().await? {
        systemd::enable_and_start(PACKAGED_CONTAINERD).await.context("cannot start containerd")?;
        return Ok(true);
    }
    let Some(program) = programs::find("containerd") else {
        return Ok(false);
    };
    Service::containerd(program).start().await?;
    Ok(true)
}

/// Has a containerd.service that somebody started by hand start at boot too. Red Hat's packages leave it disabled.
pub async fn enable_containerd() -> Result<()> {
    if systemd::is_init() && systemd::status(PACKAGED_CONTAINERD).await?.runs_only_until_reboot() {
        systemd::enable_and_start(PACKAGED_CONTAINERD).await?;
    }
    Ok(())
}

/// This executable or a directory above it, if anyone but root may change it.
pub fn exposed_part_of_executable() -> Option<PathBuf> {
    let is_exposed = |path: &&Path| {
        path.metadata().is_ok_and(|found| {
            let write_for_others = if found.gid() == 0 { 0o002 } else { 0o022 };
            found.uid() != 0 || found.mode() & write_for_others != 0
        })
    };
    own_executable().ok()?.ancestors().find(is_exposed).map(PathBuf::from)
}

fn own_executable() -> Result<PathBuf> {
    env::current_exe().context("cannot tell where nodectl's own executable is")
}

fn last_lines(text: &str, count: usize) -> Vec<String> {
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].iter().map(ToString::to_string).collect()
}
