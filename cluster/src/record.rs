//! What a node remembers of how it was set up, so that a second run settles on the same.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::fault::Fault;
use crate::names::NodeName;
use crate::token::BootstrapToken;
use crate::version::KubernetesVersion;
use crate::versioned;

const FORMAT: u32 = 1;

/// The content of [`crate::paths::NODE_RECORD`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeRecord {
    pub name: NodeName,
    pub role: Role,
    pub node_agent: NodeAgent,
    /// What the node was set up with or last upgraded to, which is what its agent reports.
    pub kubernetes_version: KubernetesVersion,
    pub pod_network: PodNetwork,
    /// The bootstrap token that `init` made up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<BootstrapToken>,
    /// Whether the agent is to leave a control plane's certificates to the operator.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub renews_by_hand: bool,
}

impl NodeRecord {
    pub fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        versioned::from_json(bytes, FORMAT, "the record of this node")
    }

    pub fn to_json(&self) -> String {
        versioned::to_json(self, FORMAT)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The node on which `init` ran.
    FirstControlPlane,
    ControlPlane,
    Worker,
}

/// Which program runs a node's pods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeAgent {
    #[default]
    Embedded,
    Kubelet,
}

impl FromStr for NodeAgent {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        match text {
            "embedded" => Ok(Self::Embedded),
            "kubelet" => Ok(Self::Kubelet),
            _ => Err(Fault::new(format!("{text:?} is not a node agent")).suggest(text, ["embedded", "kubelet"])),
        }
    }
}

impl fmt::Display for NodeAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Embedded => "embedded",
            Self::Kubelet => "kubelet",
        })
    }
}

serde_as_text!(NodeAgent);

/// Whether nodectl connects the cluster's pods, or leaves that to a CNI add-on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PodNetwork {
    Builtin,
    #[default]
    None,
}

impl FromStr for PodNetwork {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        match text {
            "builtin" => Ok(Self::Builtin),
            "none" => Ok(Self::None),
            _ => Err(Fault::new(format!("{text:?} is not a pod network")).suggest(text, ["builtin", "none"])),
        }
    }
}

impl fmt::Display for PodNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Builtin => "builtin",
            Self::None => "none",
        })
    }
}

serde_as_text!(PodNetwork);

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = include_str!("../../testdata/stored/node-format-1.json");

    #[test]
    fn a_stored_record_opens_whole() {
        let record = NodeRecord::from_json(FORMAT_1.as_bytes()).unwrap();
        assert_eq!((record.role, record.node_agent), (Role::FirstControlPlane, NodeAgent::Embedded));
        assert_eq!(record.to_json(), FORMAT_1);
    }

    #[test]
    fn a_stored_record_with_the_other_choices_opens_whole() {
        let stored = include_str!("../../testdata/stored/node-beside-kubelet-format-1.json");
        let record = NodeRecord::from_json(stored.as_bytes()).unwrap();
        assert_eq!((record.role, record.node_agent), (Role::ControlPlane, NodeAgent::Kubelet));
        assert_eq!((record.pod_network, record.renews_by_hand), (PodNetwork::None, true));
        assert_eq!(record.to_json(), stored);
    }

    #[test]
    fn a_later_format_is_not_guessed_at() {
        assert!(NodeRecord::from_json(br#"{"format": 2}"#).unwrap_err().message.contains("newer nodectl"));
    }
}
