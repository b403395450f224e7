//! Lines for the operator, in colour on a terminal unless `NO_COLOR` is set.

use std::fmt::Display;
use std::io::{self, Write};

use console::style;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::redaction::without_passwords;

/// A reader that has gone away, as `head` does, is no reason to leave a node half set up.
pub fn print(text: impl Display) {
    let _ = writeln!(io::stdout(), "{text}");
}

pub fn print_aside(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn print_error(fault: &Fault) {
    print_aside(format_args!("{} {}", style("error:").red().bold().for_stderr(), shown(fault)));
}

pub fn print_warning(fault: &Fault) {
    print_aside(format_args!("{} {}", style("warning:").yellow().bold().for_stderr(), shown(fault)));
}

/// Evidence is another program's words, which may quote a proxy's URL.
fn shown(fault: &Fault) -> String {
    without_passwords(&fault.to_string())
}
