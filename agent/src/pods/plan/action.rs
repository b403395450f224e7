//! The steps that a plan is made of.

use std::time::Duration;

use nodectl_host::cgroups::Limits;

use crate::pod::Failure;
use crate::pods::observed::Subject;
use crate::probes;

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Make the pod's cgroup, or change its limits.
    Enclose(Limits),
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
    Start {
        name: String,
        sandbox: String,
        attempt: u32,
        streak: u32,
    },
    Resize {
        id: String,
        name: String,
        from: Limits,
        to: Limits,
    },
    /// Run the preStop hook of a sidecar whose turn to stop has not come.
    Forewarn {
        id: String,
        name: String,
        grace: Duration,
    },
    /// Run the preStop hook, unless it has run, and stop the container, both within `grace`.
    Stop {
        id: String,
        name: String,
        cause: Cause,
        grace: Duration,
    },
    Remove {
        id: String,
        name: String,
        attempt: u32,
    },
    /// Give up on the whole pod.
    Fail(Failure),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    PodEnding,
    SandboxChanged,
    ImageChanged,
    Resized,
    StateUnknown,
    ProbeFailed(probes::Kind),
}

impl Action {
    /// `None` for an action that asks nothing of the runtime.
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Enclose(_) => Some(Subject::Cgroup),
            Self::RunSandbox { .. } => Some(Subject::NewSandbox),
            Self::Start { name, .. } => Some(Subject::NewInstance(name.clone())),
            Self::StopSandbox { id }
            | Self::RemoveSandbox { id }
            | Self::Resize { id, .. }
            | Self::Forewarn { id, .. }
            | Self::Stop { id, .. }
            | Self::Remove { id, .. } => Some(Subject::Existing(id.clone())),
            Self::Fail(_) => None,
        }
    }
}

impl Cause {
    /// The message of the `Killing` event.
    pub fn explain(self, name: &str) -> String {
        match self {
            Self::PodEnding | Self::SandboxChanged => format!("Stopping container {name}"),
            Self::ImageChanged => format!("Container {name} definition changed, will be restarted"),
            Self::Resized => format!("Container {name} resize requires restart"),
            Self::StateUnknown => format!("Container {name} is in an unknown state, will be restarted"),
            Self::ProbeFailed(probe) => {
                format!("Container {name} failed {} probe, will be restarted", probe.to_string().to_lowercase())
            }
        }
    }
}
