//! The facts about one pod: what the runtime, its volumes and the node show, and what has happened to it.
//! A restart loses what the agent itself has noted. The actions behind those notes are all safe to take again.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{LinuxContainerUser, ResourceStatus};
use nodectl_cluster::kubelet::IdSet;
use nodectl_host::cgroups::Limits;

use crate::network::Withdrawal;
use crate::pod::Failure;
use crate::probes::Health;
use crate::volumes;

#[derive(Debug, Clone, Default)]
pub struct Observed {
    /// Newest first.
    pub sandboxes: Vec<Sandbox>,
    /// Newest first.
    pub instances: Vec<Instance>,
    /// Those of the newest sandbox that had any. A pod that has ended still shows them.
    pub addresses: Vec<IpAddr>,
    /// What this run of the agent has set the pod's cgroup to.
    pub cgroup: Option<Limits>,
    pub volumes: volumes::Status,
    /// Its plugins have answered, and a restart of the agent would know what it has.
    pub is_assignment_settled: bool,
    pub claims: Claims,
    /// By the container's name.
    pub device_health: BTreeMap<String, Vec<ResourceStatus>>,
    pub network_ready: bool,
    pub withdrawal: Option<Withdrawal>,
    /// By the container's name, the attempt whose postStart hook has failed.
    pub failed_hooks: BTreeMap<String, u32>,

    pub start_time: Timestamp,
    /// It has failed as a whole, and there is no way back.
    pub failure: Option<PodFailure>,
    /// When its grace period began.
    pub terminating_since: Option<Timestamp>,
}

/// What this run of the agent has done about the pod's ResourceClaims.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Claims {
    #[default]
    Unknown,
    Prepared,
    Unprepared,
}

/// Why a pod has failed, whatever its containers do.
#[derive(Debug, Clone, PartialEq)]
pub struct PodFailure {
    pub why: Failure,
    /// It is no fault of the pod's: the node needed its room.
    pub is_disruption: bool,
    /// For the event.
    pub annotations: BTreeMap<String, String>,
}

impl From<Failure> for PodFailure {
    fn from(why: Failure) -> Self {
        Self { why, is_disruption: false, annotations: BTreeMap::new() }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Sandbox {
    pub id: String,
    pub attempt: u32,
    pub created: Timestamp,
    pub ready: bool,
    /// We have stopped it. One that merely died still holds its addresses.
    pub released: bool,
    /// The runtime's name for it. That of the default one is empty.
    pub handler: String,
    pub addresses: Vec<IpAddr>,
}

/// One run of a container.
#[derive(Debug, Clone, Default)]
pub struct Instance {
    pub id: String,
    pub name: String,
    pub sandbox: String,
    /// The restart count.
    pub attempt: u32,
    /// How many short runs in a row came before this one.
    pub streak: u32,
    /// How often all of the pod's containers had been restarted together when this one began.
    pub round: u32,
    pub state: State,
    pub started: Option<Timestamp>,
    pub health: Health,
    /// The image as the spec named it, if we made the container.
    pub requested_image: Option<String>,
    pub image: String,
    pub image_id: String,
    /// The grace period of its pod, for when the pod itself is no longer known.
    pub grace: Option<Duration>,
    /// Those of its cgroup, if the runtime tells.
    pub size: Option<Limits>,
    /// Those that it was made with, if we made it. They decide whether it must restart to change.
    pub first_size: Option<Limits>,
    /// The processors that it is held to, if it is.
    pub cpus: IdSet,
    /// That of its first process, if the runtime tells.
    pub user: Option<LinuxContainerUser>,
    /// The paths at which it has mounts that are read-only with all below them.
    pub recursively_read_only: Vec<String>,
    /// Its preStop hook has had its turn.
    pub is_stopping: bool,
    /// It is being stopped so that it can start anew, whatever the restart policy says.
    pub is_replaced: bool,
    /// The runtime no longer has it. It is remembered so that it is not taken for a container that has never run.
    pub vanished: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum State {
    #[default]
    Created,
    Running,
    Exited(Exit),
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Exit {
    pub code: i32,
    pub reason: String,
    pub message: String,
    pub at: Timestamp,
}

impl Instance {
    pub fn exit(&self) -> Option<&Exit> {
        match &self.state {
            State::Exited(exit) => Some(exit),
            State::Created | State::Running | State::Unknown => None,
        }
    }

    pub fn may_be_running(&self) -> bool {
        matches!(self.state, State::Running | State::Unknown)
    }

    /// A container that a probe condemned has failed, however politely it then exited.
    pub fn succeeded(&self) -> bool {
        self.exit().is_some_and(|exit| exit.code == 0) && self.health.failed.is_none()
    }
}

impl Observed {
    /// The runs of a container, newest first. One that was created but never started is no run.
    pub fn runs<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Instance> {
        self.instances.iter().filter(move |instance| instance.name == name && instance.state != State::Created)
    }

    pub fn latest(&self, name: &str) -> Option<&Instance> {
        self.runs(name).next()
    }

    pub fn instance_mut(&mut self, id: &str) -> Option<&mut Instance> {
        self.instances.iter_mut().find(|instance| instance.id == id)
    }

    pub fn has_failed_hook(&self, run: &Instance) -> bool {
        self.failed_hooks.get(&run.name) == Some(&run.attempt)
    }

    pub fn running_despite_hook(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter().filter(|run| run.state == State::Running && self.has_failed_hook(run))
    }

    /// The sandbox in which containers can run, if there is one.
    pub fn usable_sandbox(&self, on_host_network: bool) -> Option<&Sandbox> {
        let stranded = |sandbox: &Sandbox| {
            self.withdrawal.as_ref().is_some_and(|it| it.strands(sandbox.created, &sandbox.addresses))
        };
        let connected = |sandbox: &Sandbox| on_host_network || !(sandbox.addresses.is_empty() || stranded(sandbox));
        self.sandboxes.first().filter(|sandbox| sandbox.ready && connected(sandbox))
    }
}
