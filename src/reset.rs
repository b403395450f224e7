//! `nodectl reset`

use anyhow::Result;
use clap::Args;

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
    const NAMES: &str =
        "cert-dir cleanup-tmp-dir config cri-socket dry-run force ignore-preflight-errors kubeconfig skip-phases";
}

impl Reset {
    pub async fn run(self, session: &Session) -> Result<()> {
        self.invocation.run(session, Format::Text).await
    }
}
