//! `nodectl token`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use clap::{Args, Subcommand};
use jiff::Timestamp;
use nodectl_cluster::config::{Kind, Timeouts};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::token::{BootstrapToken, TokenGrant, secret_name};
use nodectl_phases::request::Options;
use nodectl_phases::runner::Flag;
use nodectl_phases::tokens::Tokens;
use serde_json::json;

use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags};
use crate::shell::output::{Listing, document, roughly, table};
use crate::shell::progress::plain_step;
use crate::shell::terminal::print;

/// Manage the tokens with which nodes join
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl token create --print-join-command")]
pub struct Token {
    /// The kubeconfig with which to reach the cluster [default: $KUBECONFIG, ~/.kube/config or admin.conf]
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Change nothing, and say what would be done
    #[arg(long, global = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    dry_run: Option<bool>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Create(Create),
    /// List the cluster's tokens
    #[command(after_help = "Example:\n  nodectl token list")]
    List(Listing),
    /// Delete tokens from the cluster
    #[command(after_help = "Example:\n  nodectl token delete abcdef")]
    Delete {
        /// Each whole, or only its first six characters
        #[arg(required = true, value_name = "TOKEN")]
        tokens: Vec<String>,
    },
    /// Print a new random token, and do nothing with it
    #[command(after_help = "Example:\n  nodectl token generate")]
    Generate,
}

/// Make a token in the cluster
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl token create --ttl 1h --print-join-command")]
struct Create {
    /// The token [default: a random one]
    token: Option<String>,
    /// Print the whole join command, not only the token
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    print_join_command: Option<bool>,
    /// How long it lasts; 0 is for ever [default: 24h]
    #[arg(long, value_name = "DURATION")]
    ttl: Option<Duration>,
    /// What it is for, in your words
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The groups that it authenticates as [default: system:bootstrappers:kubeadm:default-node-token]
    #[arg(long, value_delimiter = ',')]
    groups: Option<Vec<String>>,
    /// What it may be used for [default: signing,authentication]
    #[arg(long, value_delimiter = ',')]
    usages: Option<Vec<String>>,
    #[command(flatten)]
    flags: Flags<Self>,
}

impl FlagSet for Create {
    const FLAGS: &[Flag] = &[Flag::CertificateKey, Flag::Config];
}

impl Token {
    pub async fn run(self, session: &Session) -> Result<()> {
        let options = Options { kubeconfig: self.kubeconfig, dry_run: self.dry_run == Some(true), ..session.options() };
        let connect = async || Tokens::connect(&options, &Timeouts::default()).await;
        match self.command {
            Command::Create(create) => create.run(session, &options).await,
            Command::List(listing) => print_list(&connect().await?.list(&plain_step()).await?, &listing),
            Command::Delete { tokens } => {
                let secrets = tokens.iter().map(|token| secret_name(token)).collect::<Result<Vec<_>, _>>()?;
                let cluster = connect().await?;
                for secret in secrets {
                    cluster.delete(&secret, &plain_step()).await?;
                    print(format_args!("bootstrap token {:?} deleted", secret.trim_start_matches("bootstrap-token-")));
                }
                Ok(())
            }
            Command::Generate => BootstrapToken::generate().map(|token| print(token.reveal())).map_err(Into::into),
        }
    }
}

impl Create {
    async fn run(self, session: &Session, options: &Options) -> Result<()> {
        let mut init = self.flags.0.request(session, &[Kind::Init, Kind::Cluster])?.configuration.init;
        let prints_command = self.print_join_command == Some(true);
        if self.flags.0.get(Flag::CertificateKey).is_some() && !prints_command {
            return Err(Fault::new("--certificate-key is only for the command that --print-join-command prints").into());
        }
        let grant = init.first_grant();
        let words = |words: Vec<String>| words.into_iter().filter(|word| !word.is_empty()).collect();
        *grant = TokenGrant {
            token: self.token.map(|token| token.parse()).transpose()?.or(grant.token.take()),
            description: self.description.unwrap_or(grant.description.clone()),
            ttl: self.ttl.or(grant.ttl),
            expires: grant.expires.filter(|_| self.ttl.is_none()),
            usages: self.usages.map_or(grant.usages.clone(), words),
            groups: self.groups.map_or(grant.groups.clone(), words),
        };
        Faults(grant.problems().into_iter().map(|(field, fault)| fault.about(format!("--{field}"))).collect())
            .into_result()?;

        let cluster = Tokens::connect(options, &init.timeouts).await?;
        for grant in &init.bootstrap_tokens {
            let token = cluster.create(grant, &plain_step()).await?;
            print(match (prints_command, &init.certificate_key) {
                (false, _) => token.reveal(),
                (true, None) => cluster.join_command(token)?.worker(),
                (true, Some(key)) => cluster.join_command(token)?.control_plane(Some(Some(key))),
            });
        }
        Ok(())
    }
}

fn print_list(grants: &[TokenGrant], listing: &Listing) -> Result<()> {
    let or_none = |text: String| if text.is_empty() { "<none>".into() } else { text };
    let row = |grant: &TokenGrant| {
        [
            grant.token.as_ref().map(BootstrapToken::reveal).unwrap_or_default(),
            grant.expires.map_or("<forever>".into(), |time| roughly(time.duration_since(Timestamp::now()).as_secs())),
            grant.expires.map_or("<never>".into(), |time| time.to_string()),
            or_none(grant.usages.join(",")),
            or_none(grant.description.replace(char::is_control, " ")),
            or_none(grant.groups.join(",")),
        ]
    };
    let documents: Vec<_> = grants.iter().map(|grant| document("BootstrapToken", json!(grant))).collect();
    let heading = ["TOKEN", "TTL", "EXPIRES", "USAGES", "DESCRIPTION", "EXTRA GROUPS"];
    listing
        .output
        .print(&documents, || if grants.is_empty() { String::new() } else { table(heading, grants.iter().map(row)) })
}
