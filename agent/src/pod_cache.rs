//! The pods on this node with their latest status, for the parts that only read them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use k8s_openapi::api::core::v1::{self, PodStatus};
use kube::api::ObjectMeta;
use tokio::sync::watch;

use crate::pod::{Pod, PodSource};

#[derive(Clone, Default)]
pub struct PodCache(watch::Sender<Contents>);

/// By uid.
#[derive(Default)]
struct Contents {
    views: BTreeMap<String, View>,
    /// No longer in their source.
    gone: BTreeSet<String>,
}

#[derive(Clone)]
pub struct View {
    pub pod: Arc<Pod>,
    pub status: Arc<PodStatus>,
}

impl PodCache {
    pub fn all(&self) -> Vec<View> {
        self.0.borrow().views.values().cloned().collect()
    }

    pub fn get(&self, uid: &str) -> Option<View> {
        self.0.borrow().views.get(uid).cloned()
    }

    /// The pod that has this name now. One that was deleted by force may still be stopping, but has given its name up.
    pub fn find(&self, namespace: &str, name: &str) -> Option<View> {
        let Contents { views, gone } = &*self.0.borrow();
        let is_gone = |view: &View| gone.contains(&view.pod.uid);
        let named = views.values().filter(|view| view.pod.namespace == namespace && view.pod.name == name);
        // A static pod keeps its mirror, and so its name, until it has stopped.
        named
            .filter(|view| !is_gone(view) || view.pod.source == PodSource::File)
            .min_by_key(|view| is_gone(view))
            .cloned()
    }

    /// Waits until `holds` is true of some pod.
    pub async fn until(&self, holds: impl Fn(&View) -> bool) {
        self.0.subscribe().wait_for(|contents| contents.views.values().any(&holds)).await.ok();
    }

    pub fn set(&self, view: View) {
        self.0.send_modify(|contents| drop(contents.views.insert(view.pod.uid.clone(), view)));
    }

    pub fn mark_gone(&self, uid: &str) {
        self.0.send_if_modified(|contents| contents.gone.insert(uid.into()));
    }

    pub fn remove(&self, uid: &str) {
        self.0.send_modify(|contents| {
            contents.views.remove(uid);
            contents.gone.remove(uid);
        });
    }
}

impl View {
    pub fn to_api(&self) -> v1::Pod {
        let metadata = ObjectMeta { annotations: Some(self.pod.annotations_on_node()), ..self.pod.metadata.clone() };
        v1::Pod { metadata, spec: Some(self.pod.spec.clone()), status: Some((*self.status).clone()) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_never_leads_to_a_pod_that_was_deleted_by_force() {
        for (deleted, live) in [("a", "b"), ("b", "a")] {
            let cache = PodCache::default();
            let set = |uid: &str| {
                cache.set(View {
                    pod: Arc::new(Pod { uid: uid.into(), ..Pod::example(json!({})) }),
                    status: Arc::default(),
                });
            };
            let found = || cache.find("space", "web").map(|view| view.pod.uid.clone());
            set(deleted);
            cache.mark_gone(deleted);
            assert_eq!(found(), None);
            set(live);
            assert_eq!(found().as_deref(), Some(live));
        }
    }
}
