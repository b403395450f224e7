//! `nodectl completion`

use anyhow::Result;
use clap::{Args, CommandFactory, ValueEnum};
use clap_complete::aot;

use crate::Cli;
use crate::shell::terminal::print_verbatim;

/// Print the script with which a shell completes nodectl's commands
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl completion bash > /etc/bash_completion.d/nodectl")]
pub struct Completion {
    /// The shell
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Completion {
    pub fn run(self) -> Result<()> {
        let shell = match self.shell {
            Shell::Bash => aot::Shell::Bash,
            Shell::Zsh => aot::Shell::Zsh,
            Shell::Fish => aot::Shell::Fish,
        };
        let mut script = Vec::new();
        aot::generate(shell, &mut Cli::command(), "nodectl", &mut script);
        print_verbatim(format_args!("{}\n", String::from_utf8(script)?.trim_end()));
        Ok(())
    }
}
