//! Decides what to do next for one pod. Nothing here touches the runtime or the clock.

mod action;
mod resizing;
pub mod restarts;
#[cfg(test)]
pub mod tests;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Container;

pub use self::action::{Action, Cause};
use self::restarts::Restart;
use super::observed::{Instance, Observed, Sandbox, State, Subject};
use crate::pod::{Failure, Pod, RestartPolicy, Role};

/// The current run, and the one whose log `kubectl logs --previous` shows.
const RUNS_KEPT: usize = 2;

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// To be begun now, all at once.
    pub actions: Vec<Action>,
    /// When to plan again even if nothing happens.
    pub wake_at: Option<Timestamp>,
    /// The containers that wait out a crash loop, each with the length of its wait.
    pub backing_off: Vec<(String, Duration)>,
    pub stage: Stage,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Running,
    /// Nothing of the pod will be started again.
    Terminating,
    Terminated,
}

pub fn plan(pod: &Pod, observed: &Observed, now: Timestamp) -> Plan {
    let mut planner = Planner { pod, observed, now, is_enclosed: false, plan: Plan::default() };
    if observed.unwanted || observed.verdict.is_some() || pod.has_ended() || has_run_its_course(pod, observed) {
        planner.wind_down();
    } else if planner.is_overdue() {
        let message = "Pod was active on the node longer than the specified deadline";
        planner.plan.actions.push(Action::Fail(Failure::new("DeadlineExceeded", message)));
    } else if observed.refusal.is_none() {
        planner.is_enclosed = planner.enclose();
        match observed.usable_sandbox(pod.on_host_network()) {
            Some(sandbox) => planner.run_containers(sandbox),
            None => planner.replace_sandbox(),
        }
        planner.tidy();
    }
    planner.plan
}

/// Whether every main container, or one init container, has exited for good.
fn has_run_its_course(pod: &Pod, observed: &Observed) -> bool {
    let last_exit = |container: &Container| observed.latest(&container.name).filter(|run| run.exit().is_some());
    let is_over = |container| last_exit(container).is_some_and(|run| !restarts::is_due(pod, Role::Main, run));
    let init_failed = pod.members().any(|(role, container)| {
        role == Role::Init && last_exit(container).is_some_and(|run| !run.succeeded() && !run.is_replaced)
    });
    // A new sandbox would mean running the init containers a second time.
    let sandbox_lost = observed.usable_sandbox(pod.on_host_network()).is_none()
        && observed.instances.iter().any(|instance| instance.state != State::Created);
    pod.spec.containers.iter().all(is_over)
        || (pod.restart_policy() == RestartPolicy::Never && (init_failed || sandbox_lost))
}

struct Planner<'a> {
    pod: &'a Pod,
    observed: &'a Observed,
    now: Timestamp,
    /// Whether the pod's cgroup is as it should be. Nothing starts or grows before that.
    is_enclosed: bool,
    plan: Plan,
}

impl Planner<'_> {
    fn is_overdue(&mut self) -> bool {
        let allowed = self.pod.spec.active_deadline_seconds.map(SignedDuration::from_secs);
        let deadline = allowed.and_then(|allowed| self.observed.start_time.checked_add(allowed).ok());
        deadline.is_some_and(|deadline| self.has_come(deadline))
    }

    fn wind_down(&mut self) {
        let spent = self.now.duration_since(self.observed.stopping_since.unwrap_or(self.now));
        let quiet = !self.observed.is_building()
            && !self.observed.busy.contains(&Subject::Cgroup)
            && self.stop_containers(Cause::PodEnding, spent.try_into().unwrap_or_default())
            && self.stop_sandboxes(self.observed.sandboxes.iter());
        self.plan.stage = if quiet { Stage::Terminated } else { Stage::Terminating };
    }

    fn replace_sandbox(&mut self) {
        let observed = self.observed;
        let cleared = !observed.is_building()
            && self.stop_containers(Cause::SandboxChanged, Duration::ZERO)
            && self.stop_sandboxes(observed.sandboxes.iter());
        if cleared && self.is_enclosed && (observed.network_ready || self.pod.on_host_network()) {
            let attempt = observed.sandboxes.first().map_or(0, |sandbox| sandbox.attempt.saturating_add(1));
            self.propose(Action::RunSandbox { attempt });
        }
    }

    /// Stops the sidecars last, one by one, in reverse order. True once nothing runs.
    fn stop_containers(&mut self, cause: Cause, grace_spent: Duration) -> bool {
        let (pod, observed) = (self.pod, self.observed);
        let sidecars =
            || pod.members().filter(|(role, _)| *role == Role::Sidecar).map(|(_, container)| &container.name);
        let running = || observed.instances.iter().filter(|instance| instance.may_be_running());
        let mut next: Vec<_> = running().filter(|instance| !sidecars().any(|name| *name == instance.name)).collect();
        if next.is_empty() {
            next.extend(sidecars().rev().find_map(|name| running().find(|instance| instance.name == *name)));
        }
        for instance in &next {
            let known = pod.container(&instance.name).is_some();
            let grace = instance.grace.filter(|_| !known).unwrap_or(pod.grace());
            self.stop(instance, cause, grace.saturating_sub(grace_spent));
        }
        for waiting in running().filter(|instance| !instance.is_stopping && !next.iter().any(|it| it.id == instance.id))
        {
            let lifecycle = pod.container(&waiting.name).and_then(|container| container.lifecycle.as_ref());
            if lifecycle.is_some_and(|lifecycle| lifecycle.pre_stop.is_some()) {
                let (id, name) = (waiting.id.clone(), waiting.name.clone());
                self.propose(Action::Forewarn { id, name, grace: pod.grace().saturating_sub(grace_spent) });
            }
        }
        next.is_empty()
    }

    /// True once all of them have been stopped.
    fn stop_sandboxes<'a>(&mut self, sandboxes: impl Iterator<Item = &'a Sandbox>) -> bool {
        let held: Vec<_> = sandboxes.filter(|sandbox| !sandbox.released).collect();
        held.iter().for_each(|sandbox| self.propose(Action::StopSandbox { id: sandbox.id.clone() }));
        held.is_empty()
    }

    fn run_containers(&mut self, sandbox: &Sandbox) {
        let (pod, observed) = (self.pod, self.observed);
        let here = |container: &Container| observed.latest(&container.name).filter(|run| run.sandbox == sandbox.id);
        let initialized = pod.spec.containers.iter().any(|container| here(container).is_some());
        for (role, container) in pod.members() {
            if role == Role::Init && (initialized || here(container).is_some_and(Instance::succeeded)) {
                continue;
            }
            self.tend(role, container, sandbox);
            let has_started = here(container).is_some_and(|run| run.state == State::Running && run.health.started);
            if role == Role::Init || (role == Role::Sidecar && !initialized && !has_started) {
                break;
            }
        }
        for container in pod.ephemeral.iter().filter(|container| observed.latest(&container.name).is_none()) {
            self.start(container, sandbox, 0, 0);
        }
    }

    /// Brings one container to where it should be.
    fn tend(&mut self, role: Role, container: &Container, sandbox: &Sandbox) {
        let Some(run) = self.observed.latest(&container.name) else {
            return self.start(container, sandbox, 0, 0);
        };
        let outdated = run.requested_image.is_some() && run.requested_image != container.image;
        let grace = self.pod.grace();
        match (&run.state, run.health.failed) {
            (State::Exited(exit), _) => {
                let next = run.attempt.saturating_add(1);
                let replaced = run.is_replaced || outdated && restarts::is_due(self.pod, role, run);
                // An init container that succeeded comes here only in a new sandbox, which needs it run again.
                if replaced || (role == Role::Init && run.succeeded()) {
                    self.start(container, sandbox, next, 0);
                } else if restarts::is_due(self.pod, role, run) {
                    let Restart { delay, streak } = restarts::after(run, exit, self.observed.longest_back_off);
                    if self.has_come(exit.at.checked_add(delay).unwrap_or(exit.at)) {
                        self.start(container, sandbox, next, streak);
                    } else {
                        self.plan.backing_off.push((container.name.clone(), delay));
                    }
                }
            }
            (State::Running, Some(probe)) => {
                let own = probe.of(container).and_then(|probe| probe.termination_grace_period_seconds);
                let own = own.and_then(|seconds| seconds.try_into().ok()).map(Duration::from_secs);
                self.stop(run, Cause::ProbeFailed(probe), own.unwrap_or(grace));
            }
            (State::Running, None) if outdated => self.stop(run, Cause::ImageChanged, grace),
            (State::Running, None) if run.sandbox != sandbox.id => self.stop(run, Cause::SandboxChanged, grace),
            (State::Unknown, _) => self.stop(run, Cause::StateUnknown, grace),
            (State::Running, None) => self.resize(container, run),
            (State::Created, _) => {}
        }
    }

    /// Containers start one at a time and in order, since a postStart hook may hold back those that follow.
    fn start(&mut self, container: &Container, sandbox: &Sandbox, attempt: u32, streak: u32) {
        let observed = self.observed;
        let taken =
            observed.is_building() || self.plan.actions.iter().any(|action| matches!(action, Action::Start { .. }));
        let name_in_use =
            observed.instances.iter().any(|old| old.name == container.name && old.state == State::Created);
        if self.is_enclosed && observed.volumes_ready && !taken && !name_in_use {
            self.propose(Action::Start { name: container.name.clone(), sandbox: sandbox.id.clone(), attempt, streak });
        }
    }

    fn stop(&mut self, instance: &Instance, cause: Cause, grace: Duration) {
        self.propose(Action::Stop { id: instance.id.clone(), name: instance.name.clone(), cause, grace });
    }

    /// Removes old runs, containers whose start was cut short, and the sandboxes that are then empty.
    fn tidy(&mut self) {
        let observed = self.observed;
        let present = || observed.instances.iter().filter(|instance| !instance.vanished);
        for instance in present() {
            let abandoned = instance.state == State::Created && !observed.is_building();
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
        let Some(subject) = action.subject() else { return };
        let retry_at = self.observed.setbacks.get(&subject).map(|setback| setback.retry_at);
        let repeated = self.plan.actions.contains(&action);
        if !repeated && !self.observed.busy.contains(&subject) && retry_at.is_none_or(|time| self.has_come(time)) {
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
