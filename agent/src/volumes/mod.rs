//! A pod's volumes, in the kubelet's directories.

mod atomic;
mod empty_dir;
mod host_path;
mod keeper;
mod projection;
mod tokens;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{EmptyDirVolumeSource, HostPathVolumeSource, Volume, VolumeMount};
use nodectl_host::runtime::cri::{self, MountPropagation};

pub use self::keeper::{Keeper, State};
use self::projection::Projection;
use crate::pods::Pod;

/// The kinds of volume that the agent provides. Admission has refused the others.
enum Source<'a> {
    HostPath(&'a HostPathVolumeSource),
    EmptyDir(&'a EmptyDirVolumeSource),
    /// Files made from API objects: a configMap, secret, downwardAPI or projected volume.
    Projection(Projection),
}

impl<'a> Source<'a> {
    fn of(volume: &'a Volume) -> Result<Self> {
        let simple = volume.host_path.as_ref().map(Self::HostPath).or(volume.empty_dir.as_ref().map(Self::EmptyDir));
        simple.or_else(|| Projection::of(volume).map(Self::Projection)).context("its source is not supported")
    }

    fn path(&self, pod: &Pod, name: &str) -> PathBuf {
        let plugin = match self {
            Self::HostPath(source) => return source.path.clone().into(),
            Self::EmptyDir(_) => "empty-dir",
            Self::Projection(projection) => projection.plugin,
        };
        directory(pod).join(format!("kubernetes.io~{plugin}")).join(name)
    }
}

/// Holds all of the pod's volumes that are the node's to make and delete.
pub fn directory(pod: &Pod) -> PathBuf {
    pod.directory().join("volumes")
}

pub fn mount(pod: &Pod, mount: &VolumeMount) -> Result<cri::Mount> {
    let volume = pod.spec.volumes.iter().flatten().find(|volume| volume.name == mount.name);
    let source = Source::of(volume.with_context(|| format!("cannot find volume {:?} to mount", mount.name))?)?;
    let propagation = match mount.mount_propagation.as_deref() {
        None | Some("None") => MountPropagation::PropagationPrivate,
        Some("HostToContainer") => MountPropagation::PropagationHostToContainer,
        Some("Bidirectional") => MountPropagation::PropagationBidirectional,
        Some(other) => bail!("invalid mountPropagation {other:?}"),
    };
    Ok(cri::Mount {
        host_path: source.path(pod, &mount.name).to_string_lossy().into(),
        container_path: Path::new("/").join(&mount.mount_path).to_string_lossy().into(),
        // Always for a projection: the agent writes there as root, and must find only what it left.
        readonly: mount.read_only == Some(true) || matches!(source, Source::Projection(_)),
        selinux_relabel: !matches!(source, Source::HostPath(_)),
        propagation: propagation.into(),
    })
}

/// The group that owns the pod's volumes.
fn fs_group(pod: &Pod) -> Result<Option<u32>> {
    let group = pod.spec.security_context.as_ref().and_then(|context| context.fs_group);
    group.map(u32::try_from).transpose().context("fsGroup is out of range")
}
