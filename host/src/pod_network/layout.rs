//! What the agent tells the plugin of this node.

use std::fs;
use std::net::IpAddr;

use anyhow::{Context, Result};
use ipnet::IpNet;
use nodectl_cluster::paths::POD_NETWORK_LAYOUT as FILE;
use nodectl_cluster::versioned;
use serde::{Deserialize, Serialize};

use crate::durable::{self, PUBLIC};
use crate::files::Files;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    /// The whole cluster's.
    pub pod_subnets: Vec<IpNet>,
    /// This node's.
    #[serde(rename = "podCIDRs")]
    pub pod_cidrs: Vec<IpNet>,
    pub mtu: u32,
    /// That of the API's Service, where kube-proxy is to translate it.
    pub api_service: Option<IpAddr>,
}

impl Layout {
    pub fn read() -> Result<Self> {
        let bytes =
            fs::read(FILE).with_context(|| format!("the agent has not set up the pod network: cannot read {FILE}"))?;
        Ok(versioned::from_json(&bytes, FORMAT, FILE)?)
    }

    pub fn write(&self) -> Result<()> {
        Files::default().write(FILE, versioned::to_json(self, FORMAT), PUBLIC).map(drop)
    }

    pub(super) fn remove() -> Result<()> {
        durable::remove(FILE).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layout_in_format_1_opens_whole() {
        let sample = include_str!("../../../testdata/stored/pod-network-format-1.json");
        let layout: Layout = versioned::from_json(sample.as_bytes(), FORMAT, "the sample").unwrap();
        assert_eq!(versioned::to_json(&layout, FORMAT), sample);
    }
}
