//! What a node lacks for a pod, and the kubelet's words for that.

use nodectl_cluster::quantity::Quantity;

use crate::pod::Failure;

#[derive(Debug, Clone, PartialEq)]
pub enum Shortage {
    Amount {
        resource: String,
        requested: Quantity,
        used: Quantity,
        allocatable: Quantity,
    },
    HostPorts,
    /// It is all there, but not on NUMA nodes that the topology manager's policy accepts.
    Alignment,
    /// Processors or memory of its own. A pod that runs already goes on without.
    Pinning(Failure),
    /// Devices or user ids, without which no pod may run.
    Essential(Failure),
}

pub const ALLOCATION_FAILED: &str = "UnexpectedAdmissionError";

pub fn allocation_failure(cause: impl std::fmt::Display) -> Failure {
    Failure::new(ALLOCATION_FAILED, format!("Allocate failed due to {cause:#}, which is unexpected"))
}

impl Shortage {
    /// How much would have to be freed, where that is a matter of amounts.
    pub fn lack(&self) -> Option<(String, Quantity)> {
        let Self::Amount { resource, requested, used, allocatable } = self else { return None };
        Some((resource.clone(), (*used + *requested).saturating_sub(*allocatable)))
    }

    pub fn to_failure(&self) -> Failure {
        match self {
            Self::Amount { resource, requested, used, allocatable } => {
                let unit = if resource == "cpu" { Quantity::millis } else { Quantity::units };
                let [requested, used, capacity] = [*requested, *used, *allocatable].map(unit);
                let message = format!(
                    "Node didn't have enough resource: {resource}, \
                     requested: {requested}, used: {used}, capacity: {capacity}"
                );
                Failure::new(format!("OutOf{resource}"), message)
            }
            Self::HostPorts => {
                let message = "Predicate NodePorts failed: node(s) didn't have free ports for the requested pod ports";
                Failure::new("NodePorts", message)
            }
            Self::Alignment => {
                Failure::new("TopologyAffinityError", "Resources cannot be allocated with Topology locality")
            }
            Self::Pinning(why) | Self::Essential(why) => why.clone(),
        }
    }
}
