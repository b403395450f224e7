//! `nodectl join`

use anyhow::Result;
use clap::Args;
use nodectl_phases::runner::Flag;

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
    const FLAGS: &[Flag] = &[
        Flag::ApiServerAdvertiseAddress,
        Flag::ApiServerBindPort,
        Flag::AutoRenewCertificates,
        Flag::Bundle,
        Flag::CertificateKey,
        Flag::Config,
        Flag::ControlPlane,
        Flag::CriSocket,
        Flag::DiscoveryFile,
        Flag::DiscoveryToken,
        Flag::DiscoveryTokenCaCertHash,
        Flag::DiscoveryTokenUnsafeSkipCaVerification,
        Flag::DryRun,
        Flag::ForceConflicts,
        Flag::IgnorePreflightErrors,
        Flag::NodeAgent,
        Flag::NodeName,
        Flag::Patches,
        Flag::SkipPhases,
        Flag::TlsBootstrapToken,
        Flag::Token,
    ];
}

impl Join {
    pub async fn run(self, session: &Session) -> Result<()> {
        self.invocation.run(session, self.output).await
    }
}
