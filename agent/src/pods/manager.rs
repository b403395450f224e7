//! Gives each pod a worker, passes changes on to it, and finds what is left of pods that nobody wants.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tracing::info;

use super::handle::Desired;
use super::static_pods::{self, Manifests};
use super::status::{self, Twin};
use super::worker::{self, Orders};
use super::{PodHandle, Progress, remnants};
use crate::Agent;
use crate::allocation::{Admission, Circumstances};
use crate::api::{Change, Ownership};
use crate::backoff::Backoff;
use crate::pod::{Grant, MIRROR, Origin, Pod};
use crate::waiting::changed;

/// The safety net under the watches on processes.
const SURVEY_INTERVAL: Duration = Duration::from_secs(30);

pub async fn run(agent: Arc<Agent>) -> Result<()> {
    let mut pods = agent.api.follow(kube::Api::<v1::Pod>::all, format!("spec.nodeName={}", agent.name));
    let mut ownership = agent.node.ownership();
    let mut directory = static_pods::Directory::watch(&agent.settings, &agent.name)?;
    let mut capacity = agent.allocator.capacity();
    let mut manager = Manager {
        manifests: directory.scan(),
        agent,
        handles: HashMap::new(),
        workers: JoinSet::new(),
        mirrors: None,
        unclaimed: None,
        mirror_deletions: JoinSet::new(),
        next_survey: Instant::now(),
        survey_backoff: Backoff::new("cannot list the runtime's pods"),
    };
    manager.survey().await;
    ownership.mark_changed();
    loop {
        let is_held = *ownership.borrow() == Ownership::Held;
        manager.grant_resizes();

        tokio::select! {
                    () = changed(&mut capacity) => {}
                    () = changed(&mut ownership) => {
                        if matches!(*ownership.borrow(), Ownership::Lost(_)) {
                            pods = stream::pending().boxed();
                            manager.take(Change::Listed(Vec::new())).await;
                        }
                    }
                    Some(change) = pods.next(), if is_held => manager.take(change).await,
                    () = directory.changed() => {
                        let manifests = directory.scan();
                        if manifests != manager.manifests {
                            manager.manifests = manifests;
                            manager.survey().await;
                        }
                    }
                    Some(ended) = manager.workers.join_next() => {
                        let uid = ended.context("a pod's worker crashed")?;
        manager.handles.remove(&uid);
        manager.agent.pods.remove(&uid);
        manager.agent.cache.remove(&uid);
                        manager.start_static_pods();
                    }
                    Some(_) = manager.mirror_deletions.join_next() => {}
                    () = sleep_until(manager.next_survey) => manager.survey().await,
                }
    }
}

struct Manager {
    agent: Arc<Agent>,
    manifests: Manifests,
    /// By uid.
    handles: HashMap<String, Handle>,
    workers: JoinSet<String>,
    /// By full name. `None` until the API server has listed this node's pods.
    mirrors: Option<HashMap<String, Arc<Pod>>>,
    /// The full names of the pods that are left alone, since a manifest that cannot be read may describe them.
    /// `None` until the first survey.
    unclaimed: Option<HashSet<String>>,
    mirror_deletions: JoinSet<()>,
    next_survey: Instant,
    survey_backoff: Backoff,
}

struct Handle {
    desired: watch::Sender<Desired>,
    twin: watch::Sender<Twin>,
    wake: Arc<Notify>,

    fingerprint: u64,
}

impl Handle {
    fn pod(&self) -> Arc<Pod> {
        self.desired.borrow().grant.pod.clone()
    }

    fn pass_on(&self, grant: Arc<Grant>) {
        self.desired.send_if_modified(|desired| {
            let earlier = std::mem::replace(&mut desired.grant, grant);
            concerns_worker(&earlier.pod, &desired.grant.pod) || earlier.pending_resize != desired.grant.pending_resize
        });
    }

    fn dismiss(&self, agent: &Agent) {
        agent.cache.mark_gone(&self.pod().uid);
        agent.allocator.release(&self.pod().uid);
        self.desired.send_if_modified(|desired| !std::mem::replace(&mut desired.gone, true));
    }
}

impl Manager {
    async fn take(&mut self, change: Change<v1::Pod>) {
        let convert = |pod| Arc::new(Pod::new(pod, Origin::Api));
        match change {
            Change::Applied(pod) => self.apply(convert(pod)),
            Change::Deleted(pod) => self.delete(convert(pod)),
            Change::Listed(pods) => {
                let mut pods: Vec<_> = pods.into_iter().map(convert).collect();
                // Those admitted earlier have the first claim on the node.
                pods.sort_by_key(|pod| (pod.reported.start_time.is_none(), pod.metadata.creation_timestamp.clone()));
                let listed: HashSet<_> = pods.iter().map(|pod| &pod.uid).collect();
                let missing =
                    |handle: &&Handle| handle.pod().origin == Origin::Api && !listed.contains(&handle.pod().uid);
                self.handles.values().filter(missing).for_each(|handle| handle.dismiss(&self.agent));
                let (mirrors, pods): (Vec<_>, _) = pods.into_iter().partition(|pod| pod.annotation(MIRROR).is_some());
                self.mirrors = Some(mirrors.into_iter().map(|mirror| (mirror.full_name(), mirror)).collect());
                self.match_mirrors();
                pods.into_iter().for_each(|pod| self.apply(pod));
                self.survey().await;
            }
        }
    }

    fn apply(&mut self, pod: Arc<Pod>) {
        if pod.annotation(MIRROR).is_some() {
            self.mirrors.get_or_insert_default().insert(pod.full_name(), pod);
            return self.match_mirrors();
        }
        match self.handles.get(&pod.uid) {
            None => self.admit(pod.clone()),
            Some(handle) => {
                if pod.has_ended() {
                    self.agent.allocator.release(&pod.uid);
                }
                handle.pass_on(self.agent.allocator.resize(pod.clone()));
            }
        }
        let Some(handle) = self.handles.get_mut(&pod.uid) else { return };
        handle.twin.send_replace(Twin::Present(pod));
    }

    fn grant_resizes(&self) {
        for grant in self.agent.allocator.retry_resizes() {
            self.handles.get(&grant.pod.uid).into_iter().for_each(|handle| handle.pass_on(grant.clone()));
        }
    }

    fn delete(&mut self, pod: Arc<Pod>) {
        if pod.annotation(MIRROR).is_some() {
            self.mirrors.get_or_insert_default().remove(&pod.full_name());
            self.match_mirrors();
        } else if let Some(handle) = self.handles.get_mut(&pod.uid) {
            self.agent.allocator.release(&pod.uid);
            self.agent.cache.mark_gone(&pod.uid);
            handle.twin.send_replace(Twin::Absent);
            handle.desired.send_replace(Desired::gone(pod));
        }
    }

    fn admit(&mut self, pod: Arc<Pod>) {
        let leaving = self.agent.pods.all().into_iter().filter(PodHandle::is_leaving).map(|it| it.pod().uid.clone());
        let circumstances = Circumstances { pressures: self.agent.pressure.conditions(), leaving: leaving.collect() };
        let (grant, admission) = self.agent.allocator.admit(pod, &circumstances);
        self.spawn(Desired::present(grant), admission);
    }

    fn spawn(&mut self, desired: Desired, admission: Admission) {
        let pod = desired.grant.pod.clone();
        let (desired, progress) = (watch::Sender::new(desired), watch::Sender::new(Progress::Running));
        self.agent.pods.insert(PodHandle::new(desired.clone(), progress.subscribe()));
        let handle = Handle { desired, twin: watch::Sender::new(Twin::Unknown), wake: Arc::default(), fingerprint: 0 };
        let orders = Orders {
            desired: handle.desired.subscribe(),
            twin: handle.twin.subscribe(),
            wake: handle.wake.clone(),
            admission,
            progress,
        };
        self.handles.insert(pod.uid.clone(), handle);
        let (agent, uid) = (self.agent.clone(), pod.uid.clone());
        self.workers.spawn(async move {
            worker::run(agent, orders).await;
            uid
        });
    }

    /// Compares the node with what is wanted. Static pods start from here, so that a forerunner is known first.
    async fn survey(&mut self) {
        let traces = match remnants::survey(&self.agent).await {
            Ok(traces) => traces,
            Err(error) => return self.next_survey = Instant::now() + self.survey_backoff.failed(&error),
        };
        self.survey_backoff.reset();
        self.next_survey = Instant::now() + SURVEY_INTERVAL;

        for (uid, handle) in &mut self.handles {
            let fingerprint = traces.get(uid).map_or(0, |trace| trace.fingerprint);
            if std::mem::replace(&mut handle.fingerprint, fingerprint) != fingerprint {
                handle.wake.notify_one();
            }
            if handle.pod().origin == Origin::File && !self.manifests.has_uid(uid) {
                handle.dismiss(&self.agent);
            }
        }
        let mut unclaimed = HashSet::new();
        for (uid, trace) in &traces {
            if self.handles.contains_key(uid) || self.manifests.has_uid(uid) {
                continue;
            }
            let pod = trace.to_pod(uid);
            let is_orphan = match pod.origin {
                Origin::File => self.manifests.complete || self.manifests.pods.contains_key(&pod.full_name()),
                Origin::Api => self.mirrors.is_some(),
            };
            if is_orphan {
                info!("removing what is left of the pod {} ({uid})", pod.full_name());
                self.spawn(Desired::gone(Arc::new(pod)), Admission::OVER);
            } else if pod.origin == Origin::File {
                unclaimed.insert(pod.full_name());
            }
        }
        self.unclaimed = Some(unclaimed);
        self.start_static_pods();
    }

    /// A changed manifest waits until its forerunner is gone, since both may want the same ports and files.
    fn start_static_pods(&mut self) {
        if self.survey_backoff.waited() > Duration::ZERO {
            return;
        }
        let occupied: HashSet<_> = self.static_handles().map(|handle| handle.pod().full_name()).collect();
        let waiting = self
            .manifests
            .pods
            .iter()
            .filter(|(name, pod)| !occupied.contains(*name) && !self.handles.contains_key(&pod.uid));
        for pod in waiting.map(|(_, pod)| pod.clone()).collect::<Vec<_>>() {
            self.admit(pod);
        }
        self.match_mirrors();
    }

    /// Shows each static pod its mirror, and deletes the mirrors that have no static pod.
    fn match_mirrors(&mut self) {
        let Some(mirrors) = &self.mirrors else { return };
        for handle in self.static_handles() {
            let mirror = mirrors.get(&handle.pod().full_name()).cloned();
            let twin =
                if handle.desired.borrow().gone { Twin::Unknown } else { mirror.map_or(Twin::Absent, Twin::Present) };
            handle.twin.send_if_modified(|known| !std::mem::replace(known, twin).is_same(known));
        }
        let running: HashSet<_> = self.static_handles().map(|handle| handle.pod().full_name()).collect();
        if let Some(unclaimed) = self.unclaimed.as_ref().filter(|_| self.mirror_deletions.is_empty()) {
            let has_pod =
                |name| running.contains(name) || unclaimed.contains(name) || self.manifests.pods.contains_key(name);
            for (_, mirror) in mirrors.iter().filter(|(name, _)| !has_pod(*name)) {
                let (agent, mirror) = (self.agent.clone(), mirror.clone());
                self.mirror_deletions.spawn(async move {
                    Backoff::new("cannot delete a mirror pod").until(|| status::delete(&agent, &mirror)).await;
                });
            }
        }
    }

    fn static_handles(&self) -> impl Iterator<Item = &Handle> {
        self.handles.values().filter(|handle| handle.pod().origin == Origin::File)
    }
}

/// Most updates only echo the status that the worker itself reported.
fn concerns_worker(earlier: &Pod, pod: &Pod) -> bool {
    let (old, new) = (&earlier.metadata, &pod.metadata);
    earlier.spec != pod.spec
        || (&old.labels, &old.annotations) != (&new.labels, &new.annotations)
        || (&old.deletion_timestamp, old.deletion_grace_period_seconds)
            != (&new.deletion_timestamp, new.deletion_grace_period_seconds)
        || earlier.has_ended() != pod.has_ended()
        || (pod.spec.readiness_gates.is_some() && earlier.reported.conditions != pod.reported.conditions)
}
