//! Begins the actions of a plan, each as a task, and notes how they ended.

use std::time::Duration;

use jiff::Timestamp;
use tokio::task::JoinError;

use super::Worker;
use super::actions::Job;
use crate::images::PULL_FAILED;
use crate::pod::Failure;
use crate::pods::observed::{Setback, Subject};
use crate::pods::plan::{Action, Cause, restarts};

impl Worker {
    pub(super) fn begin(&mut self, action: Action) {
        if let Action::Fail(verdict) = action {
            return self.fail(verdict);
        }
        if let Action::Start { name, .. } = &action
            && let Some(volume) =
                self.volumes.as_ref().zip(self.pod.container(name)).and_then(|(all, own)| all.lacking(own))
        {
            let (subject, why) = (Subject::NewInstance(name.clone()), format!("the volume {volume:?} is not ready"));
            let earlier = self.observer.observed.setbacks.remove(&subject);
            self.set_back(subject, Failure::new("ContainerCreating", why), earlier);
            return self.wake.notify_one();
        }
        let job = Job {
            agent: self.agent.clone(),
            pod: self.pod.clone(),
            sandbox_attempt: self.observer.observed.sandboxes.first().map_or(0, |sandbox| sandbox.attempt),
            addresses: self.observer.observed.addresses.clone(),
            stopping: self.stopping.clone(),
            target: match &action {
                Action::Start { name, .. } => {
                    self.pod.target_of(name).and_then(|it| Some(self.observer.observed.latest(it)?.id.clone()))
                }
                _ => None,
            },
            run_pre_stop: match &action {
                Action::Stop { id, cause, .. } => {
                    self.observer.begin_stopping(id, matches!(cause, Cause::ImageChanged | Cause::Resized))
                }
                Action::Forewarn { id, .. } => self.observer.begin_stopping(id, false),
                _ => true,
            },
        };
        self.observer.observed.busy.extend(action.subject());
        let handle = self.jobs.spawn(job.carry_out(action.clone()));
        self.running.insert(handle.id(), (action, handle));
    }

    pub(super) fn conclude(&mut self, ended: Result<(tokio::task::Id, Result<(), Failure>), JoinError>) {
        let (id, outcome) = match ended {
            Ok(ended) => ended,
            Err(error) if error.is_cancelled() => (error.id(), Ok(())),
            Err(error) => (error.id(), Err(Failure::new("InternalError", error))),
        };
        let Some((action, _)) = self.running.remove(&id) else { return };
        let Some(subject) = action.subject() else { return };
        let observed = &mut self.observer.observed;
        observed.busy.remove(&subject);
        let earlier = observed.setbacks.remove(&subject);
        match (outcome, action) {
            (Err(failure), _) => self.set_back(subject, failure, earlier),
            (Ok(()), Action::StopSandbox { id }) => {
                observed
                    .sandboxes
                    .iter_mut()
                    .filter(|sandbox| sandbox.id == id)
                    .for_each(|sandbox| sandbox.released = true);
            }
            (Ok(()), Action::Enclose(limits)) => observed.enclosure = Some(limits),
            (Ok(()), Action::Resize { id, to, .. }) => {
                observed.instance_mut(&id).into_iter().for_each(|run| run.size = Some(to))
            }
            (Ok(()), _) => {}
        }
    }

    /// A registry is asked again slowly. Whatever else failed is local, and likely to be ready in a moment.
    fn set_back(&mut self, subject: Subject, failure: Failure, earlier: Option<Setback>) {
        let same_trouble = earlier.filter(|earlier| earlier.failure.reason == failure.reason);
        let count = same_trouble.map_or(1, |earlier| earlier.count.saturating_add(1));
        let rest = match failure.reason.as_str() {
            PULL_FAILED => restarts::doubling(Duration::from_secs(10), count, Duration::from_secs(300)),
            _ => restarts::doubling(Duration::from_millis(100), count, Duration::from_secs(10)),
        };
        if let (Subject::NewInstance(name), PULL_FAILED) = (&subject, failure.reason.as_str()) {
            let (events, about) = (&self.agent.events, || self.pod.container_reference(name));
            let image = self.pod.container(name).and_then(|container| container.image.as_deref()).unwrap_or_default();
            events.warning(about(), "Failed", format!("Error: {}", failure.reason));
            events.normal(about(), "BackOff", format!("Back-off pulling image {image:?}"));
            events.warning(about(), "Failed", "Error: ImagePullBackOff");
        }
        let retry_at = Timestamp::now().checked_add(rest).unwrap_or(Timestamp::MAX);
        self.observer.observed.setbacks.insert(subject, Setback { failure, count, retry_at });
    }
}
