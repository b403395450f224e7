//! The kubelet's configuration and flags, which the agent reads too.

mod eviction;
mod features;
mod field_flags;
mod fields;
mod flags;
pub mod flags_file;
mod id_set;
mod managers;
mod retention;
mod review;
mod settings;
mod shutdown;

pub use self::eviction::{Eviction, Rule, Signal, Threshold};
pub use self::features::{Feature, Features};
pub use self::flags::Flags;
pub use self::id_set::{IdSet, InvalidIdSet};
pub use self::managers::{Managers, MemoryReservation, PolicyOption, TopologyPolicy};
pub use self::retention::{ImageRetention, LogRetention};
pub use self::review::{Finding, Severity, check, review};
pub use self::settings::{
    Authentication, Authorization, AuthorizationMode, CgroupDriver, PullVerification, Settings, TlsVersion,
};
pub use self::shutdown::ShutdownStage;
