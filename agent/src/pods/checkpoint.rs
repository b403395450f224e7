//! Stores what pods have of their own, and which devices there are, for the agent's next run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1;
use nodectl_cluster::versioned;
use nodectl_host::durable;
use nodectl_host::files::Files;
use serde::{Deserialize, Serialize};

use crate::allocation::Allocator;
use crate::backoff::Backoff;
use crate::devices::{self, DevicePlugins};
use crate::pod::assignment::Assignment;
use crate::sandboxes::user_namespace;
use crate::waiting::changed;

const FILE: &str = "/var/lib/kubelet/allocations.json";
const FORMAT: u32 = 1;

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Contents {
    /// By uid.
    pods: BTreeMap<String, Assignment>,
    /// The ids, by resource.
    devices: BTreeMap<String, Vec<String>>,
}

pub struct Checkpoint {
    allocator: Arc<Allocator>,
    /// What the file holds. `None` where it has to be written in any case.
    stored: Mutex<Option<Contents>>,
}

impl Checkpoint {
    /// Gives the allocator what an earlier agent, or a kubelet that ran since, has left.
    pub fn restore(allocator: Arc<Allocator>) -> Result<(Self, DevicePlugins)> {
        let written = |path| fs::metadata(path).and_then(|found| found.modified()).ok();
        let is_kubelets = written(devices::KUBELET_CHECKPOINT) > written(FILE);
        let contents = match is_kubelets {
            true => devices::left_by_kubelet().map(|(pods, devices)| Contents { pods, devices }),
            false => read(),
        };
        let Contents { pods, devices } = contents.context(
            "cannot tell which pod has which devices and processors; drain the node, and then delete that file",
        )?;
        let plugins = DevicePlugins::recalling(devices.clone());
        allocator.set_extended_resources(BTreeMap::new(), plugins.inventory());
        let mut recalled = pods.clone();
        for (uid, ids) in user_namespace::recorded()? {
            recalled.entry(uid).or_default().user_ids = Some(ids);
        }
        allocator.recall(recalled);
        Ok((Self { allocator, stored: Mutex::new((!is_kubelets).then_some(Contents { pods, devices })) }, plugins))
    }

    /// Writes only what is new, so a node whose pods have nothing of their own has no file.
    pub fn save(&self) -> Result<()> {
        let mut stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        let devices = self.allocator.assignable().devices.into_iter();
        let devices = devices.map(|(resource, all)| (resource, all.into_keys().collect())).collect();
        let contents = Contents { pods: self.allocator.assignments(), devices };
        if stored.as_ref() != Some(&contents) {
            durable::write(FILE, versioned::to_json(&contents, FORMAT), 0o600)?;
            *stored = Some(contents);
        }
        Ok(())
    }

    pub async fn until_saved(&self) {
        Backoff::new("cannot store what the pods were granted").until(|| async { self.save() }).await;
    }

    pub async fn keep_current(self: Arc<Self>) {
        let mut changes = self.allocator.changes();
        loop {
            self.until_saved().await;
            changed(&mut changes).await;
        }
    }
}

/// The resources of which the agent has given a pod devices, if any. A kubelet would not know of those.
pub fn held_devices(pod: &v1::Pod) -> Option<String> {
    let assignment = read().ok()?.pods.remove(pod.metadata.uid.as_ref()?)?;
    let resources: BTreeSet<_> = assignment.devices().map(|(resource, _)| resource.as_str()).collect();
    (!resources.is_empty()).then(|| Vec::from_iter(resources).join(", "))
}

fn read() -> Result<Contents> {
    let stored = Files::default().read(FILE)?.map(|json| versioned::from_json(&json, FORMAT, FILE));
    Ok(stored.transpose()?.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_stored_checkpoint_opens_whole() {
        let stored = include_str!("../../../testdata/stored/allocations-format-1.json");
        let contents: Contents = versioned::from_json(stored.as_bytes(), FORMAT, "the sample").unwrap();
        let [written, stored] = [&versioned::to_json(&contents, FORMAT), stored].map(serde_json::from_str::<Value>);
        assert_eq!(written.unwrap(), stored.unwrap());
    }
}
