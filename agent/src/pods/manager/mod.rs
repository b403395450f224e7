//! Gives each pod a worker, passes changes on to it, and finds what is left of pods that nobody wants. It does no I/O:
//! the [`sync_loop`](super::sync_loop) brings it news, and starts the workers that it asks for.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use k8s_openapi::api::core::v1;
use nodectl_host::runtime::Abilities;
use tokio::sync::{Notify, watch};
use tracing::info;

use super::handle::Desired;
use super::relist::{LastSeen, RuntimePod};
use super::static_pods::Manifests;
use super::status::ApiPod;
use super::worker::Orders;
use super::{PodHandle, PodHandles, Progress};
use crate::allocation::{Admission, Allocator, Circumstances, Pressures};
use crate::api::Change;
use crate::pod::{Grant, MIRROR, Pod, PodSource};
use crate::pod_cache::PodCache;

pub struct Manager {
    allocator: Arc<Allocator>,
    node: NodeState,
    handles: PodHandles,
    cache: PodCache,

    /// By uid.
    workers: HashMap<String, WorkerLink>,
    manifests: Manifests,
    /// By full name. `None` until the API server has listed this node's pods.
    mirrors: Option<HashMap<String, Arc<Pod>>>,
    /// The full names of the pods that are left alone, since a manifest that cannot be read may describe them.
    /// `None` until the first relist.
    unclaimed: Option<HashSet<String>>,
    has_relist_failed: bool,
    tasks: Tasks,
}

/// What a pod's admission depends on, and others find out.
pub struct NodeState {
    pub pressures: watch::Receiver<Pressures>,
    pub runtime: watch::Receiver<Abilities>,
    pub is_shutting_down: watch::Receiver<bool>,
}

/// What the manager wants done.
#[derive(Default)]
pub struct Tasks {
    pub new_workers: Vec<Orders>,
    /// The mirrors that have no static pod.
    pub stale_mirrors: Vec<Arc<Pod>>,
}

/// The manager's end of a worker's [`Orders`].
struct WorkerLink {
    desired: watch::Sender<Desired>,
    api_pod: watch::Sender<ApiPod>,
    wake: Arc<Notify>,
    last_seen: LastSeen,
}

impl WorkerLink {
    fn pod(&self) -> Arc<Pod> {
        self.desired.borrow().grant.pod.clone()
    }

    /// Even the echo of its own status wakes the worker, which would otherwise keep the older version beside this one.
    fn pass_on(&self, grant: Arc<Grant>) {
        self.desired.send_if_modified(|desired| {
            let earlier = std::mem::replace(&mut desired.grant, grant);
            let Grant { pod, pending_resize, assignment, shared_cpus, .. } = &*desired.grant;
            (&earlier.pod.metadata, &earlier.pod.spec, &earlier.pod.api_status)
                != (&pod.metadata, &pod.spec, &pod.api_status)
                || (&earlier.pending_resize, &earlier.assignment, &earlier.shared_cpus)
                    != (pending_resize, assignment, shared_cpus)
        });
    }
}

impl Manager {
    pub fn new(allocator: Arc<Allocator>, node: NodeState, handles: PodHandles, cache: PodCache) -> Self {
        let (workers, manifests, mirrors, unclaimed, tasks) = Default::default();
        Self {
            allocator,
            node,
            handles,
            cache,
            workers,
            manifests,
            mirrors,
            unclaimed,
            has_relist_failed: false,
            tasks,
        }
    }

    /// Any news may have made room for a pod that waits to grow, so that is tried first.
    pub fn take_tasks(&mut self) -> Tasks {
        for grant in self.allocator.take_revised() {
            self.workers.get(&grant.pod.uid).into_iter().for_each(|worker| worker.pass_on(grant.clone()));
        }
        std::mem::take(&mut self.tasks)
    }

    /// Tells when [`Self::take_tasks`] has work although the manager has had no news.
    pub fn revisions(&self) -> watch::Receiver<()> {
        self.allocator.revisions()
    }

    pub fn on_api_change(&mut self, change: Change<v1::Pod>) {
        let convert = |pod| Arc::new(Pod::new(pod, PodSource::Api));
        match change {
            Change::Applied(pod) => self.apply(convert(pod)),
            Change::Deleted(pod) => self.remove(convert(pod)),
            Change::Listed(pods) => self.replace(pods.into_iter().map(convert).collect()),
        }
    }

    /// Says whether they are others than before. They take effect with the next relist.
    pub fn on_manifests(&mut self, manifests: Manifests) -> bool {
        let is_news = manifests != self.manifests;
        if is_news {
            self.manifests = manifests;
        }
        is_news
    }

    /// Compares the node with what is wanted. Static pods start from here, so that a forerunner is known first.
    pub fn on_relist(&mut self, runtime_pods: &HashMap<String, RuntimePod>) {
        for (uid, worker) in &self.workers {
            let fingerprint = runtime_pods.get(uid).map_or(0, |runtime_pod| runtime_pod.fingerprint);
            if worker.last_seen.replace(fingerprint) {
                worker.wake.notify_one();
            }
        }
        self.dismiss_where(|pod| pod.source == PodSource::File && !self.manifests.has_uid(&pod.uid));

        let mut unclaimed = HashSet::new();
        for (uid, runtime_pod) in runtime_pods {
            if self.workers.contains_key(uid) || self.manifests.has_uid(uid) {
                continue;
            }
            let pod = runtime_pod.to_pod(uid);
            let is_orphan = match pod.source {
                PodSource::File => self.manifests.complete || self.manifests.pods.contains_key(&pod.full_name()),
                PodSource::Api => self.mirrors.is_some(),
            };
            if is_orphan {
                info!("removing what is left of the pod {} ({uid})", pod.full_name());
                self.start_worker(Desired::removed(Arc::new(pod)), Admission::OVER);
            } else if pod.source == PodSource::File {
                unclaimed.insert(pod.full_name());
            }
        }
        (self.unclaimed, self.has_relist_failed) = (Some(unclaimed), false);
        // A pod that has never run has left nothing in the runtime, and may still be in its source.
        if self.mirrors.is_some() {
            let is_known = |uid: &str| self.workers.contains_key(uid) || self.manifests.has_uid(uid);
            self.allocator.forget(|uid| !is_known(uid) && !runtime_pods.contains_key(uid));
        }
        self.start_static_pods();
    }

    pub fn on_failed_relist(&mut self) {
        self.has_relist_failed = true;
    }

    pub fn on_worker_end(&mut self, uid: &str) {
        self.workers.remove(uid);
        self.handles.remove(uid);
        self.cache.remove(uid);
        self.allocator.forget(|other| other == uid);
        if !self.has_relist_failed {
            self.start_static_pods();
        }
    }

    fn replace(&mut self, mut pods: Vec<Arc<Pod>>) {
        // Those admitted earlier have the first claim on the node.
        pods.sort_by_key(|pod| (pod.api_status.start_time.is_none(), pod.metadata.creation_timestamp.clone()));
        let listed: HashSet<_> = pods.iter().map(|pod| pod.uid.as_str()).collect();
        self.dismiss_where(|pod| pod.source == PodSource::Api && !listed.contains(pod.uid.as_str()));
        self.allocator
            .release_recalled(|uid| self.manifests.complete && !self.manifests.has_uid(uid) && !listed.contains(uid));

        let (mirrors, pods): (Vec<_>, _) = pods.into_iter().partition(|pod| pod.annotation(MIRROR).is_some());
        self.mirrors = Some(mirrors.into_iter().map(|mirror| (mirror.full_name(), mirror)).collect());
        self.match_mirrors();
        pods.into_iter().for_each(|pod| self.apply(pod));
    }

    fn apply(&mut self, pod: Arc<Pod>) {
        if pod.annotation(MIRROR).is_some() {
            self.mirrors.get_or_insert_default().insert(pod.full_name(), pod);
            return self.match_mirrors();
        }
        if pod.is_terminal() {
            self.allocator.release(&pod.uid);
        }
        match self.workers.get(&pod.uid) {
            Some(worker) => self.allocator.update(pod.clone()).into_iter().for_each(|grant| worker.pass_on(grant)),
            None => self.admit(pod.clone()),
        }
        if let Some(worker) = self.workers.get(&pod.uid) {
            worker.api_pod.send_replace(ApiPod::Present(pod));
        }
    }

    /// The end of a deletion. Its beginning is an update, with a `deletionTimestamp`.
    fn remove(&mut self, pod: Arc<Pod>) {
        if pod.annotation(MIRROR).is_some() {
            self.mirrors.get_or_insert_default().remove(&pod.full_name());
            self.match_mirrors();
        } else if let Some(worker) = self.workers.get(&pod.uid) {
            self.let_go(&pod.uid);
            worker.api_pod.send_replace(ApiPod::Absent);
            worker.desired.send_replace(Desired::removed(pod));
        }
    }

    fn dismiss_where(&self, is_gone: impl Fn(&Pod) -> bool) {
        for (uid, worker) in self.workers.iter().filter(|(_, worker)| is_gone(&worker.pod())) {
            self.let_go(uid);
            worker.desired.send_if_modified(|desired| !std::mem::replace(&mut desired.is_removed, true));
        }
    }

    /// A pod that has gone from its source gives up its name and its resources at once, though it may still be stopping.
    fn let_go(&self, uid: &str) {
        self.cache.mark_gone(uid);
        self.allocator.release(uid);
    }

    fn admit(&mut self, pod: Arc<Pod>) {
        let leaving = self.handles.all().into_iter().filter(PodHandle::is_leaving).map(|it| it.pod().uid.clone());
        let circumstances = Circumstances {
            pressures: self.node.pressures.borrow().clone().unwrap_or_default(),
            runtime: self.node.runtime.borrow().clone(),
            is_shutting_down: *self.node.is_shutting_down.borrow(),
            leaving: leaving.collect(),
        };
        let (grant, admission) = self.allocator.admit(pod, &circumstances);
        self.start_worker(Desired::present(grant), admission);
    }

    fn start_worker(&mut self, desired: Desired, admission: Admission) {
        let (desired, api_pod) = (watch::Sender::new(desired), watch::Sender::new(ApiPod::Unknown));
        let (progress, wake) = (watch::Sender::new(Progress::Running), Arc::<Notify>::default());
        self.handles.insert(PodHandle::new(desired.clone(), progress.subscribe()));
        let last_seen = LastSeen::default();
        let orders = Orders {
            desired: desired.subscribe(),
            api_pod: api_pod.subscribe(),
            wake: wake.clone(),
            last_seen: last_seen.clone(),
            admission,
            progress,
        };
        self.tasks.new_workers.push(orders);
        let worker = WorkerLink { desired, api_pod, wake, last_seen };
        self.workers.insert(worker.pod().uid.clone(), worker);
    }

    /// A changed manifest waits until its forerunner is gone, since both may want the same ports and files.
    fn start_static_pods(&mut self) {
        let occupied = self.static_names();
        let is_free = |name, pod: &Pod| !occupied.contains(name) && !self.workers.contains_key(&pod.uid);
        let waiting = self.manifests.pods.iter().filter(|&(name, pod)| is_free(name, pod));
        for pod in waiting.map(|(_, pod)| pod.clone()).collect::<Vec<_>>() {
            self.admit(pod);
        }
        self.match_mirrors();
    }

    /// Shows each static pod its mirror, and finds the mirrors that have no static pod.
    fn match_mirrors(&mut self) {
        let Some(mirrors) = &self.mirrors else { return };
        for worker in self.static_workers() {
            let mirror = mirrors.get(&worker.pod().full_name()).cloned().map_or(ApiPod::Absent, ApiPod::Present);
            let api_pod = if worker.desired.borrow().is_removed { ApiPod::Unknown } else { mirror };
            worker.api_pod.send_if_modified(|known| !std::mem::replace(known, api_pod).is_same(known));
        }
        let (Some(unclaimed), running) = (&self.unclaimed, self.static_names()) else { return };
        let has_pod =
            |name| running.contains(name) || unclaimed.contains(name) || self.manifests.pods.contains_key(name);
        self.tasks.stale_mirrors =
            mirrors.iter().filter(|(name, _)| !has_pod(*name)).map(|(_, it)| it.clone()).collect();
    }

    fn static_workers(&self) -> impl Iterator<Item = &WorkerLink> {
        self.workers.values().filter(|worker| worker.pod().source == PodSource::File)
    }

    fn static_names(&self) -> HashSet<String> {
        self.static_workers().map(|worker| worker.pod().full_name()).collect()
    }
}
