//! What the operator asked for: a configuration with the flags applied, and the flags that it has no field for.

use std::path::PathBuf;

use nodectl_cluster::config::{Arguments, Configuration};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pod_network::{PATHS_KEY, POLICY_KEY, Paths};
use nodectl_cluster::record::{NodeAgent, NodeRecord, PodNetwork};
use nodectl_cluster::virtual_address::VirtualAddress;

use crate::clients::versions::VersionSources;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub configuration: Configuration,
    pub options: Options,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub rootfs: Option<PathBuf>,
    pub dry_run: bool,
    /// In place of `admin.conf`.
    pub kubeconfig: Option<PathBuf>,
    /// In place of `/etc/kubernetes`.
    pub kubeconfig_dir: Option<PathBuf>,
    /// Unset, these two are as the node remembers them, or else the defaults.
    pub node_agent: Option<NodeAgent>,
    pub pod_network: Option<PodNetwork>,
    /// Whether the agent renews a control plane's certificates. Unset, it is as the node remembers, or else on.
    pub auto_renewal: Option<bool>,
    pub versions: VersionSources,
    /// Where images come from, in place of a registry.
    pub bundle: Option<PathBuf>,
    /// The operator has said yes beforehand.
    pub is_confirmed: bool,
    pub upload_certs: bool,
    pub skip_token_print: bool,
    pub skip_certificate_key_print: bool,
    pub print_manifest: bool,
    /// What is given wins over an edit that was made to the same setting since.
    pub forces_conflicts: bool,
    /// A change goes ahead although stored data could no longer be read.
    pub is_forced: bool,
    /// Unset, these five are as the cluster has them.
    pub snapshot_interval: Option<Duration>,
    pub snapshots_kept: Option<usize>,
    pub approves_serving: Option<bool>,
    pub enforces_policies: Option<bool>,
    pub pod_network_paths: Option<Paths>,
    /// For `config apply`: all the flags that the node's agent is to have.
    pub agent_flags: Option<Arguments>,
    /// Unset, it is as the cluster has it. `Some(None)` takes it away.
    pub virtual_address: Option<Option<VirtualAddress>>,
}

impl Options {
    /// The keys of `nodectl-config` that the flags for the built-in network set.
    pub(crate) fn network_tuning(&self, network: PodNetwork) -> Result<Vec<(String, String)>, Fault> {
        let policy = self.enforces_policies.map(|it| (POLICY_KEY.into(), it.to_string()));
        let keys = Vec::from_iter(
            policy.into_iter().chain(self.pod_network_paths.map(|it| (PATHS_KEY.into(), it.to_string()))),
        );
        // Turning policies off takes the nodes' right to read pods away, which outlasts the network.
        if network == PodNetwork::None && (self.enforces_policies == Some(true) || self.pod_network_paths.is_some()) {
            let fault =
                Fault::new("--network-policy and --pod-network-paths are for the built-in pod network, which is off");
            return Err(fault.help("leave them out, and set up your own network instead"));
        }
        Ok(keys)
    }

    pub(crate) fn renews_by_hand(&self, record: Option<&NodeRecord>) -> bool {
        self.auto_renewal.map_or(record.is_some_and(|record| record.renews_by_hand), |is_on| !is_on)
    }
}
