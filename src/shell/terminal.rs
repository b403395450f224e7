//! Lines for the operator, without passwords, and in colour on a terminal unless `NO_COLOR` is set.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use console::style;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::redaction::{without_password_of, without_passwords};
use nodectl_fleet::protocol::Line;
use nodectl_phases::runner::Event;
use serde_json::json;

static PROXIES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let proxies = env::vars_os().filter(|(name, _)| name.to_string_lossy().to_lowercase().ends_with("_proxy"));
    proxies.map(|(_, value)| value.to_string_lossy().into()).collect()
});

static SPEAKS_JSON_LINES: AtomicBool = AtomicBool::new(false);

/// From now on all goes to standard output, for `nodectl cluster` to read.
pub fn speak_json_lines() {
    SPEAKS_JSON_LINES.store(true, Relaxed);
}

/// Takes the events that `nodectl cluster` shows in its own way, if that is who reads.
pub fn is_relayed(event: &Event) -> bool {
    relay(|| match event {
        Event::Note(text) => Some(Line::Note(without_secrets(text))),
        Event::Waiting(text) => Some(Line::Waiting(without_secrets(text))),
        Event::Notice(text) => Some(Line::Notice(without_secrets(text))),
        _ => None,
    })
}

/// Says whether there was a line, and a reader for it.
pub fn relay(line: impl FnOnce() -> Option<Line>) -> bool {
    let line = SPEAKS_JSON_LINES.load(Relaxed).then(line).flatten();
    // A shell's start-up files may have left a line unfinished.
    line.map(|line| writeln!(io::stdout(), "\n{}", json!(line))).is_some()
}

pub fn print(text: impl Display) {
    print_verbatim(format_args!("{}\n", without_secrets(text)));
}

/// For what a program or a file is to take as it is, secrets included. It adds no line's end.
pub fn print_verbatim(text: impl Display) {
    if relay(|| Some(Line::Output(text.to_string()))) {
        return;
    }
    // A reader that has gone away, as `head` does, is no reason to leave a node half set up.
    let _ = write!(io::stdout(), "{text}").and_then(|()| io::stdout().flush());
}

pub fn print_aside(text: impl Display) {
    if !relay(|| Some(Line::Note(without_secrets(&text)))) {
        let _ = writeln!(io::stderr(), "{}", without_secrets(text));
    }
}

pub fn print_error(fault: &Fault) {
    if !relay(|| Some(Line::Error(redacted(fault)))) {
        print_aside(format_args!("{} {fault}", style("error:").red().bold().for_stderr()));
    }
}

pub fn print_warning(fault: &Fault) {
    if !relay(|| Some(Line::Warning(redacted(fault)))) {
        print_aside(format_args!("{} {fault}", style("warning:").yellow().bold().for_stderr()));
    }
}

fn redacted(fault: &Fault) -> Fault {
    let evidence = fault.evidence.iter().map(without_secrets).collect();
    Fault { message: without_secrets(&fault.message), evidence, ..fault.clone() }
}

pub fn without_secrets(text: impl Display) -> String {
    without_passwords(&PROXIES.iter().fold(text.to_string(), |text, proxy| without_password_of(proxy, &text)))
}
