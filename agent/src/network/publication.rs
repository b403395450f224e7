//! Publishes what other nodes need to know of this one.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::{ConfigMap, Node};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use kube::ResourceExt;
use kube::api::{Patch, PatchParams};
use nodectl_cluster::pod_network::{ADDRESSES, NAMESPACE, POD_CIDRS, PUBLISHED_LABEL};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::members::{Member, Members};
use crate::api::{Api, as_owner, code, explain};
use crate::backoff::Backoff;
use crate::waiting::{changed, sleep_or_park};

/// The label takes the Node out of the others' watches. By then all have heard of the publication.
const BEFORE_LABEL: Duration = Duration::from_secs(5);
/// Time for a write to come back by the watch.
const AFTER_WRITE: Duration = Duration::from_millis(500);

/// Never ends.
pub(super) async fn keep_published(
    api: &Api,
    mut own: watch::Receiver<Option<Arc<Node>>>,
    mut members: watch::Receiver<Option<Arc<Members>>>,
) {
    let mut backoff = Backoff::new("cannot publish this node to the pod network");
    let mut label_due = Instant::now() + BEFORE_LABEL;
    loop {
        let (node, known) = (own.borrow_and_update().clone(), members.borrow_and_update().clone());
        let mut pause = None;
        if let Some((node, publications)) = node.zip(known.as_ref().and_then(|known| known.publications.as_ref())) {
            let (name, wanted) = (node.name_any(), Member::of_node(&node));
            let is_current = |it: &Member| (&it.addresses, &it.pod_cidrs) == (&wanted.addresses, &wanted.pod_cidrs);
            let is_labelled = node.labels().contains_key(PUBLISHED_LABEL);
            let written = if wanted.addresses.is_empty() || wanted.pod_cidrs.is_empty() {
                None
            } else if !publications.get(&name).is_some_and(is_current) {
                label_due = Instant::now() + BEFORE_LABEL;
                let published = publish(api, &name, &document(as_owner(&node), &wanted)).await;
                // The others must then learn of this node from its Node again.
                if published.as_ref().is_err_and(|error| code(error).is_some()) && is_labelled {
                    label(api, &name, None).await.ok();
                }
                Some(published)
            } else if is_labelled {
                None
            } else {
                pause = label_due.checked_duration_since(Instant::now());
                if pause.is_none() { Some(label(api, &name, Some("published")).await) } else { None }
            };
            if let Some(outcome) = written {
                let rest = outcome.map(|()| backoff.reset()).err().map(|error| backoff.failed(&explain(error)));
                sleep(rest.unwrap_or(AFTER_WRITE)).await;
                continue;
            }
        }
        drop(known);
        tokio::select! {
            () = changed(&mut own) => {}
            () = changed(&mut members) => {}
            () = sleep_or_park(pause) => {}
        }
    }
}

pub(super) fn document(node: OwnerReference, own: &Member) -> ConfigMap {
    fn list(items: &[impl ToString]) -> String {
        items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
    }
    ConfigMap {
        data: Some([(ADDRESSES.into(), list(&own.addresses)), (POD_CIDRS.into(), list(&own.pod_cidrs))].into()),
        metadata: ObjectMeta {
            name: Some(node.name.clone()),
            namespace: Some(NAMESPACE.into()),
            owner_references: Some(vec![node]),
            ..ObjectMeta::default()
        },
        ..ConfigMap::default()
    }
}

async fn publish(api: &Api, name: &str, document: &ConfigMap) -> kube::Result<()> {
    let (how, patch) = (PatchParams::apply("nodectl").force(), Patch::Apply(json!(document)));
    let send = async |client| kube::Api::<ConfigMap>::namespaced(client, NAMESPACE).patch(name, &how, &patch).await;
    api.request(send).await.map(drop)
}

async fn label(api: &Api, name: &str, value: Option<&str>) -> kube::Result<()> {
    let patch = Patch::Merge(json!({"metadata": {"labels": {PUBLISHED_LABEL: value}}}));
    let send = async |client| kube::Api::<Node>::all(client).patch(name, &PatchParams::default(), &patch).await;
    api.request(send).await.map(drop)
}
