//! A workflow is a table of phases. It alone gives their order, their help, their subcommands and what can be skipped.

use std::ops::Range;

use anyhow::Result;
use futures::future::LocalBoxFuture;
use nodectl_cluster::fault::{Fault, Faults};

use super::{Flag, Step};

pub type Action<C> = for<'a> fn(&'a C, &'a Step) -> LocalBoxFuture<'a, Result<()>>;

pub struct Phase<C: 'static> {
    pub name: &'static str,
    pub summary: &'static str,
    pub is_hidden: bool,
    body: Body<C>,
    flags: &'static [Flag],
    /// Only the deprecated [`Phase::flags`] sets these.
    flag_names: &'static str,
    needs: &'static [&'static str],
    is_due: fn(&C) -> bool,
    pace: Pace,
    shortcut: Option<Shortcut<C>>,
}

/// Another order for a stretch of phases, which gives the same results sooner.
struct Shortcut<C> {
    is_open: fn(&C) -> bool,
    first: &'static [&'static str],
}

enum Body<C: 'static> {
    Action(Action<C>),
    Children(&'static [Phase<C>]),
}

/// How a phase stands to its neighbours of the same pace. Children take their parent's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    /// It starts when all before it have succeeded.
    InTurn,
    /// They run at once.
    Together,
    /// Those that follow it together start when it has succeeded, or sooner if it makes way for them.
    Leading,
    /// They run in turn, each even if another failed, and their faults are told together.
    Regardless,
}

impl Pace {
    /// Whether a phase of this pace is in one batch with the `next`.
    pub(super) fn joins(self, next: Self) -> bool {
        matches!((self, next), (Self::Together | Self::Leading, Self::Together) | (Self::Regardless, Self::Regardless))
    }
}

impl<C> Phase<C> {
    pub const fn new(name: &'static str, summary: &'static str, action: Action<C>) -> Self {
        Self::with_body(name, summary, Body::Action(action))
    }

    pub const fn group(name: &'static str, summary: &'static str, children: &'static [Self]) -> Self {
        Self::with_body(name, summary, Body::Children(children))
    }

    const fn with_body(name: &'static str, summary: &'static str, body: Body<C>) -> Self {
        Self {
            name,
            summary,
            is_hidden: false,
            body,
            flags: &[],
            flag_names: "",
            needs: &[],
            is_due: |_| true,
            pace: Pace::InTurn,
            shortcut: None,
        }
    }

    /// The flags of its subcommand, and of its children's.
    pub const fn takes(self, flags: &'static [Flag]) -> Self {
        Self { flags, ..self }
    }

    #[deprecated(note = "use `takes`, with which a misspelt flag does not compile")]
    pub const fn flags(self, flag_names: &'static str) -> Self {
        Self { flag_names, ..self }
    }

    pub const fn hidden(self) -> Self {
        Self { is_hidden: true, ..self }
    }

    /// It is left out along with any of these, since it would wait in vain for their results.
    pub const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }

    /// For one that runs in turn: it runs, and is shown, only where this holds.
    pub const fn when(self, is_due: fn(&C) -> bool) -> Self {
        Self { is_due, ..self }
    }

    pub(super) fn is_due(&self, context: &C) -> bool {
        (self.is_due)(context)
    }

    pub const fn together(self) -> Self {
        Self { pace: Pace::Together, ..self }
    }

    pub const fn leading(self) -> Self {
        Self { pace: Pace::Leading, ..self }
    }

    pub const fn regardless(self) -> Self {
        Self { pace: Pace::Regardless, ..self }
    }

    /// Where `is_open` holds, the phases at the paths in `first` run before this one, in that order. Those that they
    /// overtake follow, and the first failure stops all. What they say is still told in the order of the table.
    pub const fn overtaken_by(self, first: &'static [&'static str], is_open: fn(&C) -> bool) -> Self {
        Self { shortcut: Some(Shortcut { is_open, first }), ..self }
    }

    pub fn children(&self) -> &'static [Self] {
        match self.body {
            Body::Action(_) => &[],
            Body::Children(children) => children,
        }
    }

    pub fn taken_flags(&self) -> impl Iterator<Item = Flag> + use<C> {
        let names = self.flag_names;
        let named = Flag::ALL.iter().filter(move |flag| names.split_whitespace().any(|name| name == flag.name()));
        self.flags.iter().chain(named).copied()
    }

    #[deprecated(note = "use `taken_flags`")]
    pub fn own_flags(&self) -> impl Iterator<Item = &'static str> + use<C> {
        self.flags.iter().map(|flag| flag.name()).chain(self.flag_names.split_whitespace())
    }
}

/// A phase that does something itself, with the top-level phase that it is or belongs to.
pub(super) struct Task<C: 'static> {
    pub top: &'static Phase<C>,
    pub path: String,
    pub action: Action<C>,
    pub pace: Pace,
}

/// The phases of one run, in order.
pub struct Selection<C: 'static> {
    pub(super) tasks: Vec<Task<C>>,
    is_whole: bool,
    skipped: Vec<String>,
}

impl<C> Selection<C> {
    /// All of `table` but `skipped`. Skipping a parent skips its children.
    pub fn all_but(table: &'static [Phase<C>], skipped: &[String]) -> Result<Self, Faults> {
        let mut tasks = flatten(table);
        let known = || table.iter().map(|phase| phase.name).chain(tasks.iter().map(|task| task.path.as_str()));
        let unknown = skipped.iter().filter(|name| !known().any(|known| known == *name));
        Faults(
            unknown
                .map(|name| Fault::new(format!("there is no phase {name:?} to skip")).suggest(name, known()))
                .collect(),
        )
        .into_result()?;
        let is_skipped = |path: &str| skipped.iter().any(|skipped| is_within(path, skipped));
        tasks.retain(|task| !is_skipped(&task.path) && !task.top.needs.iter().any(|needed| is_skipped(needed)));
        Ok(Self { tasks, is_whole: true, skipped: skipped.to_vec() })
    }

    /// The phase at `path`, such as `certs` or `certs/ca`.
    pub fn only(table: &'static [Phase<C>], path: &str) -> Self {
        Self {
            tasks: flatten(table).into_iter().filter(|task| is_within(&task.path, path)).collect(),
            is_whole: false,
            skipped: Vec::new(),
        }
    }

    /// The tasks that a shortcut covers, and the order in which it takes them, as places in that stretch.
    pub(super) fn shortcut(&self, context: &C) -> Option<(Range<usize>, Vec<usize>)> {
        let (start, shortcut) = self.tasks.iter().enumerate().find_map(|(place, task)| {
            Some((place, task.top.shortcut.as_ref().filter(|shortcut| (shortcut.is_open)(context))?))
        })?;
        let place_of = |path: &&str| self.tasks[start..].iter().position(|task| task.path == *path);
        let first: Vec<_> = shortcut.first.iter().map(place_of).collect::<Option<_>>()?;
        let length = first.iter().max()? + 1;
        let overtaken = (0..length).filter(|place| !first.contains(place));
        Some((start..start + length, first.iter().copied().chain(overtaken).collect()))
    }

    /// Whether the operator ran the workflow, and not one of its phases.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Whether the operator ran the whole workflow, and left this phase out.
    pub fn skips(&self, path: &str) -> bool {
        self.is_whole && self.count(path) == 0
    }

    /// Whether the operator ran the whole workflow, and left out no part of these phases.
    pub fn has_all(&self, paths: &[&str]) -> bool {
        let is_whole =
            |path: &&str| self.count(path) > 0 && !self.skipped.iter().any(|skipped| is_within(skipped, path));
        self.is_whole && paths.iter().all(is_whole)
    }

    /// How many of the phases at or below `path` will run.
    pub fn count(&self, path: &str) -> usize {
        self.tasks.iter().filter(|task| is_within(&task.path, path)).count()
    }
}

fn flatten<C>(table: &'static [Phase<C>]) -> Vec<Task<C>> {
    fn visit<C>(top: &'static Phase<C>, phase: &Phase<C>, path: String, pace: Pace, tasks: &mut Vec<Task<C>>) {
        let pace = if phase.pace == Pace::InTurn { pace } else { phase.pace };
        match phase.body {
            Body::Action(action) => tasks.push(Task { top, path, action, pace }),
            Body::Children(children) => {
                children.iter().for_each(|child| visit(top, child, format!("{path}/{}", child.name), pace, tasks));
            }
        }
    }
    let mut tasks = Vec::new();
    table.iter().for_each(|phase| visit(phase, phase, phase.name.into(), Pace::InTurn, &mut tasks));
    tasks
}

fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
