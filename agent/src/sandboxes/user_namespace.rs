//! The kubelet's record of a pod's user namespace. A sandbox outlasts a change between the kubelet and the agent, and its
//! later containers must get the same ids.

use std::path::PathBuf;

use anyhow::Result;
use nodectl_host::durable;
use nodectl_host::files::{self, names_in};
use serde_json::{Value, json};

use crate::pod::assignment::IdRange;
use crate::root_dir;

pub fn record(pod_uid: &str, IdRange { first, length }: IdRange) -> Result<()> {
    let mappings = json!([{"hostId": first, "containerId": 0, "length": length}]);
    durable::write(file(pod_uid), json!({"uidMappings": mappings, "gidMappings": mappings}).to_string(), 0o600)
}

/// Each with its pod's uid.
pub fn recorded() -> Result<Vec<(String, IdRange)>> {
    let read = |pod_uid: String| {
        let record: Value = serde_json::from_slice(&files::read(file(&pod_uid)).ok()?).ok()?;
        let number = |field| record["uidMappings"][0][field].as_u64()?.try_into().ok();
        Some((pod_uid, IdRange { first: number("hostId")?, length: number("length")? }))
    };
    Ok(names_in(&root_dir::pods())?.into_iter().filter_map(read).collect())
}

fn file(pod_uid: &str) -> PathBuf {
    root_dir::pods().join(pod_uid).join("userns")
}
