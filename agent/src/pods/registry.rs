//! The pods on this node and their latest status, for the other parts of the agent to read.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Tenant;

#[derive(Default)]
pub struct Registry {
    tenants: Mutex<BTreeMap<String, Tenant>>,
}

impl Registry {
    /// Every pod that has a worker, also before it has a status.
    pub fn tenants(&self) -> Vec<Tenant> {
        self.locked_tenants().values().cloned().collect()
    }

    /// The pods that have a claim on the node's resources.
    pub(super) fn claimants(&self) -> Vec<Tenant> {
        self.locked_tenants().values().filter(|tenant| tenant.has_claim()).cloned().collect()
    }

    pub(super) fn enrol(&self, tenant: Tenant) {
        self.locked_tenants().insert(tenant.pod().uid.clone(), tenant);
    }

    pub(super) fn remove(&self, uid: &str) {
        self.locked_tenants().remove(uid);
    }

    fn locked_tenants(&self) -> MutexGuard<'_, BTreeMap<String, Tenant>> {
        self.tenants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
