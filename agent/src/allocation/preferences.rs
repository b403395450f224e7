//! Lets a device plugin choose among the devices that a container could have in place of its own.
//!
//! Admission has given each container its number of devices, without waiting for any plugin. Until the plugin has
//! allocated them, a device can change places with any other that is free or as unsettled.

use std::collections::BTreeSet;

use super::ledger::Ledger;
use crate::devices::Choice;
use crate::pod::assignment::{ContainerEdits, DeviceShare, Share};

/// One container's devices of one resource.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub uid: &'a str,
    pub container: &'a str,
    pub resource: &'a str,
}

impl Ledger {
    /// `None` once the pod has been released.
    pub fn device_choice(&self, slot: Slot) -> Option<Choice> {
        let share = self.share(slot)?;
        let own = &share.devices.get(slot.resource)?.ids;
        let must_stay = |other: &Share, devices: &DeviceShare| {
            devices.edits.is_some() || other.affinity.is_some() && other.affinity != share.affinity
        };
        let shares = self.holders().flat_map(|grant| grant.assignment.containers.values());
        let fixed = shares.filter_map(|other| other.devices.get(slot.resource).filter(|it| must_stay(other, it)));
        let fixed: BTreeSet<_> = fixed.flat_map(|devices| &devices.ids).collect();
        let others = self.providers.devices.0.get(slot.resource).into_iter().flatten().filter(|(id, device)| {
            device.is_healthy && !fixed.contains(id) && share.affinity.as_ref().is_none_or(|nodes| device.is_on(nodes))
        });
        Some(Choice {
            available: others.map(|(id, _)| id).chain(own).cloned().collect(),
            must_include: own.iter().filter(|id| fixed.contains(id)).cloned().collect(),
            size: own.len(),
        })
    }

    /// Gives the container's devices. What the plugin wants and cannot have is passed over.
    pub fn prefer_devices(&mut self, slot: Slot, wanted: &BTreeSet<String>) -> Option<BTreeSet<String>> {
        let Choice { available, must_include, .. } = self.device_choice(slot)?;
        let own = self.share(slot)?.devices.get(slot.resource)?.ids.clone();
        let incoming = wanted.iter().filter(|id| available.contains(*id) && !own.contains(*id));
        let outgoing = own.iter().filter(|id| !wanted.contains(*id) && !must_include.contains(*id));
        for (one, other) in incoming.zip(outgoing) {
            let swapped = |id: &String| {
                if id == one {
                    other
                } else if id == other {
                    one
                } else {
                    id
                }
                .clone()
            };
            self.revise_all(|assignment| {
                for devices in assignment.containers.values_mut().filter_map(|it| it.devices.get_mut(slot.resource)) {
                    devices.ids = devices.ids.iter().map(swapped).collect();
                }
            });
        }
        Some(self.share(slot)?.devices.get(slot.resource)?.ids.clone())
    }

    pub fn settle_devices(&mut self, slot: Slot, edits: ContainerEdits) {
        self.revise(slot.uid, |assignment| {
            let share = assignment.containers.get_mut(slot.container);
            if let Some(devices) = share.and_then(|share| share.devices.get_mut(slot.resource)) {
                devices.edits = Some(edits);
            }
        });
    }

    fn share(&self, slot: Slot) -> Option<&Share> {
        self.grant(slot.uid)?.assignment.containers.get(slot.container)
    }
}
