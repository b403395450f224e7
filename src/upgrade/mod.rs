//! `nodectl upgrade`

mod plan;

use anyhow::Result;
use clap::{Args, Subcommand};
use nodectl_cluster::config::Kind;
use nodectl_phases::runner::Flag;
use nodectl_phases::upgrade;

use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags};
use crate::shell::output::Format;
use crate::shell::progress::plain_step;
use crate::shell::terminal::print;
use crate::shell::workflow::{Invocation, Spelling};

/// Move a cluster to another version of Kubernetes
#[derive(Args)]
#[command(after_help = "Example:\n  \
    nodectl upgrade plan             on a control plane\n  \
    nodectl upgrade apply v1.34.3    on the same one\n  \
    nodectl upgrade node             on each other control plane, and then on each worker")]
pub struct Upgrade {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Plan(plan::Plan),
    Apply(Apply),
    Node(Node),
    Diff(Diff),
}

/// Upgrade the first control plane, and set the version that the other nodes follow
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl upgrade apply v1.34.3\n  nodectl upgrade apply --bundle bundle.tar --yes")]
struct Apply {
    #[command(flatten)]
    invocation: Invocation<upgrade::Apply, Self>,
    /// How to print the result; progress then goes to standard error
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Format::DOCUMENTS)]
    output: Format,
}

impl Spelling for Apply {
    const WORDS: &str = "upgrade apply";
}

impl FlagSet for Apply {
    const FLAGS: &[Flag] = &[
        Flag::AllowExperimentalUpgrades,
        Flag::AllowReleaseCandidateUpgrades,
        Flag::Bundle,
        Flag::CertificateRenewal,
        Flag::Config,
        Flag::DryRun,
        Flag::EtcdUpgrade,
        Flag::Force,
        Flag::IgnorePreflightErrors,
        Flag::Kubeconfig,
        Flag::Patches,
        Flag::PrintConfig,
        Flag::SkipPhases,
        Flag::Yes,
    ];
}

/// Bring this control plane or worker to the version that `upgrade apply` has set
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl upgrade node")]
struct Node {
    #[command(flatten)]
    invocation: Invocation<upgrade::Node, Self>,
    /// How to print the result; progress then goes to standard error
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Format::DOCUMENTS)]
    output: Format,
}

impl Spelling for Node {
    const WORDS: &str = "upgrade node";
}

impl FlagSet for Node {
    const FLAGS: &[Flag] = &[
        Flag::Bundle,
        Flag::CertificateRenewal,
        Flag::Config,
        Flag::DryRun,
        Flag::EtcdUpgrade,
        Flag::IgnorePreflightErrors,
        Flag::Kubeconfig,
        Flag::Patches,
        Flag::SkipPhases,
    ];
}

/// Show how an upgrade would change this node's manifests
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl upgrade diff v1.34.3")]
struct Diff {
    #[command(flatten)]
    flags: Flags<Self>,
}

impl FlagSet for Diff {
    const FLAGS: &[Flag] = &[
        Flag::Bundle,
        Flag::Config,
        Flag::ContextLines,
        Flag::EtcdUpgrade,
        Flag::Kubeconfig,
        Flag::Patches,
        Flag::Target,
    ];
}

impl Upgrade {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self.command {
            Command::Plan(command) => session.interruptibly(command.run(session)).await,
            Command::Apply(command) => command.invocation.run(session, command.output).await,
            Command::Node(command) => command.invocation.run(session, command.output).await,
            Command::Diff(command) => {
                let request = command.flags.0.request(session, &[Kind::Upgrade])?;
                session.interruptibly(upgrade::diff::run(request, &plain_step())).await?.lines().for_each(print);
                Ok(())
            }
        }
    }
}
