//! The node's providers, and the grants that pods hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use nodectl_cluster::kubelet::IdSet;

use super::providers::Providers;
use super::shortage::Shortage;
use super::topology::TopologyManager;
use super::{Policy, resize};
use crate::machine::Capacity;
use crate::pod::assignment::Assignment;
use crate::pod::{Failure, Grant, Pod, PodSource};

/// Its maps are by the pod's uid.
#[derive(Default)]
pub struct Ledger {
    pub providers: Providers,
    pub topology_manager: TopologyManager,
    grants: BTreeMap<String, Arc<Grant>>,
    /// What is kept for pods that have no grant: those of an earlier run of the agent, until their source has been
    /// read, and the user ids of those that may still be stopping.
    reservations: BTreeMap<String, Grant>,
    /// The pods that ask for other resources than they were granted, as they ask.
    waiting: BTreeMap<String, Arc<Pod>>,
    /// The pods whose workers have yet to hear of a change in their grant.
    revised: BTreeSet<String>,
    shared_cpus: Option<IdSet>,
}

impl Ledger {
    pub fn capacity(&self) -> Capacity {
        let mut capacity = Capacity::default();
        self.providers.all().for_each(|provider| provider.capacity(&mut capacity));
        capacity
    }

    pub fn grant(&self, uid: &str) -> Option<&Arc<Grant>> {
        self.grants.get(uid)
    }

    pub fn grants(&self) -> impl Iterator<Item = &Arc<Grant>> {
        self.grants.values()
    }

    /// The grants and the reservations.
    pub fn holders(&self) -> impl Iterator<Item = &Grant> {
        self.grants().map(Arc::as_ref).chain(self.reservations.values())
    }

    pub fn others(&self, pod: &Pod) -> Vec<&Grant> {
        self.grants().map(Arc::as_ref).filter(|other| other.pod.uid != pod.uid).collect()
    }

    /// What the pod would get beside `others`, and what is lacking for that. It changes nothing.
    pub fn offer(&self, pod: &Arc<Pod>, others: &[&Grant]) -> (Grant, Vec<Shortage>) {
        let held = self.holders().find(|held| held.pod.uid == pod.uid).map(|held| held.assignment.clone());
        let mut grant = Grant { assignment: held.unwrap_or_default(), ..Grant::empty(pod.clone()) };
        let reserved = self.reservations.values().filter(|other| other.pod.uid != pod.uid);
        let others: Vec<_> = others.iter().copied().chain(reserved).collect();
        let mut shortages = self.topology_manager.assign(&self.providers, &mut grant, &others);
        shortages.extend(self.providers.all().flat_map(|provider| provider.allocate(&mut grant, &others)));
        (grant, shortages)
    }

    pub fn record(&mut self, grant: Grant) -> Arc<Grant> {
        let grant = Arc::new(Grant { shared_cpus: self.shared_cpus.clone(), ..grant });
        self.reservations.remove(&grant.pod.uid);
        self.grants.insert(grant.pod.uid.clone(), grant.clone());
        grant
    }

    pub fn reserve(&mut self, uid: &str, mut assignment: Assignment) {
        self.providers.revise(&mut assignment);
        if !assignment.is_empty() {
            let pod = Arc::new(Pod { uid: uid.into(), ..Pod::new(Default::default(), PodSource::Api) });
            self.reservations.insert(uid.into(), Grant { assignment, ..Grant::empty(pod) });
        }
    }

    pub fn release(&mut self, uid: &str) {
        let held = self.grants.remove(uid).map(Arc::unwrap_or_clone).or_else(|| self.reservations.remove(uid));
        self.reserve(uid, Assignment { user_ids: held.and_then(|it| it.assignment.user_ids), ..Assignment::default() });
        self.waiting.remove(uid);
    }

    pub fn release_reservations(&mut self, is_gone: impl Fn(&str) -> bool) {
        Vec::from_iter(self.reservations.keys().filter(|uid| is_gone(uid)).cloned())
            .iter()
            .for_each(|uid| self.release(uid));
    }

    pub fn drop_reservations(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.reservations.retain(|uid, _| !is_gone(uid));
    }

    /// `None` if the pod asks for other resources than it has, and so waits for [`Self::take_revised`].
    pub fn update(&mut self, wanted: Arc<Pod>) -> Option<Arc<Grant>> {
        self.waiting.remove(&wanted.uid);
        match self.grants.get(&wanted.uid) {
            // One that was rejected, or has been released, stays without anything.
            None => Some(Arc::new(Grant::empty(wanted))),
            Some(held) if resize::is_resized(&wanted, &held.pod) => {
                self.waiting.insert(wanted.uid.clone(), wanted);
                None
            }
            Some(held) => Some(self.record(Grant { pod: wanted, pending_resize: None, ..Grant::clone(held) })),
        }
    }

    pub fn revise(&mut self, uid: &str, edit: impl FnOnce(&mut Assignment)) {
        let Some(grant) = self.grants.get_mut(uid) else { return };
        let mut assignment = grant.assignment.clone();
        edit(&mut assignment);
        if assignment != grant.assignment {
            Arc::make_mut(grant).assignment = assignment;
            self.revised.insert(uid.into());
        }
    }

    pub fn revise_all(&mut self, edit: impl Fn(&mut Assignment)) {
        Vec::from_iter(self.grants.keys().cloned()).iter().for_each(|uid| self.revise(uid, &edit));
        self.reservations.values_mut().for_each(|reserved| edit(&mut reserved.assignment));
    }

    /// Brings every grant up to date with the processors that are nobody's own.
    pub fn share_out_cpus(&mut self) {
        let shared = self.providers.cpus.as_ref().map(|cpus| cpus.shared(self.holders()));
        if shared != self.shared_cpus {
            self.grants.values_mut().for_each(|grant| Arc::make_mut(grant).shared_cpus.clone_from(&shared));
            self.revised.extend(self.grants.keys().cloned());
            self.shared_cpus = shared;
        }
    }

    pub fn has_revised(&self) -> bool {
        !self.revised.is_empty()
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Tries each resize that waits, and gives the grants of those pods and of the others that have changed.
    pub fn take_revised(&mut self, policy: &Policy) -> Vec<Arc<Grant>> {
        for (uid, wanted) in std::mem::take(&mut self.waiting) {
            let Some(held) = self.grants.get(&uid).map(|held| Grant::clone(held)) else { continue };
            let offer = resize::check_feasible(&wanted, &held.pod, &self.providers, policy);
            let grant = offer.and_then(|()| self.offer_resize(&wanted)).unwrap_or_else(|obstacle| {
                let pod = Arc::new(resize::with_resources_of(&wanted, &held.pod));
                self.waiting.insert(uid.clone(), wanted);
                Grant { pod, pending_resize: Some(obstacle), ..held.clone() }
            });
            // What a pod has of its own is settled before it starts.
            self.record(Grant { assignment: held.assignment, ..grant });
            self.revised.insert(uid);
        }
        std::mem::take(&mut self.revised).iter().filter_map(|uid| self.grants.get(uid).cloned()).collect()
    }

    fn offer_resize(&self, wanted: &Arc<Pod>) -> Result<Grant, Failure> {
        // Only processors and memory can change, so any other shortage is one that the pod has lived with.
        let is_new = |shortage: &&Shortage| shortage.lack().is_some_and(|(it, _)| it == "cpu" || it == "memory");
        let beside = |others: &[&Grant], reason| {
            let (grant, shortages) = self.offer(wanted, others);
            match shortages.iter().find(is_new) {
                Some(shortage) => Err(Failure::new(reason, shortage.to_failure().message)),
                None => Ok(grant),
            }
        };
        beside(&[], "Infeasible")?;
        beside(&self.others(wanted), "Deferred")
    }
}
