//! `nodectl init`

use anyhow::Result;
use clap::Args;
use nodectl_phases::runner::Flag;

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
    const FLAGS: &[Flag] = &[
        Flag::ApiServerAdvertiseAddress,
        Flag::ApiServerBindPort,
        Flag::ApiServerCertExtraSans,
        Flag::ApproveServingCertificates,
        Flag::AutoRenewCertificates,
        Flag::Bundle,
        Flag::CertDir,
        Flag::CertificateKey,
        Flag::Config,
        Flag::ControlPlaneEndpoint,
        Flag::CriSocket,
        Flag::DryRun,
        Flag::FeatureGates,
        Flag::ForceConflicts,
        Flag::IgnorePreflightErrors,
        Flag::ImageRepository,
        Flag::KubernetesVersion,
        Flag::NetworkPolicy,
        Flag::NodeAgent,
        Flag::NodeName,
        Flag::Patches,
        Flag::PodNetwork,
        Flag::PodNetworkCidr,
        Flag::PodNetworkPaths,
        Flag::ServiceCidr,
        Flag::ServiceDnsDomain,
        Flag::SkipCertificateKeyPrint,
        Flag::SkipPhases,
        Flag::SkipTokenPrint,
        Flag::Token,
        Flag::TokenTtl,
        Flag::UploadCerts,
        Flag::VirtualAddress,
    ];
}

impl Init {
    pub async fn run(self, session: &Session) -> Result<()> {
        self.invocation.run(session, self.output).await
    }
}
