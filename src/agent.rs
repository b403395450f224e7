//! `nodectl agent`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use nodectl_cluster::paths;

use crate::shell::Session;

/// Run the node agent; init and join start it as a service
#[derive(Args)]
#[command(
    after_help = "Example:\n  journalctl -u nodectl-agent    its log; without systemd, /var/log/nodectl-agent.log"
)]
pub struct Agent {
    /// The KubeletConfiguration
    #[arg(long, value_name = "FILE", default_value = paths::KUBELET_CONFIG)]
    config: PathBuf,
    /// The kubelet's flags, as kubeadm writes them
    #[arg(long, value_name = "FILE", default_value = paths::KUBELET_FLAGS)]
    flags_file: PathBuf,
    /// The node's own credentials
    #[arg(long, value_name = "FILE", default_value = paths::KUBELET_KUBECONFIG)]
    kubeconfig: PathBuf,
    /// The credentials with which the node asks for its own
    #[arg(long, value_name = "FILE", default_value = paths::BOOTSTRAP_KUBECONFIG)]
    bootstrap_kubeconfig: PathBuf,
    /// Leave the pods to the kubelet, and look after the pod network alone
    #[arg(long)]
    beside_kubelet: bool,
}

impl Agent {
    pub async fn run(self, session: &Session) -> Result<()> {
        session.start_daemon()?;
        let Self { config, flags_file, kubeconfig, bootstrap_kubeconfig, beside_kubelet } = self;
        let options = nodectl_agent::Options { config, flags_file, kubeconfig, bootstrap_kubeconfig, beside_kubelet };
        nodectl_agent::run(options, session.cancel.clone()).await
    }
}
