//! Shows what many hosts are doing: a live line for each on a terminal, and `[host] ...` anywhere else.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use console::style;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use nodectl_cluster::fault::Fault;
use nodectl_phases::runner::Event;

use super::progress::REPEAT_AFTER;
use super::terminal::{print, print_aside, print_warning, without_secrets};

pub struct Board {
    /// None where there is no terminal.
    live: Option<MultiProgress>,
    keeps_stdout_clean: bool,
    logs_notes: bool,
    rows: RefCell<BTreeMap<String, Row>>,
    /// A check that runs for the plan and again for real warns twice.
    warned: RefCell<HashSet<Fault>>,
}

struct Row {
    bar: ProgressBar,
    /// The first note of a task names it.
    task: Option<String>,
    last_wait: Option<Instant>,
}

impl Board {
    pub fn new(keeps_stdout_clean: bool, logs_notes: bool) -> Self {
        let is_live = io::stderr().is_terminal() && std::env::var_os("TERM").is_some_and(|name| name != "dumb");
        let (rows, warned) = Default::default();
        Self { live: is_live.then(MultiProgress::new), keeps_stdout_clean, logs_notes, rows, warned }
    }

    pub fn observe(&self, host: Option<&str>, event: Event) {
        let line = |text: &str| host.map_or(text.into(), |host| format!("[{host}] {text}"));
        match event {
            Event::Notice(text) => self.aside(|| print_aside(line(&text))),
            Event::Warning(fault) | Event::Suspicion(fault) => {
                let fault = host.into_iter().fold(fault, Fault::about);
                if self.warned.borrow_mut().insert(fault.clone()) {
                    self.aside(|| print_warning(&fault));
                }
            }
            Event::Output(text) => {
                self.clear();
                if self.keeps_stdout_clean { print_aside(text) } else { print(text) }
            }
            Event::Question(text) => print_aside(text),
            event => host.into_iter().for_each(|host| self.update(host, &event)),
        }
    }

    /// Takes the lines away.
    pub fn clear(&self) {
        self.rows.take().into_values().for_each(|row| row.bar.finish_and_clear());
    }

    /// Leaves the lines as they stand.
    pub fn finish(&self) {
        self.rows.take().into_values().for_each(|row| row.bar.abandon());
    }

    fn update(&self, host: &str, event: &Event) {
        let mut rows = self.rows.borrow_mut();
        if !rows.contains_key(host) {
            let bar = self.live.as_ref().map_or_else(ProgressBar::hidden, |live| live.add(ProgressBar::new_spinner()));
            rows.insert(host.into(), Row { bar, task: None, last_wait: None });
            let width = rows.keys().map(String::len).max().unwrap_or_default();
            rows.iter().for_each(|(host, row)| row.bar.set_prefix(format!("{host:width$}")));
        }
        let Some(row) = rows.get_mut(host) else { return };
        match event {
            Event::Started => {
                row.task = None;
                row.bar.set_style(look("{spinner:.cyan}", "{elapsed:>5.dim}"));
                row.bar.reset_elapsed();
                row.bar.enable_steady_tick(Duration::from_millis(100));
            }
            Event::Note(text) | Event::Waiting(text) => {
                let is_wait = matches!(event, Event::Waiting(_));
                let text = without_secrets(text).replace(char::is_control, " ");
                if self.live.is_none()
                    && self.logs_notes
                    && !(is_wait && row.last_wait.is_some_and(|it| it.elapsed() < REPEAT_AFTER))
                {
                    row.last_wait = is_wait.then(Instant::now);
                    print_aside(format_args!("[{host}] {text}"));
                }
                row.bar.set_message(row.task.as_ref().map_or(text.clone(), |task| format!("{task}: {text}")));
                row.task.get_or_insert(text);
            }
            Event::Finished { took, succeeded } => {
                let mark = if *succeeded { style("✓").green() } else { style("✗").red() };
                row.bar.disable_steady_tick();
                row.bar.set_style(look(&mark.for_stderr().to_string(), &format!("{:>4}s", took.as_secs())));
                row.bar.set_message(row.task.clone().unwrap_or_default());
            }
            _ => {}
        }
    }

    fn aside(&self, write: impl FnOnce()) {
        match &self.live {
            Some(live) => live.suspend(write),
            None => write(),
        }
    }
}

fn look(mark: &str, time: &str) -> ProgressStyle {
    let template = format!("{mark} {{prefix}} {time}  {{wide_msg}}");
    ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}
