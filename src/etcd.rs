//! `nodectl etcd`

use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use nodectl_cluster::config::Kind;
use nodectl_cluster::fault::Faults;
use nodectl_phases::clients::etcd::MemberStatus;
use nodectl_phases::etcd;
use nodectl_phases::etcd::member_health::{Entry, MemberHealth};
use nodectl_phases::runner::Flag;
use serde_json::{Value, json};

use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags};
use crate::shell::output::{Format, table};
use crate::shell::progress::plain_step;

/// Look after etcd's members, and save or restore the cluster
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl etcd snapshot /backup/cluster.tar")]
pub struct Etcd {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show each member, and fail if one does not answer
    #[command(after_help = "Example:\n  nodectl etcd members")]
    Members {
        /// How to print the result
        #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Format::DOCUMENTS)]
        output: Format,
    },
    /// Take a member out, unless that would cost the quorum
    #[command(after_help = "Example:\n  nodectl etcd remove-member cp3")]
    RemoveMember {
        /// Its name, or its id
        member: String,
    },
    /// Save etcd's data with this control plane's PKI and configuration
    #[command(after_help = "Example:\n  nodectl etcd snapshot /backup/cluster.tar")]
    Snapshot {
        /// Where to write the snapshot, or - for standard output; it holds the cluster's keys
        file: PathBuf,
    },
    /// Make this machine the control plane of a snapshot; data that is here is set aside
    #[command(after_help = "Example:\n  nodectl etcd restore /backup/cluster.tar")]
    Restore {
        /// A file of `nodectl etcd snapshot`, or - for standard input
        file: PathBuf,
        /// This host's address, where that is not the one in the snapshot
        #[arg(long, value_name = "IP")]
        address: Option<IpAddr>,
        #[command(flatten)]
        flags: Flags<Etcd>,
    },
    /// The agent runs this
    #[command(hide = true, after_help = "Example:\n  nodectl etcd scheduled-snapshot --kept 8")]
    ScheduledSnapshot {
        /// How many snapshots to keep
        #[arg(long, value_name = "COUNT")]
        kept: usize,
    },
}

impl FlagSet for Etcd {
    const FLAGS: &[Flag] = &[Flag::Bundle, Flag::IgnorePreflightErrors, Flag::Yes];
}

impl Etcd {
    pub async fn run(self, session: &Session) -> Result<()> {
        let (options, step) = (session.options(), plain_step());
        match self.command {
            Command::Members { output } => report(&etcd::members(&options).await?, output),
            Command::RemoveMember { member } => etcd::remove_member(&options, &member, &step).await,
            Command::Snapshot { file } => etcd::snapshot::take(&options, &file, &step).await,
            Command::Restore { file, address, flags } => {
                session.signals.expect_retreat();
                etcd::restore::run_at(flags.0.request(session, &[Kind::Init])?, &file, address, &step).await
            }
            Command::ScheduledSnapshot { kept } => etcd::scheduled::take(&options, kept, &step).await,
        }
    }
}

fn report(member_health: &MemberHealth, format: Format) -> Result<()> {
    let entry = |entry @ Entry { member, status }: &Entry| {
        json!({
            "name": member.name,
            "id": format!("{:x}", member.id),
            "role": entry.role(),
            "peerURLs": member.peer_urls,
            "clientURLs": member.client_urls,
            "version": status.as_ref().ok().map(|status| &status.version),
            "databaseBytes": status.as_ref().ok().map(|status| status.db_size),
            "error": status.as_ref().err(),
        })
    };
    let row = |entry @ Entry { member, status }: &Entry| {
        let known =
            |status: &MemberStatus| ["up".into(), status.version.clone(), format!("{} MiB", status.db_size >> 20)];
        let [state, version, size] = status.as_ref().map_or_else(|_| ["down", "", ""].map(String::from), known);
        [
            member.name.clone(),
            format!("{:x}", member.id),
            entry.role().into(),
            state,
            member.peer_urls.join(","),
            version,
            size,
        ]
    };
    let document = json!({"hasQuorum": member_health.has_quorum(), "members": member_health.0.iter().map(entry).collect::<Value>()});
    let heading = ["NAME", "ID", "ROLE", "STATE", "PEER URL", "VERSION", "SIZE"];
    format.print(&[document], || table(heading, member_health.0.iter().map(row)))?;
    Ok(Faults(member_health.faults()).into_result()?)
}
