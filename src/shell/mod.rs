//! What the commands share: global flags, the flags that set configuration, progress and output.

pub mod arguments;
pub mod board;
mod flag_table;
pub mod flags;
pub mod output;
pub mod progress;
pub mod signals;
mod templates;
pub mod terminal;
mod timeline;
mod variables;
pub mod workflow;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use nodectl_phases::request::Options;
use tokio_util::sync::CancellationToken;

use self::signals::{Interrupted, Signals};

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// Put every host path under DIR; for the phases that only write files
    #[arg(long, global = true, value_name = "DIR")]
    rootfs: Option<PathBuf>,
    /// Say more: 1 adds the time of each phase and a timeline, 5 and above all there is
    #[arg(
        short = 'v',
        long = "v",
        global = true,
        value_name = "LEVEL",
        default_value_t = 0,
        hide_default_value = true
    )]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    verbosity: u8,
    /// Report to `nodectl cluster`, which has started this command over ssh
    #[arg(long = nodectl_fleet::protocol::FLAG, global = true, hide = true)]
    json_lines: bool,
}

/// One run of the program.
pub struct Session {
    globals: Globals,
    pub cancel: CancellationToken,
    pub signals: Arc<Signals>,
}

impl Session {
    pub fn new(globals: Globals, signals: Arc<Signals>) -> Result<Self> {
        if let Some(root) = &globals.rootfs {
            ensure!(!root.exists() || root.is_dir(), "--rootfs: {} is not a directory", root.display());
        }
        if globals.json_lines {
            terminal::speak_json_lines();
            nodectl_fleet::far_end::stop_when_hung_up(signals.cancel.clone());
        }
        Ok(Self { globals, cancel: signals.cancel.clone(), signals })
    }

    pub fn options(&self) -> Options {
        Options { rootfs: self.globals.rootfs.clone(), ..Options::default() }
    }

    pub fn is_verbose(&self) -> bool {
        self.globals.verbosity > 0
    }

    /// Starts the log of a long-running command, which cannot run under `--rootfs`.
    pub fn start_daemon(&self) -> Result<()> {
        ensure!(self.globals.rootfs.is_none(), "cannot run pods or services under --rootfs");
        nodectl_agent::logging::start(self.globals.verbosity)
    }

    /// Drops `work` where it waits when the operator interrupts.
    pub async fn interruptibly<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or(Err(Interrupted.into()))
    }
}
