//! Stores what pods have of their own, and which devices there are, for the agent's next run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1;
use nodectl_cluster::versioned;
use nodectl_host::durable;
use nodectl_host::files::Files;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::spawn_blocking;
use tracing::warn;

use crate::allocation::Allocator;
use crate::backoff::Backoff;
use crate::devices::{self, DevicePlugins};
use crate::pod::assignment::Assignment;
use crate::pod::{Pod, PodSource, claims};
use crate::root_dir;
use crate::sandboxes::user_namespace;
use crate::waiting::changed;

const FILE: &str = "allocations.json";
const FORMAT: u32 = 1;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Contents {
    boot_id: String,
    /// By uid.
    pods: BTreeMap<String, Assignment>,
    /// The ids, by resource.
    devices: BTreeMap<String, Vec<String>>,
}

pub struct Checkpoint {
    allocator: Arc<Allocator>,
    boot_id: String,
    /// What the file holds. `None` where it has to be written in any case.
    stored: Mutex<Option<Contents>>,
}

impl Checkpoint {
    /// Gives the allocator what an earlier agent, or a kubelet that ran since, has left.
    pub fn restore(allocator: Arc<Allocator>, boot_id: &str) -> Result<(Self, DevicePlugins)> {
        let of_kubelet = left_by_kubelet(boot_id);
        let is_stored = of_kubelet.is_none();
        let contents = of_kubelet
            .map_or_else(read, Ok)
            .context("cannot tell which pod has which devices and processors; delete that file, and reboot the node")?;
        let mut pods = contents.pods.clone();
        if contents.boot_id != boot_id {
            // Drivers load anew, and may give their devices other files.
            let shares = pods.values_mut().flat_map(|assignment| assignment.containers.values_mut());
            shares.flat_map(|share| share.devices.values_mut()).for_each(|devices| devices.edits = None);
        }
        for (uid, ids) in user_namespace::recorded()? {
            pods.entry(uid).or_default().user_ids = Some(ids);
        }
        let plugins = DevicePlugins::recalling(contents.devices.clone());
        allocator.set_extended_resources(BTreeMap::new(), plugins.inventory());
        allocator.recall(pods);
        Ok((Self { allocator, boot_id: boot_id.into(), stored: Mutex::new(is_stored.then_some(contents)) }, plugins))
    }

    pub async fn save(self: Arc<Self>) -> Result<()> {
        spawn_blocking(move || self.write()).await?
    }

    /// Writes only what is new, so a node whose pods have nothing of their own has no file.
    fn write(&self) -> Result<()> {
        let mut stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        let devices = self.allocator.assignable().devices.into_iter();
        let devices = devices.map(|(resource, all)| (resource, all.into_keys().collect())).collect();
        let contents = Contents { boot_id: self.boot_id.clone(), pods: self.allocator.assignments(), devices };
        let is_idle = |it: &Contents| it.pods.is_empty() && it.devices.is_empty();
        if stored.as_ref().is_none_or(|stored| *stored != contents && !(is_idle(stored) && is_idle(&contents))) {
            durable::write(root_dir::path().join(FILE), versioned::to_json(&contents, FORMAT), 0o600)?;
            *stored = Some(contents);
        }
        Ok(())
    }

    pub async fn keep_current(self: Arc<Self>) {
        let mut changes = self.allocator.changes();
        loop {
            Backoff::new("cannot store what the pods were granted").until(|| self.clone().save()).await;
            changed(&mut changes).await;
        }
    }
}

/// What the agent has given a pod that a kubelet would not know of, if anything.
pub fn unknown_to_kubelet(pod: &v1::Pod) -> Option<String> {
    let assignment =
        read().ok().and_then(|mut stored| stored.pods.remove(pod.metadata.uid.as_ref()?)).unwrap_or_default();
    let kinds = [
        ("devices", assignment.devices().next().is_some()),
        ("claims", claims::has_any(&Pod::new(pod.clone(), PodSource::Api))),
        ("processors", assignment.has_exclusive_cpus()),
        ("memory", assignment.containers.values().any(|share| share.memory.is_some())),
    ];
    let held: Vec<_> = kinds.into_iter().filter(|(_, has_it)| *has_it).map(|(kind, _)| kind).collect();
    (!held.is_empty()).then(|| held.join(", "))
}

/// The same for a pod of the kubelet's. The agent reads which devices and user ids it has, but not what it is pinned to.
pub fn unknown_to_agent(pod: &v1::Pod) -> Option<String> {
    let is_pinned = |file: &str| {
        let state: Value = serde_json::from_slice(&fs::read(root_dir::path().join(file)).ok()?).ok()?;
        state["entries"].get(pod.metadata.uid.as_ref()?).map(|_| "processors or memory of its own".into())
    };
    ["cpu_manager_state", "memory_manager_state"].into_iter().find_map(is_pinned)
}

/// `None` unless a kubelet has stored its devices since the agent last did.
fn left_by_kubelet(boot_id: &str) -> Option<Contents> {
    let written = |path| fs::metadata(path).and_then(|found| found.modified()).ok();
    if written(Path::new(devices::KUBELET_CHECKPOINT)) <= written(&root_dir::path().join(FILE)) {
        return None;
    }
    let (pods, devices) = devices::left_by_kubelet().inspect_err(|error| warn!("{error:#}")).ok()?;
    Some(Contents { boot_id: boot_id.into(), pods, devices })
}

fn read() -> Result<Contents> {
    let stored =
        Files::default().read(root_dir::path().join(FILE))?.map(|json| versioned::from_json(&json, FORMAT, FILE));
    Ok(stored.transpose()?.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_checkpoint_opens_whole() {
        let stored = include_str!("../../../testdata/stored/allocations-format-1.json");
        let contents: Contents = versioned::from_json(stored.as_bytes(), FORMAT, "the sample").unwrap();
        let [written, stored] = [&versioned::to_json(&contents, FORMAT), stored].map(serde_json::from_str::<Value>);
        assert_eq!(written.unwrap(), stored.unwrap());
    }
}
