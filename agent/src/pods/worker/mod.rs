//! The task that looks after one pod, from its arrival until nothing of it is left.

mod admission;
mod exits;
mod false_starts;
mod jobs;
mod observer;
mod recall;
mod teardown;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::future::pending;
use std::sync::Arc;

use jiff::Timestamp;
use nodectl_cluster::kubelet::Settings;
use tokio::sync::{Notify, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use self::observer::Observer;
use super::executor::Executor;
use super::handle::Desired;
use super::plan::{Action, Plan, Stage, plan};
use super::state::{PodFailure, PodState, Wishes};
use super::status::{ApiPod, Reporter, StatusManager};
use super::{Eviction, PodHandles, Progress};
use crate::allocation::{Admission, Verdict};
use crate::api::{Events, OwnNode};
use crate::backoff::Backoff;
use crate::containers;
use crate::health::Health;
use crate::pod::size::Sizing;
use crate::pod::{Failure, Grant, Pod};
use crate::volumes::{self, Volumes};
use crate::waiting::{changed, found, sleep_or_park};

/// What all workers share.
pub struct Workers {
    pub settings: Arc<Settings>,
    pub node: OwnNode,
    pub events: Events,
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
    /// Asks the worker to look at the runtime again.
    pub wake: Arc<Notify>,
    pub admission: Admission,
    pub progress: watch::Sender<Progress>,
}

/// Gives the pod's uid, once the pod has gone from the node and from its source.
pub async fn run(workers: Arc<Workers>, Orders { mut desired, api_pod, wake, admission, progress }: Orders) -> String {
    let mut worker = Worker::new(workers.clone(), desired.clone(), api_pod, wake);
    worker.await_admission(admission).await;
    let adopted = Some(worker.pod.clone()).filter(|pod| pod.reported.start_time.is_some() && !pod.has_ended());
    let read_ahead = async {
        if let Some(pod) = adopted {
            Box::pin(containers::read_ahead(&workers.executor.containers.objects, &pod)).await;
        }
        pending().await
    };
    tokio::select! {
        () = worker.converge() => {}
        () = read_ahead => {}
    }
    progress.send_replace(Progress::Terminated);

    let Worker { pod, reporter, volumes, .. } = worker;
    if let Some(volumes) = volumes {
        volumes.stop().await;
    }
    teardown::remove(&workers, &pod, &mut desired).await;
    progress.send_replace(Progress::Removed);

    // Its last status stays for as long as the pod does.
    wait_until(&mut desired, Desired::is_unwanted).await;
    reporter.report_removed();
    wait_until(&mut desired, |desired| desired.gone).await;
    pod.uid.clone()
}

async fn wait_until(desired: &mut watch::Receiver<Desired>, holds: fn(&Desired) -> bool) {
    found(desired, |desired| holds(desired).then_some(())).await;
}

struct Worker {
    workers: Arc<Workers>,
    desired: watch::Receiver<Desired>,
    wake: Arc<Notify>,
    pod: Arc<Pod>,
    state: PodState,
    observer: Observer,
    reporter: Reporter,
    /// From the pod's admission on.
    volumes: Option<volumes::Keeper>,
    jobs: JoinSet<Result<(), Failure>>,
    actions: HashMap<tokio::task::Id, (Action, AbortHandle)>,
    terminating: CancellationToken,
    /// That of the latest plan.
    refusal: Option<Failure>,
}

impl Worker {
    fn new(
        workers: Arc<Workers>,
        desired: watch::Receiver<Desired>,
        api_pod: watch::Receiver<ApiPod>,
        wake: Arc<Notify>,
    ) -> Self {
        let Workers { settings, executor, status, .. } = &*workers;
        let pod = desired.borrow().grant.pod.clone();
        let wishes =
            Wishes { sizing: Sizing::of(settings), longest_back_off: settings.max_restart_period, ..Wishes::default() };
        Self {
            state: PodState { wishes, observed: recall::from_status(&pod), ..PodState::default() },
            observer: Observer::new(
                executor.runtime.clone(),
                executor.probes.clone(),
                status.node_addresses.clone(),
                wake.clone(),
            ),
            reporter: Reporter::start(status.clone(), api_pod),
            volumes: None,
            jobs: JoinSet::new(),
            actions: HashMap::new(),
            terminating: CancellationToken::new(),
            refusal: None,
            workers,
            desired,
            wake,
            pod,
        }
    }

    async fn await_admission(&mut self, admission: Admission) {
        if self.desired.borrow().gone {
            return;
        }
        match admission::verdict(admission, &self.workers.node).await {
            Verdict::Over => {}
            Verdict::Rejected(why) => self.state.wishes.rejection = Some(why),
            Verdict::Refused(why) => self.state.wishes.refusal = Some(why),
            Verdict::Admitted { preempts } => {
                tokio::select! {
                    () = admission::preempt(&preempts, &self.workers.pods) => {}
                    () = wait_until(&mut self.desired, Desired::is_unwanted) => {}
                }
                self.volumes =
                    Some(volumes::Keeper::start(self.workers.volumes.clone(), self.pod.clone(), self.wake.clone()));
            }
        }
    }

    /// Observes, plans, reports and acts, until nothing of the pod runs or ever will.
    async fn converge(&mut self) {
        let mut health = self.workers.health.clone();
        let mut backoff = Backoff::new(format!("cannot observe the pod {}", self.pod.full_name()));
        loop {
            self.take_wishes();
            let node = health.borrow_and_update().clone();
            if let Err(error) = self.observe(node).await {
                sleep(backoff.failed(&error)).await;
                continue;
            }
            backoff.reset();

            let now = Timestamp::now();
            let plan = plan(&self.pod, &self.state, now);
            self.note(&plan, now);
            if !self.desired.borrow().gone {
                self.reporter.report(&self.pod, &self.state, &plan, now);
            }
            if plan.stage == Stage::Terminated {
                return;
            }
            plan.aborts.iter().for_each(|subject| self.abort(subject));
            plan.actions.into_iter().for_each(|action| self.begin(action));

            let rest = plan.wake_at.map(|time| time.duration_since(now).try_into().unwrap_or_default());
            tokio::select! {
                Some(ended) = self.jobs.join_next_with_id() => self.conclude(ended),
                () = changed(&mut self.desired) => {}
                () = changed(&mut health) => {}
                () = self.wake.notified() => {}
                () = sleep_or_park(rest) => {}
            }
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
            self.workers.events.warning(pod.reference(), &format!("Resize{reason}"), message);
        }
        let earlier = std::mem::replace(&mut self.pod, Eviction::hurry(desired.eviction.as_ref(), pod.clone()));
        if earlier.spec != pod.spec {
            // A corrected image name deserves a try at once.
            self.state.attempts.backoffs.clear();
        }
        wishes.is_unwanted = desired.is_unwanted();
        (wishes.pending_resize, wishes.eviction) = (pending_resize.clone(), desired.eviction);
    }

    async fn observe(&mut self, node: Health) -> nodectl_host::runtime::Result<()> {
        let PodState { observed, attempts, .. } = &mut self.state;
        (observed.network_ready, observed.withdrawal) = (node.network_is_ready(), node.withdrawal);
        if let Some(volumes) = &self.volumes {
            volumes.update(&self.pod);
            observed.volumes = volumes.status();
        }
        self.observer.refresh(&self.pod, observed, attempts).await
    }

    /// Tells of what a plan is the first to find, and remembers what cannot be taken back.
    fn note(&mut self, plan: &Plan, now: Timestamp) {
        let (observed, events) = (&mut self.state.observed, &self.workers.events);
        if let (None, Some(PodFailure { why, annotations, .. })) = (&observed.failure, &plan.failure) {
            events.annotated_warning(self.pod.reference(), &why.reason, &why.message, annotations.clone());
            observed.failure.clone_from(&plan.failure);
        }
        if let Some(Failure { reason, message }) = plan.refusal.as_ref().filter(|_| plan.refusal != self.refusal) {
            events.warning(self.pod.reference(), reason, message);
        }
        self.refusal.clone_from(&plan.refusal);
        if plan.stage != Stage::Running {
            observed.terminating_since.get_or_insert(now);
            self.terminating.cancel();
        }
    }
}
