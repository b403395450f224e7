//! `nodectl init`

use anyhow::Result;
use clap::Args;

use crate::shell::Session;
use crate::shell::flags::FlagSet;
use crate::shell::output::Format;
use crate::shell::workflow::{Invocation, Spelling};

/// Make this machine the first control plane of a new cluster
#[derive(Args)]
#[command(
    after_help = "Example:\n  nodectl init --kubernetes-version v1.34.3 --control-plane-endpoint api.example:6443"
)]
pub struct Init {
    #[command(flatten)]
    invocation: Invocation<nodectl_phases::init::Init, Self>,
    /// How to print the result; progress then goes to standard error
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Format::DOCUMENTS)]
    output: Format,
}

impl Spelling for Init {
    const WORDS: &str = "init";
}

impl FlagSet for Init {
    const NAMES: &str = "apiserver-advertise-address apiserver-bind-port apiserver-cert-extra-sans \
        auto-renew-certificates bundle cert-dir certificate-key config control-plane-endpoint cri-socket dry-run \
        feature-gates force-conflicts ignore-preflight-errors image-repository kubernetes-version node-agent node-name \
        patches pod-network pod-network-cidr service-cidr service-dns-domain skip-certificate-key-print skip-phases \
        skip-token-print token token-ttl upload-certs";
}

impl Init {
    pub async fn run(self, session: &Session) -> Result<()> {
        self.invocation.run(session, self.output).await
    }
}
