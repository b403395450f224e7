//! What a node remembers of the settings that it was given, so that the next run can tell what has changed.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::EnvVar;
use serde::{Deserialize, Serialize};

use super::Settings;
use crate::duration::Duration;
use crate::fault::Fault;
use crate::versioned;

const FORMAT: u32 = 1;

/// The content of [`crate::paths::APPLIED_SETTINGS`]. A node that kubeadm or an earlier nodectl set up has none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Applied {
    /// The file and the flags of the last `init` or `join`.
    pub given: Option<Settings>,
    /// Each document as a file last had it, for `init` or for `config apply`.
    pub file: Settings,
    /// The stored settings that the node was last brought to. They stand in for the cluster's while that is down.
    pub reached: Option<Settings>,
    pub inputs: Option<Inputs>,
}

/// What else a node's files are made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inputs {
    /// The text of each, by its path. The directory that they came from may be gone.
    pub patches: BTreeMap<String, String>,
    pub proxy_environment: Vec<EnvVar>,
    /// It sets the length of the start-up probes.
    pub control_plane_component_health_check: Duration,
}

impl Applied {
    pub fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        versioned::from_json(bytes, FORMAT, "the record of this node's settings")
    }

    pub fn to_json(&self) -> String {
        versioned::to_json(self, FORMAT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patches::Patches;
    use crate::settings::Document;

    #[test]
    fn format_1_opens() {
        let stored = include_str!("../../../testdata/stored/applied-format-1.json");
        let applied = Applied::from_json(stored.as_bytes()).unwrap();
        assert_eq!(applied.to_json(), stored);
        assert_eq!(applied.given.unwrap().node().unwrap().kubelet_extra_args.get("node-labels"), Some("a=b"));
        assert!(applied.reached.unwrap().cluster().unwrap().control_plane_endpoint.is_some());
        assert_eq!(applied.file.get(Document::KubeProxy)["mode"], "nftables");
        assert!(!Patches::from_texts(&applied.inputs.unwrap().patches).unwrap().is_empty());
    }
}
