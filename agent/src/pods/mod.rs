//! Pods: where they come from, whether they may run here, and the task that looks after each.
//!
//! The [`manager`] gives every pod a [`worker`]. A worker observes the runtime, asks [`plan`] what to do, does it, and
//! reports the [`status`]. The runtime is the truth, so a restart of the agent is nothing special.

mod eviction;
mod handle;
mod manager;
mod observed;
mod plan;
mod precedence;
pub mod qos_cgroups;
mod remnants;
mod static_pods;
mod status;
mod storage_limits;
mod worker;

pub use self::eviction::Eviction;
pub use self::handle::{PodHandle, PodHandles, Progress};
pub use self::manager::run;
pub use self::storage_limits::enforce_storage_limits;
