//! `nodectl cluster`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand, ValueHint};
use nodectl_cluster::config::Kind;
use nodectl_cluster::duration::Duration;
use nodectl_fleet::status::{HostStatus, Status};
use nodectl_fleet::{Fleet, Order};
use nodectl_phases::runner::Flag;
use serde_json::json;

use crate::shell::Session;
use crate::shell::board::Board;
use crate::shell::flags::{FlagSet, Flags, Given};
use crate::shell::output::{Format, table};
use crate::shell::terminal::{print, print_error, print_verbatim};

/// The inventory is first, as the flags are for all of its hosts.
const KINDS: &[Kind] = &[
    Kind::Inventory,
    Kind::Init,
    Kind::Cluster,
    Kind::Join,
    Kind::Reset,
    Kind::Upgrade,
    Kind::Kubelet,
    Kind::KubeProxy,
];

/// Run a whole cluster from one file, over ssh
#[derive(Args)]
#[command(after_help = "Example:\n  \
    nodectl cluster apply --config cluster.yaml\n  \
    nodectl cluster kubeconfig --config cluster.yaml > admin.conf\n\n\
    The file has any of kubeadm's documents, and this one:\n  \
    apiVersion: nodectl/v1alpha1\n  \
    kind: Inventory\n  \
    virtualAddress: 192.0.2.100    # optional\n  \
    hosts:\n    \
    - {ssh: root@192.0.2.1, role: control-plane}\n    \
    - {ssh: ops@w1.example, role: worker, name: w1, labels: {rack: a}}")]
pub struct Cluster {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check every host, and show what apply would do
    #[command(after_help = "Example:\n  nodectl cluster plan --config cluster.yaml --prune")]
    Plan {
        #[command(flatten)]
        flags: Flags<ToPlan>,
        #[command(flatten)]
        change: Change,
    },
    /// Make the cluster, or bring it to what the file says
    #[command(after_help = "Example:\n  nodectl cluster apply --config cluster.yaml --bundle bundle.tar")]
    Apply {
        #[command(flatten)]
        flags: Flags<ToApply>,
        #[command(flatten)]
        change: Change,
        /// How long a node's pods may take to leave it
        #[arg(long, value_name = "DURATION", default_value = "5m")]
        drain_timeout: Duration,
    },
    /// Show how each host is; it fails unless all are well
    #[command(after_help = "Example:\n  nodectl cluster status --config cluster.yaml")]
    Status {
        #[command(flatten)]
        flags: Flags<ToRead>,
        #[command(flatten)]
        common: Common,
    },
    /// Print an administrator's kubeconfig
    #[command(after_help = "Example:\n  nodectl cluster kubeconfig --config cluster.yaml > admin.conf")]
    Kubeconfig(Flags<ToRead>),
    /// Delete the cluster from every host in the file
    #[command(after_help = "Example:\n  nodectl cluster reset --config cluster.yaml")]
    Reset {
        #[command(flatten)]
        flags: Flags<ToReset>,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
struct Common {
    /// A build of this nodectl for hosts of its architecture, in place of this one; repeat the flag for more
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    nodectl: Vec<PathBuf>,
    /// How to print the result; progress then goes to standard error
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = Format::DOCUMENTS)]
    output: Format,
}

#[derive(Args)]
struct Change {
    /// Drain, reset and remove the nodes that the file does not list
    #[arg(long)]
    prune: bool,
    /// How many workers to change at once [default: a tenth of them, or one]
    #[arg(long, value_name = "NUMBER")]
    batch_size: Option<NonZeroUsize>,
    #[command(flatten)]
    common: Common,
}

struct ToRead;
struct ToPlan;
struct ToApply;
struct ToReset;

impl FlagSet for ToRead {
    const FLAGS: &[Flag] = &[Flag::Config];
}

impl FlagSet for ToPlan {
    const FLAGS: &[Flag] =
        &[Flag::Bundle, Flag::Config, Flag::ForceConflicts, Flag::IgnorePreflightErrors, Flag::KubernetesVersion];
}

impl FlagSet for ToApply {
    const FLAGS: &[Flag] = &[
        Flag::Bundle,
        Flag::Config,
        Flag::ForceConflicts,
        Flag::IgnorePreflightErrors,
        Flag::KubernetesVersion,
        Flag::Yes,
    ];
}

impl FlagSet for ToReset {
    const FLAGS: &[Flag] = &[Flag::CleanupTmpDir, Flag::Config, Flag::IgnorePreflightErrors, Flag::Yes];
}

impl Cluster {
    pub async fn run(self, session: &Session) -> Result<()> {
        let (order, format) = self.command.order(session)?;
        let is_printing = matches!(self.command, Command::Kubeconfig(_)) || format != Format::Text;
        let is_working = matches!(self.command, Command::Apply { .. } | Command::Reset { .. });
        let board = Rc::new(Board::new(is_printing, is_working || session.is_verbose()));
        let shown = board.clone();
        let fleet = Fleet::new(order, Rc::new(move |host, event| shown.observe(host, event)))?;
        session.signals.expect_retreat();
        let outcome = self.command.run(&fleet, &board, format, session).await;
        board.finish();
        fleet.unfinished().0.iter().for_each(print_error);
        fleet.close().await;
        outcome
    }
}

impl Command {
    fn order(&self, session: &Session) -> Result<(Order, Format)> {
        ensure!(session.options().rootfs.is_none(), "--rootfs has no meaning here, as the work is on other hosts");
        let (given, change, common): (&Given, _, _) = match self {
            Self::Plan { flags, change } => (&flags.0, Some(change), Some(&change.common)),
            Self::Apply { flags, change, .. } => (&flags.0, Some(change), Some(&change.common)),
            Self::Status { flags, common } => (&flags.0, None, Some(common)),
            Self::Kubeconfig(flags) => (&flags.0, None, None),
            Self::Reset { flags, common } => (&flags.0, None, Some(common)),
        };
        let file = Path::new(given.get(Flag::Config).context("name the cluster's file with --config")?);
        let drain_timeout = if let Self::Apply { drain_timeout, .. } = self { Some(*drain_timeout) } else { None };
        ensure!(!drain_timeout.is_some_and(Duration::is_zero), "--drain-timeout must be longer than 0");
        let order = Order {
            request: given.request(session, KINDS)?,
            // A pipe has no directory of its own.
            directory: file
                .parent()
                .filter(|_| file.is_file() && !file.starts_with("/dev"))
                .map(Into::into)
                .unwrap_or_default(),
            programs: common.map(|common| common.nodectl.clone()).unwrap_or_default(),
            prunes: change.is_some_and(|change| change.prune),
            batch_size: change.and_then(|change| change.batch_size).map(usize::from),
            drain_timeout: drain_timeout.unwrap_or_default(),
        };
        Ok((order, common.map_or(Format::Text, |common| common.output)))
    }

    async fn run(&self, fleet: &Fleet, board: &Board, format: Format, session: &Session) -> Result<()> {
        match self {
            Self::Plan { .. } => {
                let plan = session.interruptibly(fleet.plan()).await?;
                board.clear();
                format.print(&[json!({"steps": plan.steps(), "isPartial": plan.is_partial})], || plan.describe())
            }
            Self::Apply { .. } => {
                let result = fleet.apply(&session.cancel).await?;
                board.finish();
                if format == Format::Text && result["steps"].as_array().is_some_and(|steps| !steps.is_empty()) {
                    print(
                        "\nThe cluster is as the file says. `nodectl cluster kubeconfig` with the same --config prints its kubeconfig.",
                    );
                }
                format.print(&[result], String::new)
            }
            Self::Status { .. } => {
                let status = session.interruptibly(async { Ok(fleet.status().await) }).await?;
                board.clear();
                format.print(&[json!(status)], || describe(&status))?;
                Ok(status.faults.into_result()?)
            }
            Self::Kubeconfig(_) => {
                let kubeconfig = session.interruptibly(fleet.kubeconfig()).await?;
                board.clear();
                print_verbatim(kubeconfig);
                Ok(())
            }
            Self::Reset { .. } => {
                let result = session.interruptibly(fleet.reset()).await?;
                board.finish();
                format.print(&[result], String::new)
            }
        }
    }
}

fn describe(status: &Status) -> String {
    fn or_dash(value: Option<impl ToString>) -> String {
        value.map_or("-".into(), |value| value.to_string())
    }
    let row = |host: &HostStatus| {
        [
            host.ssh.as_ref().map_or("(not listed)".into(), ToString::to_string),
            or_dash(host.name.as_ref()),
            host.role.to_string(),
            format!("{:?}", host.state),
            or_dash(host.version.as_ref()),
            or_dash(host.agent),
            or_dash(host.etcd_healthy.map(|is_healthy| if is_healthy { "healthy" } else { "down" })),
            or_dash(status.virtual_address.filter(|_| host.holds_virtual_address)),
        ]
    };
    table(["HOST", "NAME", "ROLE", "STATUS", "VERSION", "AGENT", "ETCD", "HOLDS"], status.hosts.iter().map(row))
}
