//! The pods on this node and their latest status, for the node's API to read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use k8s_openapi::api::core::v1::{self, PodStatus};

use super::Pod;

#[derive(Default)]
pub struct Registry {
    by_uid: Mutex<BTreeMap<String, View>>,
}

#[derive(Clone)]
pub struct View {
    pub pod: Arc<Pod>,
    pub status: Arc<PodStatus>,
}

impl Registry {
    pub fn all(&self) -> Vec<View> {
        self.lock().values().cloned().collect()
    }

    /// A pod that is being deleted may share its name with a newer one, which is then the one meant.
    pub fn find(&self, namespace: &str, name: &str) -> Option<View> {
        let views = self.lock();
        let named = views.values().filter(|view| view.pod.namespace == namespace && view.pod.name == name);
        named.max_by_key(|view| view.pod.metadata.creation_timestamp.clone()).cloned()
    }

    pub(super) fn set(&self, view: View) {
        self.lock().insert(view.pod.uid.clone(), view);
    }

    pub(super) fn remove(&self, uid: &str) {
        self.lock().remove(uid);
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, View>> {
        self.by_uid.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl View {
    pub fn to_api(&self) -> v1::Pod {
        let Pod { metadata, spec, .. } = &*self.pod;
        v1::Pod { metadata: metadata.clone(), spec: Some(spec.clone()), status: Some((*self.status).clone()) }
    }
}
