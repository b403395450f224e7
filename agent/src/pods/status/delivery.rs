//! Keeps a pod's twin in the API server up to date. The twin is the pod itself, or the mirror of a static pod.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::core::v1::{self, PodStatus};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{DeleteParams, ObjectMeta, Patch, PatchParams, PostParams, Preconditions};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;

use super::RESIZE_CONDITIONS;
use crate::Agent;
use crate::api::{as_owner, code, explain};
use crate::backoff::Backoff;
use crate::pod::{MIRROR, Origin, Pod};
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

#[derive(Clone)]
pub enum Twin {
    Unknown,
    Absent,
    Present(Arc<Pod>),
}

impl Twin {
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
    agent: Arc<Agent>,
    mut reports: watch::Receiver<Option<Report>>,
    mut twins: watch::Receiver<Twin>,
) {
    let mut courier = Courier { agent, born: Instant::now(), sent: None, deleted: false };
    let mut backoff = Backoff::new("cannot report a pod's status");
    let mut compared = Twin::Unknown;
    loop {
        courier.agent.node.held().await;
        let (report, twin) = (reports.borrow_and_update().clone(), twins.borrow_and_update().clone());
        if !std::mem::replace(&mut compared, twin.clone()).is_same(&twin) {
            courier.compare(&twin);
        }
        let pause = match Box::pin(courier.converge(report, twin)).await {
            Ok(pause) => {
                backoff.reset();
                pause
            }
            Err(error) => Some(backoff.failed(&error)),
        };
        tokio::select! {
            () = changed(&mut reports) => {}
            () = changed(&mut twins) => {}
            () = sleep_or_park(pause) => {}
        }
    }
}

struct Courier {
    agent: Arc<Agent>,
    born: Instant,
    /// The twin's uid, and the status that it was last given.
    sent: Option<(String, Arc<PodStatus>)>,
    deleted: bool,
}

impl Courier {
    /// Takes the next step, and says when to come back if nothing changes.
    async fn converge(&mut self, report: Option<Report>, twin: Twin) -> Result<Option<Duration>> {
        let Some(Report { view: View { pod, status }, removed }) = report else { return Ok(None) };
        let twin = match (twin, pod.origin) {
            (Twin::Unknown, _) | (Twin::Absent, Origin::Api) => return Ok(None),
            (Twin::Absent, Origin::File) => return self.create_mirror(&pod).await.map(|()| None),
            (Twin::Present(twin), _) => twin,
        };
        let outdated = twin.annotation(MIRROR) != Some(&pod.uid) || twin.metadata.deletion_timestamp.is_some();
        if pod.origin == Origin::File && outdated {
            return delete(&self.agent, &twin).await.map(|()| None);
        }
        if status.phase.as_deref() == Some("Pending")
            && let Some(left) =
                PENDING_HOLD.checked_sub(self.born.elapsed()).or_else(|| self.agent.pacing.deferral(self.born))
        {
            return Ok(Some(left));
        }
        if self.sent.as_ref().is_none_or(|(uid, sent)| *uid != twin.uid || *sent != status) {
            let patch = Patch::Strategic(patch(&twin.uid, &status)?);
            let send = async |client| {
                let pods = kube::Api::<v1::Pod>::namespaced(client, &twin.namespace);
                pods.patch_status(&twin.name, &PatchParams::default(), &patch).await
            };
            self.agent.api.request(send).await.map_err(|error| explain(error).context(twin.full_name()))?;
            self.sent = Some((twin.uid.clone(), status));
        }
        if removed && !self.deleted && pod.origin == Origin::Api {
            delete(&self.agent, &twin).await?;
            self.deleted = true;
        }
        Ok(None)
    }

    /// The node controller marks the pods of a silent node as not ready, and only the node can say otherwise.
    fn compare(&mut self, twin: &Twin) {
        let ready = |status: &PodStatus| {
            status.conditions.iter().flatten().any(|condition| condition.type_ == "Ready" && condition.status == "True")
        };
        let marked_unready = |pod: &Pod| pod.reported.start_time.is_some() && !ready(&pod.reported);
        self.sent.take_if(|(_, sent)| ready(sent) && matches!(twin, Twin::Present(pod) if marked_unready(pod)));
    }

    async fn create_mirror(&self, pod: &Pod) -> Result<()> {
        let owner = OwnerReference { controller: Some(true), ..as_owner(&*self.agent.node.registered().await) };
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
        match self.agent.api.request(create).await {
            Err(error) if code(&error) != Some(409) => {
                Err(explain(error).context(format!("the mirror of {}", pod.full_name())))
            }
            _ => Ok(()),
        }
    }
}

/// Deletes this very pod at once, and never a later one of its name.
pub async fn delete(agent: &Agent, pod: &Pod) -> Result<()> {
    let preconditions = Preconditions { uid: Some(pod.uid.clone()), resource_version: None };
    let params = DeleteParams::default().grace_period(0).preconditions(preconditions);
    let send = async |client| kube::Api::<v1::Pod>::namespaced(client, &pod.namespace).delete(&pod.name, &params).await;
    match agent.api.request(send).await {
        Err(error) if !matches!(code(&error), Some(404 | 409)) => Err(explain(error).context(pod.full_name())),
        _ => Ok(()),
    }
}

/// Conditions merge by type, so those of others survive; what ours no longer say has to be cleared by name.
fn patch(uid: &str, status: &PodStatus) -> Result<Value> {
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
        let over: Vec<_> = RESIZE_CONDITIONS.into_iter().filter(is_over).collect();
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
        let patch = patch("u1", &serde_json::from_value(status).unwrap()).unwrap();
        for list in ["hostIPs", "podIPs"] {
            assert_eq!(patch["status"][list], json!([{"ip": "192.0.2.1"}, {"$patch": "replace"}]), "{list}");
        }
    }
}
