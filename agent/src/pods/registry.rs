//! The pods on this node and their latest status, for the other parts of the agent to read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use k8s_openapi::api::core::v1::{self, PodStatus};
use tokio::sync::watch;

use super::Tenant;
use crate::pod::{Origin, Pod};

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

    pub fn get(&self, uid: &str) -> Option<View> {
        self.by_uid.borrow().get(uid).cloned()
    }

    /// The pod that has this name now. One that was deleted by force may still be stopping, but has given its name up.
    pub fn find(&self, namespace: &str, name: &str) -> Option<View> {
        let tenants = self.locked_tenants();
        let named = tenants.values().map(|tenant| (tenant.is_gone(), tenant.pod()));
        let named = named.filter(|(_, pod)| pod.namespace == namespace && pod.name == name);
        // A static pod keeps its mirror, and so its name, until it has stopped.
        let (_, pod) = named.filter(|(is_gone, pod)| !is_gone || pod.origin == Origin::File).min_by_key(|it| it.0)?;
        self.get(&pod.uid)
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::pods::Progress;
    use crate::pods::tenant::Desired;

    #[test]
    fn a_name_never_leads_to_a_pod_that_was_deleted_by_force() {
        for (deleted, live) in [("a", "b"), ("b", "a")] {
            let registry = Registry::default();
            let enrol = |uid: &str, desired: fn(Arc<Pod>) -> Desired| {
                let pod = Arc::new(Pod { uid: uid.into(), ..Pod::example(json!({})) });
                let progress = watch::channel(Progress::Living).1;
                registry.enrol(Tenant::new(watch::Sender::new(desired(pod.clone())), progress, false));
                View { pod, status: Arc::default() }
            };
            let found = || registry.find("space", "web").map(|view| view.pod.uid.clone());
            registry.set(enrol(deleted, Desired::gone));
            assert_eq!(found(), None);
            let view = enrol(live, Desired::present);
            assert_eq!(found(), None, "the new pod has no status yet");
            registry.set(view);
            assert_eq!(found().as_deref(), Some(live));
        }
    }
}
