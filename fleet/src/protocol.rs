//! What passes between `nodectl cluster` and the nodectl on a host. Both are of one release, so none of it is stored.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};

use k8s_openapi::api::core::v1::Taint;
use nodectl_cluster::config::{Arguments, ClusterConfiguration, HostRole, RuntimeSocket};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::{Endpoint, NodeName};
use nodectl_cluster::pki::CertificateKey;
use nodectl_cluster::record::{NodeAgent, PodNetwork, Role};
use nodectl_cluster::settings::Settings;
use nodectl_cluster::token::BootstrapToken;
use nodectl_cluster::version::KubernetesVersion;
use nodectl_cluster::virtual_address::VirtualAddress;
use serde::{Deserialize, Serialize};

pub use crate::listing::Listing;

/// With this flag, a command says all that it has to say as [`Line`]s on standard output, and stops when nobody reads.
pub const FLAG: &str = "json-lines";
/// The command that answers a [`Call`].
pub const COMMAND: &str = "answer";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Line {
    Note(String),
    Waiting(String),
    Notice(String),
    Warning(Fault),
    Error(Fault),
    Output(String),
    /// The phase of this path has succeeded.
    Finished(String),
}

/// What no ordinary command does. It goes to standard input, and the answer is the command's output.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    /// Gives [`Facts`]. It may first wait for another nodectl to finish.
    Inspect {
        waits: bool,
    },
    /// Gives a [`Survey`].
    Survey,
    CheckFitness {
        documents: String,
        role: Role,
        choices: Choices,
        brings_runtime: bool,
    },
    /// Gives a [`nodectl_phases::settings::Preview`].
    Preview {
        documents: Option<String>,
        patches: Option<String>,
        choices: Choices,
    },
    /// Gives the node's agent just these.
    ChangeFlags {
        flags: Arguments,
        choices: Choices,
    },
    /// Writes files into a directory.
    Stage {
        directory: String,
        files: BTreeMap<String, String>,
    },
    Install,
    /// Gets a new host its runtime and its images.
    Prepare {
        documents: String,
        bundle: Option<String>,
        is_control_plane: bool,
    },
    /// Lets nodes join, and with a key control planes too. Gives a kubeconfig with the cluster's CA and no user.
    Admit {
        token: BootstrapToken,
        key: Option<CertificateKey>,
    },
    /// Deletes the tokens of all runs, and the certificates if this one has shared them.
    Revoke {
        has_shared: bool,
    },
    /// Waits until these nodes are Ready, and with `etcd` until all its members answer.
    AwaitHealth {
        nodes: Vec<String>,
        kubelet_version: Option<KubernetesVersion>,
        etcd: bool,
    },
    Drain {
        node: String,
        limit: Duration,
    },
    Uncordon {
        node: String,
    },
    RestartKubelet,
    SpreadDns,
    /// Gives each node what its listing says, and records that.
    Mark(BTreeMap<String, Listing>),
    /// Takes a node out of etcd and of the cluster.
    Forget {
        node: String,
    },
    /// Gives the [`Settings`] of the file that this control plane was last given.
    RecallFile,
    RememberFile(Settings),
}

/// The flags that have no place in kubeadm's documents.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Choices {
    pub agent: Option<NodeAgent>,
    pub pod_network: Option<PodNetwork>,
    pub virtual_address: Option<VirtualAddress>,
    /// For a cluster whose file has no `ClusterConfiguration`.
    pub endpoint: Option<Endpoint>,
    pub ignored_checks: Vec<String>,
    pub forces_conflicts: bool,
}

/// A host, as it sees itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub hostname: Option<NodeName>,
    /// Clones of one image may share all else.
    pub boot_id: String,
    pub addresses: Vec<IpAddr>,
    /// Those of the default route, best first.
    pub default_addresses: Vec<IpAddr>,
    /// That of the nodectl that is installed.
    pub nodectl_version: Option<String>,
    pub node: Option<NodeFacts>,
    /// Whether a `reset` has failed, and kept etcd's data or the pods' network.
    pub has_leftovers: bool,
}

/// A host on which `init` or `join` has at least begun.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeFacts {
    pub name: NodeName,
    pub role: Role,
    /// Not on a node that kubeadm set up.
    pub has_record: bool,
    pub agent: NodeAgent,
    /// The pins of the CAs that it trusts. None until it has a kubeconfig.
    pub authorities: Vec<String>,
    pub is_finished: bool,
    pub interrupted: Option<Interrupted>,
    /// What an `init`, a `join` or an upgrade last finished with.
    pub version: Option<KubernetesVersion>,
    pub api_server: Option<ApiServerFacts>,
    /// That of the program, which may not be the one that runs.
    pub installed_kubelet: Option<KubernetesVersion>,
    pub flags: Arguments,
    pub socket: RuntimeSocket,
    /// A hash of the file of the cluster's settings that it remembers.
    pub file: Option<String>,
    pub holds_virtual_address: bool,
}

impl NodeFacts {
    pub fn host_role(&self) -> HostRole {
        if self.role == Role::Worker { HostRole::Worker } else { HostRole::ControlPlane }
    }

    /// One that trusts no CA yet may become anybody's.
    pub fn may_be_of(&self, authorities: &[String]) -> bool {
        self.authorities.is_empty() || self.authorities.iter().any(|pin| authorities.contains(pin))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiServerFacts {
    pub address: IpAddr,
    pub port: u16,
    pub version: Option<KubernetesVersion>,
}

/// What was replacing a component when it stopped. The API server may be down until that is run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interrupted {
    Upgrade,
    Change,
}

/// The cluster, as one control plane sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub cluster: ClusterConfiguration,
    pub version: KubernetesVersion,
    pub virtual_address: Option<VirtualAddress>,
    pub pod_network: PodNetwork,
    pub nodes: BTreeMap<String, NodeState>,
    /// Whether each member answers, by its name. An external etcd has none here.
    pub etcd: BTreeMap<String, bool>,
    /// The control planes on which an upgrade has yet to take etcd to its next minor.
    pub etcd_under_way: Vec<String>,
    pub listings: BTreeMap<String, Listing>,
    /// Where API servers are, or have been.
    pub api_servers: Vec<SocketAddr>,
    /// Whether the endpoint is a former API server's address that still leads to the cluster, as a load balancer's does.
    pub is_endpoint_taken_over: bool,
}

impl Survey {
    /// Members of etcd that do not answer, and that no control plane's Node accounts for.
    pub fn orphans(&self) -> impl Iterator<Item = &String> {
        let surplus = self.etcd.len().saturating_sub(self.nodes.values().filter(|node| node.is_control_plane).count());
        let silent = self.etcd.iter().filter(|(name, answers)| !**answers && !self.nodes.contains_key(*name));
        // A member may have another name than its node, and then there is no telling which is which.
        let are_all_surplus = silent.clone().count() <= surplus;
        silent.filter(move |_| are_all_surplus).map(|(name, _)| name)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NodeState {
    pub is_control_plane: bool,
    pub is_ready: bool,
    /// What its agent reports.
    pub version: Option<KubernetesVersion>,
    pub addresses: Vec<IpAddr>,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    /// By a run that did not get to undo it.
    pub is_left_cordoned: bool,
}
