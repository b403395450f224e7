//! Times a pod's start, and each spell of work on it.

use tokio::time::Instant;

use crate::metrics::{POD_START, POD_WORKER};
use crate::pod::Pod;
use crate::pods::state::{PodState, State};

pub struct Timings {
    /// Until the pod runs. One that is adopted has run already.
    arrived: Option<Instant>,
    spell: Option<Instant>,
}

impl Timings {
    pub fn new(pod: &Pod) -> Self {
        Self { arrived: pod.api_status.start_time.is_none().then(Instant::now), spell: None }
    }

    pub fn woke(&mut self) {
        self.spell.get_or_insert_with(Instant::now);
    }

    /// A spell ends when no action is under way.
    pub fn planned(&mut self, pod: &Pod, state: &PodState, is_idle: bool) {
        if let Some(began) = self.spell.take_if(|_| is_idle) {
            POD_WORKER.observe(&[if self.arrived.is_some() { "create" } else { "sync" }], began.elapsed());
        }
        let has_run =
            |name: &String| state.observed.instances.iter().any(|it| it.name == *name && it.state != State::Created);
        if let Some(arrived) =
            self.arrived.take_if(|_| is_idle && pod.spec.containers.iter().all(|it| has_run(&it.name)))
        {
            POD_START.observe(&[], arrived.elapsed());
        }
    }
}
