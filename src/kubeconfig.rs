//! `nodectl kubeconfig`

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::pki::Subject;
use nodectl_phases::certificates::Proof;
use nodectl_phases::runner::Flag;

use crate::certs;
use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags};
use crate::shell::terminal::print_verbatim;

/// Make kubeconfigs for more users
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl kubeconfig user --client-name ada --org developers > ada.conf")]
pub struct Kubeconfig {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    User(User),
}

/// Print a kubeconfig for a user
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl kubeconfig user --client-name ada --validity-period 720h > ada.conf")]
struct User {
    /// The user's name
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    client_name: String,
    /// The user's groups
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', conflicts_with = "bearer")]
    org: Vec<String>,
    /// A token to authenticate with, in place of a certificate
    #[arg(long = "token", value_name = "TOKEN")]
    bearer: Option<String>,
    /// How long the certificate lasts [default: the cluster's certificateValidityPeriod]
    #[arg(long, value_name = "DURATION", conflicts_with = "bearer")]
    validity_period: Option<Duration>,
    #[command(flatten)]
    flags: Flags<Self>,
}

impl FlagSet for User {
    const FLAGS: &[Flag] = &[Flag::Config];
}

impl Kubeconfig {
    pub async fn run(self, session: &Session) -> Result<()> {
        let Command::User(user) = self.command;
        ensure!(!user.validity_period.is_some_and(Duration::is_zero), "--validity-period must be longer than no time");
        let organizations = user.org.into_iter().filter(|group| !group.is_empty()).collect();
        let subject = Subject { common_name: user.client_name, organizations };
        let token = user.bearer.filter(|token| !token.is_empty());
        let proof = token.map_or(Proof::Certificate(user.validity_period), Proof::Token);
        let kubeconfig = certs::open(session, &user.flags.0).await?.user_kubeconfig(subject, proof).await?;
        print_verbatim(kubeconfig.to_yaml()?);
        Ok(())
    }
}
