//! The kubelet's configuration and flags, which the agent reads too.

mod fields;
mod flags;
pub mod flags_file;
mod review;
mod settings;

pub use self::flags::Flags;
pub use self::review::{Finding, Severity, check, review};
pub use self::settings::{
    Authentication, Authorization, AuthorizationMode, CgroupDriver, Settings, Threshold, TlsVersion,
};
