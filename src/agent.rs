//! `nodectl agent`

use anyhow::Result;
use clap::Args;

use crate::shell::Session;

/// Run the node agent; init and join start it as a service
#[derive(Args)]
pub struct Agent {}

impl Agent {
    pub async fn run(self, session: &Session) -> Result<()> {
        session.start_daemon()?;
        anyhow::bail!("this build has no agent")
    }
}
