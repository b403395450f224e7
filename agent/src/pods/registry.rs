//! The pods on this node and their latest status, for the other parts of the agent to read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use k8s_openapi::api::core::v1::{self, PodStatus};

use super::{Pod, Tenant};

#[derive(Default)]
pub struct Registry {
    by_uid: Mutex<BTreeMap<String, View>>,
    tenants: Mutex<BTreeMap<String, Tenant>>,
}

#[derive(Clone)]
pub struct View {
    pub pod: Arc<Pod>,
    pub status: Arc<PodStatus>,
}

impl Registry {
    pub fn all(&self) -> Vec<View> {
        lock(&self.by_uid).values().cloned().collect()
    }

    /// A pod that is being deleted may share its name with a newer one, which is then the one meant.
    pub fn find(&self, namespace: &str, name: &str) -> Option<View> {
        let views = lock(&self.by_uid);
        let named = views.values().filter(|view| view.pod.namespace == namespace && view.pod.name == name);
        named.max_by_key(|view| view.pod.metadata.creation_timestamp.clone()).cloned()
    }

    /// Every pod that has a worker, also before it has a status.
    pub fn tenants(&self) -> Vec<Tenant> {
        lock(&self.tenants).values().cloned().collect()
    }

    pub(super) fn enrol(&self, tenant: Tenant) {
        lock(&self.tenants).insert(tenant.pod().uid.clone(), tenant);
    }

    pub(super) fn set(&self, view: View) {
        lock(&self.by_uid).insert(view.pod.uid.clone(), view);
    }

    pub(super) fn remove(&self, uid: &str) {
        lock(&self.by_uid).remove(uid);
        lock(&self.tenants).remove(uid);
    }
}

fn lock<T>(map: &Mutex<T>) -> MutexGuard<'_, T> {
    map.lock().unwrap_or_else(PoisonError::into_inner)
}

impl View {
    pub fn to_api(&self) -> v1::Pod {
        let Pod { metadata, spec, .. } = &*self.pod;
        v1::Pod { metadata: metadata.clone(), spec: Some(spec.clone()), status: Some((*self.status).clone()) }
    }
}
