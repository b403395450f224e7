//! Whether a pod may run here.
//!
//! One that does not fit or does not belong is rejected, and fails, so that its controller tries elsewhere. One that
//! asks for something that the agent does not do is refused, and stays Pending: a replacement would ask the same.

mod fit;
mod placement;
pub mod resize;
mod support;
mod sysctls;

pub use self::fit::check_fit;
pub use self::placement::check_placement;
pub use self::support::{check_ephemeral, check_support, unsupported};
pub use self::sysctls::check_sysctls;
use super::{Origin, Pod};

/// A pod is admitted once. A static pod is the operator's own word, and is not asked.
pub fn is_newcomer(pod: &Pod) -> bool {
    pod.origin == Origin::Api && pod.reported.start_time.is_none() && !pod.has_ended()
}
