//! Whether a pod may run here.
//!
//! One that does not fit or does not belong is rejected, and fails, so that its controller tries elsewhere. One that
//! asks for something that the agent does not do is refused, and stays Pending: a replacement would ask the same.

mod fit;
mod placement;
mod preemption;
mod pressure;
pub mod resize;
mod support;
mod sysctls;

pub use self::placement::check_placement;
pub use self::preemption::Preemption;
pub use self::support::{check_ephemeral, check_support, unsupported, unsupported_fields};
pub use self::sysctls::check_sysctls;
use super::Tenant;
use crate::Agent;
use crate::pod::{Failure, Origin, Pod};

/// Whether the node can take the pod beside `others`, and which of those must then go.
pub fn check_node(agent: &Agent, pod: &Pod, others: &[Tenant]) -> Result<Preemption, Failure> {
    let allocatable = &agent.machine.allocatable;
    if pod.origin == Origin::File {
        return Ok(Preemption::plan(pod, others, allocatable).unwrap_or_default());
    }
    if !is_newcomer(pod) {
        return Ok(Preemption::default());
    }
    pressure::check_pressure(pod, &agent.pressure.conditions())?;
    let pods: Vec<_> = others.iter().map(Tenant::pod).collect();
    let Err(misfit) = fit::check_fit(pod, &pods, allocatable) else { return Ok(Preemption::default()) };
    fit::check_ports(pod, &pods).ok().and_then(|()| Preemption::plan(pod, others, allocatable)).ok_or(misfit)
}

/// A pod is admitted once. A static pod is the operator's own word, and is not asked.
pub fn is_newcomer(pod: &Pod) -> bool {
    pod.origin == Origin::Api && pod.reported.start_time.is_none() && !pod.has_ended()
}
