//! Pods: where they come from, and the task that looks after each.
//!
//! The [`sync_loop`] tells the [`manager`] of each pod, which has it admitted and gives it a [`worker`]. A worker
//! observes the runtime, asks [`plan`] what to do, reports the [`status`], and has the [`executor`] act. The runtime is
//! the truth, so a restart of the agent is nothing special.

mod checkpoint;
mod eviction;
mod executor;
mod handle;
mod manager;
mod plan;
pub mod qos_cgroups;
mod relist;
mod state;
mod static_pods;
mod status;
mod sync_loop;
mod worker;

pub use self::checkpoint::{Checkpoint, unknown_to_agent, unknown_to_kubelet};
pub use self::eviction::Eviction;
pub use self::executor::{Executor, StartOrder};
pub use self::handle::{PodHandle, PodHandles, Progress};
pub use self::manager::{Manager, NodeState};
pub use self::status::StatusManager;
pub use self::sync_loop::SyncLoop;
pub use self::worker::WorkerDeps;
