//! The pods on this node and their latest status, for the other parts of the agent to read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use k8s_openapi::api::core::v1::{self, PodStatus};
use tokio::sync::watch;

use super::{Pod, Tenant};

#[derive(Default)]
pub struct Registry {
    by_uid: watch::Sender<BTreeMap<String, View>>,
    tenants: Mutex<BTreeMap<String, Tenant>>,
}

#[derive(Clone)]
pub struct View {
    pub pod: Arc<Pod>,
    pub status: Arc<PodStatus>,
}

impl Registry {
    pub fn all(&self) -> Vec<View> {
        self.by_uid.borrow().values().cloned().collect()
    }

    /// A pod that is being deleted may share its name with a newer one, which is then the one meant.
    pub fn find(&self, namespace: &str, name: &str) -> Option<View> {
        let views = self.by_uid.borrow();
        let named = views.values().filter(|view| view.pod.namespace == namespace && view.pod.name == name);
        named.max_by_key(|view| view.pod.metadata.creation_timestamp.clone()).cloned()
    }

    /// Waits until `holds` is true of some pod.
    pub async fn until(&self, holds: impl Fn(&View) -> bool) {
        self.by_uid.subscribe().wait_for(|views| views.values().any(&holds)).await.ok();
    }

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

    pub(super) fn set(&self, view: View) {
        self.by_uid.send_modify(|views| drop(views.insert(view.pod.uid.clone(), view)));
    }

    pub(super) fn remove(&self, uid: &str) {
        self.by_uid.send_modify(|views| drop(views.remove(uid)));
        self.locked_tenants().remove(uid);
    }

    fn locked_tenants(&self) -> MutexGuard<'_, BTreeMap<String, Tenant>> {
        self.tenants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl View {
    pub fn to_api(&self) -> v1::Pod {
        let Pod { metadata, spec, .. } = &*self.pod;
        v1::Pod { metadata: metadata.clone(), spec: Some(spec.clone()), status: Some((*self.status).clone()) }
    }
}
