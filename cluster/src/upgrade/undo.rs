//! What it takes to put one component back, kept on the node until its successor has been seen healthy.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use k8s_openapi::ByteString;
use serde::{Deserialize, Serialize};

use crate::fault::Fault;
use crate::manifests::Component;
use crate::versioned;

const FORMAT: u32 = 1;

/// The content of [`crate::paths::UPGRADE_UNDO`]. It holds keys, so it does not print.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Undo {
    pub component: Component,
    pub began: Timestamp,
    /// That of the pod which is being replaced, if there was one.
    pub pod_uid: Option<String>,
    pub manifest: ByteString,
    /// The certificates, keys and kubeconfigs that are renewed with it.
    pub credentials: BTreeMap<PathBuf, ByteString>,
    /// Whether it is etcd's only member, whose data may go back with it.
    pub is_only_member: bool,
}

impl Undo {
    pub fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        versioned::from_json(bytes, FORMAT, "the record of an interrupted upgrade")
    }

    pub fn to_json(&self) -> String {
        versioned::to_json(self, FORMAT)
    }
}

/// The content of [`crate::paths::AGENT_UNDO`]: the agent's files as they were, until it has been seen healthy on the
/// new ones. One that did not exist has no content.
#[derive(Default, Serialize, Deserialize)]
pub struct AgentUndo {
    pub files: BTreeMap<PathBuf, Option<ByteString>>,
}

impl AgentUndo {
    pub fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        versioned::from_json(bytes, FORMAT, "the record of an interrupted change to the node agent")
    }

    pub fn to_json(&self) -> String {
        versioned::to_json(self, FORMAT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_1_of_the_agents_opens() {
        let undo = AgentUndo::from_json(include_bytes!("../../../testdata/stored/agent-undo-format-1.json")).unwrap();
        assert_eq!(Vec::from_iter(undo.files.into_values()), [Some(ByteString("maxPods: 50\n".into())), None]);
    }

    #[test]
    fn a_stored_record_opens_whole() {
        let stored = include_str!("../../../testdata/stored/undo-format-1.json");
        let undo = Undo::from_json(stored.as_bytes()).unwrap();
        assert_eq!((undo.component, &undo.manifest.0[..]), (Component::ApiServer, &b"kind: Pod\n"[..]));
        assert_eq!(undo.to_json(), stored);
    }
}
