//! `nodectl supervise`

use std::ffi::OsString;

use anyhow::Result;
use clap::Args;
use nodectl_host::services;

use crate::shell::Session;

/// Keep a program running, on a host without systemd
#[derive(Args)]
pub struct Supervise {
    name: String,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Supervise {
    pub async fn run(self, session: &Session) -> Result<()> {
        session.start_daemon()?;
        // Its program must not be left running with nobody to stop it.
        session.signals.expect_retreat();
        services::supervise(&self.name, self.command, session.cancel.clone()).await
    }
}
