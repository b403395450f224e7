//! persistentVolumeClaim and ephemeral volumes that are bound to CSI, local, NFS or hostPath PersistentVolumes.

mod binding;
mod disk;
mod local;
mod lookup;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{NFSVolumeSource, Volume};

pub use self::binding::Unsupported;
use self::binding::{Binding, Storage};
use self::disk::Disk;
use super::{Place, Volumes, host_path, in_use, nfs};
use crate::csi;
use crate::pod::Pod;

pub struct Claim {
    pub name: String,
    /// The pod's volume that names it.
    volume: String,
    is_read_only: bool,
    is_ephemeral: bool,
}

/// Who mounts a volume.
#[derive(PartialEq)]
pub enum Mounter {
    Agent,
    Driver,
}

impl Claim {
    pub fn of(pod: &Pod, volume: &Volume) -> Option<Self> {
        let (name, is_read_only) = match (&volume.persistent_volume_claim, &volume.ephemeral) {
            (Some(source), _) => (source.claim_name.clone(), source.read_only == Some(true)),
            (_, Some(_)) => (format!("{}-{}", pod.name, volume.name), false),
            (None, None) => return None,
        };
        Some(Self { name, volume: volume.name.clone(), is_read_only, is_ephemeral: volume.ephemeral.is_some() })
    }

    /// Leaves a driver's volume to the caller.
    pub async fn set_up(&self, volumes: &Volumes, pod: &Pod) -> Result<Mounter> {
        let binding = self.binding(volumes, pod).await?;
        let failed = || format!("MountVolume.SetUp failed for volume {:?} ", binding.name);
        match &binding.storage {
            Storage::Csi(_) => return Ok(Mounter::Driver),
            Storage::HostPath(source) => host_path::prepare(source).await.with_context(failed)?,
            Storage::Nfs { source, mount_options } => {
                let read_only = Some(source.read_only == Some(true) || self.is_only_read(pod));
                nfs::mount(pod, &binding.name, &NFSVolumeSource { read_only, ..source.clone() }, mount_options)
                    .await
                    .with_context(failed)?;
            }
            Storage::LocalDevice { path } => _ = local::is_device(&binding.name, path).await?,
            Storage::LocalDisk { path, fs_type, mount_options } => {
                let is_new = Binding::recorded(pod, self)?.is_none();
                let disk = Disk { device: path, fs_type: fs_type.as_deref(), mount_options, is_new };
                local::mount_disk(volumes, pod, &binding.name, disk, self.is_only_read(pod))
                    .await
                    .with_context(failed)?;
            }
            Storage::Local { path, mount_options } => {
                local::is_device(&binding.name, path).await?;
                let options = binding::options(self, &binding.name, mount_options)?;
                local::mount(&volumes.events, pod, &binding.name, path, options.read_only_if(self.is_only_read(pod)))
                    .await
                    .with_context(failed)?;
            }
        }
        self.record(pod, &binding).map(|()| Mounter::Agent)
    }

    pub(super) async fn binding(&self, volumes: &Volumes, pod: &Pod) -> Result<Binding> {
        match Binding::recorded(pod, self)? {
            Some(binding) => Ok(binding),
            None => {
                let mut binding = Binding::of(pod, self, &lookup::persistent_volume(volumes, pod, self).await?).await?;
                if let Storage::Csi(volume) = &mut binding.storage
                    && volumes.machine.has_selinux
                {
                    volume.choose_label(&volumes.csi, &volumes.machine.features, pod, &self.volume).await?;
                }
                Ok(binding)
            }
        }
    }

    /// Once the pod has the volume.
    pub(super) fn record(&self, pod: &Pod, binding: &Binding) -> Result<()> {
        if Binding::recorded(pod, self)?.is_none() { binding.record(pod, self) } else { Ok(()) }
    }

    pub(super) fn csi_volume(&self, pod: &Pod) -> Result<Option<csi::Volume>> {
        Ok(Binding::recorded(pod, self)?.and_then(|binding| binding.csi_volume()))
    }

    /// A pod's volumes that name one claim share one mount.
    fn is_only_read(&self, pod: &Pod) -> bool {
        claims(pod).all(|other| other.name != self.name || other.is_read_only)
    }

    pub(super) fn place(&self, pod: &Pod) -> Result<Place> {
        let Binding { name, storage, group: _ } =
            Binding::recorded(pod, self)?.with_context(|| format!("volume {:?} is not set up", self.volume))?;
        let is_read_only = self.is_read_only;
        let of_host = |path, is_block| {
            Ok(Place { name: name.clone(), path, is_read_only, is_hosts: true, is_block, has_label: false })
        };
        match storage {
            Storage::Csi(volume) => {
                let place = Place::of_csi(pod, &volume)?;
                Ok(Place { is_read_only: place.is_read_only || is_read_only, ..place })
            }
            Storage::HostPath(source) => of_host(source.path.into(), false),
            Storage::LocalDevice { path } => of_host(path, true),
            Storage::Local { .. } | Storage::LocalDisk { .. } => {
                Place::of_mount(&name, local::mount_point(pod, &name), is_read_only)
            }
            Storage::Nfs { .. } => nfs::place(pod, &name, is_read_only),
        }
    }
}

/// The groups that the pod's PersistentVolumes add to its containers.
pub fn groups(pod: &Pod) -> Result<Vec<i64>> {
    let bindings = claims(pod).map(|claim| Binding::recorded(pod, &claim)).collect::<Result<Vec<_>>>()?;
    Ok(bindings.into_iter().filter_map(|binding| binding?.group).collect())
}

fn claims(pod: &Pod) -> impl Iterator<Item = Claim> {
    in_use(pod).filter_map(|volume| Claim::of(pod, volume))
}
