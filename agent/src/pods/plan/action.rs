//! The steps that a plan is made of.

use std::time::Duration;

use nodectl_cluster::kubelet::IdSet;
use nodectl_host::cgroups::Limits;

use crate::pod::Failure;
use crate::pods::state::Subject;
use crate::probes;

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Make the pod's cgroup, or change its limits.
    EnsurePodCgroup(Limits),
    /// Have the plugins allocate the pod's devices, and store all that it has of its own.
    SettleAssignment,
    PrepareClaims,
    UnprepareClaims,
    RunSandbox {
        attempt: u32,
    },
    StopSandbox {
        id: String,
    },
    RemoveSandbox {
        id: String,
    },
    /// Pull the image if need be, create and start the container, and run its postStart hook.
    Start(Start),
    /// Have a container wait, and show why.
    Postpone {
        name: String,
        why: Failure,
    },
    /// The same with a warning, for one that asks for something that the agent does not do.
    Refuse {
        name: String,
        why: Failure,
    },
    Resize {
        id: String,
        name: String,
        from: Limits,
        to: Limits,
    },
    /// Move a running container to other processors.
    SetCpus {
        id: String,
        cpus: IdSet,
    },
    /// Run the preStop hook of a sidecar whose turn to stop has not come.
    RunPreStopHook {
        id: String,
        name: String,
        grace: Duration,
    },
    /// The hook and the stop share `grace`.
    Stop {
        id: String,
        name: String,
        cause: Cause,
        grace: Duration,
        runs_pre_stop_hook: bool,
    },
    Remove {
        id: String,
        name: String,
        attempt: u32,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Start {
    pub name: String,
    pub sandbox: String,
    pub sandbox_attempt: u32,
    /// The sandbox's.
    pub handler: String,
    pub attempt: u32,
    pub streak: u32,
    pub round: u32,
    /// The id of the container whose processes an ephemeral one is to see.
    pub target: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    PodEnding,
    SandboxChanged,
    ImageChanged,
    Resized,
    StateUnknown,
    RestartingAll,
    PostStartHookFailed,
    ProbeFailed { probe: probes::Kind, is_last_run: bool },
}

impl Action {
    pub fn subject(&self) -> Subject {
        match self {
            Self::EnsurePodCgroup(_) => Subject::Cgroup,
            Self::SettleAssignment => Subject::Assignment,
            Self::PrepareClaims | Self::UnprepareClaims => Subject::Claims,
            Self::RunSandbox { .. } => Subject::NewSandbox,
            Self::Start(Start { name, .. }) | Self::Postpone { name, .. } | Self::Refuse { name, .. } => {
                Subject::NewInstance(name.clone())
            }
            Self::StopSandbox { id }
            | Self::RemoveSandbox { id }
            | Self::Resize { id, .. }
            | Self::SetCpus { id, .. }
            | Self::RunPreStopHook { id, .. }
            | Self::Stop { id, .. }
            | Self::Remove { id, .. } => Subject::Existing(id.clone()),
        }
    }
}

impl Cause {
    /// Whether the container starts anew, whatever the restart policy says.
    pub fn replaces(self) -> bool {
        matches!(self, Self::ImageChanged | Self::Resized)
    }

    /// The message of the `Killing` event.
    pub fn explain(self, name: &str) -> String {
        match self {
            Self::PodEnding
            | Self::SandboxChanged
            | Self::PostStartHookFailed
            | Self::ProbeFailed { is_last_run: true, .. } => format!("Stopping container {name}"),
            Self::ImageChanged => format!("Container {name} definition changed, will be restarted"),
            Self::RestartingAll => format!("Container {name} is restarted with all the others"),
            Self::Resized => format!("Container {name} resize requires restart"),
            Self::StateUnknown => format!("Container {name} is in an unknown state, will be restarted"),
            Self::ProbeFailed { probe, .. } => {
                format!("Container {name} failed {} probe, will be restarted", probe.to_string().to_lowercase())
            }
        }
    }
}
