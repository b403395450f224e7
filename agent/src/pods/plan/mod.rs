//! Decides what to do next for one pod. Nothing here touches the runtime or the clock.

mod action;
pub mod false_starts;
mod resizing;
pub mod restarts;
mod stopping;
#[cfg(test)]
pub mod tests;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Container;

pub use self::action::{Action, Cause, Start};
use self::restarts::Restart;
use super::Eviction;
use super::state::{Attempts, Claims, Instance, Observed, PodFailure, PodState, Sandbox, State, Subject, Wishes};
use crate::allocation;
use crate::pod::{EVICTED, Failure, Pod, RestartPolicy, Role, claims};

/// The current run, and the one whose log `kubectl logs --previous` shows.
const RUNS_KEPT: usize = 2;

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// To be begun now, all at once.
    pub actions: Vec<Action>,
    /// The actions under way that are to be cut short.
    pub aborts: Vec<Subject>,
    /// When to plan again even if nothing happens.
    pub wake_at: Option<Timestamp>,
    /// The containers that wait out a crash loop, each with the length of its wait.
    pub backing_off: Vec<(String, Duration)>,
    pub stage: Stage,
    pub failure: Option<PodFailure>,
    /// Why the agent starts nothing of this pod.
    pub refusal: Option<Failure>,
    /// A run of an earlier round makes way for a new one, whatever its restart policy says.
    pub round: u32,
    /// Its sandbox waits for nothing else.
    pub awaits_network: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Running,
    /// Nothing of the pod will be started again.
    Terminating,
    Terminated,
}

pub fn plan(pod: &Pod, PodState { wishes, observed, attempts }: &PodState, now: Timestamp) -> Plan {
    let refusal =
        wishes.refusal.clone().or_else(|| observed.volumes.unsupported.as_deref().map(allocation::unsupported));
    let plan =
        Plan { failure: failure(wishes, observed), refusal, round: restarts::round(pod, observed), ..Plan::default() };
    let mut planner = Planner { pod, wishes, observed, attempts, now, has_cgroup: false, has_devices: false, plan };
    planner.abort_slow_stops();

    if wishes.is_termination_requested
        || planner.plan.failure.is_some()
        || pod.is_terminal()
        || observed.terminating_since.is_some()
        || has_run_its_course(pod, observed, planner.plan.round)
    {
        planner.kill_pod();
    } else if planner.is_overdue() {
        let message = "Pod was active on the node longer than the specified deadline";
        planner.plan.failure = Some(Failure::new("DeadlineExceeded", message).into());
        planner.kill_pod();
    } else if planner.plan.refusal.is_none() {
        planner.has_cgroup = planner.ensure_pod_cgroup();
        planner.has_devices =
            planner.settle_assignment() && planner.bring_claims_to(Claims::Prepared, Action::PrepareClaims);
        match observed.usable_sandbox(pod.on_host_network()) {
            Some(sandbox) => planner.run_containers(sandbox),
            None => planner.replace_sandbox(),
        }
        planner.collect_garbage();
    }
    planner.plan
}

/// The first reason for which a pod fails is the one that stays.
fn failure(wishes: &Wishes, observed: &Observed) -> Option<PodFailure> {
    let evicted = |Eviction { why, is_disruption, annotations, .. }| PodFailure { why, is_disruption, annotations };
    let limit_exceeded = |message| Failure::new(EVICTED, message).into();
    (observed.failure.clone())
        .or_else(|| wishes.rejection.clone().map(PodFailure::from))
        .or_else(|| wishes.eviction.clone().map(evicted))
        .or_else(|| observed.volumes.limit_exceeded.as_ref().map(limit_exceeded))
}

/// Whether every main container, or one init container, has exited for good.
fn has_run_its_course(pod: &Pod, observed: &Observed, round: u32) -> bool {
    let last_run = |role, container: &Container| {
        let run = observed.latest(&container.name).filter(|run| run.round == round && run.exit().is_some());
        run.filter(|run| !restarts::is_due(pod, role, run))
    };
    let has_failed =
        |(role, container)| role == Role::Init && last_run(role, container).is_some_and(|run| !run.succeeded());
    // A new sandbox would mean running the init containers a second time.
    let sandbox_lost = observed.usable_sandbox(pod.on_host_network()).is_none()
        && observed.instances.iter().any(|instance| instance.state != State::Created);
    pod.spec.containers.iter().all(|container| last_run(Role::Main, container).is_some())
        || pod.members().any(has_failed)
        || (pod.restart_policy() == RestartPolicy::Never && sandbox_lost)
}

struct Planner<'a> {
    pod: &'a Pod,
    wishes: &'a Wishes,
    observed: &'a Observed,
    attempts: &'a Attempts,
    now: Timestamp,
    /// Whether the pod's cgroup is as it should be. Nothing starts or grows before that.
    has_cgroup: bool,
    /// Whether its assignment is settled and its claims are prepared, as far as it has any.
    has_devices: bool,
    plan: Plan,
}

impl Planner<'_> {
    fn is_overdue(&mut self) -> bool {
        let allowed = self.pod.spec.active_deadline_seconds.map(SignedDuration::from_secs);
        let deadline = allowed.and_then(|allowed| self.observed.start_time.checked_add(allowed).ok());
        deadline.is_some_and(|deadline| self.has_come(deadline))
    }

    /// True once that is done, or if the pod has nothing of its own.
    fn settle_assignment(&mut self) -> bool {
        let is_due = self.wishes.has_assignment && !self.observed.is_assignment_settled;
        if is_due {
            self.propose(Action::SettleAssignment);
        }
        !is_due && !self.wishes.awaits_plugins
    }

    /// True once they are as `wanted`, or if the pod has none.
    fn bring_claims_to(&mut self, wanted: Claims, action: Action) -> bool {
        let is_so = !claims::has_any(self.pod) || self.observed.claims == wanted;
        if !is_so {
            self.propose(action);
        }
        is_so
    }

    fn replace_sandbox(&mut self) {
        let observed = self.observed;
        let cleared = !self.attempts.is_building()
            && self.stop_containers(Cause::SandboxChanged, Duration::ZERO)
            && self.stop_sandboxes(observed.sandboxes.iter());
        let is_ready = cleared && self.has_cgroup && self.has_devices && observed.volumes.is_ready_for(self.pod);
        self.plan.awaits_network = is_ready && !observed.network_ready && !self.pod.on_host_network();
        if is_ready && !self.plan.awaits_network {
            let attempt = observed.sandboxes.first().map_or(0, |sandbox| sandbox.attempt.saturating_add(1));
            self.propose(Action::RunSandbox { attempt });
        }
    }

    fn run_containers(&mut self, sandbox: &Sandbox) {
        let (pod, observed) = (self.pod, self.observed);
        // Out of turn, since it holds back the others.
        for run in observed.running_despite_hook() {
            self.stop(run, Cause::PostStartHookFailed, pod.grace());
        }

        let round = self.plan.round;
        let latest = pod.members().filter_map(|(_, container)| observed.latest(&container.name));
        let behind: Vec<_> = latest.filter(|run| run.round < round && run.may_be_running()).collect();
        if !behind.is_empty() {
            return behind.into_iter().for_each(|run| self.stop(run, Cause::RestartingAll, Duration::ZERO));
        }

        let here =
            |it: &Container| observed.latest(&it.name).filter(|run| run.sandbox == sandbox.id && run.round == round);
        let initialized = pod.spec.containers.iter().any(|container| here(container).is_some());
        for (role, container) in pod.members() {
            if role == Role::Init && (initialized || here(container).is_some_and(Instance::succeeded)) {
                continue;
            }
            self.sync_container(role, container, sandbox);
            let has_started = here(container).is_some_and(|run| run.state == State::Running && run.health.started);
            if role == Role::Init || (role == Role::Sidecar && !initialized && !has_started) {
                break;
            }
        }
        for container in pod.ephemeral.iter().filter(|container| observed.latest(&container.name).is_none()) {
            self.start_ephemeral(container, sandbox);
        }
    }

    /// Brings one container to where it should be.
    fn sync_container(&mut self, role: Role, container: &Container, sandbox: &Sandbox) {
        let Some(run) = self.observed.latest(&container.name) else {
            return self.start(container, sandbox, 0, 0);
        };
        let outdated = run.requested_image.is_some() && run.requested_image != container.image;
        let grace = self.pod.grace();
        match (&run.state, run.health.failed) {
            (State::Exited(exit), _) => {
                let next = run.attempt.saturating_add(1);
                let is_behind = run.round < self.plan.round;
                let replaced = run.is_replaced || outdated && restarts::is_due(self.pod, role, run);
                // An init container that succeeded comes here only in a new sandbox, which needs it run again.
                if replaced || (role == Role::Init && run.succeeded() && !is_behind) {
                    self.start(container, sandbox, next, 0);
                } else if is_behind || restarts::is_due(self.pod, role, run) {
                    let Restart { delay, streak } = restarts::after(run, exit, self.wishes.longest_back_off);
                    if self.has_come(exit.at.checked_add(delay).unwrap_or(exit.at)) {
                        self.start(container, sandbox, next, streak);
                    } else {
                        self.plan.backing_off.push((container.name.clone(), delay));
                    }
                }
            }
            (State::Running, _) if self.observed.has_failed_hook(run) => {}
            (State::Running, Some(probe)) => {
                let own = probe.of(container).and_then(|probe| probe.termination_grace_period_seconds);
                let own = own.and_then(|seconds| seconds.try_into().ok()).map(Duration::from_secs);
                let is_last_run = self.pod.restart_policy_of(&container.name) == RestartPolicy::Never;
                self.stop(run, Cause::ProbeFailed { probe, is_last_run }, own.unwrap_or(grace));
            }
            (State::Running, None) if outdated => self.stop(run, Cause::ImageChanged, grace),
            (State::Running, None) if run.sandbox != sandbox.id => self.stop(run, Cause::SandboxChanged, grace),
            (State::Unknown, _) => self.stop(run, Cause::StateUnknown, grace),
            (State::Running, None) => self.resize(container, run),
            (State::Created, _) => {}
        }
    }

    /// An ephemeral container arrives while the pod runs, so it alone may lack a volume or be refused.
    fn start_ephemeral(&mut self, container: &Container, sandbox: &Sandbox) {
        let name = container.name.clone();
        if !self.may_start(container) {
            return;
        }
        if let Some(volume) = self.observed.volumes.lacking(container) {
            let why = Failure::new("ContainerCreating", format!("the volume {volume:?} is not ready"));
            self.propose(Action::Postpone { name, why });
        } else if let Err(why) = allocation::check_ephemeral(container, &self.wishes.features) {
            self.propose(Action::Refuse { name, why });
        } else {
            self.start(container, sandbox, 0, 0);
        }
    }

    fn start(&mut self, container: &Container, sandbox: &Sandbox, attempt: u32, streak: u32) {
        if self.may_start(container) {
            let name = container.name.clone();
            let target = self.pod.target_of(&name).and_then(|target| Some(self.observed.latest(target)?.id.clone()));
            let (Sandbox { id: sandbox, attempt: sandbox_attempt, handler, .. }, round) =
                (sandbox.clone(), self.plan.round);
            self.propose(Action::Start(Start {
                name,
                sandbox,
                sandbox_attempt,
                handler,
                attempt,
                streak,
                round,
                target,
            }));
        }
    }

    /// Containers start one at a time and in order, since a postStart hook may hold back those that follow.
    fn may_start(&self, container: &Container) -> bool {
        let observed = self.observed;
        let is_others_turn = self.attempts.is_building()
            || self.plan.actions.iter().any(|action| matches!(action, Action::Start(_)))
            || observed.running_despite_hook().next().is_some();
        let is_name_in_use =
            observed.instances.iter().any(|old| old.name == container.name && old.state == State::Created);
        self.has_cgroup
            && self.has_devices
            && observed.volumes.is_ready_for(self.pod)
            && !is_others_turn
            && !is_name_in_use
    }

    /// Removes old runs, containers whose start was cut short, and the sandboxes that are then empty.
    fn collect_garbage(&mut self) {
        let observed = self.observed;
        let present = || observed.instances.iter().filter(|instance| !instance.vanished);
        for instance in present() {
            let abandoned = instance.state == State::Created && !self.attempts.is_building();
            let old = observed.runs(&instance.name).skip(RUNS_KEPT).any(|run| run.id == instance.id);
            if abandoned || (old && instance.exit().is_some()) {
                self.propose(Action::Remove {
                    id: instance.id.clone(),
                    name: instance.name.clone(),
                    attempt: instance.attempt,
                });
            }
        }
        for sandbox in observed.sandboxes.iter().skip(1) {
            if !present().any(|instance| instance.sandbox == sandbox.id) && self.stop_sandboxes([sandbox].into_iter()) {
                self.propose(Action::RemoveSandbox { id: sandbox.id.clone() });
            }
        }
    }

    /// Adds an action, unless its subject is busy or still resting after a failure.
    fn propose(&mut self, action: Action) {
        let subject = action.subject();
        let retry_at = self.attempts.backoffs.get(&subject).map(restarts::retry_at);
        let is_free = !self.plan.actions.contains(&action) && !self.attempts.under_way.contains_key(&subject);
        if is_free && retry_at.is_none_or(|time| self.has_come(time)) {
            self.plan.actions.push(action);
        }
    }

    /// Whether `time` has come. If not, the plan asks to be made again then.
    fn has_come(&mut self, time: Timestamp) -> bool {
        if time > self.now {
            self.plan.wake_at = Some(self.plan.wake_at.map_or(time, |earlier| earlier.min(time)));
        }
        time <= self.now
    }
}
