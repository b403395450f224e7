//! How a running phase speaks to the operator.

use std::pin::pin;
use std::rc::Rc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

#[derive(Debug)]
pub enum Event {
    Started,
    /// What was done or found.
    Note(String),
    /// Something that the operator should read even though all is well.
    Notice(String),
    Warning(Fault),
    /// What may be a fault, or may yet mend itself. It is told at once, and again if the command fails.
    Suspicion(Fault),
    /// What is being waited for, until the next event.
    Waiting(String),
    /// The phase goes on to read the answer from standard input.
    Question(String),
    /// The phase's result, for standard output.
    Output(String),
    Finished {
        took: Duration,
        succeeded: bool,
    },
    /// For the timeline: when the phase ran, or with a name, when a part of it did.
    Spanned(Option<String>, Span),
}

/// By the machine's clock, which also dates what the runtime did.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub from: Timestamp,
    pub to: Timestamp,
}

#[derive(Clone)]
pub struct Step {
    listener: Rc<dyn Fn(Event)>,
    is_alone: bool,
    lead: Lead,
}

/// How far the leading phase of a batch has come.
#[derive(Clone, Default)]
pub(super) struct Lead {
    pub has_made_way: CancellationToken,
    pub has_succeeded: CancellationToken,
}

impl Lead {
    /// For a batch that has no leader.
    pub fn over() -> Self {
        let lead = Self::default();
        lead.end();
        lead
    }

    pub fn end(&self) {
        self.has_made_way.cancel();
        self.has_succeeded.cancel();
    }
}

impl Step {
    /// For work outside any workflow.
    pub fn new(listener: impl Fn(Event) + 'static) -> Self {
        Self { listener: Rc::new(listener), is_alone: true, lead: Lead::over() }
    }

    pub fn alone(self, is_alone: bool) -> Self {
        Self { is_alone, ..self }
    }

    pub(super) fn with_lead(self, lead: Lead) -> Self {
        Self { lead, ..self }
    }

    /// Lets the phases that follow a leading one start while it goes on.
    pub fn make_way(&self) {
        self.lead.has_made_way.cancel();
    }

    /// For a phase that may have been let start early: waits until its leader has succeeded.
    pub async fn await_leader(&self) {
        self.lead.has_succeeded.cancelled().await;
    }

    /// Whether the operator asked for just this phase, by name.
    pub fn is_alone(&self) -> bool {
        self.is_alone
    }

    pub fn note(&self, text: impl Into<String>) {
        self.send(Event::Note(text.into()));
    }

    pub fn notice(&self, text: impl Into<String>) {
        self.send(Event::Notice(text.into()));
    }

    pub fn warn(&self, fault: Fault) {
        self.send(Event::Warning(fault));
    }

    pub fn suspect(&self, fault: Fault) {
        self.send(Event::Suspicion(fault));
    }

    pub fn waiting(&self, text: impl Into<String>) {
        self.send(Event::Waiting(text.into()));
    }

    /// Shows for how long `work` has been going on.
    pub async fn during<T>(&self, text: &str, work: impl Future<Output = T>) -> T {
        let (began, mut work) = (Instant::now(), pin!(work));
        self.waiting(text);
        loop {
            match timeout(Duration::from_secs(1), &mut work).await {
                Ok(outcome) => return outcome,
                Err(_) => self.waiting(format!("{text}, for {} s", began.elapsed().as_secs())),
            }
        }
    }

    pub fn ask(&self, text: impl Into<String>) {
        self.send(Event::Question(text.into()));
    }

    pub fn output(&self, text: impl Into<String>) {
        self.send(Event::Output(text.into()));
    }

    /// Puts on the timeline something that began at `from` and has just ended.
    pub fn mark(&self, what: impl Into<String>, from: Timestamp) {
        self.send(Event::Spanned(Some(what.into()), Span { from, to: Timestamp::now() }));
    }

    /// Puts `work` on the timeline.
    pub async fn marked<T>(&self, what: &str, work: impl Future<Output = T>) -> T {
        let from = Timestamp::now();
        let outcome = work.await;
        self.mark(what, from);
        outcome
    }

    /// Tells of the start and the end of a phase, or of work outside any workflow.
    pub async fn timed<T, E>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let (began, from) = (Instant::now(), Timestamp::now());
        self.send(Event::Started);
        let outcome = work.await;
        self.send(Event::Spanned(None, Span { from, to: Timestamp::now() }));
        self.send(Event::Finished { took: began.elapsed(), succeeded: outcome.is_ok() });
        outcome
    }

    pub(super) fn send(&self, event: Event) {
        (self.listener)(event);
    }
}
