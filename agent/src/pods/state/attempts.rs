//! The actions that are under way, and those that have failed and wait for another try.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use crate::pod::Failure;

#[derive(Debug, Clone, Default)]
pub struct Attempts {
    pub under_way: BTreeMap<Subject, UnderWay>,
    pub backoffs: BTreeMap<Subject, BackoffEntry>,
}

/// What an action works on. A subject has one action at a time.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Cgroup,
    Assignment,
    /// The pod's ResourceClaims.
    Claims,
    /// The pod's next sandbox.
    NewSandbox,
    /// The next run of the container with this name.
    NewInstance(String),
    /// The sandbox or instance with this id.
    Existing(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UnderWay {
    /// A stop or a preStop hook, begun when the pod had this grace period.
    Stop {
        pod_grace: Duration,
    },
    Other,
}

#[derive(Debug, Clone)]
pub struct BackoffEntry {
    pub failure: Failure,
    /// How many in a row have had its reason.
    pub count: u32,
    pub failed_at: Timestamp,
}

impl Attempts {
    pub fn is_building(&self) -> bool {
        self.under_way.keys().any(|subject| matches!(subject, Subject::NewSandbox | Subject::NewInstance(_)))
    }

    pub fn is_starting(&self, container: &str) -> bool {
        self.under_way.contains_key(&Subject::NewInstance(container.into()))
    }

    pub fn note_end(&mut self, subject: Subject, failure: Option<Failure>, now: Timestamp) {
        self.under_way.remove(&subject);
        let earlier = self.backoffs.remove(&subject);
        let Some(failure) = failure else { return };
        let same_trouble = earlier.filter(|earlier| earlier.failure.reason == failure.reason);
        let count = same_trouble.map_or(1, |earlier| earlier.count.saturating_add(1));
        self.backoffs.insert(subject, BackoffEntry { failure, count, failed_at: now });
    }
}
