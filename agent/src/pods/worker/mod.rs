//! The task that looks after one pod, from its arrival until nothing of it is left.

mod before_start;
mod device_health;
mod exits;
mod observer;
mod recall;
mod tasks;
mod teardown;
#[cfg(test)]
mod tests;
mod timings;

use std::collections::HashMap;
use std::future::pending;
use std::sync::Arc;

use jiff::Timestamp;
use nodectl_cluster::kubelet::Settings;
use nodectl_host::runtime::Runtime;
use tokio::sync::{Notify, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use self::observer::Observer;
use self::timings::Timings;
use super::executor::Executor;
use super::handle::Desired;
use super::plan::{Action, Plan, Stage, plan};
use super::relist::LastSeen;
use super::state::{PodFailure, PodState, Wishes};
use super::status::{ApiPod, Reporter, StatusManager};
use super::{Eviction, PodHandles, Progress};
use crate::allocation::{Admission, Verdict};
use crate::api::{Events, OwnNode};
use crate::backoff::Backoff;
use crate::containers::Containers;
use crate::health::Health;
use crate::machine::Machine;
use crate::pod::size::Sizing;
use crate::pod::{Failure, Grant, Pod};
use crate::probes::Probes;
use crate::volumes::{self, Volumes};
use crate::waiting::{changed, found, sleep_or_park};

/// What all workers share.
pub struct WorkerDeps {
    pub settings: Arc<Settings>,
    pub node: OwnNode,
    pub machine: Arc<Machine>,

    pub events: Events,
    pub runtime: Runtime,
    pub probes: Arc<Probes>,
    pub health: watch::Receiver<Health>,
    pub pods: PodHandles,
    pub volumes: Arc<Volumes>,
    pub executor: Arc<Executor>,
    pub status: Arc<StatusManager>,
}

/// What the manager gives one worker.
pub struct Orders {
    pub desired: watch::Receiver<Desired>,
    pub api_pod: watch::Receiver<ApiPod>,
    /// Has the worker go round its loop. Relists, exits, probes and the pod's volumes all use it.
    pub wake: Arc<Notify>,
    /// Spares it the relists that find nothing but what it has seen.
    pub last_seen: LastSeen,
    pub admission: Admission,
    pub progress: watch::Sender<Progress>,
}

/// Gives the pod's uid, once the pod has gone from the node and from its source.
pub async fn run(deps: Arc<WorkerDeps>, orders: Orders) -> String {
    let Orders { mut desired, api_pod, wake, last_seen, admission, progress } = orders;
    let mut worker = Worker::new(deps.clone(), desired.clone(), api_pod, wake, last_seen);
    worker.await_admission(admission).await;
    let admitted = worker.grant.pod.clone();
    tokio::select! {
        () = worker.converge() => {}
        () = prefetch_if_adopted(&deps.executor.containers, admitted) => {}
    }
    progress.send_replace(Progress::Terminated);

    let Worker { grant, reporter, volumes, .. } = worker;
    if let Some(volumes) = volumes {
        volumes.stop().await;
    }
    teardown::remove(&deps, &grant.pod, &mut desired, &progress).await;
    progress.send_replace(Progress::Removed);

    // Its last status stays for as long as the pod does.
    wait_until(&mut desired, Desired::is_termination_requested).await;
    reporter.report_removed();
    wait_until(&mut desired, |desired| desired.is_removed).await;
    grant.pod.uid.clone()
}

/// It never ends, so that it only runs beside the worker's loop.
async fn prefetch_if_adopted(containers: &Containers, pod: Arc<Pod>) {
    if pod.api_status.start_time.is_some() && !pod.is_terminal() {
        Box::pin(containers.prefetch_objects(&pod)).await;
    }
    drop(pod);
    pending().await
}

async fn wait_until(desired: &mut watch::Receiver<Desired>, holds: fn(&Desired) -> bool) {
    found(desired, |desired| holds(desired).then_some(())).await;
}

struct Worker {
    deps: Arc<WorkerDeps>,
    desired: watch::Receiver<Desired>,
    wake: Arc<Notify>,
    grant: Arc<Grant>,
    state: PodState,
    observer: Observer,
    reporter: Reporter,
    timings: Timings,
    /// From the pod's admission on.
    volumes: Option<volumes::Reconciler>,
    tasks: JoinSet<Result<(), Failure>>,
    actions: HashMap<tokio::task::Id, (Action, AbortHandle)>,
    terminating: CancellationToken,
    /// That of the latest plan.
    refusal: Option<Failure>,
}

impl Worker {
    fn new(
        deps: Arc<WorkerDeps>,
        desired: watch::Receiver<Desired>,
        api_pod: watch::Receiver<ApiPod>,
        wake: Arc<Notify>,
        last_seen: LastSeen,
    ) -> Self {
        let WorkerDeps { settings, runtime, probes, machine, status, .. } = &*deps;
        let grant = desired.borrow().grant.clone();
        let wishes = Wishes {
            features: machine.features.clone(),
            longest_back_off: settings.max_restart_period,
            ..Wishes::default()
        };
        Self {
            state: PodState { wishes, observed: recall::from_status(&grant.pod), ..PodState::default() },
            observer: Observer::new(
                runtime.clone(),
                probes.clone(),
                machine.addresses.clone(),
                wake.clone(),
                last_seen,
            ),
            reporter: Reporter::start(status.clone(), api_pod),
            timings: Timings::new(&grant.pod),
            volumes: None,
            tasks: JoinSet::new(),
            actions: HashMap::new(),
            terminating: CancellationToken::new(),
            refusal: None,
            deps,
            desired,
            wake,
            grant,
        }
    }

    async fn await_admission(&mut self, admission: Admission) {
        if self.desired.borrow().is_removed {
            return;
        }
        match before_start::verdict(admission, &self.deps.node).await {
            Verdict::Over => {}
            Verdict::Rejected(why) => self.state.wishes.rejection = Some(why),
            Verdict::Unsupported(why) => self.state.wishes.refusal = Some(why),
            Verdict::Admitted { preempts } => {
                tokio::select! {
                    () = before_start::preempt(&preempts, &self.deps.pods) => {}
                    () = wait_until(&mut self.desired, Desired::is_termination_requested) => {}
                }
                self.volumes = Some(volumes::Reconciler::start(
                    self.deps.volumes.clone(),
                    self.grant.pod.clone(),
                    self.wake.clone(),
                ));
            }
        }
    }

    /// Observes, plans, reports and acts, until nothing of the pod runs or ever will.
    async fn converge(&mut self) {
        let mut health = self.deps.health.clone();
        let (mut plugged, mut claimed) =
            (self.deps.executor.containers.device_plugins.changes(), self.deps.executor.dra.health());
        let tells_device_health = device_health::is_told(&self.deps, &self.grant);
        let mut backoff = Backoff::new(format!("cannot observe the pod {}", self.grant.pod.full_name()));
        let mut runtime_may_have_news = true;
        loop {
            self.timings.woke();
            self.take_wishes();
            let node_health = health.borrow_and_update().clone();
            if let Err(error) = self.observe(node_health, runtime_may_have_news).await {
                sleep(backoff.failed(&error)).await;
                continue;
            }
            backoff.reset();
            if tells_device_health {
                self.state.observed.device_health = device_health::of(&self.deps, &self.grant);
            }

            let now = Timestamp::now();
            let plan = plan(&self.grant.pod, &self.state, now);
            self.note(&plan, now);
            if !self.desired.borrow().is_removed {
                self.reporter.report(&self.grant.pod, &self.state, &plan, now);
            }
            if plan.stage == Stage::Terminated {
                return;
            }
            plan.aborts.iter().for_each(|subject| self.abort(subject));
            plan.actions.into_iter().for_each(|action| self.begin(action));
            self.timings.planned(&self.grant.pod, &self.state, self.tasks.is_empty());

            let rest = plan.wake_at.map(|time| time.duration_since(now).try_into().unwrap_or_default());
            runtime_may_have_news = tokio::select! {
                Some(ended) = self.tasks.join_next_with_id() => self.conclude(ended),
                () = changed(&mut self.desired) => self.desired.borrow().is_termination_requested(),
                () = changed(&mut health) => true,
                () = changed(&mut plugged), if tells_device_health => false,
                () = changed(&mut claimed), if tells_device_health => false,
                () = self.wake.notified() => true,
                () = sleep_or_park(rest) => true,
            };
        }
    }

    /// Takes in the latest version of the pod, and what the node wants of it.
    fn take_wishes(&mut self) {
        let desired = self.desired.borrow_and_update().clone();
        let Grant { pod, pending_resize, .. } = &*desired.grant;
        let wishes = &mut self.state.wishes;
        if let Some(Failure { reason, message }) =
            pending_resize.as_ref().filter(|_| *pending_resize != wishes.pending_resize)
        {
            self.deps.events.warning(pod.reference(), &format!("Resize{reason}"), message);
        }
        let earlier = std::mem::replace(&mut self.grant, Eviction::hurry(desired.eviction.as_ref(), &desired.grant));
        if earlier.pod.spec != pod.spec {
            // A corrected image name deserves a try at once.
            self.state.attempts.backoffs.clear();
        }
        wishes.sizing = Sizing::of(&self.deps.settings, &wishes.features, &self.grant);
        wishes.cpus =
            pod.containers().filter_map(|it| Some((it.name.clone(), self.grant.cpus_of(&it.name)?.clone()))).collect();
        wishes.has_assignment = !self.grant.assignment.is_empty();
        wishes.awaits_plugins = self.grant.assignment.awaits_plugins();
        wishes.is_termination_requested = desired.is_termination_requested();
        (wishes.pending_resize, wishes.eviction) = (pending_resize.clone(), desired.eviction);
    }

    async fn observe(&mut self, node: Health, asks_runtime: bool) -> nodectl_host::runtime::Result<()> {
        let PodState { observed, attempts, .. } = &mut self.state;
        (observed.network_ready, observed.withdrawal) = (node.network_is_ready(), node.withdrawal);
        if let Some(volumes) = &self.volumes {
            volumes.update(&self.grant.pod);
            observed.volumes = volumes.status();
        }
        if asks_runtime { self.observer.refresh(&self.grant.pod, observed, attempts).await } else { Ok(()) }
    }

    /// Tells of what a plan is the first to find, and remembers what cannot be taken back.
    fn note(&mut self, plan: &Plan, now: Timestamp) {
        let (observed, events) = (&mut self.state.observed, &self.deps.events);
        if let (None, Some(PodFailure { why, annotations, .. })) = (&observed.failure, &plan.failure) {
            events.annotated_warning(self.grant.pod.reference(), &why.reason, &why.message, annotations.clone());
            observed.failure.clone_from(&plan.failure);
        }
        if let Some(Failure { reason, message }) = plan.refusal.as_ref().filter(|_| plan.refusal != self.refusal) {
            events.warning(self.grant.pod.reference(), reason, message);
        }
        self.refusal.clone_from(&plan.refusal);
        if plan.awaits_network
            && let Some(problem) = self.deps.health.borrow().problem()
        {
            events.warning(self.grant.pod.reference(), "NetworkNotReady", format!("network is not ready: {problem}"));
        }
        if plan.stage != Stage::Running {
            observed.terminating_since.get_or_insert(now);
            self.terminating.cancel();
        }
    }
}
