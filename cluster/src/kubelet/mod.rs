//! The kubelet's configuration and flags, which the agent reads too.

mod cgroups;
pub mod credential_providers;
mod drop_ins;
mod eviction;
mod features;
mod field_flags;
mod fields;
mod flag_values;
mod flags;
pub mod flags_file;
mod id_set;
mod managers;
mod retention;
mod review;
mod settings;
mod shutdown;
mod tls;
mod tuning;

pub use self::cgroups::{Cgroups, Enforcement, Reservation};
pub use self::drop_ins::{DropIns, with_drop_ins};
pub use self::eviction::{Eviction, Rule, Signal, Threshold};
pub use self::features::{Feature, Features};
pub use self::flags::Flags;
pub use self::id_set::{IdSet, InvalidIdSet};
pub use self::managers::{Managers, MemoryReservation, PolicyOption, TopologyPolicy};
pub use self::retention::{ImageRetention, LogRetention};
pub use self::review::{Finding, Severity, check, review};
pub use self::settings::{
    Authentication, Authorization, AuthorizationMode, CgroupDriver, Document, PullVerification, Settings, TlsVersion,
};
pub use self::shutdown::ShutdownStage;
pub use self::tuning::{HostDemands, LogFormat, Logging, ManifestUrl, Rate, Rates};
