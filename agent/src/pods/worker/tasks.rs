//! Begins the actions of a plan, each as a task, and notes how they ended.

use jiff::Timestamp;
use tokio::task::{self, JoinError};

use super::Worker;
use crate::allocation::{ALLOCATION_FAILED, rejection};
use crate::images::PULL_FAILED;
use crate::pod::Failure;
use crate::pods::executor::{ActionTask, POST_START_HOOK_FAILED};
use crate::pods::plan::{Action, Start};
use crate::pods::state::{Claims, Subject, UnderWay};

impl Worker {
    pub(super) fn begin(&mut self, action: Action) {
        let stopped = match &action {
            Action::Stop { id, cause, .. } => Some((id, cause.replaces())),
            Action::RunPreStopHook { id, .. } => Some((id, false)),
            _ => None,
        };
        if let Some((id, is_replaced)) = stopped {
            self.observer.stop_liveness_and_startup(id);
            if let Some(run) = self.state.observed.instance_mut(id) {
                (run.is_stopping, run.is_replaced) = (true, run.is_replaced || is_replaced);
            }
        }
        let under_way = stopped.map_or(UnderWay::Other, |_| UnderWay::Stop { pod_grace: self.grant.pod.grace() });
        self.state.attempts.under_way.insert(action.subject(), under_way);

        let task = ActionTask {
            executor: self.deps.executor.clone(),
            grant: self.grant.clone(),
            addresses: self.state.observed.addresses.clone(),
            terminating: self.terminating.clone(),
        };
        let handle = self.tasks.spawn(task.carry_out(action.clone()));
        self.actions.insert(handle.id(), (action, handle));
    }

    pub(super) fn abort(&self, subject: &Subject) {
        self.actions.values().filter(|(action, _)| action.subject() == *subject).for_each(|(_, task)| task.abort());
    }

    /// Says whether the action may have changed something in the runtime.
    pub(super) fn conclude(&mut self, ended: Result<(task::Id, Result<(), Failure>), JoinError>) -> bool {
        let (id, failure) = match ended {
            Ok((id, outcome)) => (id, outcome.err()),
            Err(error) if error.is_cancelled() => (error.id(), None),
            Err(error) => (error.id(), Some(Failure::new("InternalError", error))),
        };
        let Some((action, _)) = self.actions.remove(&id) else { return true };
        let called_runtime =
            !matches!(action, Action::EnsurePodCgroup(_) | Action::SettleAssignment | Action::PrepareClaims);
        let (subject, observed) = (action.subject(), &mut self.state.observed);
        match (action, failure.as_ref().map(|failure| failure.reason.as_str())) {
            (Action::EnsurePodCgroup(limits), None) => observed.cgroup = Some(limits),
            (Action::SettleAssignment, None) => observed.is_assignment_settled = true,
            (Action::SettleAssignment, Some(ALLOCATION_FAILED)) => {
                self.state.wishes.rejection = failure.clone().map(rejection)
            }
            (Action::PrepareClaims, None) => observed.claims = Claims::Prepared,
            (Action::UnprepareClaims, None) => observed.claims = Claims::Unprepared,
            (Action::SetCpus { id, cpus }, None) => {
                observed.instance_mut(&id).into_iter().for_each(|run| run.cpus = cpus.clone())
            }
            (Action::StopSandbox { id }, None) => {
                observed.sandboxes.iter_mut().filter(|sandbox| sandbox.id == id).for_each(|it| it.released = true);
            }
            (Action::Resize { id, to, .. }, None) => {
                observed.instance_mut(&id).into_iter().for_each(|run| run.size = Some(to))
            }
            (Action::Start(Start { name, attempt, .. }), Some(POST_START_HOOK_FAILED)) => {
                observed.failed_hooks.insert(name, attempt);
            }
            (Action::Start(start), Some(PULL_FAILED)) => self.tell_of_pull_back_off(&start.name),
            _ => {}
        }
        self.state.attempts.note_end(subject, failure, Timestamp::now());
        called_runtime
    }

    fn tell_of_pull_back_off(&self, name: &str) {
        let (events, about) = (&self.deps.events, || self.grant.pod.container_reference(name));
        let image = self.grant.pod.container(name).and_then(|container| container.image.as_deref()).unwrap_or_default();
        events.warning(about(), "Failed", format!("Error: {PULL_FAILED}"));
        events.normal(about(), "BackOff", format!("Back-off pulling image {image:?}"));
        events.warning(about(), "Failed", "Error: ImagePullBackOff");
    }
}
