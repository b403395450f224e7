//! The claims that drivers have been asked to prepare for a pod. It is a file in the pod's directory.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use nodectl_cluster::versioned;
use nodectl_host::durable;
use nodectl_host::files::{Files, names_in};
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::wire;
use crate::root_dir;

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// By the name of the ResourceClaim.
    pub claims: BTreeMap<String, Claim>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub uid: String,
    pub namespace: String,
    /// By driver.
    pub devices: BTreeMap<String, Vec<PreparedDevice>>,
    /// `None` until every driver has answered. What they prepared is lost when the machine restarts.
    pub prepared_in_boot: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PreparedDevice {
    pub pool: String,
    pub name: String,
    pub share_id: Option<String>,
    /// With none, it is for every request of the claim.
    pub requests: Vec<String>,
    pub cdi_ids: Vec<String>,
}

impl Record {
    pub fn read(pod_uid: &str) -> Result<Self> {
        let path = file(pod_uid);
        let Some(json) = Files::default().read(&path)? else { return Ok(Self::default()) };
        Ok(versioned::from_json(&json, FORMAT, &path.to_string_lossy())?)
    }

    /// Stores it with that claim set, or taken out.
    pub fn put(&mut self, pod_uid: &str, name: &str, claim: Option<Claim>) -> Result<()> {
        self.claims.remove(name);
        self.claims.extend(claim.map(|claim| (name.into(), claim)));
        durable::make_directory(root_dir::pods().join(pod_uid), 0o750)?;
        durable::write(file(pod_uid), versioned::to_json(self, FORMAT), 0o600)
    }
}

impl Claim {
    pub fn is_prepared(&self, boot_id: &str) -> bool {
        self.prepared_in_boot.as_deref() == Some(boot_id)
    }

    pub(super) fn to_wire(&self, name: &str) -> wire::Claim {
        wire::Claim { namespace: self.namespace.clone(), uid: self.uid.clone(), name: name.into() }
    }
}

impl PreparedDevice {
    /// A driver may name a subrequest, as `REQUEST/SUBREQUEST`.
    pub fn serves(&self, request: &str) -> bool {
        self.requests.is_empty()
            || self.requests.iter().any(|it| it == request || it.split('/').next() == Some(request))
    }
}

/// One claim, as the node's other pods have it. A record that is damaged holds up only its own pod.
pub fn of_others(pod_uid: &str, claim_uid: &str) -> Result<Vec<Claim>> {
    let others = names_in(&root_dir::pods())?.into_iter().filter(|other| other != pod_uid);
    let records = others.filter_map(|other| Record::read(&other).inspect_err(|error| warn!("{error:#}")).ok());
    Ok(records.flat_map(|record| record.claims.into_values()).filter(|claim| claim.uid == claim_uid).collect())
}

fn file(pod_uid: &str) -> PathBuf {
    root_dir::pods().join(pod_uid).join("resource-claims.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_record_opens_whole() {
        let stored = include_str!("../../../testdata/stored/resource-claims-format-1.json");
        let record: Record = versioned::from_json(stored.as_bytes(), FORMAT, "the sample").unwrap();
        let [written, stored] =
            [&versioned::to_json(&record, FORMAT), stored].map(serde_json::from_str::<serde_json::Value>);
        assert_eq!(written.unwrap(), stored.unwrap());
    }
}
