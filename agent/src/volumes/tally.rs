//! Counts volumes, and the work on them, by the kubelet's names for its volume plugins.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::Volume;
use tokio::time::Instant;

use super::{Source, in_use};
use crate::metrics::{self, Held, VOLUMES};
use crate::pod::Pod;

/// The pod's volumes count until the result is dropped.
pub fn hold(pod: &Pod, ready: &HashSet<String>) -> Vec<Held> {
    let mut held = Vec::new();
    for (volume, plugin) in in_use(pod).filter_map(|volume| Some((volume, plugin(pod, volume)?))) {
        held.push(VOLUMES.hold(&[&plugin, "desired_state_of_world"]));
        held.extend(ready.contains(&volume.name).then(|| VOLUMES.hold(&[&plugin, "actual_state_of_world"])));
    }
    held
}

pub fn mounted(pod: &Pod, volume: &Volume, began: Instant, has_failed: bool) {
    plugin(pod, volume).inspect(|it| metrics::count_volume_operation("volume_mount", it, began.elapsed(), has_failed));
}

/// `None` for a claim that has not been set up, and for an image.
fn plugin(pod: &Pod, volume: &Volume) -> Option<String> {
    let source = Source::of(pod, volume).ok()?;
    if let Some(of_driver) = source.csi_volume(pod).ok()? {
        return Some(of_csi(of_driver.driver()));
    }
    let place = source.place(pod, &volume.name).ok()?;
    let directory =
        if place.is_hosts { "kubernetes.io~host-path" } else { place.path.parent()?.file_name()?.to_str()? };
    Some(of_directory(directory))
}

pub fn of_csi(driver: &str) -> String {
    format!("kubernetes.io/csi:{driver}")
}

/// The one within a pod's that has all its volumes of a kind.
pub fn of_directory(name: &str) -> String {
    name.replace('~', "/")
}
