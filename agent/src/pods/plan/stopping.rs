//! Stops containers and sandboxes, in their order and within their grace period.

use std::time::Duration;

use super::{Action, Cause, Planner, Stage};
use crate::pod::Role;
use crate::pods::state::{Claims, Instance, Sandbox, Subject, UnderWay};

impl Planner<'_> {
    pub(super) fn kill_pod(&mut self) {
        let spent = self.now.duration_since(self.observed.terminating_since.unwrap_or(self.now));
        let quiet = !self.attempts.is_building()
            && !self.attempts.under_way.contains_key(&Subject::Cgroup)
            && self.stop_containers(Cause::PodEnding, spent.try_into().unwrap_or_default())
            && self.stop_sandboxes(self.observed.sandboxes.iter())
// Once the pod has ended, its devices go to others.
&& self.bring_claims_to(Claims::Unprepared, Action::UnprepareClaims);
        self.plan.stage = if quiet { Stage::Terminated } else { Stage::Terminating };
    }

    /// Stops the sidecars last, one by one, in reverse order. True once nothing runs.
    pub(super) fn stop_containers(&mut self, cause: Cause, grace_spent: Duration) -> bool {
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
            let grace = pod.grace().saturating_sub(grace_spent);
            if lifecycle.is_some_and(|lifecycle| lifecycle.pre_stop.is_some()) && !grace.is_zero() {
                let (id, name) = (waiting.id.clone(), waiting.name.clone());
                self.propose(Action::RunPreStopHook { id, name, grace });
            }
        }
        next.is_empty()
    }

    /// True once all of them have been stopped.
    pub(super) fn stop_sandboxes<'a>(&mut self, sandboxes: impl Iterator<Item = &'a Sandbox>) -> bool {
        let held: Vec<_> = sandboxes.filter(|sandbox| !sandbox.released).collect();
        held.iter().for_each(|sandbox| self.propose(Action::StopSandbox { id: sandbox.id.clone() }));
        held.is_empty()
    }

    pub(super) fn stop(&mut self, instance: &Instance, cause: Cause, grace: Duration) {
        let runs_pre_stop_hook = !instance.is_stopping && !grace.is_zero();
        self.propose(Action::Stop {
            id: instance.id.clone(),
            name: instance.name.clone(),
            cause,
            grace,
            runs_pre_stop_hook,
        });
    }

    /// A later plan asks for these stops again, with what is left of the shorter grace period.
    pub(super) fn abort_slow_stops(&mut self) {
        let is_slow =
            |under_way: &UnderWay| matches!(under_way, UnderWay::Stop { pod_grace } if *pod_grace > self.pod.grace());
        let slow = self.attempts.under_way.iter().filter(|(_, under_way)| is_slow(under_way));
        self.plan.aborts = slow.map(|(subject, _)| subject.clone()).collect();
    }
}
