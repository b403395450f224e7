//! A resource of which only the amount matters: processors, memory, local storage, or the number of pods.

use nodectl_cluster::quantity::Quantity;

use super::{Provider, Shortage};
use crate::machine::Capacity;
use crate::pod::Grant;
use crate::pod::resources::peak_request;

pub struct Counted {
    pub resource: String,
    pub whole: Quantity,
    pub allocatable: Quantity,
}

impl Provider for Counted {
    fn capacity(&self, capacity: &mut Capacity) {
        capacity.whole.insert(self.resource.clone(), self.whole);
        capacity.allocatable.insert(self.resource.clone(), self.allocatable);
    }

    fn allocate(&self, grant: &mut Grant, others: &[&Grant]) -> Option<Shortage> {
        let Self { resource, allocatable, .. } = self;
        let requested = if resource == "pods" { Quantity::from_units(1) } else { peak_request(&grant.pod, resource) };
        if requested == Quantity::ZERO {
            return None;
        }
        grant.amounts.insert(resource.clone(), requested);
        let used: Quantity = others.iter().map(|other| other.amount(resource)).sum();
        (used + requested > *allocatable).then(|| Shortage::Amount {
            resource: resource.clone(),
            requested,
            used,
            allocatable: *allocatable,
        })
    }
}
