//! Rewrites a command line that kubeadm would take into one that clap does.

use std::ffi::OsString;

use clap::Command;

pub fn for_clap(root: &Command, arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    commands_first(root, with_levels_joined(arguments))
}

/// Turns `-v 5` and `-v5` into `--v=5`, so that a bare `-v` can stand before a word.
fn with_levels_joined(given: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let is_level = |text: &str| text.parse::<u8>().is_ok();
    let mut arguments: Vec<OsString> = Vec::new();
    for argument in given {
        let text = argument.to_str().unwrap_or_default();
        if is_level(text) && arguments.pop_if(|last| last == "-v" || last == "--v").is_some() {
            arguments.push(format!("--v={text}").into());
        } else if let Some(level) = text.strip_prefix("-v").filter(|level| is_level(level)) {
            arguments.push(format!("--v={level}").into());
        } else {
            arguments.push(argument);
        }
    }
    arguments
}

/// Moves flags behind the last word of the command, as in `init phase --config FILE certs ca`.
fn commands_first(root: &Command, arguments: Vec<OsString>) -> Vec<OsString> {
    let mut arguments = arguments.into_iter();
    let (mut words, mut rest, mut command) = (Vec::from_iter(arguments.next()), Vec::new(), root);
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().unwrap_or_default();
        if let Some(deeper) = command.find_subcommand(text) {
            command = deeper;
            words.push(argument);
        } else if text.starts_with('-') && text != "--" {
            let has_value = takes_next_word(root, text);
            rest.push(argument);
            rest.extend(has_value.then(|| arguments.next()).flatten());
        } else {
            rest.push(argument);
            break;
        }
    }
    words.into_iter().chain(rest).chain(arguments).collect()
}

fn takes_next_word(command: &Command, flag: &str) -> bool {
    let mut with_values = command
        .get_arguments()
        .filter(|argument| argument.get_action().takes_values() && !argument.is_require_equals_set());
    with_values.any(|argument| {
        argument.get_long().is_some_and(|long| flag.strip_prefix("--") == Some(long))
            || argument.get_short().is_some_and(|short| flag.chars().eq(['-', short]))
    }) || command.get_subcommands().any(|deeper| takes_next_word(deeper, flag))
}
