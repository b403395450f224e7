//! `nodectl join`

use anyhow::Result;
use clap::Args;

use crate::shell::Session;
use crate::shell::flags::FlagSet;
use crate::shell::output::Format;
use crate::shell::workflow::{Invocation, Spelling};

/// Make this machine a worker or a further control plane of a cluster
#[derive(Args)]
#[command(after_help = "Example:\n  \
    nodectl join 192.0.2.1:6443 --token abcdef.0123456789abcdef --discovery-token-ca-cert-hash sha256:...")]
pub struct Join {
    #[command(flatten)]
    invocation: Invocation<nodectl_phases::join::Join, Self>,
    /// How to print the result; progress then goes to standard error
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Format::DOCUMENTS)]
    output: Format,
}

impl Spelling for Join {
    const WORDS: &str = "join";
}

impl FlagSet for Join {
    const NAMES: &str = "apiserver-advertise-address apiserver-bind-port auto-renew-certificates bundle \
        certificate-key config control-plane cri-socket discovery-file discovery-token discovery-token-ca-cert-hash \
        discovery-token-unsafe-skip-ca-verification dry-run force-conflicts ignore-preflight-errors node-agent \
        node-name patches skip-phases tls-bootstrap-token token";
}

impl Join {
    pub async fn run(self, session: &Session) -> Result<()> {
        self.invocation.run(session, self.output).await
    }
}
