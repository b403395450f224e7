//! Shows what phases say: a line a phase on a terminal, and every note as `[phase] ...` anywhere else.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use console::style;
use indicatif::{ProgressBar, ProgressStyle};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_fleet::protocol::Line;
use nodectl_phases::runner::{Event, Origin, Step};

use super::terminal::{is_relayed, print, print_aside, print_warning, relay, without_secrets};

/// In a log, a wait is worth a line only now and then.
pub const REPEAT_AFTER: Duration = Duration::from_secs(10);

pub struct Progress {
    style: Style,
    is_verbose: bool,
    began: Instant,
    current: RefCell<Option<Current>>,
}

#[derive(Clone, Copy)]
enum Style {
    Spinner,
    Lines(fn(String)),
}

/// The top-level phase whose events are arriving.
struct Current {
    name: &'static str,
    summary: &'static str,
    spinner: ProgressBar,
    took: Duration,
    /// How many of its phases have started and not succeeded.
    unfinished: usize,
    /// A phase with nothing to do on this node gets no line.
    has_worked: bool,
    last_wait: Option<Instant>,
    /// Output that may be its last word, and then belongs below its line.
    held: Option<String>,
}

impl Progress {
    /// `keep_stdout_clean` is for a command whose output is a document. `wants_notes` is for one that is all notes.
    pub fn new(keep_stdout_clean: bool, wants_notes: bool, is_verbose: bool) -> Self {
        let has_terminal = io::stdout().is_terminal() && io::stderr().is_terminal();
        let is_dumb = std::env::var_os("TERM").is_none_or(|name| name == "dumb");
        let style = if has_terminal && !is_dumb && !wants_notes && !is_verbose {
            Style::Spinner
        } else {
            Style::Lines(if keep_stdout_clean { print_aside } else { print })
        };
        Self { style, is_verbose, began: Instant::now(), current: RefCell::default() }
    }

    pub fn observe(&self, origin: Origin, event: Event) {
        if let Event::Finished { succeeded: true, .. } = event {
            relay(|| Some(Line::Finished(origin.path.into())));
        }
        if is_relayed(&event) {
            return;
        }
        if self.current.borrow().as_ref().is_some_and(|current| current.name != origin.name) {
            self.finish();
        }
        let mut current = self.current.borrow_mut();
        let current = current.get_or_insert_with(|| self.begin(origin));
        let line = |text: &str| format!("[{}] {text}", origin.name);
        current.has_worked |= matches!(event, Event::Note(_) | Event::Notice(_) | Event::Waiting(_));
        if matches!(event, Event::Note(_)) {
            current.last_wait = None;
        }
        if !matches!(event, Event::Spanned(..) | Event::Finished { .. })
            && let Some(text) = current.held.take()
        {
            current.spinner.suspend(|| print(text));
        }
        match (event, self.style) {
            (Event::Started, _) => current.unfinished += 1,
            (Event::Note(text) | Event::Notice(text), Style::Lines(write)) => write(line(&text)),
            (Event::Note(text) | Event::Waiting(text), Style::Spinner) => {
                current.spinner.set_message(without_secrets(text))
            }
            (Event::Notice(text), Style::Spinner) => current.spinner.suspend(|| print_aside(format_args!("  {text}"))),
            (Event::Waiting(text), Style::Lines(write)) => {
                if current.last_wait.is_none_or(|last| last.elapsed() > REPEAT_AFTER) {
                    current.last_wait = Some(Instant::now());
                    write(line(&text));
                }
            }
            (Event::Warning(fault) | Event::Suspicion(fault), _) => current.spinner.suspend(|| print_warning(&fault)),
            (Event::Question(text), _) => {
                current.spinner.finish_and_clear();
                print_aside(text);
            }
            (Event::Output(text), Style::Spinner) => current.held = Some(text),
            (Event::Output(text), Style::Lines(_)) => print(text),
            (Event::Spanned(..), _) => {}
            (Event::Finished { took, succeeded }, _) => {
                current.took += took;
                current.unfinished -= usize::from(succeeded);
                if self.is_verbose {
                    let (at, took) = (self.began.elapsed().as_secs_f64(), took.as_secs_f64());
                    print_aside(format_args!("{at:8.3} s  {} took {took:.3} s", origin.path));
                }
            }
        }
    }

    /// Closes the line of the phase that is shown.
    pub fn finish(&self) {
        let Some(current) = self.current.take() else { return };
        current.spinner.finish_and_clear();
        if matches!(self.style, Style::Spinner) && (current.has_worked || current.unfinished > 0) {
            let mark = if current.unfinished == 0 { style("✓").green() } else { style("✗").red() };
            let took = style(format!("{:5.1} s", current.took.as_secs_f64())).dim().for_stderr();
            print_aside(format_args!("{} {:<23}{took}  {}", mark.for_stderr(), current.name, current.summary));
        }
        current.held.into_iter().for_each(print);
    }

    fn begin(&self, origin: Origin) -> Current {
        let spinner = match (
            self.style,
            ProgressStyle::with_template("{spinner:.cyan} {prefix:<23}{elapsed:>7.dim}  {wide_msg}"),
        ) {
            (Style::Spinner, Ok(look)) => {
                let spinner =
                    ProgressBar::new_spinner().with_style(look).with_prefix(origin.name).with_message(origin.summary);
                spinner.enable_steady_tick(Duration::from_millis(100));
                spinner
            }
            _ => ProgressBar::hidden(),
        };
        let Origin { name, summary, .. } = origin;
        let took = Duration::ZERO;
        Current { name, summary, spinner, took, unfinished: 0, has_worked: false, last_wait: None, held: None }
    }
}

/// What a run has suspected so far.
#[derive(Default)]
pub struct Suspicions(RefCell<Vec<Fault>>);

impl Suspicions {
    /// Takes note of it.
    pub fn is_new(&self, fault: &Fault) -> bool {
        let mut all = self.0.borrow_mut();
        let is_new = !all.contains(fault);
        all.extend(is_new.then(|| fault.clone()));
        is_new
    }

    /// The warnings may have scrolled away during a long wait.
    pub fn after(self, mut faults: Faults) -> Faults {
        faults.extend(self.0.take().into_iter().map(|fault| fault.about("this may be why")));
        faults
    }
}

/// A step for work outside any workflow. Only its output goes to standard output, and only its first wait is told.
pub fn plain_step() -> Step {
    let (has_waited, suspicions) = (Cell::new(false), Suspicions::default());
    Step::new(move |event| match event {
        _ if is_relayed(&event) => {}
        Event::Note(text) | Event::Notice(text) | Event::Question(text) => print_aside(text),
        Event::Waiting(text) if !has_waited.replace(true) => print_aside(text),
        Event::Suspicion(fault) if !suspicions.is_new(&fault) => {}
        Event::Warning(fault) | Event::Suspicion(fault) => print_warning(&fault),
        Event::Output(text) => print(text),
        Event::Waiting(_) | Event::Started | Event::Finished { .. } | Event::Spanned(..) => {}
    })
}
