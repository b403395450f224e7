//! The task that looks after one pod, from its arrival until nothing of it is left.

mod actions;
mod admission;
mod exits;
mod false_starts;
mod jobs;
mod observer;
mod teardown;

use std::collections::HashMap;
use std::future::pending;
use std::sync::Arc;

use jiff::Timestamp;
use tokio::sync::{Notify, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use self::admission::{preempt, verdict};
use self::observer::Observer;
use super::handle::Desired;
use super::plan::{Action, Plan, Stage, plan};
use super::status::{self, Report, Twin};
use super::{Eviction, Progress};
use crate::allocation::{self, Admission, Verdict};
use crate::backoff::Backoff;
use crate::pod::{EVICTED, Failure, Pod};
use crate::pod_cache::View;
use crate::waiting::{changed, found, sleep_or_park};
use crate::{Agent, containers, volumes};

pub struct Orders {
    pub desired: watch::Receiver<Desired>,
    pub twin: watch::Receiver<Twin>,
    /// Asks the worker to look at the runtime again.
    pub wake: Arc<Notify>,
    pub admission: Admission,
    pub progress: watch::Sender<Progress>,
}

pub async fn run(agent: Arc<Agent>, orders: Orders) {
    let Orders { mut desired, twin, wake, admission, progress } = orders;
    let pod = desired.borrow().grant.pod.clone();
    let (reports, pending_reports) = watch::channel(None);
    let _reporter = AbortOnDropHandle::new(tokio::spawn(status::deliver(agent.clone(), pending_reports, twin)));
    let mut worker = Worker {
        observer: Observer::new(agent.clone(), &pod, wake.clone()),
        agent: agent.clone(),
        pod,
        desired: desired.clone(),
        wake,
        reports,
        volumes: None,
        jobs: JoinSet::new(),
        running: HashMap::new(),
        stopping: CancellationToken::new(),
    };
    worker.admit(admission).await;
    let adopted = Some(worker.pod.clone()).filter(|pod| pod.reported.start_time.is_some() && !pod.has_ended());
    let read_ahead = async {
        if let Some(pod) = adopted {
            Box::pin(containers::read_ahead(&agent.objects, &pod)).await;
        }
        pending().await
    };
    tokio::select! {
        () = worker.converge() => {}
        () = read_ahead => {}
    }
    progress.send_replace(Progress::Terminated);

    let Worker { pod, reports, volumes, .. } = worker;
    if let Some(volumes) = volumes {
        volumes.stop().await;
    }
    agent.objects.forget(&pod.uid);
    agent.cgroups.remove(&pod).await;
    let remove_containers = async {
        wait_until(&mut desired, Desired::keeps_nothing).await;
        teardown::remove_containers(&agent, &pod).await;
    };
    tokio::join!(teardown::release_volumes(&agent, &pod), remove_containers);
    teardown::remove_rest(&agent, &pod).await;
    progress.send_replace(Progress::Removed);
    // Its last status stays for as long as the pod does.
    wait_until(&mut desired, Desired::is_unwanted).await;
    reports.send_modify(|report| report.iter_mut().for_each(|report| report.removed = true));
    wait_until(&mut desired, |desired| desired.gone).await;
}

async fn wait_until(desired: &mut watch::Receiver<Desired>, holds: fn(&Desired) -> bool) {
    found(desired, |desired| holds(desired).then_some(())).await;
}

struct Worker {
    agent: Arc<Agent>,
    pod: Arc<Pod>,
    desired: watch::Receiver<Desired>,
    wake: Arc<Notify>,
    observer: Observer,
    reports: watch::Sender<Option<Report>>,
    volumes: Option<volumes::Keeper>,
    jobs: JoinSet<Result<(), Failure>>,
    running: HashMap<tokio::task::Id, (Action, AbortHandle)>,
    /// Cuts short a pull or a postStart hook.
    stopping: CancellationToken,
}

impl Worker {
    async fn admit(&mut self, admission: Admission) {
        if self.desired.borrow().gone {
            return;
        }
        match verdict(admission, &self.agent.node).await {
            Verdict::Over => {}
            Verdict::Rejected(why) => self.fail(why),
            Verdict::Refused(refusal) => {
                self.agent.events.warning(self.pod.reference(), &refusal.reason, &refusal.message);
                self.observer.observed.refusal = Some(refusal);
            }
            Verdict::Admitted { preempts } => {
                tokio::select! {
                    () = preempt(&preempts, &self.agent.pods) => {}
                    () = wait_until(&mut self.desired, Desired::is_unwanted) => {}
                }
                self.volumes =
                    Some(volumes::Keeper::start(self.agent.volumes.clone(), self.pod.clone(), self.wake.clone()));
            }
        }
    }

    /// Observes, plans and acts, until nothing of the pod runs or ever will.
    async fn converge(&mut self) {
        let mut health = self.agent.health.subscribe();
        let mut backoff = Backoff::new(format!("cannot observe the pod {}", self.pod.full_name()));
        loop {
            self.take_orders();
            let observed = &mut self.observer.observed;
            let node = health.borrow_and_update().clone();
            (observed.network_ready, observed.withdrawal) = (node.network_is_ready(), node.withdrawal);
            if let Err(error) = self.observer.refresh(&self.pod).await {
                sleep(backoff.failed(&error)).await;
                continue;
            }
            backoff.reset();

            let now = Timestamp::now();
            let plan = plan(&self.pod, &self.observer.observed, now);
            if plan.stage != Stage::Running {
                self.observer.observed.stopping_since.get_or_insert(now);
                self.stopping.cancel();
            }
            self.report(&plan, now);
            if plan.stage == Stage::Terminated {
                return;
            }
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

    /// Takes in the latest version of the pod, and what its volumes have to say.
    fn take_orders(&mut self) {
        let desired = self.desired.borrow_and_update().clone();
        let observed = &mut self.observer.observed;
        observed.unwanted = desired.is_unwanted();
        if let Some(Failure { reason, message }) =
            desired.grant.pending_resize.as_ref().filter(|&it| observed.pending_resize.as_ref() != Some(it))
        {
            self.agent.events.warning(self.pod.reference(), &format!("Resize{reason}"), message);
        }
        observed.pending_resize = desired.grant.pending_resize.clone();
        let earlier =
            std::mem::replace(&mut self.pod, Eviction::hurry(desired.eviction.as_ref(), desired.grant.pod.clone()));
        if earlier.spec != self.pod.spec {
            // A corrected image name deserves a try at once.
            observed.setbacks.clear();
        }
        if self.pod.grace() < earlier.grace() {
            // The plan asks for these stops again, with what is left of the shorter grace period.
            let stops = self
                .running
                .values()
                .filter(|(action, _)| matches!(action, Action::Stop { .. } | Action::Forewarn { .. }));
            stops.for_each(|(_, job)| job.abort());
        }
        if let Some(eviction) = desired.eviction.filter(|_| observed.verdict.is_none()) {
            let Eviction { why, is_disruption, annotations, .. } = eviction;
            self.agent.events.annotated_warning(self.pod.reference(), &why.reason, &why.message, annotations);
            (observed.verdict, observed.is_disrupted) = (Some(why), is_disruption);
            return;
        }
        let Some(volumes) = &self.volumes else { return };
        volumes.update(&self.pod);
        let state = volumes.state();
        observed.volumes_ready = state == volumes::State::Ready;
        let earlier = observed.refusal.take();
        if let volumes::State::Unsupported(fields) = &state {
            let refusal = observed.refusal.insert(allocation::unsupported(fields));
            if earlier.as_ref() != Some(refusal) {
                self.agent.events.warning(self.pod.reference(), &refusal.reason, &refusal.message);
            }
        }
        if let (volumes::State::Overfull(message), None) = (state, &observed.verdict) {
            self.fail(Failure::new(EVICTED, message));
        }
    }

    fn report(&mut self, plan: &Plan, now: Timestamp) {
        let (pod, events) = (&self.pod, &self.agent.events);
        let earlier = self.reports.borrow().as_ref().map(|report| report.view.status.clone());
        let earlier = earlier.as_deref().unwrap_or(&pod.reported);
        let surroundings = status::Surroundings {
            node_addresses: &self.agent.machine.addresses,
            runtime_name: &self.agent.runtime_name,
            earlier,
            now,
        };
        let status = status::describe(pod, &self.observer.observed, plan, &surroundings);
        if status != *earlier {
            if let Some(sizes) = status::completed_resize(earlier, &status) {
                events.normal(pod.reference(), "ResizeCompleted", format!("Pod resize completed: {sizes}"));
            }
            for (name, _) in &plan.backing_off {
                let message =
                    format!("Back-off restarting failed container {name} in pod {}", status::kubelet_name(pod));
                events.warning(pod.container_reference(name), "BackOff", message);
            }
        }
        let view = View { pod: pod.clone(), status: Arc::new(status) };
        if !self.desired.borrow().gone {
            self.agent.cache.set(view.clone());
            self.reports.send_replace(Some(Report { view, removed: false }));
        }
    }

    fn fail(&mut self, verdict: Failure) {
        self.agent.events.warning(self.pod.reference(), &verdict.reason, &verdict.message);
        self.observer.observed.verdict = Some(verdict);
        self.wake.notify_one();
    }
}
