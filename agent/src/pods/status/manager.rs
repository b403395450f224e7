//! Publishes each pod's status: to the rest of the agent at once, and to the API server as soon as it listens.

use std::net::IpAddr;
use std::sync::Arc;

use jiff::Timestamp;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::delivery::{ApiPod, Report, deliver};
use super::{StatusContext, describe, kubelet_name, resizing};
use crate::api::{Api, Events, OwnNode};
use crate::pacing::Pacing;
use crate::pod::Pod;
use crate::pod_cache::{PodCache, View};
use crate::pods::plan::Plan;
use crate::pods::state::PodState;

pub struct StatusManager {
    pub api: Api,
    pub node: OwnNode,
    pub events: Events,
    pub pacing: Arc<Pacing>,
    pub cache: PodCache,
    pub node_addresses: Vec<IpAddr>,
    /// What a container's id is prefixed with.
    pub runtime_name: String,
}

/// For one pod, until it is dropped.
pub struct Reporter {
    manager: Arc<StatusManager>,
    reports: watch::Sender<Option<Report>>,
    _delivery: AbortOnDropHandle<()>,
}

impl Reporter {
    pub fn start(manager: Arc<StatusManager>, api_pod: watch::Receiver<ApiPod>) -> Self {
        let (reports, pending) = watch::channel(None);
        let delivery = AbortOnDropHandle::new(tokio::spawn(deliver(manager.clone(), pending, api_pod)));
        Self { manager, reports, _delivery: delivery }
    }

    pub fn report(&self, pod: &Arc<Pod>, state: &PodState, plan: &Plan, now: Timestamp) {
        let StatusManager { events, cache, node_addresses, runtime_name, .. } = &*self.manager;
        let reported = self.reports.borrow().as_ref().map(|report| report.view.status.clone());
        let earlier = reported.as_deref().unwrap_or(&pod.api_status);
        let status = describe(pod, state, plan, &StatusContext { node_addresses, runtime_name, earlier, now });
        if status != *earlier {
            if let Some(sizes) = resizing::completed(earlier, &status) {
                events.normal(pod.reference(), "ResizeCompleted", format!("Pod resize completed: {sizes}"));
            }
            for (name, _) in &plan.backing_off {
                let message = format!("Back-off restarting failed container {name} in pod {}", kubelet_name(pod));
                events.warning(pod.container_reference(name), "BackOff", message);
            }
        }
        // An unchanged status stays one copy, which the delivery holds too.
        let status = reported.filter(|reported| **reported == status).unwrap_or_else(|| Arc::new(status));
        let view = View { pod: pod.clone(), status };
        cache.set(view.clone());
        self.reports.send_replace(Some(Report { view, removed: false }));
    }

    /// Nothing of the pod is left on the node, so its deletion can be completed.
    pub fn report_removed(&self) {
        self.reports.send_modify(|report| report.iter_mut().for_each(|report| report.removed = true));
    }
}
