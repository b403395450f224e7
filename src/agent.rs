//! `nodectl agent`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use nodectl_cluster::config::Kind;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::paths;
use nodectl_cluster::record::NodeAgent;
use nodectl_phases::runner::Flag;
use nodectl_phases::switch;

use crate::shell::Session;
use crate::shell::flags::{FlagSet, Flags};
use crate::shell::progress::plain_step;
use crate::shell::terminal::print;

/// Run the node agent; init and join start it as a service
#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
#[command(after_help = "Example:\n  \
    nodectl agent -v               in the foreground, once the service is stopped\n  \
    journalctl -u nodectl-agent    the service's log; without systemd, /var/log/nodectl-agent.log")]
pub struct Agent {
    #[command(flatten)]
    daemon: Daemon,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
pub struct Daemon {
    /// The KubeletConfiguration
    #[arg(long, value_name = "FILE", default_value = paths::KUBELET_CONFIG)]
    config: PathBuf,
    #[command(flatten)]
    node: NodeFiles,
    /// Leave the pods to the kubelet, and look after only the pod network and the certificates
    #[arg(long)]
    beside_kubelet: bool,
}

#[derive(Args)]
struct NodeFiles {
    /// The kubelet's flags, as kubeadm writes them
    #[arg(long, value_name = "FILE", default_value = paths::KUBELET_FLAGS)]
    flags_file: PathBuf,
    /// The node's own credentials
    #[arg(long, value_name = "FILE", default_value = paths::KUBELET_KUBECONFIG)]
    kubeconfig: PathBuf,
    /// The credentials with which the node asks for its own
    #[arg(long, value_name = "FILE", default_value = paths::BOOTSTRAP_KUBECONFIG)]
    bootstrap_kubeconfig: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    RotateCertificate(RotateCertificate),
    Switch(Switch),
}

/// Change this node between nodectl's agent and the stock kubelet, in place
#[derive(Args)]
#[command(after_help = "Example:\n  nodectl agent switch embedded")]
struct Switch {
    /// What is to run this node's pods: embedded or kubelet
    agent: NodeAgent,
    #[command(flatten)]
    flags: Flags<Self>,
}

impl FlagSet for Switch {
    const FLAGS: &[Flag] = &[Flag::IgnorePreflightErrors, Flag::Yes];
}

/// Get the node a new client certificate now
#[derive(Args)]
#[command(after_help = "A running agent moves to it at once; the stock kubelet, when it is restarted.\n\n\
    Example:\n  nodectl agent rotate-certificate --timeout 5m")]
pub struct RotateCertificate {
    #[command(flatten)]
    node: NodeFiles,
    /// How long to wait for the cluster to approve and sign the request
    #[arg(long, value_name = "DURATION", default_value = "1m")]
    timeout: Duration,
}

impl Agent {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self.command {
            Some(Command::RotateCertificate(command)) => session.interruptibly(command.run(session)).await,
            Some(Command::Switch(command)) => Box::pin(session.interruptibly(command.run(session))).await,
            None => self.daemon.run(session).await,
        }
    }
}

impl Daemon {
    pub async fn run(self, session: &Session) -> Result<()> {
        session.start_daemon()?;
        let Self { config, node, beside_kubelet } = self;
        let NodeFiles { flags_file, kubeconfig, bootstrap_kubeconfig } = node;
        let options = nodectl_agent::Options { config, flags_file, kubeconfig, bootstrap_kubeconfig, beside_kubelet };
        if !beside_kubelet {
            nodectl_agent::process_name::assume(&options);
        }
        nodectl_agent::run(options, session.cancel.clone()).await
    }
}

impl Switch {
    async fn run(self, session: &Session) -> Result<()> {
        let request = self.flags.0.request(session, &[Kind::Init])?;
        session.signals.expect_retreat();
        let refusal = match self.agent {
            NodeAgent::Embedded => {
                |pod: &_| nodectl_agent::unsupported_fields(pod).or_else(|| nodectl_agent::unknown_to_agent(pod))
            }
            NodeAgent::Kubelet => nodectl_agent::unknown_to_kubelet,
        };
        switch::run(&request, self.agent, refusal, &plain_step()).await
    }
}

impl Default for RotateCertificate {
    fn default() -> Self {
        let [flags_file, kubeconfig, bootstrap_kubeconfig] =
            [paths::KUBELET_FLAGS, paths::KUBELET_KUBECONFIG, paths::BOOTSTRAP_KUBECONFIG].map(PathBuf::from);
        Self { node: NodeFiles { flags_file, kubeconfig, bootstrap_kubeconfig }, timeout: Duration::minutes(1) }
    }
}

impl RotateCertificate {
    pub async fn run(self, session: &Session) -> Result<()> {
        ensure!(session.options().rootfs.is_none(), "cannot rotate the node's certificate under --rootfs");
        ensure!(!self.timeout.is_zero(), "--timeout must be longer than 0");
        let NodeFiles { flags_file, kubeconfig, bootstrap_kubeconfig } = self.node;
        let limit = self.timeout.into();
        let new = nodectl_agent::rotate_certificate(&flags_file, kubeconfig, bootstrap_kubeconfig, limit).await?;
        print(format_args!("{} has a new certificate, valid until {}", new.subject().common_name, new.not_after()));
        Ok(())
    }
}
