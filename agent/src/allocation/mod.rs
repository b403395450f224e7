//! What each pod was granted: the one place that admits, resizes and releases.
//!
//! Every decision is made by the [`ledger`], from values alone. Nothing here calls the runtime or the API server.

mod admission;
mod ledger;
mod placement;
mod preemption;
mod preferences;
mod pressure;
mod providers;
mod resize;
mod shortage;
mod support;
mod sysctls;
#[cfg(test)]
mod tests;
mod topology;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nodectl_cluster::kubelet::{Features, IdSet, Settings};
use nodectl_cluster::quantity::Quantity;
use tokio::sync::watch;

pub use self::admission::{Admission, Circumstances, Verdict, rejection};
use self::ledger::Ledger;
pub use self::preferences::Slot;
pub use self::pressure::{Pressure, Pressures};
use self::providers::{Providers, UserIds};
pub use self::shortage::{ALLOCATION_FAILED, allocation_failure};
pub use self::support::{check_ephemeral, unsupported, unsupported_fields};
use self::topology::TopologyManager;
use crate::devices::{Choice, Inventory};
use crate::machine::{Capacity, Topology};
use crate::pod::assignment::{Assignment, ContainerEdits};
use crate::pod::{Grant, Pod};
use crate::waiting::tell;

/// The ledger, shared, with news of its changes.
#[derive(Default)]
pub struct Allocator {
    ledger: Mutex<Ledger>,
    policy: Policy,
    capacity: watch::Sender<Capacity>,
    changes: watch::Sender<()>,
    revisions: watch::Sender<()>,
}

/// What the node's configuration allows a pod.
#[derive(Default)]
struct Policy {
    features: Features,
    allowed_unsafe_sysctls: Vec<String>,
    has_limited_swap: bool,
}

/// All that containers could have of their own.
pub struct Assignable {
    pub cpus: IdSet,
    /// The bytes of each resource, by NUMA node.
    pub memory: BTreeMap<u16, BTreeMap<String, u64>>,
    pub devices: Inventory,
}

impl Allocator {
    /// It has nothing to give until it is told the machine's capacity.
    pub fn new(
        settings: &Settings,
        features: Features,
        topology: Topology,
        user_ids: Result<Range<u64>, String>,
    ) -> Self {
        let (topology, mut ledger) = (Arc::new(topology), Ledger::default());
        let user_ids = UserIds { pool: user_ids, per_pod: settings.ids_per_pod };
        ledger.providers = Providers { user_ids, ..Providers::of_managers(settings, &topology) };
        ledger.topology_manager = TopologyManager { managers: settings.managers.clone(), topology };
        let Settings { allowed_unsafe_sysctls, has_limited_swap, .. } = settings.clone();
        Self {
            ledger: ledger.into(),
            policy: Policy { features, allowed_unsafe_sysctls, has_limited_swap },
            ..Self::default()
        }
    }

    /// Keeps for each pod, by its uid, what an earlier run of the agent gave it.
    pub fn recall(&self, assignments: BTreeMap<String, Assignment>) {
        self.change(|ledger| assignments.into_iter().for_each(|(uid, assignment)| ledger.reserve(&uid, assignment)));
    }

    /// To be asked once for each pod, in the order of their claims on the node.
    pub fn admit(&self, pod: Arc<Pod>, circumstances: &Circumstances) -> (Arc<Grant>, Admission) {
        self.change(|ledger| admission::admit(ledger, pod, circumstances, &self.policy))
    }

    /// Takes the latest version of a pod. `None` if that asks for other resources, which only [`Self::take_revised`] grants.
    pub fn update(&self, pod: Arc<Pod>) -> Option<Arc<Grant>> {
        self.ledger().update(pod)
    }

    /// Gives each grant that has changed, and that of each pod that asks for other resources: with those if there is
    /// room. It is a step of its own, so that a resize never takes the room of a pod that came in the same list.
    pub fn take_revised(&self) -> Vec<Arc<Grant>> {
        let is_due = {
            let ledger = self.ledger();
            ledger.has_waiting() || ledger.has_revised()
        };
        if is_due { self.change(|ledger| ledger.take_revised(&self.policy)) } else { Vec::new() }
    }

    /// The pod keeps its user ids until [`Self::forget`], since its processes may still run.
    pub fn release(&self, uid: &str) {
        self.change(|ledger| ledger.release(uid));
    }

    /// As [`Self::release`], for the pods that were deleted while the agent was away.
    pub fn release_recalled(&self, is_gone: impl Fn(&str) -> bool) {
        self.change(|ledger| ledger.release_reservations(is_gone));
    }

    /// Frees what is kept for pods of which nothing is left on the node.
    pub fn forget(&self, is_gone: impl Fn(&str) -> bool) {
        self.change(|ledger| ledger.drop_reservations(is_gone));
    }

    pub fn device_choice(&self, slot: Slot) -> Option<Choice> {
        self.ledger().device_choice(slot)
    }

    pub fn prefer_devices(&self, slot: Slot, wanted: &BTreeSet<String>) -> Option<BTreeSet<String>> {
        self.change(|ledger| ledger.prefer_devices(slot, wanted))
    }

    pub fn settle_devices(&self, slot: Slot, edits: ContainerEdits) {
        self.change(|ledger| ledger.settle_devices(slot, edits));
    }

    pub fn grants(&self) -> Vec<Arc<Grant>> {
        self.ledger().grants().cloned().collect()
    }

    /// By the pod's uid.
    pub fn assignments(&self) -> BTreeMap<String, Assignment> {
        let ledger = self.ledger();
        let holders = ledger.holders().filter(|grant| !grant.assignment.is_empty());
        holders.map(|grant| (grant.pod.uid.clone(), grant.assignment.clone())).collect()
    }

    pub fn assignable(&self) -> Assignable {
        let Providers { cpus, memory, devices, .. } = &self.ledger().providers;
        Assignable {
            cpus: cpus.as_ref().map(|cpus| cpus.assignable.clone()).unwrap_or_default(),
            memory: memory.as_ref().map(|memory| memory.allocatable.clone()).unwrap_or_default(),
            devices: devices.0.clone(),
        }
    }

    /// Pods keep what they have, even if the node no longer has that much.
    pub fn set_machine_capacity(&self, of_machine: &Capacity) {
        self.provide(|providers| providers.counted.of_machine = of_machine.clone());
    }

    /// `in_node` has the extended resources in the Node's capacity, those of plugins among them.
    pub fn set_extended_resources(&self, mut in_node: BTreeMap<String, Quantity>, devices: Inventory) {
        in_node.retain(|resource, _| !devices.contains_key(resource));
        self.provide(|providers| (providers.counted.extended, providers.devices.0) = (in_node, devices));
    }

    /// Of all providers together.
    pub fn capacity(&self) -> watch::Receiver<Capacity> {
        self.capacity.subscribe()
    }

    /// Tells when a grant or the capacity may have changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Tells when [`Self::take_revised`] may have news.
    pub fn revisions(&self) -> watch::Receiver<()> {
        self.revisions.subscribe()
    }

    fn provide(&self, edit: impl FnOnce(&mut Providers)) {
        self.change(|ledger| {
            edit(&mut ledger.providers);
            let capacity = ledger.capacity();
            if tell(&self.capacity, capacity) {
                self.revisions.send_replace(());
            }
        });
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Ledger) -> T) -> T {
        let mut ledger = self.ledger();
        let outcome = edit(&mut ledger);
        ledger.share_out_cpus();
        if ledger.has_revised() {
            self.revisions.send_replace(());
        }
        self.changes.send_replace(());
        outcome
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
