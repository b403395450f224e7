//! `nodectl answer`, which `nodectl cluster` runs on a host for what no other command does.

use anyhow::{Result, ensure};
use clap::Args;

use crate::shell::Session;
use crate::shell::progress::plain_step;
use crate::shell::terminal::print_verbatim;

/// Answer a call of `nodectl cluster` on standard input
#[derive(Args)]
pub struct Answer;

impl Answer {
    pub async fn run(self, session: &Session) -> Result<()> {
        ensure!(session.options().rootfs.is_none(), "cannot answer for this host under --rootfs");
        session.signals.expect_retreat();
        nodectl_fleet::far_end::answer(&plain_step()).await.map(print_verbatim)
    }
}
