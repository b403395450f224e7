//! persistentVolumeClaim and ephemeral volumes that are bound to local or hostPath PersistentVolumes.

mod binding;
mod local;
mod lookup;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Volume;
use nodectl_host::mounts;

pub use self::binding::Unsupported;
use self::binding::{Binding, Storage};
use super::{Place, host_path, in_use};
use crate::Agent;
use crate::pods::Pod;

pub struct Claim {
    name: String,
    /// The pod's volume that names it.
    volume: String,
    is_read_only: bool,
    is_ephemeral: bool,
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

    pub async fn set_up(&self, agent: &Agent, pod: &Pod) -> Result<()> {
        let recorded = Binding::recorded(pod, self)?;
        let binding = match &recorded {
            Some(binding) => binding.clone(),
            None => Binding::of(self, &lookup::persistent_volume(agent, pod, self).await?)?,
        };
        let failed = || format!("MountVolume.SetUp failed for volume {:?} ", binding.name);
        match &binding.storage {
            Storage::HostPath(source) => host_path::prepare(source).with_context(failed)?,
            Storage::Local { path, mount_options } => {
                local::check(self, &binding.name, path)?;
                let options = binding::options(self, &binding.name, mount_options)?;
                // A pod's volumes that name one claim share one mount.
                let is_read_only = claims(pod).all(|other| other.name != self.name || other.is_read_only);
                local::mount(agent, pod, &binding.name, path, options.read_only_if(is_read_only))
                    .await
                    .with_context(failed)?;
            }
        }
        if recorded.is_none() { binding.record(pod, self) } else { Ok(()) }
    }

    pub(super) fn place(&self, pod: &Pod) -> Result<Place> {
        let Binding { name, storage, group: _ } =
            Binding::recorded(pod, self)?.with_context(|| format!("volume {:?} is not set up", self.volume))?;
        let (path, is_hosts) = match storage {
            Storage::HostPath(source) => (source.path.into(), true),
            Storage::Local { .. } => (local::mount_point(pod, &name), false),
        };
        // What is written to a bare mount point is deleted with the pod.
        ensure!(is_hosts || mounts::is_mount_point(&path)?, "volume {name:?} is no longer mounted");
        Ok(Place { name, path, is_read_only: self.is_read_only, is_hosts })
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
