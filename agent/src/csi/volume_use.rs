//! What the disk does not say: which volumes pods are waiting for, and which are being worked on.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use tokio::sync::{OwnedMutexGuard, watch};

use super::records::Publication;
use super::volume::VolumeId;
use crate::turns::Turns;

#[derive(Default)]
pub struct VolumeUse {
    turns: Turns<VolumeId>,
    /// Also signals a change in the records.
    reservations: watch::Sender<Reservations>,
    /// The number of the latest reservation that the Node's status has taken into account.
    pub reported: watch::Sender<u64>,
}

#[derive(Default)]
pub struct Reservations {
    pub latest: u64,
    by_number: BTreeMap<u64, VolumeId>,
}

/// Keeps a volume staged and in use from before a pod has it.
pub struct Reservation {
    pub number: u64,
    all: watch::Sender<Reservations>,
}

impl VolumeUse {
    /// One operation at a time on a volume.
    pub async fn turn(&self, id: &VolumeId) -> OwnedMutexGuard<()> {
        self.turns.take(id.clone()).await
    }

    pub fn reserve(&self, id: &VolumeId) -> Reservation {
        let mut number = 0;
        self.reservations.send_modify(|all| {
            all.latest += 1;
            number = all.latest;
            all.by_number.insert(number, id.clone());
        });
        Reservation { number, all: self.reservations.clone() }
    }

    /// The persistent volumes that some pod has, may have, or waits for.
    pub fn wanted(&self) -> Result<HashSet<VolumeId>> {
        // In this order, since a reservation ends only after its record has been written.
        let mut wanted: HashSet<_> = self.reservations.borrow().by_number.values().cloned().collect();
        wanted.extend(Publication::all()?.into_iter().filter(|it| !it.is_inline).map(|it| it.id));
        Ok(wanted)
    }

    pub fn note_removal(&self) {
        self.reservations.send_modify(|_| {});
    }

    pub fn changes(&self) -> watch::Receiver<Reservations> {
        self.reservations.subscribe()
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.all.send_modify(|all| drop(all.by_number.remove(&self.number)));
    }
}
