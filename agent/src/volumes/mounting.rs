//! A container's `volumeMounts` and `volumeDevices`, as the runtime takes them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::{Container, VolumeDevice, VolumeMount};
use nodectl_host::mounts::{self, Missing};
use nodectl_host::runtime::cri::{self, MountPropagation};
use tokio::net::UnixStream;

use super::{Source, sub_path};
use crate::pod::Pod;

/// Also makes the bind mounts of its subPaths. `variable` looks into the container's environment.
pub async fn mounts(
    runtime_endpoint: &str,
    pod: &Pod,
    container: &Container,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Vec<cri::Mount>> {
    let mut made = Vec::new();
    for (index, mount) in container.volume_mounts.iter().flatten().enumerate() {
        let source = source_named(pod, &mount.name)?;
        let place = source.place(pod, &mount.name)?;
        ensure!(!place.is_block, "volume {} has volumeMode Block, but is specified in volumeMounts", mount.name);
        let sub_path = sub_path::of(mount, &variable)?;
        let path = match &sub_path {
            None => place.path.clone(),
            Some(sub_path) => sub_path::bind(pod, &place, sub_path, &container.name, index).with_context(|| {
                format!("failed to prepare subPath for volumeMount {:?} of container {:?}", mount.name, container.name)
            })?,
        };
        let is_bound = sub_path.is_some() || (matches!(source, Source::Claim(_) | Source::Csi(_)) && !place.is_hosts);
        if is_bound || !place.is_hosts && mounts::is_mount_point(&path)? {
            check_visible(runtime_endpoint, &path).await?;
        }
        // Always for a projection: the agent writes there as root, and must find only what it left.
        let is_projection = matches!(source, Source::Projection(_));
        let is_read_only = place.is_read_only || (is_bound && mounts::is_read_only(&path)?);
        if is_projection && path.is_dir() {
            make_mount_points(&path, mount, container)?;
        }
        made.push(cri::Mount {
            host_path: path.to_string_lossy().into(),
            container_path: Path::new("/").join(&mount.mount_path).to_string_lossy().into(),
            readonly: mount.read_only == Some(true) || is_projection || is_read_only,
            selinux_relabel: !place.is_hosts && !is_read_only,
            propagation: propagation(mount, container)?.into(),
        });
    }
    Ok(made)
}

pub async fn devices(runtime_endpoint: &str, pod: &Pod, container: &Container) -> Result<Vec<cri::Device>> {
    let mut made = Vec::new();
    for VolumeDevice { name, device_path } in container.volume_devices.iter().flatten() {
        let place = source_named(pod, name)?.place(pod, name)?;
        ensure!(place.is_block, "volume {name} has volumeMode Filesystem, but is specified in volumeDevices");
        check_visible(runtime_endpoint, &place.path).await?;
        made.push(cri::Device {
            container_path: Path::new("/").join(device_path).to_string_lossy().into(),
            host_path: place.path.to_string_lossy().into(),
            permissions: if place.is_read_only { "r" } else { "mrw" }.into(),
        });
    }
    Ok(made)
}

fn source_named<'a>(pod: &'a Pod, name: &str) -> Result<Source<'a>> {
    let volume = pod.spec.volumes.iter().flatten().find(|volume| volume.name == name);
    Source::of(pod, volume.with_context(|| format!("cannot find volume {name:?} to mount"))?)
}

fn propagation(mount: &VolumeMount, container: &Container) -> Result<MountPropagation> {
    let is_privileged = container.security_context.as_ref().is_some_and(|context| context.privileged == Some(true));
    Ok(match mount.mount_propagation.as_deref() {
        None | Some("None") => MountPropagation::PropagationPrivate,
        Some("HostToContainer") => MountPropagation::PropagationHostToContainer,
        Some("Bidirectional") if is_privileged => MountPropagation::PropagationBidirectional,
        Some("Bidirectional") => bail!("Bidirectional mount propagation is available only to privileged containers"),
        Some(other) => bail!("invalid mountPropagation {other:?}"),
    })
}

/// The runtime cannot make the mount points that lie inside a read-only volume.
fn make_mount_points(directory: &Path, outer: &VolumeMount, container: &Container) -> Result<()> {
    let absolute = |mount: &VolumeMount| Path::new("/").join(&mount.mount_path);
    let inside = |mount| Some(absolute(mount).strip_prefix(absolute(outer)).ok()?.to_owned());
    let all = container.volume_mounts.iter().flatten();
    let nested: Vec<_> = all.filter_map(inside).filter(|path| !path.as_os_str().is_empty()).collect();
    for path in nested.iter().filter(|path| !nested.iter().any(|other| other != *path && path.starts_with(other))) {
        mounts::open_beneath(directory, path, Missing::Make)
            .with_context(|| format!("cannot make the mount point {path:?} in volume {:?}", outer.name))?;
    }
    Ok(())
}

/// A runtime that does not see a mount would take the empty mount point, and the pod's data would end up there.
async fn check_visible(runtime_endpoint: &str, path: &Path) -> Result<()> {
    let socket = runtime_endpoint.trim_start_matches("unix://");
    let connection = UnixStream::connect(socket).await.with_context(|| format!("cannot connect to {socket}"))?;
    // A process outside of our PID namespace has no number here, and cannot be looked at.
    let Some(runtime) = connection.peer_cred()?.pid().filter(|&pid| pid > 0) else { return Ok(()) };
    ensure!(
        mounts::is_seen_by(runtime, path)?,
        "the container runtime does not see the mount at {}: run the volumes in the runtime's mount namespace, or in one \
         whose mounts propagate to it",
        path.display()
    );
    Ok(())
}
