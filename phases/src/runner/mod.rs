//! Runs a workflow's phases, and passes on what they say in the order of the table.

mod flag;
mod step;
mod table;

use anyhow::Result;
use futures::future::{join, try_join_all};
use nodectl_cluster::config::{Configuration, Kind};
use nodectl_cluster::fault::{Fault, Faults};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_util::sync::CancellationToken;

pub use self::flag::Flag;
use self::step::Lead;
pub use self::step::{Event, Span, Step};
use self::table::{Pace, Task};
pub use self::table::{Phase, Selection};
use crate::environment::Environment;
use crate::request::Request;

/// A command that runs as phases. A value of the type is what its phases share.
#[expect(async_fn_in_trait, reason = "phases run on one thread, so no caller needs the futures to be Send")]
pub trait Workflow: Sized + 'static {
    const PHASES: &[Phase<Self>];
    /// The documents that it reads, its own first.
    const KINDS: &[Kind];
    /// What its command takes as an argument and not as a flag.
    const POSITIONAL: Option<Flag> = None;
    #[deprecated(note = "use `POSITIONAL`")]
    const ARGUMENT: Option<&str> = match Self::POSITIONAL {
        Some(flag) => Some(flag.name()),
        None => None,
    };

    /// The phases to skip, and whether this is a dry run.
    fn run_settings(configuration: &mut Configuration) -> (&[String], bool) {
        let (skipped, is_dry_run) = configuration.run_settings(Self::KINDS[0]);
        (skipped, *is_dry_run)
    }

    /// Settles all that the phases share. It changes nothing, but may finish what an interrupted run was doing.
    async fn prepare(request: Request, selection: &Selection<Self>, step: &Step) -> Result<Self>;

    fn environment(&self) -> &Environment;

    /// What a program that ran the command wants to know.
    fn result(&self) -> Value;

    /// Takes back what a run that failed or was stopped must not leave behind.
    async fn retreat(&self, _step: &Step) {}
}

/// The top-level phase that an event comes from, and the path of the phase that sent it.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub name: &'static str,
    pub summary: &'static str,
    pub path: &'a str,
}

#[derive(Debug)]
pub enum Stop {
    Failed(Faults),
    Cancelled,
}

/// A cancelled phase is dropped where it waits. That is safe, as each of its writes is whole and a rerun converges.
pub async fn run<C>(
    context: &C,
    selection: &Selection<C>,
    observe: &dyn Fn(Origin, Event),
    cancel: &CancellationToken,
) -> Result<(), Stop> {
    let runner = Runner { context, is_alone: selection.tasks.len() == 1, observe, cancel };
    let Some((stretch, order)) = selection.shortcut(context) else { return runner.in_order(&selection.tasks).await };
    runner.in_order(&selection.tasks[..stretch.start]).await?;
    runner.out_of_order(&selection.tasks[stretch.clone()], &order).await?;
    runner.in_order(&selection.tasks[stretch.end..]).await
}

struct Runner<'a, C> {
    context: &'a C,
    is_alone: bool,
    observe: &'a dyn Fn(Origin, Event),
    cancel: &'a CancellationToken,
}

impl<C> Runner<'_, C> {
    async fn in_order(&self, tasks: &[Task<C>]) -> Result<(), Stop> {
        for batch in tasks.chunk_by(|a, b| a.pace.joins(b.pace)) {
            if batch.iter().all(|task| !task.top.is_due(self.context)) {
                continue;
            }
            let mut faults = Faults::default();
            let width = if batch[0].pace == Pace::Regardless { 1 } else { batch.len() };
            for tasks in batch.chunks(width) {
                let outcome = self.unless_cancelled(self.together(tasks)).await?;
                faults.extend(outcome.err().iter().flat_map(faults_of));
            }
            faults.into_result().map_err(Stop::Failed)?;
        }
        Ok(())
    }

    /// However it ends, all that was done is told.
    async fn out_of_order(&self, tasks: &[Task<C>], order: &[usize]) -> Result<(), Stop> {
        let (steps, events): (Vec<_>, Vec<_>) = tasks.iter().map(|_| self.step()).unzip();
        let mut steps: Vec<_> = steps.into_iter().map(Some).collect();
        let work = async move {
            let mut outcome = Ok(());
            for (task, step) in order.iter().filter_map(|&place| Some((&tasks[place], steps[place].take()?))) {
                if outcome.is_err() {
                    // So that a phase of which only a part has run does not show as finished.
                    step.send(Event::Started);
                    continue;
                }
                let done = self.unless_cancelled(step.timed((task.action)(self.context, &step))).await;
                outcome = done.and_then(|done| done.map_err(|error| Stop::Failed(Faults(faults_of(&error)))));
            }
            outcome
        };
        join(work, self.relay(tasks, events)).await.0
    }

    async fn together(&self, tasks: &[Task<C>]) -> Result<()> {
        let lead = &if tasks[0].pace == Pace::Leading { Lead::default() } else { Lead::over() };
        let start = |task: &Task<C>| {
            let ((step, events), context) = (self.step(), self.context);
            let (step, action, leads) = (step.with_lead(lead.clone()), task.action, task.pace == Pace::Leading);
            let work = async move {
                if leads {
                    return step.timed(action(context, &step)).await.inspect(|()| lead.end());
                }
                lead.has_made_way.cancelled().await;
                let follow = async {
                    match action(context, &step).await {
                        // It may only have come too early. If not, the leader knows the cause better.
                        Err(_) if !lead.has_succeeded.is_cancelled() => {
                            step.await_leader().await;
                            action(context, &step).await
                        }
                        outcome => outcome,
                    }
                };
                step.timed(follow).await
            };
            (work, events)
        };
        let (work, events): (Vec<_>, Vec<_>) = tasks.iter().map(start).unzip();
        // The block drops the phases that a failure cuts short, which ends their events.
        join(async { try_join_all(work).await.map(drop) }, self.relay(tasks, events)).await.0
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, Stop> {
        // Phases that never wait would not notice.
        if self.cancel.is_cancelled() {
            return Err(Stop::Cancelled);
        }
        self.cancel.run_until_cancelled(work).await.ok_or(Stop::Cancelled)
    }

    /// Its events end when it is dropped.
    fn step(&self) -> (Step, UnboundedReceiver<Event>) {
        let (sender, events) = unbounded_channel();
        (Step::new(move |event| drop(sender.send(event))).alone(self.is_alone), events)
    }

    async fn relay(&self, tasks: &[Task<C>], events: Vec<UnboundedReceiver<Event>>) {
        for (task, mut events) in tasks.iter().zip(events) {
            while let Some(event) = events.recv().await {
                (self.observe)(Origin { name: task.top.name, summary: task.top.summary, path: &task.path }, event);
            }
        }
    }
}

/// An error as the operator is to read it.
pub fn faults_of(error: &anyhow::Error) -> Vec<Fault> {
    match (error.downcast_ref::<Faults>(), error.downcast_ref::<Fault>()) {
        (Some(faults), _) => faults.0.clone(),
        (_, Some(fault)) if error.chain().count() == 1 => vec![fault.clone()],
        _ => {
            // Libraries often repeat their cause in their own message.
            let mut text = String::new();
            for cause in error.chain().map(ToString::to_string) {
                if !text.contains(&cause) {
                    text = if text.is_empty() { cause } else { format!("{text}: {cause}") };
                }
            }
            vec![Fault::from_text(&text)]
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use anyhow::anyhow;
    use futures::FutureExt;
    use tokio::sync::Notify;

    use super::*;

    async fn say(step: &Step, text: &str) -> Result<()> {
        step.note(text);
        Ok(())
    }

    const TABLE: &[Phase<Notify>] = &[
        Phase::new("first", "", |_, step| say(step, "first").boxed_local()),
        Phase::group(
            "pair",
            "",
            &[
                Phase::new("slow", "", |quick: &Notify, step| {
                    quick.notified().then(|()| say(step, "slow")).boxed_local()
                }),
                Phase::new("quick", "", |quick, step| say(step, "quick").inspect(|_| quick.notify_one()).boxed_local()),
            ],
        )
        .together(),
        Phase::new("follower", "", |_, step| say(step, "follower").boxed_local()).needs(&["pair/slow"]),
        Phase::new("one", "", |_, _| async { Err(anyhow!("one failed")) }.boxed_local()).regardless(),
        Phase::new("two", "", |_, _| async { Err(anyhow!("two failed")) }.boxed_local()).regardless(),
        Phase::new("last", "", |_, step| say(step, "last").boxed_local()),
    ];

    async fn notes(selection: Selection<Notify>, cancel: &CancellationToken) -> (Vec<String>, Result<(), Stop>) {
        let notes = RefCell::new(Vec::new());
        let observe = |_: Origin, event| {
            if let Event::Note(text) = event {
                notes.borrow_mut().push(text);
            }
        };
        let result = run(&Notify::new(), &selection, &observe, cancel).await;
        (notes.into_inner(), result)
    }

    #[tokio::test]
    async fn output_keeps_its_order_and_faults_come_together() {
        let (notes, result) = notes(Selection::all_but(TABLE, &[]).unwrap(), &CancellationToken::new()).await;
        assert_eq!(notes, ["first", "slow", "quick", "follower"]);
        assert!(matches!(result, Err(Stop::Failed(faults)) if faults.to_string() == "one failed\n\ntwo failed"));
    }

    #[tokio::test]
    async fn skipping_a_parent_skips_its_children_and_what_needs_them() {
        let selection = Selection::all_but(TABLE, &["pair", "one", "two"].map(String::from)).unwrap();
        assert_eq!(notes(selection, &CancellationToken::new()).await.0, ["first", "last"]);
        let unknown = Selection::all_but(TABLE, &["pair/slwo".into()]).err().unwrap();
        assert!(unknown.to_string().ends_with("did you mean pair/slow?"));
    }

    #[tokio::test]
    async fn followers_start_when_their_leader_makes_way_and_never_if_it_fails_first() {
        async fn lead(followed: &Notify, step: &Step) -> Result<()> {
            step.make_way();
            followed.notified().await;
            say(step, "leader").await
        }
        const FOLLOWER: Phase<Notify> = Phase::new("follower", "", |followed: &Notify, step| {
            say(step, "follower").inspect(|_| followed.notify_one()).boxed_local()
        })
        .together();
        const MAKES_WAY: &[Phase<Notify>] =
            &[Phase::new("leader", "", |followed, step| lead(followed, step).boxed_local()).leading(), FOLLOWER];
        const FAILS: &[Phase<Notify>] = &[
            Phase::new("leader", "", |_, _| tokio::task::yield_now().map(|()| Err(anyhow!("no"))).boxed_local())
                .leading(),
            FOLLOWER,
        ];
        let run = async |table| notes(Selection::all_but(table, &[]).unwrap(), &CancellationToken::new()).await.0;
        assert_eq!(run(MAKES_WAY).await, ["leader", "follower"]);
        assert!(run(FAILS).await.is_empty());
    }

    #[tokio::test]
    async fn a_follower_that_fails_early_tries_again_after_its_leader() {
        async fn lead(failed: &Notify, step: &Step) -> Result<()> {
            step.make_way();
            failed.notified().await;
            failed.notify_one();
            Ok(())
        }
        async fn follow(failed: &Notify, step: &Step) -> Result<()> {
            if failed.notified().now_or_never().is_some() {
                return say(step, "second try").await;
            }
            failed.notify_one();
            Err(anyhow!("too early"))
        }
        const TABLE: &[Phase<Notify>] = &[
            Phase::new("leader", "", |failed, step| lead(failed, step).boxed_local()).leading(),
            Phase::new("follower", "", |failed, step| follow(failed, step).boxed_local()).together(),
        ];
        let (notes, result) = notes(Selection::all_but(TABLE, &[]).unwrap(), &CancellationToken::new()).await;
        assert!(result.is_ok() && notes == ["second try"], "{result:?} {notes:?}");
    }

    #[tokio::test]
    async fn a_shortcut_changes_the_order_of_the_work_and_not_of_the_output() {
        type Done = RefCell<Vec<&'static str>>;
        async fn work(name: &'static str, done: &Done, step: &Step) -> Result<()> {
            done.borrow_mut().push(name);
            say(step, name).await
        }
        const TABLE: &[Phase<Done>] = &[
            Phase::new("a", "", |done, step| work("a", done, step).boxed_local()),
            Phase::new("b", "", |done, step| work("b", done, step).boxed_local()).overtaken_by(&["e", "c"], |_| true),
            Phase::new("c", "", |done, step| work("c", done, step).boxed_local()),
            Phase::new("d", "", |done, step| work("d", done, step).boxed_local()),
            Phase::new("e", "", |done, step| work("e", done, step).boxed_local()),
            Phase::new("f", "", |done, step| work("f", done, step).boxed_local()),
        ];
        for (skipped, order, output) in [(vec![], "aecbdf", "abcdef"), (vec!["c".into()], "abdef", "abdef")] {
            let (done, said) = (Done::default(), RefCell::new(String::new()));
            let observe = |_: Origin, event| {
                if let Event::Note(text) = event {
                    said.borrow_mut().push_str(&text);
                }
            };
            run(&done, &Selection::all_but(TABLE, &skipped).unwrap(), &observe, &CancellationToken::new())
                .await
                .unwrap();
            assert_eq!((done.borrow().concat(), said.into_inner()), (order.into(), output.into()));
        }
    }

    #[tokio::test]
    async fn a_shortcut_that_fails_or_is_cancelled_tells_what_it_had_done() {
        /// With a token, it cancels that and waits. Without, it fails.
        async fn stop(cancel: &Option<CancellationToken>) -> Result<()> {
            cancel.as_ref().ok_or(anyhow!("no"))?.cancel();
            std::future::pending().await
        }
        const TABLE: &[Phase<Option<CancellationToken>>] = &[
            Phase::new("overtaken", "", |_, step| say(step, "overtaken").boxed_local())
                .overtaken_by(&["early", "stops"], |_| true),
            Phase::new("stops", "", |cancel, _| stop(cancel).boxed_local()),
            Phase::new("early", "", |_, step| say(step, "early").boxed_local()),
        ];
        for cancel in [None, Some(CancellationToken::new())] {
            let said = RefCell::new(Vec::new());
            let observe = |_: Origin, event| {
                if let Event::Note(text) = event {
                    said.borrow_mut().push(text);
                }
            };
            let selection = Selection::all_but(TABLE, &[]).unwrap();
            let stopped = run(&cancel, &selection, &observe, &cancel.clone().unwrap_or_default()).await.unwrap_err();
            assert_eq!(matches!(stopped, Stop::Cancelled), cancel.is_some());
            assert_eq!(said.into_inner(), ["early"]);
        }
    }

    #[tokio::test]
    async fn cancelling_ends_a_phase_that_waits() {
        let cancel = CancellationToken::new();
        let ((_, result), ()) =
            join(notes(Selection::only(TABLE, "pair/slow"), &cancel), async { cancel.cancel() }).await;
        assert!(matches!(result, Err(Stop::Cancelled)));
    }
}
