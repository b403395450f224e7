//! `nodectl man-pages`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use nodectl_host::files::Files;

use crate::Cli;
use crate::shell::Session;

/// Write a man page for each command, for a package to carry
#[derive(Args)]
pub struct ManPages {
    /// An existing directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

impl ManPages {
    pub fn run(self, session: &Session) -> Result<()> {
        let directory = Files::new(session.options().rootfs, false).resolve(self.directory);
        clap_mangen::generate_to(Cli::command(), &directory)
            .with_context(|| format!("cannot write man pages into {}", directory.display()))
    }
}
