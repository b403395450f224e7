//! A pod's volumes, in the kubelet's directories.

mod atomic;
mod claims;
mod csi_volumes;
mod empty_dir;
mod host_path;
mod mounting;
mod nfs;
mod pod_certificates;
mod projection;
mod reconciler;
mod status;
mod sub_path;
mod tally;
mod teardown;
#[cfg(test)]
mod tests;
mod trust_bundles;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::{
    Container, EmptyDirVolumeSource, HostPathVolumeSource, NFSVolumeSource, Volume, VolumeMount,
};
use nodectl_cluster::kubelet::Settings;
use nodectl_host::mounts;

use self::claims::Claim;
pub use self::claims::groups;
pub use self::mounting::Mounting;
use self::projection::Projection;
pub use self::reconciler::Reconciler;
pub use self::status::Status;
pub use self::trust_bundles::TrustBundles;
use crate::api::{Api, Events, Objects, OwnNode};
use crate::csi::{self, Csi};
use crate::machine::Machine;
use crate::pod::Pod;
use crate::turns::Turns;

/// What it takes to provide any pod's volumes.
pub struct Volumes {
    pub settings: Arc<Settings>,
    pub machine: Arc<Machine>,
    pub api: Api,
    pub node: OwnNode,
    pub events: Events,
    pub objects: Objects,
    pub csi: Arc<Csi>,
    pub trust_bundles: TrustBundles,
    /// By a device that is being formatted or mounted.
    pub disks: Turns<u64>,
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
    Nfs(&'a NFSVolumeSource),
    /// The runtime mounts it, from an image that is pulled with the container's own.
    Image,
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
    /// The mount gives its files their SELinux label, so the runtime must not.
    has_label: bool,
}

impl<'a> Source<'a> {
    fn of(pod: &Pod, volume: &'a Volume) -> Result<Self> {
        let simple = volume.host_path.as_ref().map(Self::HostPath).or(volume.empty_dir.as_ref().map(Self::EmptyDir));
        let inline = |source| Self::Csi(csi::Volume::inline(pod, &volume.name, source).into());
        simple
            .or_else(|| volume.csi.as_ref().map(inline))
            .or(volume.nfs.as_ref().map(Self::Nfs))
            .or(volume.image.as_ref().map(|_| Self::Image))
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
            Self::Nfs(source) => return nfs::place(pod, name, source.read_only == Some(true)),
            Self::Image => bail!("an image has no path on the node"),
            Self::Csi(volume) => return Place::of_csi(pod, volume),
        };
        Ok(Place { name: name.into(), path, is_read_only: false, is_hosts, is_block: false, has_label: false })
    }

    /// A claim has one only once it has been set up.
    fn csi_volume(&self, pod: &Pod) -> Result<Option<csi::Volume>> {
        match self {
            Self::Csi(volume) => Ok(Some((**volume).clone())),
            Self::Claim(claim) => claim.csi_volume(pod),
            Self::HostPath(_) | Self::EmptyDir(_) | Self::Projection(_) | Self::Nfs(_) | Self::Image => Ok(None),
        }
    }
}

impl Place {
    /// What is written to a bare mount point is deleted with the pod.
    fn of_mount(name: &str, path: PathBuf, is_read_only: bool) -> Result<Self> {
        ensure!(mounts::is_mount_point(&path)?, "volume {name:?} is no longer mounted");
        Ok(Self { name: name.into(), path, is_read_only, is_hosts: false, is_block: false, has_label: false })
    }

    fn of_csi(pod: &Pod, volume: &csi::Volume) -> Result<Self> {
        let csi::Volume { is_read_only, is_block, .. } = *volume;
        Ok(Self {
            name: volume.name.clone(),
            path: volume.path(pod)?,
            is_read_only,
            is_hosts: false,
            is_block,
            has_label: volume.se_linux_label.is_some(),
        })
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

/// The names of the volumes that it mounts, has as devices, or takes variables from.
fn used_by(container: &Container) -> impl Iterator<Item = &String> {
    let files = container
        .env
        .iter()
        .flatten()
        .filter_map(|it| Some(&it.value_from.as_ref()?.file_key_ref.as_ref()?.volume_name));
    let devices = container.volume_devices.iter().flatten().map(|device| &device.name);
    container.volume_mounts.iter().flatten().map(|mount| &mount.name).chain(devices).chain(files)
}

/// A volume that no container uses is not set up, so it cannot hold the pod back.
fn in_use(pod: &Pod) -> impl Iterator<Item = &Volume> {
    pod.spec
        .volumes
        .iter()
        .flatten()
        .filter(|volume| pod.containers().flat_map(used_by).any(|name| *name == volume.name))
}
