//! Lines for the operator, without passwords, and in colour on a terminal unless `NO_COLOR` is set.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use console::style;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::redaction::{without_password_of, without_passwords};

static PROXIES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let proxies = env::vars_os().filter(|(name, _)| name.to_string_lossy().to_lowercase().ends_with("_proxy"));
    proxies.map(|(_, value)| value.to_string_lossy().into()).collect()
});

pub fn print(text: impl Display) {
    print_verbatim(format_args!("{}\n", without_secrets(text)));
}

/// For what a program or a file is to take as it is, secrets included. It adds no line's end.
pub fn print_verbatim(text: impl Display) {
    // A reader that has gone away, as `head` does, is no reason to leave a node half set up.
    let _ = write!(io::stdout(), "{text}").and_then(|()| io::stdout().flush());
}

pub fn print_aside(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", without_secrets(text));
}

pub fn print_error(fault: &Fault) {
    print_aside(format_args!("{} {fault}", style("error:").red().bold().for_stderr()));
}

pub fn print_warning(fault: &Fault) {
    print_aside(format_args!("{} {fault}", style("warning:").yellow().bold().for_stderr()));
}

pub fn without_secrets(text: impl Display) -> String {
    without_passwords(&PROXIES.iter().fold(text.to_string(), |text, proxy| without_password_of(proxy, &text)))
}
