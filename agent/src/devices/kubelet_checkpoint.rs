//! The devices that a kubelet gave out, so that its pods keep them when the agent takes the node over.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use nodectl_host::files;
use prost::Message;
use serde::Deserialize;

use super::wire;
use crate::pod::assignment::{Assignment, ContainerEdits, DeviceShare};

pub const KUBELET_CHECKPOINT: &str = "/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Checkpoint {
    data: Data,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Data {
    pod_device_entries: Option<Vec<Entry>>,
    registered_devices: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Entry {
    #[serde(rename = "PodUID")]
    pod_uid: String,
    container_name: String,
    resource_name: String,
    /// By NUMA node.
    #[serde(rename = "DeviceIDs")]
    device_ids: BTreeMap<String, Vec<String>>,
    /// The plugin's answer, in base64.
    alloc_resp: Option<String>,
}

/// What each pod has, by its uid, and the ids of all devices, by resource.
type Legacy = (BTreeMap<String, Assignment>, BTreeMap<String, Vec<String>>);

pub fn left_by_kubelet() -> Result<Legacy> {
    let read = || {
        let Checkpoint { data } = serde_json::from_slice(&files::read(KUBELET_CHECKPOINT)?)?;
        let mut pods = BTreeMap::<_, Assignment>::new();
        for entry in data.pod_device_entries.into_iter().flatten() {
            let answer = wire::ContainerEdits::decode(&*STANDARD.decode(entry.alloc_resp.unwrap_or_default())?)?;
            // It does not say whether the plugin wants that call, so the plugin is asked.
            let edits = Some(ContainerEdits { needs_pre_start: true, ..answer.into() });
            let devices = DeviceShare { ids: entry.device_ids.into_values().flatten().collect(), edits };
            let share = pods.entry(entry.pod_uid).or_default().containers.entry(entry.container_name).or_default();
            share.devices.insert(entry.resource_name, devices);
        }
        anyhow::Ok((pods, data.registered_devices))
    };
    read().with_context(|| format!("cannot read {KUBELET_CHECKPOINT}"))
}
