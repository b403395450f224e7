//! What `apply` is to do, in order. It follows from what the hosts have said, and touches none of them.

mod course;
mod stages;
#[cfg(test)]
mod tests;
mod unlisted;

use std::collections::BTreeMap;
use std::fmt;

use nodectl_cluster::config::{HostRole, SshDestination};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::version::KubernetesVersion;
use nodectl_phases::settings::Preview;
use serde_json::{Value, json};

pub(crate) use self::course::{Course, Machine, Seen, candidates};

#[derive(Debug, Default)]
pub struct Plan {
    pub stages: Vec<Stage>,
    /// Whether more may be due that shows only once this is done.
    pub is_partial: bool,
    pub warnings: Vec<Fault>,
}

/// Its lanes run at once, and the tasks of a lane in turn.
#[derive(Debug)]
pub struct Stage(pub Vec<Vec<Task>>);

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub node: String,
    /// None for a machine that is gone.
    pub ssh: Option<SshDestination>,
    pub action: Action,
    /// What it changes, for the operator.
    pub details: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    InstallNodectl,
    /// A new host gets its runtime and images while it would otherwise wait.
    Prepare,
    LoadBundle,
    Snapshot,
    Init(KubernetesVersion),
    Join(HostRole),
    ChangeFlags,
    SwitchAgent(NodeAgent),
    /// With the file, it stores the settings too.
    ApplySettings {
        has_file: bool,
    },
    /// The one that leads runs `upgrade apply`.
    Upgrade {
        version: KubernetesVersion,
        leads: bool,
    },
    RestartKubelet {
        version: KubernetesVersion,
        drains: bool,
    },
    Uncordon,
    /// Sets labels and taints, and records the listing.
    Mark,
    /// Only records it, and on a control plane the file.
    Record,
    Remove {
        drains: bool,
        resets: bool,
    },
    Reset,
}

/// What the hosts have answered about a [`Course`].
#[derive(Default)]
pub(crate) struct Findings {
    /// By a member's place in the file.
    pub previews: BTreeMap<usize, Preview>,
    /// By the name of a node that is to be removed: how its host was reached, or why not.
    pub leaving: BTreeMap<String, Result<Leaving, Fault>>,
}

pub(crate) struct Leaving {
    pub ssh: SshDestination,
    /// Not once it has been reset, or has become another node.
    pub is_still_the_node: bool,
}

impl Plan {
    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.stages.iter().flat_map(Stage::tasks)
    }

    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// A line for each host and step. Those under one number run at once.
    pub fn describe(&self) -> String {
        if self.is_empty() {
            return "The cluster is as the file says. There is nothing to change.".into();
        }
        let (mut lines, width) = (Vec::new(), self.tasks().map(|task| task.title().len()).max().unwrap_or_default());
        for (stage, number) in self.stages.iter().zip(1..) {
            for (index, task) in stage.tasks().enumerate() {
                let number = if index == 0 { format!("{number}.") } else { String::new() };
                lines.push(format!("{number:>3} {:width$}  {}", task.title(), task.action));
                lines.extend(task.details.iter().map(|detail| format!("        {detail}")));
            }
        }
        lines
            .extend(self.is_partial.then(|| "Then the hosts are asked again, and whatever is left is planned.".into()));
        lines.join("\n")
    }

    pub fn steps(&self) -> Vec<Value> {
        let step = |number: usize, Task { node, ssh, action, details }: &Task| json!({"stage": number, "node": node, "ssh": ssh, "action": action.name(), "summary": action.to_string(), "details": details});
        self.stages
            .iter()
            .zip(1..)
            .flat_map(|(stage, number)| stage.tasks().map(move |task| step(number, task)))
            .collect()
    }

    fn push(&mut self, lanes: impl IntoIterator<Item = Vec<Task>>) {
        let lanes: Vec<_> = lanes.into_iter().filter(|lane| !lane.is_empty()).collect();
        self.stages.extend((!lanes.is_empty()).then_some(Stage(lanes)));
    }
}

impl Stage {
    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.0.iter().flatten()
    }
}

impl Task {
    fn title(&self) -> String {
        self.ssh.as_ref().map_or(self.node.clone(), |ssh| format!("{} ({ssh})", self.node))
    }
}

impl Action {
    /// Whether something may restart for it on a node that runs.
    pub(crate) fn may_restart(&self) -> bool {
        use Action::{ApplySettings, ChangeFlags, InstallNodectl, RestartKubelet, SwitchAgent, Upgrade};
        matches!(
            self,
            InstallNodectl
                | ChangeFlags
                | SwitchAgent(_)
                | ApplySettings { .. }
                | Upgrade { .. }
                | RestartKubelet { .. }
        )
    }

    /// For programs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::InstallNodectl => "install-nodectl",
            Self::Prepare => "prepare",
            Self::LoadBundle => "load-bundle",
            Self::Snapshot => "snapshot",
            Self::Init(_) => "init",
            Self::Join(_) => "join",
            Self::ChangeFlags => "change-flags",
            Self::SwitchAgent(_) => "switch-agent",
            Self::ApplySettings { .. } => "apply-settings",
            Self::Upgrade { .. } => "upgrade",
            Self::RestartKubelet { .. } => "restart-kubelet",
            Self::Uncordon => "uncordon",
            Self::Mark => "mark",
            Self::Record => "record",
            Self::Remove { .. } => "remove",
            Self::Reset => "reset",
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InstallNodectl => f.write_str("install this nodectl"),
            Self::Prepare => f.write_str("get its images"),
            Self::LoadBundle => f.write_str("load the bundle's images"),
            Self::Snapshot => f.write_str("take a snapshot of the cluster"),
            Self::Init(version) => write!(f, "start a cluster of Kubernetes {version}"),
            Self::Join(HostRole::ControlPlane) => f.write_str("join as a control plane"),
            Self::Join(HostRole::Worker) => f.write_str("join as a worker"),
            Self::ChangeFlags => f.write_str("change its agent's flags"),
            Self::SwitchAgent(NodeAgent::Embedded) => f.write_str("drain it, and switch to nodectl's agent"),
            Self::SwitchAgent(NodeAgent::Kubelet) => f.write_str("drain it, and switch to the stock kubelet"),
            Self::ApplySettings { .. } => f.write_str("apply the settings"),
            Self::Upgrade { version, .. } => write!(f, "upgrade to {version}"),
            Self::RestartKubelet { version, drains: true } => {
                write!(f, "drain it, and restart its kubelet as {version}")
            }
            Self::RestartKubelet { version, .. } => write!(f, "restart its kubelet as {version}"),
            Self::Uncordon => f.write_str("let pods be scheduled to it again"),
            Self::Mark => f.write_str("change its labels and taints"),
            Self::Record => f.write_str("record how it is listed"),
            Self::Remove { drains: true, .. } => f.write_str("drain it, reset it, and remove it from the cluster"),
            Self::Remove { resets: true, .. } => f.write_str("reset it, and remove it from the cluster"),
            Self::Remove { .. } => f.write_str("remove it from the cluster"),
            Self::Reset => f.write_str("reset it"),
        }
    }
}
