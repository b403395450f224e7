//! Takes a pod's latest status to the API server, and completes its deletion there.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use k8s_openapi::api::core::v1::{self, PodStatus};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{DeleteParams, ObjectMeta, Patch, PatchParams, PostParams, Preconditions};
use kube::core::Request;
use kube::{Client, Resource};
use nodectl_cluster::pod_status::is_ready;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::{DISRUPTION, RESIZE_CONDITIONS, StatusManager};
use crate::api::{Api, as_owner, code, explain};
use crate::backoff::Backoff;
use crate::pod::{MIRROR, Pod, PodSource};
use crate::pod_cache::View;
use crate::waiting::{changed, sleep_or_park};

/// Most pods are running sooner than this, and then cost the API server one update instead of three.
const PENDING_HOLD: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Report {
    pub view: View,
    /// Nothing of the pod is left on the node, so its deletion can be completed.
    pub removed: bool,
}

/// What stands for a pod in the API server: the pod itself, or the mirror of a static pod.
#[derive(Clone)]
pub enum ApiPod {
    Unknown,
    Absent,
    Present(Arc<Pod>),
}

impl ApiPod {
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Present(one), Self::Present(other)) => Arc::ptr_eq(one, other),
            (Self::Unknown, Self::Unknown) | (Self::Absent, Self::Absent) => true,
            _ => false,
        }
    }
}

/// Sends only the latest report, so an outage leaves no queue behind.
pub async fn deliver(
    manager: Arc<StatusManager>,
    mut reports: watch::Receiver<Option<Report>>,
    mut api_pods: watch::Receiver<ApiPod>,
) {
    let (pacing, born) = (manager.pacing.clone(), Instant::now());
    let mut hold = pin!(sleep(PENDING_HOLD).then(|()| pacing.defer(born)));
    let mut delivery = Delivery { manager, holds_pending: true, sent: None, deleted: false };
    let mut backoff = Backoff::new("cannot report a pod's status");
    let mut compared = ApiPod::Unknown;
    loop {
        delivery.manager.node.held().await;
        let (report, api_pod) = (reports.borrow_and_update().clone(), api_pods.borrow_and_update().clone());
        if !std::mem::replace(&mut compared, api_pod.clone()).is_same(&api_pod) {
            delivery.compare(&api_pod);
        }
        let pause = match Box::pin(delivery.converge(report, api_pod)).await {
            Ok(()) => {
                backoff.reset();
                None
            }
            Err(error) => Some(backoff.failed(&error)),
        };
        tokio::select! {
            () = changed(&mut reports) => {}
            () = changed(&mut api_pods) => {}
            () = sleep_or_park(pause) => {}
            () = &mut hold, if delivery.holds_pending => delivery.holds_pending = false,
        }
    }
}

struct Delivery {
    manager: Arc<StatusManager>,
    holds_pending: bool,
    /// The uid of the pod in the API server, and the status that it was last given.
    sent: Option<(String, Arc<PodStatus>)>,
    deleted: bool,
}

impl Delivery {
    async fn converge(&mut self, report: Option<Report>, api_pod: ApiPod) -> Result<()> {
        let Some(Report { view: View { pod, status }, removed }) = report else { return Ok(()) };
        let api_pod = match (api_pod, pod.source) {
            (ApiPod::Unknown, _) | (ApiPod::Absent, PodSource::Api) => return Ok(()),
            (ApiPod::Absent, PodSource::File) => return self.create_mirror(&pod).await,
            (ApiPod::Present(api_pod), _) => api_pod,
        };
        let outdated = api_pod.annotation(MIRROR) != Some(&pod.uid) || api_pod.metadata.deletion_timestamp.is_some();
        if pod.source == PodSource::File && outdated {
            return delete(&self.manager.api, &api_pod).await;
        }
        if self.holds_pending && status.phase.as_deref() == Some("Pending") {
            return Ok(());
        }
        if self.sent.as_ref().is_none_or(|(uid, sent)| *uid != api_pod.uid || *sent != status) {
            // A static pod runs again after the shutdown that stopped it, and has the same mirror.
            let passing = RESIZE_CONDITIONS.into_iter().chain((pod.source == PodSource::File).then_some(DISRUPTION));
            let patch = Patch::Strategic(patch(&api_pod.uid, &status, passing)?);
            let pods = Request::new(v1::Pod::url_path(&(), Some(&api_pod.namespace)));
            let request = pods.patch_subresource("status", &api_pod.name, &PatchParams::default(), &patch)?;
            // The answer is the whole pod, which the watch brings too, so it is not parsed.
            let send = async |client: Client| client.request_text(request).await;
            self.manager.api.request(send).await.map_err(|error| explain(error).context(api_pod.full_name()))?;
            self.sent = Some((api_pod.uid.clone(), status));
        }
        if removed && !self.deleted && pod.source == PodSource::Api {
            delete(&self.manager.api, &api_pod).await?;
            self.deleted = true;
        }
        Ok(())
    }

    /// The node controller marks the pods of a silent node as not ready, and only the node can say otherwise.
    fn compare(&mut self, api_pod: &ApiPod) {
        let marked_unready = |pod: &Pod| pod.api_status.start_time.is_some() && !is_ready(&pod.api_status);
        self.sent.take_if(|(_, sent)| is_ready(sent) && matches!(api_pod, ApiPod::Present(pod) if marked_unready(pod)));
    }

    async fn create_mirror(&self, pod: &Pod) -> Result<()> {
        let owner = OwnerReference { controller: Some(true), ..as_owner(&*self.manager.node.registered().await) };
        let mut annotations = pod.metadata.annotations.clone().unwrap_or_default();
        annotations.insert(MIRROR.into(), pod.uid.clone());
        let metadata = ObjectMeta {
            name: Some(pod.name.clone()),
            labels: pod.metadata.labels.clone(),
            annotations: Some(annotations),
            owner_references: Some(vec![owner]),
            ..Default::default()
        };
        let mirror = v1::Pod { metadata, spec: Some(pod.spec.clone()), status: None };
        let create =
            async |client| kube::Api::namespaced(client, &pod.namespace).create(&PostParams::default(), &mirror).await;
        match self.manager.api.request(create).await {
            Err(error) if code(&error) != Some(409) => {
                Err(explain(error).context(format!("the mirror of {}", pod.full_name())))
            }
            _ => Ok(()),
        }
    }
}

/// Deletes this very pod at once, and never a later one of its name.
pub async fn delete(api: &Api, pod: &Pod) -> Result<()> {
    let preconditions = Preconditions { uid: Some(pod.uid.clone()), resource_version: None };
    let params = DeleteParams::default().grace_period(0).preconditions(preconditions);
    let send = async |client| kube::Api::<v1::Pod>::namespaced(client, &pod.namespace).delete(&pod.name, &params).await;
    match api.request(send).await {
        Err(error) if !matches!(code(&error), Some(404 | 409)) => Err(explain(error).context(pod.full_name())),
        _ => Ok(()),
    }
}

/// Conditions merge by type, so those of others survive; what ours no longer say has to be cleared by name.
fn patch(uid: &str, status: &PodStatus, passing: impl Iterator<Item = &'static str>) -> Result<Value> {
    let clear_if_absent = |object: &mut Value| {
        for key in ["reason", "message"] {
            object[key] = object[key].take();
        }
    };
    let mut status = serde_json::to_value(status)?;
    clear_if_absent(&mut status);
    status["conditions"].as_array_mut().into_iter().flatten().for_each(clear_if_absent);
    if let Some(conditions) = status["conditions"].as_array_mut() {
        let is_over = |kind: &&str| conditions.iter().all(|condition| condition["type"] != *kind);
        let over: Vec<_> = passing.filter(is_over).collect();
        conditions.extend(over.into_iter().map(|kind| json!({"type": kind, "$patch": "delete"})));
    }
    // These would merge too, and a new address would stand beside the old.
    for list in ["hostIPs", "podIPs"] {
        if let Some(addresses) = status[list].as_array_mut() {
            addresses.push(json!({"$patch": "replace"}));
        }
    }
    Ok(json!({"metadata": {"uid": uid}, "status": status}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_replace_the_earlier_ones() {
        let status = json!({"hostIPs": [{"ip": "192.0.2.1"}], "podIPs": [{"ip": "192.0.2.1"}]});
        let patch = patch("u1", &serde_json::from_value(status).unwrap(), [].into_iter()).unwrap();
        for list in ["hostIPs", "podIPs"] {
            assert_eq!(patch["status"][list], json!([{"ip": "192.0.2.1"}, {"$patch": "replace"}]), "{list}");
        }
    }
}
