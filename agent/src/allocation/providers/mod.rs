//! The things that a node gives to pods, behind one trait.

mod counted;
mod host_ports;

use nodectl_cluster::quantity::Quantity;

use self::counted::Counted;
use self::host_ports::HostPorts;
use crate::machine::Capacity;
use crate::pod::{Failure, Grant};

/// A provider keeps no books: who has what stands in the grants, so to release a pod is to drop its grant.
pub trait Provider: Send {
    /// Adds what the Node's status is to show of it.
    fn capacity(&self, capacity: &mut Capacity);

    /// Writes the pod's share into its grant, and says what is lacking beside `others`. The share is written even
    /// then, since a pod that runs already keeps it.
    fn allocate(&self, grant: &mut Grant, others: &[&Grant]) -> Option<Shortage>;
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shortage {
    Amount { resource: String, requested: Quantity, used: Quantity, allocatable: Quantity },
    HostPorts,
}

/// In the order in which a pod hears of its shortages.
pub fn of_machine(Capacity { whole, allocatable }: &Capacity) -> Vec<Box<dyn Provider>> {
    let counted = whole.iter().map(|(resource, &whole)| -> Box<dyn Provider> {
        let allocatable = allocatable.get(resource).copied().unwrap_or(whole);
        Box::new(Counted { resource: resource.clone(), whole, allocatable })
    });
    counted.chain([Box::new(HostPorts) as _]).collect()
}

impl Shortage {
    /// How much would have to be freed, where that is a matter of amounts.
    pub fn lack(&self) -> Option<(String, Quantity)> {
        match self {
            Self::Amount { resource, requested, used, allocatable } => {
                Some((resource.clone(), (*used + *requested).saturating_sub(*allocatable)))
            }
            Self::HostPorts => None,
        }
    }

    pub fn to_failure(&self) -> Failure {
        match self {
            Self::Amount { resource, requested, used, allocatable } => {
                let [requested, used, capacity] = [*requested, *used, *allocatable].map(if resource == "cpu" {
                    Quantity::millis
                } else {
                    Quantity::units
                });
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
        }
    }
}
