//! A pod's volumes, in the kubelet's directories.

mod atomic;
mod claims;
mod empty_dir;
mod host_path;
mod keeper;
mod mounting;
mod projection;
mod sub_path;
mod tokens;

use std::path::PathBuf;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{EmptyDirVolumeSource, HostPathVolumeSource, Volume, VolumeMount};

use self::claims::Claim;
pub use self::claims::groups;
pub use self::keeper::{Keeper, State};
pub use self::mounting::mounts;
use self::projection::Projection;
use crate::pods::Pod;

const SUB_PATHS: &str = "volume-subpaths";

/// The kinds of volume that the agent provides. Admission has refused the others.
enum Source<'a> {
    HostPath(&'a HostPathVolumeSource),
    EmptyDir(&'a EmptyDirVolumeSource),
    /// Files made from API objects: a configMap, secret, downwardAPI or projected volume.
    Projection(Projection),
    /// A persistentVolumeClaim or ephemeral volume.
    Claim(Claim),
}

/// Where a volume is on the node, and how containers get it.
struct Place {
    /// What the kubelet's directories call it: for a claim, the name of its PersistentVolume.
    name: String,
    path: PathBuf,
    is_read_only: bool,
    /// A path of the host, whose labels and propagation are the operator's business.
    is_hosts: bool,
}

impl<'a> Source<'a> {
    fn of(pod: &Pod, volume: &'a Volume) -> Result<Self> {
        let simple = volume.host_path.as_ref().map(Self::HostPath).or(volume.empty_dir.as_ref().map(Self::EmptyDir));
        simple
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
        };
        Ok(Place { name: name.into(), path, is_read_only: false, is_hosts })
    }
}

/// Holds the pod's volumes, but for those that are paths of the host.
pub fn directory(pod: &Pod) -> PathBuf {
    pod.directory().join("volumes")
}

/// They hold all that is mounted or made for the pod's volumes, in the order in which to remove it.
pub fn directories(pod: &Pod) -> [PathBuf; 2] {
    [pod.directory().join(SUB_PATHS), directory(pod)]
}

fn own_path(pod: &Pod, plugin: &str, name: &str) -> PathBuf {
    directory(pod).join(format!("kubernetes.io~{plugin}")).join(name)
}

fn mounts_of<'a>(pod: &'a Pod, volume: &'a Volume) -> impl Iterator<Item = &'a VolumeMount> {
    let all = pod.containers().flat_map(|container| container.volume_mounts.iter().flatten());
    all.filter(|mount| mount.name == volume.name)
}

/// A volume that no container mounts is not set up, so it cannot hold the pod back.
fn in_use(pod: &Pod) -> impl Iterator<Item = &Volume> {
    pod.spec.volumes.iter().flatten().filter(|volume| mounts_of(pod, volume).next().is_some())
}

/// The group that owns the pod's volumes.
fn fs_group(pod: &Pod) -> Result<Option<u32>> {
    let group = pod.spec.security_context.as_ref().and_then(|context| context.fs_group);
    group.map(u32::try_from).transpose().context("fsGroup is out of range")
}
