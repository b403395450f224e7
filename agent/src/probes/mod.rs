//! Startup, liveness and readiness probes, and the lifecycle hooks that share their means.

mod grpc;
mod http;
mod result_run;
mod tally;
mod target;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Container, ObjectReference, Probe};
use nodectl_host::runtime::Runtime;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use self::result_run::ResultRun;
pub use self::tally::forget;
use self::target::Outcome;
pub use self::target::Target;
use crate::api::Events;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Startup,
    Liveness,
    Readiness,
}

impl Kind {
    pub fn of(self, container: &Container) -> Option<&Probe> {
        match self {
            Self::Startup => container.startup_probe.as_ref(),
            Self::Liveness => container.liveness_probe.as_ref(),
            Self::Readiness => container.readiness_probe.as_ref(),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// What the probes have found out about one run of a container.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Health {
    pub started: bool,
    pub ready: bool,
    /// The probe by whose verdict the container must be stopped.
    pub failed: Option<Kind>,
}

/// What it takes to probe any container.
pub struct Probes {
    runtime: Runtime,
    events: Events,
    user_agent: String,
}

impl Probes {
    pub fn new(runtime: Runtime, events: Events, kubelet_version: &str) -> Self {
        let minor: Vec<_> = kubelet_version.trim_start_matches('v').split('.').take(2).collect();
        Self { runtime, events, user_agent: format!("kube-probe/{}", minor.join(".")) }
    }
}

pub struct Probed {
    pub target: Target,
    pub about: ObjectReference,
    pub container: String,
    pub started: Timestamp,
}

/// Probes one run of a container until it is dropped. A container without probes costs no task and no timer.
pub struct Prober {
    health: watch::Receiver<Health>,
    stopping: CancellationToken,
    _task: Option<AbortOnDropHandle<()>>,
}

impl Prober {
    /// `known` is what was last reported, so that a restart of the agent takes no pod out of its Services.
    pub fn start(probes: &Probes, container: &Container, probed: Probed, known: Health, wake: Arc<Notify>) -> Self {
        let specs = [Kind::Startup, Kind::Liveness, Kind::Readiness].map(|kind| kind.of(container).cloned());
        let started = known.started || container.startup_probe.is_none();
        let ready = started && (known.ready || container.readiness_probe.is_none());
        let (findings, health) = watch::channel(Health { started, ready, failed: None });
        let stopping = CancellationToken::new();
        let task = specs.iter().any(Option::is_some).then(|| {
            let task = Task { probed, events: probes.events.clone(), findings, wake, stopping: stopping.clone() };
            AbortOnDropHandle::new(tokio::spawn(task.run(specs)))
        });
        Self { health, stopping, _task: task }
    }

    pub fn health(&self) -> Health {
        *self.health.borrow()
    }

    /// A container that is being stopped may fail its liveness probe. Its readiness still matters.
    pub fn stop_liveness_and_startup(&self) {
        self.stopping.cancel();
    }
}

struct Task {
    probed: Probed,
    events: Events,
    findings: watch::Sender<Health>,
    wake: Arc<Notify>,
    stopping: CancellationToken,
}

impl Task {
    async fn run(self, [startup, liveness, readiness]: [Option<Probe>; 3]) {
        if let Some(probe) = startup.filter(|_| !self.findings.borrow().started) {
            let mut series = Series::begin(&self, Kind::Startup, probe, None).await;
            match self.stopping.run_until_cancelled(series.next_verdict()).await {
                Some(true) => self.publish(|health| (health.started, health.ready) = (true, readiness.is_none())),
                Some(false) => return self.publish(|health| health.failed = Some(Kind::Startup)),
                None => return,
            }
        }
        let judge_liveness = async {
            let Some(probe) = liveness else { return };
            Series::begin(&self, Kind::Liveness, probe, Some(true)).await.next_verdict().await;
            self.publish(|health| health.failed = Some(Kind::Liveness));
        };
        let follow_readiness = async {
            let Some(probe) = readiness else { return };
            let known = self.findings.borrow().ready;
            let mut series = Series::begin(&self, Kind::Readiness, probe, Some(known)).await;
            loop {
                let ready = series.next_verdict().await;
                self.publish(|health| health.ready = ready);
            }
        };
        tokio::join!(self.stopping.run_until_cancelled(judge_liveness), follow_readiness);
    }

    fn publish(&self, change: impl FnOnce(&mut Health)) {
        self.findings.send_modify(change);
        self.wake.notify_one();
    }
}

/// The attempts of one probe.
struct Series<'a> {
    task: &'a Task,
    kind: Kind,
    probe: Probe,
    result_run: ResultRun,
    began: Instant,
    /// When the next attempt that counts is due.
    due: Instant,
    /// Until its first success, a probe is also tried between its periods. A failure there does not count.
    eager: bool,
}

impl<'a> Series<'a> {
    /// Waits out the probe's initial delay.
    async fn begin(task: &'a Task, kind: Kind, probe: Probe, verdict: Option<bool>) -> Self {
        let age = Timestamp::now().duration_since(task.probed.started).try_into().unwrap_or_default();
        let delay = seconds(probe.initial_delay_seconds, 0).saturating_sub(age);
        sleep(delay).await;
        let (result_run, began) = (ResultRun::new(&probe, verdict), Instant::now());
        let eager = verdict != Some(true) && probe.success_threshold.is_none_or(|needed| needed <= 1);
        // A process that was started this instant has had no chance yet, so nothing counts against it for a period.
        let due = if delay.is_zero() && (eager || kind == Kind::Liveness) {
            began + seconds(probe.period_seconds, 10)
        } else {
            began
        };
        Self { task, kind, probe, result_run, began, due, eager }
    }

    /// Probes until the verdict changes, and gives the new one.
    async fn next_verdict(&mut self) -> bool {
        // Running a command costs far more than a connection does.
        let shortest = Duration::from_millis(if self.probe.exec.is_some() { 250 } else { 25 });
        loop {
            let early = Instant::now() + (self.began.elapsed() / 25).max(shortest);
            let counts = !self.eager || self.due <= early;
            sleep_until(if counts { self.due } else { early }).await;
            if counts {
                self.due = Instant::now() + seconds(self.probe.period_seconds, 10);
            }
            let attempt = self.task.probed.target.probe(&self.probe, seconds(self.probe.timeout_seconds, 1));
            let (began, outcome) = (Instant::now(), Box::pin(attempt).await);
            if counts || matches!(outcome, Outcome::Passed | Outcome::Warned(_)) {
                tally::count(&self.task.probed, self.kind, &outcome, began.elapsed());
            }
            let passed = match outcome {
                Outcome::Passed => true,
                Outcome::Warned(why) => {
                    let message = format!("{} probe warning: {why}", self.kind);
                    self.task.events.warning(self.task.probed.about.clone(), "ProbeWarning", message);
                    true
                }
                Outcome::Failed(why) if counts => {
                    self.task.events.warning(
                        self.task.probed.about.clone(),
                        "Unhealthy",
                        format!("{} probe failed: {why}", self.kind),
                    );
                    false
                }
                Outcome::NotTried(why) if counts => {
                    let message = format!("{} probe errored and resulted in unknown state: {why}", self.kind);
                    self.task.events.warning(self.task.probed.about.clone(), "Unhealthy", message);
                    continue;
                }
                Outcome::Failed(_) | Outcome::NotTried(_) => continue,
            };
            self.eager &= !passed;
            if let Some(verdict) = self.result_run.count(passed) {
                return verdict;
            }
        }
    }
}

/// Zero means the default, as it does in the API.
fn seconds(field: Option<i32>, default: u64) -> Duration {
    Duration::from_secs(field.filter(|&seconds| seconds > 0).map_or(default, |seconds| seconds.unsigned_abs().into()))
}
