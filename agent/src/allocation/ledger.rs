//! The node's providers, and the grants that pods hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::providers::{Provider, Shortage};
use super::{resize, unsupported};
use crate::machine::Capacity;
use crate::pod::{Failure, Grant, Pod};

/// Its maps are by the pod's uid.
#[derive(Default)]
pub struct Ledger {
    providers: Vec<Box<dyn Provider>>,
    grants: BTreeMap<String, Arc<Grant>>,
    /// The pods that ask for other resources than they were granted, as they ask.
    waiting: BTreeMap<String, Arc<Pod>>,
}

impl Ledger {
    pub fn set_providers(&mut self, providers: Vec<Box<dyn Provider>>) {
        self.providers = providers;
    }

    pub fn capacity(&self) -> Capacity {
        let mut capacity = Capacity::default();
        self.providers.iter().for_each(|provider| provider.capacity(&mut capacity));
        capacity
    }

    pub fn grants(&self) -> impl Iterator<Item = &Arc<Grant>> {
        self.grants.values()
    }

    pub fn others(&self, pod: &Pod) -> Vec<&Grant> {
        self.grants().map(Arc::as_ref).filter(|other| other.pod.uid != pod.uid).collect()
    }

    /// What the pod would get beside `others`, and what is lacking for that. It changes nothing.
    pub fn offer(&self, pod: &Arc<Pod>, others: &[&Grant]) -> (Grant, Vec<Shortage>) {
        let mut grant = Grant::empty(pod.clone());
        let shortages = self.providers.iter().filter_map(|provider| provider.allocate(&mut grant, others)).collect();
        (grant, shortages)
    }

    pub fn record(&mut self, grant: Grant) -> Arc<Grant> {
        let grant = Arc::new(grant);
        self.grants.insert(grant.pod.uid.clone(), grant.clone());
        grant
    }

    pub fn release(&mut self, uid: &str) {
        self.grants.remove(uid);
        self.waiting.remove(uid);
    }

    /// `None` if the pod asks for other resources than it has, and so waits for [`Self::resize`].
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

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn resize(&mut self) -> Vec<Arc<Grant>> {
        let mut grants = Vec::new();
        for (uid, wanted) in std::mem::take(&mut self.waiting) {
            let Some(held) = self.grants.get(&uid).map(|held| Grant::clone(held)) else { continue };
            let grant = self.offer_resize(&wanted, &held.pod).unwrap_or_else(|obstacle| {
                let pod = Arc::new(resize::with_resources_of(&wanted, &held.pod));
                self.waiting.insert(uid, wanted);
                Grant { pod, pending_resize: Some(obstacle), ..held }
            });
            grants.push(self.record(grant));
        }
        grants
    }

    fn offer_resize(&self, wanted: &Arc<Pod>, granted: &Pod) -> Result<Grant, Failure> {
        if wanted.spec.resources != granted.spec.resources {
            return Err(Failure::new("Infeasible", unsupported("resizing spec.resources").message));
        }
        // Only amounts can change, so any other shortage is one that the pod has lived with.
        let beside = |others: &[&Grant], reason| {
            let (grant, shortages) = self.offer(wanted, others);
            match shortages.iter().find(|shortage| shortage.lack().is_some()) {
                Some(shortage) => Err(Failure::new(reason, shortage.to_failure().message)),
                None => Ok(grant),
            }
        };
        beside(&[], "Infeasible")?;
        beside(&self.others(wanted), "Deferred")
    }
}
