//! A pod's volumes, in the kubelet's directories.

mod atomic;
mod claims;
mod csi_volumes;
mod empty_dir;
mod host_path;
mod mounting;
mod projection;
mod reconciler;
mod status;
mod sub_path;
mod teardown;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{Container, EmptyDirVolumeSource, HostPathVolumeSource, Volume, VolumeMount};
use nodectl_cluster::kubelet::Settings;

use self::claims::Claim;
pub use self::claims::groups;
pub use self::mounting::{devices, mounts};
use self::projection::Projection;
pub use self::reconciler::Reconciler;
pub use self::status::Status;
use crate::api::{Api, Events, Objects, OwnNode};
use crate::csi::{self, Csi};
use crate::machine::Machine;
use crate::pod::Pod;

/// What it takes to provide any pod's volumes.
pub struct Volumes {
    pub settings: Arc<Settings>,
    pub machine: Arc<Machine>,
    pub api: Api,
    pub node: OwnNode,
    pub events: Events,
    pub objects: Objects,
    pub csi: Arc<Csi>,
}

/// The kinds of volume that the agent provides. Admission has refused the others.
enum Source<'a> {
    HostPath(&'a HostPathVolumeSource),
    EmptyDir(&'a EmptyDirVolumeSource),
    /// Files made from API objects: a configMap, secret, downwardAPI or projected volume.
    Projection(Projection),
    /// A persistentVolumeClaim or ephemeral volume.
    Claim(Claim),
    /// An inline CSI volume.
    Csi(Box<csi::Volume>),
}

/// Where a volume is on the node, and how containers get it.
struct Place {
    /// What the kubelet's directories call it: for a claim, the name of its PersistentVolume.
    name: String,
    path: PathBuf,
    is_read_only: bool,
    /// A path of the host, whose labels and propagation are the operator's business.
    is_hosts: bool,
    is_block: bool,
}

impl<'a> Source<'a> {
    fn of(pod: &Pod, volume: &'a Volume) -> Result<Self> {
        let simple = volume.host_path.as_ref().map(Self::HostPath).or(volume.empty_dir.as_ref().map(Self::EmptyDir));
        let inline = |source| Self::Csi(csi::Volume::inline(pod, &volume.name, source).into());
        simple
            .or_else(|| volume.csi.as_ref().map(inline))
            .or_else(|| Projection::of(volume).map(Self::Projection))
            .or_else(|| Claim::of(pod, volume).map(Self::Claim))
            .context("its source is not supported")
    }

    /// A claim has a place only once it has been set up.
    fn place(&self, pod: &Pod, name: &str) -> Result<Place> {
        let (path, is_hosts) = match self {
            Self::HostPath(source) => (source.path.clone().into(), true),
            Self::EmptyDir(_) => (own_path(pod, "empty-dir", name), false),
            Self::Projection(projection) => (own_path(pod, projection.plugin, name), false),
            Self::Claim(claim) => return claim.place(pod),
            Self::Csi(volume) => return Place::of_csi(pod, volume),
        };
        Ok(Place { name: name.into(), path, is_read_only: false, is_hosts, is_block: false })
    }

    /// A claim has one only once it has been set up.
    fn csi_volume(&self, pod: &Pod) -> Result<Option<csi::Volume>> {
        match self {
            Self::Csi(volume) => Ok(Some((**volume).clone())),
            Self::Claim(claim) => claim.csi_volume(pod),
            Self::HostPath(_) | Self::EmptyDir(_) | Self::Projection(_) => Ok(None),
        }
    }
}

impl Place {
    fn of_csi(pod: &Pod, volume: &csi::Volume) -> Result<Self> {
        let csi::Volume { is_read_only, is_block, .. } = *volume;
        Ok(Self { name: volume.name.clone(), path: volume.path(pod)?, is_read_only, is_hosts: false, is_block })
    }
}

/// `None` unless a CSI driver provides it.
pub fn csi_volume(pod: &Pod, volume: &Volume) -> Result<Option<csi::Volume>> {
    Source::of(pod, volume)?.csi_volume(pod)
}

/// The claim that a persistentVolumeClaim or ephemeral volume stands for.
pub fn claim_name(pod: &Pod, volume: &Volume) -> Option<String> {
    Claim::of(pod, volume).map(|claim| claim.name)
}

/// Where it is on the node. `None` for a path of the host.
pub fn path(pod: &Pod, volume: &Volume) -> Result<Option<PathBuf>> {
    let place = Source::of(pod, volume)?.place(pod, &volume.name)?;
    Ok((!place.is_hosts).then_some(place.path))
}

/// Holds the pod's volumes, but for those that are paths of the host.
pub fn directory(pod: &Pod) -> PathBuf {
    pod.directory().join("volumes")
}

/// Holds the mounts of parts of the pod's volumes, which keep those busy.
fn sub_paths_directory(pod: &Pod) -> PathBuf {
    pod.directory().join("volume-subpaths")
}

fn own_path(pod: &Pod, plugin: &str, name: &str) -> PathBuf {
    directory(pod).join(format!("kubernetes.io~{plugin}")).join(name)
}

fn mounts_of<'a>(pod: &'a Pod, volume: &'a Volume) -> impl Iterator<Item = &'a VolumeMount> {
    let all = pod.containers().flat_map(|container| container.volume_mounts.iter().flatten());
    all.filter(|mount| mount.name == volume.name)
}

/// The names of the volumes that it mounts or has as devices.
fn used_by(container: &Container) -> impl Iterator<Item = &String> {
    let devices = container.volume_devices.iter().flatten().map(|device| &device.name);
    container.volume_mounts.iter().flatten().map(|mount| &mount.name).chain(devices)
}

/// A volume that no container uses is not set up, so it cannot hold the pod back.
fn in_use(pod: &Pod) -> impl Iterator<Item = &Volume> {
    pod.spec
        .volumes
        .iter()
        .flatten()
        .filter(|volume| pod.containers().flat_map(used_by).any(|name| *name == volume.name))
}
