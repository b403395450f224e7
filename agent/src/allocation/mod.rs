//! What each pod was granted: the one place that admits, resizes and releases.
//!
//! Every decision is made by the [`ledger`], from values alone. Nothing here calls the runtime or the API server.

mod admission;
mod ledger;
mod placement;
mod preemption;
mod pressure;
mod providers;
mod resize;
mod support;
mod sysctls;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

pub use self::admission::{Admission, Circumstances, Verdict};
use self::ledger::Ledger;
pub use self::pressure::{Pressure, Pressures};
pub use self::support::{check_ephemeral, unsupported, unsupported_fields};
use crate::machine::Capacity;
use crate::pod::{Grant, Pod};

/// The ledger, shared, with news of its changes.
pub struct Allocator {
    ledger: Mutex<Ledger>,
    allowed_unsafe_sysctls: Vec<String>,
    capacity: watch::Sender<Capacity>,
    changes: watch::Sender<()>,
}

impl Allocator {
    pub fn new(of_machine: &Capacity, allowed_unsafe_sysctls: Vec<String>) -> Self {
        let (ledger, capacity, changes) = Default::default();
        let allocator = Self { ledger, allowed_unsafe_sysctls, capacity, changes };
        allocator.set_machine_capacity(of_machine);
        allocator
    }

    /// To be asked once for each pod, in the order of their claims on the node.
    pub fn admit(&self, pod: Arc<Pod>, circumstances: &Circumstances) -> (Arc<Grant>, Admission) {
        self.change(|ledger| admission::admit(ledger, pod, circumstances, &self.allowed_unsafe_sysctls))
    }

    /// Takes the latest version of a pod. `None` if that asks for other resources, which only [`Self::resize`] grants.
    pub fn update(&self, pod: Arc<Pod>) -> Option<Arc<Grant>> {
        self.ledger().update(pod)
    }

    /// Gives the grant of each pod that asks for other resources: with those if there is room, and else with its own.
    /// It is a step of its own, so that a resize never takes the room of a pod that came in the same list.
    pub fn resize(&self) -> Vec<Arc<Grant>> {
        let has_waiting = self.ledger().has_waiting();
        if has_waiting { self.change(Ledger::resize) } else { Vec::new() }
    }

    pub fn release(&self, uid: &str) {
        self.change(|ledger| ledger.release(uid));
    }

    pub fn grants(&self) -> Vec<Arc<Grant>> {
        self.ledger().grants().cloned().collect()
    }

    /// Pods keep what they have, even if the node no longer has that much.
    pub fn set_machine_capacity(&self, of_machine: &Capacity) {
        self.change(|ledger| {
            ledger.set_providers(providers::of_machine(of_machine));
            self.capacity.send_replace(ledger.capacity());
        });
    }

    /// Of all providers together.
    pub fn capacity(&self) -> watch::Receiver<Capacity> {
        self.capacity.subscribe()
    }

    /// Tells when a grant or the capacity may have changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Ledger) -> T) -> T {
        let outcome = edit(&mut self.ledger());
        self.changes.send_replace(());
        outcome
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
