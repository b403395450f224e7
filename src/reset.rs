//! `nodectl reset`

use anyhow::Result;
use clap::Args;
use nodectl_phases::runner::Flag;

use crate::shell::Session;
use crate::shell::flags::FlagSet;
use crate::shell::output::Format;
use crate::shell::workflow::{Invocation, Spelling};

/// Undo init or join on this machine
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl reset --force")]
pub struct Reset {
    #[command(flatten)]
    invocation: Invocation<nodectl_phases::reset::Reset, Self>,
}

impl Spelling for Reset {
    const WORDS: &str = "reset";
}

impl FlagSet for Reset {
    const FLAGS: &[Flag] = &[
        Flag::CertDir,
        Flag::CleanupTmpDir,
        Flag::Config,
        Flag::CriSocket,
        Flag::DryRun,
        Flag::Force,
        Flag::IgnorePreflightErrors,
        Flag::Kubeconfig,
        Flag::SkipPhases,
    ];
}

impl Reset {
    pub async fn run(self, session: &Session) -> Result<()> {
        self.invocation.run(session, Format::Text).await
    }
}
