//! A container's `volumeMounts` and `volumeDevices`, as the runtime takes them.

use std::collections::BTreeMap;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::{Container, VolumeDevice, VolumeMount};
use nodectl_host::mounts::{self, Missing};
use nodectl_host::runtime::cri::{self, MountPropagation};
use tokio::net::UnixStream;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;

use super::{Source, sub_path};
use crate::pod::Pod;

pub struct Mounting {
    pub pod: Arc<Pod>,
    pub runtime_endpoint: String,
    /// Whether the runtime can make a mount read-only with all below it.
    pub can_recurse: bool,
    /// By the name of their volume.
    pub images: BTreeMap<String, cri::ImageSpec>,
}

impl Mounting {
    /// Also makes the bind mounts of its subPaths. `variable` looks into the container's environment.
    pub async fn of(
        self,
        container: &Container,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<(Vec<cri::Mount>, Vec<cri::Device>)> {
        let parts = container.volume_mounts.iter().flatten().map(|mount| sub_path::of(mount, &variable));
        let (parts, container) = (parts.collect::<Result<Vec<_>>>()?, container.clone());
        // To look at a volume whose server is down takes until that is back.
        spawn_blocking(move || {
            let mounts = container.volume_mounts.iter().flatten().zip(parts).enumerate();
            let mounts = mounts.map(|(index, (mount, part))| self.mount(&container, index, mount, part));
            let devices = container.volume_devices.iter().flatten().map(|device| self.device(device));
            Ok((mounts.collect::<Result<_>>()?, devices.collect::<Result<_>>()?))
        })
        .await?
    }

    fn mount(
        &self,
        container: &Container,
        index: usize,
        mount: &VolumeMount,
        part: Option<PathBuf>,
    ) -> Result<cri::Mount> {
        let common = cri::Mount {
            container_path: Path::new("/").join(&mount.mount_path).to_string_lossy().into(),
            propagation: propagation(mount, container)?.into(),
            recursive_read_only: self.is_recursive(mount)?,
            ..Default::default()
        };
        if let Some(image) = self.images.get(&mount.name) {
            let part = part.unwrap_or_default();
            let descends = part.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
            ensure!(descends, "the subPath {part:?} must be relative, and must not contain '..'");
            let image_sub_path = part.to_string_lossy().into();
            return Ok(cri::Mount { image: Some(image.clone()), image_sub_path, readonly: true, ..common });
        }
        let source = source_named(&self.pod, &mount.name)?;
        let place = source.place(&self.pod, &mount.name)?;
        ensure!(!place.is_block, "volume {} has volumeMode Block, but is specified in volumeMounts", mount.name);
        let path = match &part {
            None => place.path.clone(),
            Some(part) => sub_path::bind(&self.pod, &place, part, &container.name, index).with_context(|| {
                format!("failed to prepare subPath for volumeMount {:?} of container {:?}", mount.name, container.name)
            })?,
        };
        let is_bound = part.is_some() || (matches!(source, Source::Claim(_) | Source::Csi(_)) && !place.is_hosts);
        if is_bound || !place.is_hosts && mounts::is_mount_point(&path)? {
            self.check_visible(&path)?;
        }
        // Always for a projection: the agent writes there as root, and must find only what it left.
        let is_projection = matches!(source, Source::Projection(_));
        let is_read_only = place.is_read_only || (is_bound && mounts::is_read_only(&path)?);
        if is_projection && path.is_dir() {
            make_mount_points(&path, mount, container)?;
        }
        Ok(cri::Mount {
            host_path: path.to_string_lossy().into(),
            readonly: mount.read_only == Some(true) || is_projection || is_read_only,
            selinux_relabel: !place.is_hosts && !place.has_label && !is_read_only,
            ..common
        })
    }

    fn device(&self, VolumeDevice { name, device_path }: &VolumeDevice) -> Result<cri::Device> {
        let place = source_named(&self.pod, name)?.place(&self.pod, name)?;
        ensure!(place.is_block, "volume {name} has volumeMode Filesystem, but is specified in volumeDevices");
        if !place.is_hosts {
            self.check_visible(&place.path)?;
        }
        Ok(cri::Device {
            container_path: Path::new("/").join(device_path).to_string_lossy().into(),
            host_path: place.path.to_string_lossy().into(),
            permissions: if place.is_read_only { "r" } else { "mrw" }.into(),
        })
    }

    fn is_recursive(&self, mount: &VolumeMount) -> Result<bool> {
        match mount.recursive_read_only.as_deref() {
            Some("Enabled") if !self.can_recurse => bail!(
                "failed to resolve recursive read-only mode: volume {:?} requested recursive read-only mode, but it is \
                 not supported by the runtime",
                mount.name
            ),
            Some("Enabled" | "IfPossible") => Ok(self.can_recurse),
            _ => Ok(false),
        }
    }

    /// A runtime that does not see a mount would take the empty mount point, and the pod's data would end up there.
    fn check_visible(&self, path: &Path) -> Result<()> {
        let socket = self.runtime_endpoint.trim_start_matches("unix://");
        let connection = Handle::current().block_on(UnixStream::connect(socket));
        let peer = connection.with_context(|| format!("cannot connect to {socket}"))?.peer_cred()?;
        // A process outside of our PID namespace has no number here, and cannot be looked at.
        let Some(runtime) = peer.pid().filter(|&pid| pid > 0) else { return Ok(()) };
        ensure!(
            mounts::is_seen_by(runtime, path)?,
            "the container runtime does not see the mount at {}: run the agent in the runtime's mount namespace, or in \
             one whose mounts propagate to it",
            path.display()
        );
        Ok(())
    }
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
