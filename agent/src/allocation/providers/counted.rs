//! The resources of which only the amount matters: processors, memory, huge pages, local storage, the number of pods,
//! and whatever the operator has added to the Node's capacity.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::quantity::Quantity;

use super::{Provider, Shortage};
use crate::machine::Capacity;
use crate::pod::resources::{self, huge_page_size, is_extended, peak_request};
use crate::pod::{Grant, Pod, claims};

#[derive(Default)]
pub struct Counted {
    pub of_machine: Capacity,
    pub extended: BTreeMap<String, Quantity>,
}

impl Provider for Counted {
    /// The capacity of an extended resource is the operator's to write.
    fn capacity(&self, capacity: &mut Capacity) {
        capacity.whole.extend(self.of_machine.whole.clone());
        capacity.allocatable.extend(self.of_machine.allocatable.clone().into_iter().chain(self.extended.clone()));
    }

    fn allocate(&self, grant: &mut Grant, others: &[&Grant]) -> Vec<Shortage> {
        let names = resources::named_by(&grant.pod).into_iter().chain(["pods"]);
        let amounts = names.map(|resource| (resource.to_owned(), requested(&grant.pod, resource)));
        grant.amounts = amounts.filter(|(_, amount)| *amount > Quantity::ZERO).collect();
        let shortage = |(resource, &requested): (&String, &Quantity)| {
            let (used, allocatable) = (others.iter().map(|other| other.amount(resource)).sum(), self.limit(resource)?);
            (used + requested > allocatable).then(|| Shortage::Amount {
                resource: resource.clone(),
                requested,
                used,
                allocatable,
            })
        };
        grant.amounts.iter().filter_map(shortage).collect()
    }
}

impl Counted {
    /// An extended resource that the node does not have may be one of the whole cluster's, and holds no pod back.
    fn limit(&self, resource: &str) -> Option<Quantity> {
        let known = self.of_machine.allocatable.get(resource).or(self.extended.get(resource));
        known.copied().or(huge_page_size(resource).map(|_| Quantity::ZERO))
    }
}

fn requested(pod: &Pod, resource: &str) -> Quantity {
    let unclaimed = |container: &Container| {
        resources::request(container, resource).filter(|_| !claims::stands_for(pod, container, resource))
    };
    match resource {
        "pods" => Quantity::from_units(1),
        _ if is_extended(resource) => resources::peak(pod, |container| unclaimed(container).unwrap_or_default()),
        _ => peak_request(pod, resource),
    }
}
