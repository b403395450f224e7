//! The devices that plugins have told of. A pod gets its own at once, and their plugin may later prefer others.

use std::collections::BTreeSet;

use nodectl_cluster::kubelet::IdSet;
use nodectl_cluster::quantity::Quantity;

use super::{Provider, Shortage};
use crate::allocation::shortage::allocation_failure;
use crate::allocation::topology::{Hints, Request, hints_among};
use crate::devices::{Device, DevicesById, Inventory};
use crate::machine::Capacity;
use crate::pod::assignment::{DeviceShare, Share};
use crate::pod::{claims, resources};

#[derive(Default)]
pub struct Devices(pub Inventory);

/// What a request could have of one resource.
struct Stock<'a> {
    resource: &'a String,
    count: usize,
    all: &'a DevicesById,
    /// Those that the pod's init containers leave.
    reusable: BTreeSet<&'a String>,
    /// With the reusable ones.
    free: Vec<(&'a String, &'a Device)>,
}

impl Provider for Devices {
    fn capacity(&self, capacity: &mut Capacity) {
        for (resource, devices) in &self.0 {
            let healthy = devices.values().filter(|device| device.is_healthy).count();
            capacity.whole.insert(resource.clone(), Quantity::from_units(devices.len() as u64));
            capacity.allocatable.insert(resource.clone(), Quantity::from_units(healthy as u64));
        }
    }

    fn hints(&self, request: &Request) -> Vec<Hints> {
        let placed = self.stocks(request).filter(|stock| stock.all.values().any(|it| !it.numa_nodes.is_empty()));
        let hints = placed.map(|Stock { count, all, reusable, free, .. }| {
            let fits_ever = |nodes: &IdSet| all.values().filter(|device| device.is_on(nodes)).count() >= count;
            let fits_now = |nodes: &IdSet| {
                let mut reused = reusable.iter().filter_map(|id| all.get(*id));
                reused.all(|device| device.numa_nodes.is_empty() || device.is_on(nodes))
                    && free.iter().filter(|(_, device)| device.is_on(nodes)).count() >= count
            };
            hints_among(request.topology.numa_nodes.keys(), fits_ever, fits_now)
        });
        hints.collect()
    }

    fn assign(&self, request: &Request, share: &mut Share) -> Result<(), Shortage> {
        for Stock { resource, count, all, reusable, mut free } in self.stocks(request) {
            if free.len() < count {
                let why = match all.values().any(|device| device.is_healthy) {
                    true => format!(
                        "requested number of devices unavailable for {resource}. Requested: {count}, Available: {}",
                        free.len()
                    ),
                    false => format!("no healthy devices present; cannot allocate unhealthy devices {resource}"),
                };
                return Err(Shortage::Essential(allocation_failure(why)));
            }
            let is_far = |device: &Device| share.affinity.as_ref().is_some_and(|nodes| !device.is_on(nodes));
            free.sort_by_key(|(id, device)| (!reusable.contains(id), is_far(device)));
            let ids = free.into_iter().take(count).map(|(id, _)| id.clone()).collect();
            share.devices.insert(resource.clone(), DeviceShare { ids, edits: None });
        }
        Ok(())
    }
}

impl Devices {
    fn stocks<'a>(&'a self, request: &'a Request) -> impl Iterator<Item = Stock<'a>> {
        self.0.iter().filter_map(|(resource, all)| {
            let wanted = |container: &_| match claims::stands_for(request.pod, container, resource) {
                true => 0,
                false => resources::limit(container, resource).map_or(0, |it| it.units().unsigned_abs()),
            };
            let count = request.need(|share| share.devices.contains_key(resource), wanted);
            let count = usize::try_from(count).ok().filter(|&count| count > 0)?;
            let ids = |share: &'a Share| share.devices.get(resource).into_iter().flat_map(|devices| &devices.ids);
            let taken: BTreeSet<_> = request.taken().flat_map(ids).collect();
            let reusable = request.reusable().flat_map(ids).filter(|id| !taken.contains(id)).collect();
            let free = all.iter().filter(|(id, device)| device.is_healthy && !taken.contains(id)).collect();
            Some(Stock { resource, count, all, reusable, free })
        })
    }
}
