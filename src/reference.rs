//! `nodectl reference`

use anyhow::Result;
use clap::{Arg, Args, Command, CommandFactory};

use crate::Cli;
use crate::shell::terminal;

const INTRODUCTION: &str = "\
# Commands

This page lists every command, phase and flag, as `--help` does. `scripts/completions` generates it from the program.
[How commands run](phases.md) explains phases, and [the guides](README.md#guides) show the commands in use.
";

/// Print the manual's page on commands
#[derive(Args)]
pub struct Reference;

impl Reference {
    pub fn run(self) -> Result<()> {
        let mut root = Cli::command();
        root.build();
        let summary =
            |command: &Command| format!("| [`{0}`](#nodectl-{0}) | {1} |\n", command.get_name(), about(command));
        let contents: String = children(&root).map(summary).collect();
        let globals = flags(root.get_arguments().filter(|flag| flag.is_global_set()));
        let sections: String = children(&root).map(|command| section(command, "##")).collect();
        terminal::print_verbatim(format!(
            "{INTRODUCTION}\n| command | does |\n| --- | --- |\n{contents}\nEvery command takes these flags:\n{globals}{}",
            sections.trim_end()
        ));
        Ok(())
    }
}

fn children(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|child| !child.is_hide_set() && child.get_name() != "help")
}

fn about(command: &Command) -> String {
    cell(&command.get_about().map(ToString::to_string).unwrap_or_default())
}

fn section(command: &Command, level: &str) -> String {
    let name = command.get_bin_name().unwrap_or_default();
    let usage = command.clone().render_usage().to_string();
    let usage: Vec<_> = usage.lines().map(|line| line.trim_start_matches("Usage:").trim()).collect();
    let example = command.get_after_help().map(|help| format!("\n\n{help}")).unwrap_or_default();
    let mut text = format!("\n{level} {name}\n\n{}.\n\n```\n{}{example}\n```\n", about(command), usage.join("\n"));
    text += &flags(command.get_arguments().filter(|flag| !flag.is_global_set()));
    if command.get_name() == "phase" {
        // They share their flags with the whole command, so a row says enough of each.
        return format!("{text}\n| phase | does |\n| --- | --- |\n{}", phases(command, ""));
    }
    text + &children(command).map(|child| section(child, "###")).collect::<String>()
}

fn phases(parent: &Command, path: &str) -> String {
    let rows = |phase: &Command| {
        let path = format!("{path}{}", phase.get_name());
        format!("| `{path}` | {} |\n{}", about(phase), phases(phase, &format!("{path} ")))
    };
    children(parent).map(rows).collect()
}

fn flags<'a>(flags: impl Iterator<Item = &'a Arg>) -> String {
    let rows: String = flags.filter(|flag| !flag.is_hide_set() && flag.get_id() != "help").map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| flag or argument | meaning |\n| --- | --- |\n{rows}") }
}

fn row(flag: &Arg) -> String {
    let short =
        flag.get_short().filter(|_| flag.get_long().is_some()).map(|it| format!("`-{it}`, ")).unwrap_or_default();
    let mut meaning = cell(&flag.get_help().map(ToString::to_string).unwrap_or_default());
    let choices = flag.get_possible_values().into_iter().filter(|choice| !choice.is_hide_set());
    let choices: Vec<_> = choices.map(|choice| format!("`{}`", choice.get_name())).collect();
    if !choices.is_empty() && !flag.is_hide_possible_values_set() {
        meaning += &format!(". One of {}", choices.join(", "));
    }
    if let [default] = flag.get_default_values()
        && flag.get_action().takes_values()
        && !flag.is_hide_default_value_set()
    {
        meaning += &format!(". Default: `{}`", default.display());
    }
    format!("| {short}`{}` | {meaning} |\n", flag.to_string().replace('|', "\\|"))
}

fn cell(text: &str) -> String {
    text.replace('\n', " ").replace('|', "\\|").replace('<', "\\<")
}
