//! What `init` and `join` are told about one node.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Document, Settings};
use crate::config::Arguments;
use crate::record::{NodeAgent, PodNetwork};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSettings {
    pub advertise_address: Option<IpAddr>,
    pub bind_port: Option<u16>,
    pub node_agent: Option<NodeAgent>,
    pub kubelet_extra_args: Arguments,
    pub pod_network: Option<PodNetwork>,
    /// Where `join` was told to find the cluster.
    pub server: Option<String>,
    /// A hash of them all.
    pub patches: Option<String>,
}

impl Settings {
    pub fn with_node(self, node: &NodeSettings) -> Self {
        self.with(Document::Node, json!(node))
    }

    pub fn node(&self) -> Option<NodeSettings> {
        serde_json::from_value(self.0.get(&Document::Node)?.clone()).ok()
    }
}
