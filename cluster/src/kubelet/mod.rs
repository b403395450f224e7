//! The kubelet's configuration and flags, which the agent reads too.

mod eviction;
mod field_flags;
mod fields;
mod flags;
pub mod flags_file;
mod retention;
mod review;
mod settings;

pub use self::eviction::{Eviction, Rule, Signal, Threshold};
pub use self::flags::Flags;
pub use self::retention::{ImageRetention, LogRetention};
pub use self::review::{Finding, Severity, check, review};
pub use self::settings::{Authentication, Authorization, AuthorizationMode, CgroupDriver, Settings, TlsVersion};
