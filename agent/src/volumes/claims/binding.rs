//! What a claim is bound to. It is recorded in the pod's directory, so that a pod which has its volume keeps it over a
//! restart of the agent, whatever has since become of the claim or of the node's labels.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::{
    HostPathVolumeSource, LocalVolumeSource, NFSVolumeSource, PersistentVolume, PersistentVolumeSpec,
};
use nodectl_host::durable;
use nodectl_host::files::Files;
use nodectl_host::mounts::Options;
use serde::{Deserialize, Serialize};

use super::{Claim, local};
use crate::csi;
use crate::pod::Pod;

const GROUP_ANNOTATION: &str = "pv.beta.kubernetes.io/gid";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Binding {
    /// The PersistentVolume's.
    pub name: String,
    pub storage: Storage,
    /// A supplemental group for the pod's containers.
    pub group: Option<i64>,
}

/// The tags are stored. Each is in its first format, and another format gets another tag.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Storage {
    HostPath(HostPathVolumeSource),
    Local {
        path: PathBuf,
        mount_options: Vec<String>,
    },
    #[serde(rename = "Csi1")]
    Csi(Box<csi::Volume>),
    Nfs {
        source: NFSVolumeSource,
        mount_options: Vec<String>,
    },
    /// A local block device that holds a file system.
    LocalDisk {
        path: PathBuf,
        fs_type: Option<String>,
        mount_options: Vec<String>,
    },
    /// One that the pod gets as a device.
    LocalDevice {
        path: PathBuf,
    },
}

/// Names what a PersistentVolume asks for and the agent does not do.
#[derive(Debug)]
pub struct Unsupported(String);

impl Unsupported {
    pub(super) fn new(claim: &Claim, persistent_volume: &str, what: &str) -> Self {
        Self(format!("{what} of PersistentVolume {persistent_volume} (spec.volumes[{}])", claim.volume))
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unsupported {}

impl Binding {
    pub async fn of(pod: &Pod, claim: &Claim, volume: &PersistentVolume) -> Result<Self> {
        let name = volume.metadata.name.clone().unwrap_or_default();
        let group = volume.metadata.annotations.as_ref().and_then(|all| all.get(GROUP_ANNOTATION)?.parse().ok());
        // With no `..`, so that a new field breaks the build. Those bound to `_` are the controllers' business.
        let PersistentVolumeSpec {
            access_modes,
            aws_elastic_block_store,
            azure_disk,
            azure_file,
            capacity: _,
            cephfs,
            cinder,
            claim_ref: _,
            csi,
            fc,
            flex_volume,
            flocker,
            gce_persistent_disk,
            glusterfs,
            host_path,
            iscsi,
            local,
            mount_options,
            nfs,
            // The lookup has checked it.
            node_affinity: _,
            persistent_volume_reclaim_policy: _,
            photon_persistent_disk,
            portworx_volume,
            quobyte,
            rbd,
            scale_io,
            storage_class_name: _,
            storageos,
            volume_attributes_class_name: _,
            volume_mode,
            vsphere_volume,
        } = volume.spec.clone().unwrap_or_default();
        let is_block = volume_mode.is_some_and(|mode| mode != "Filesystem");
        let refusals = [
            ("spec.awsElasticBlockStore", aws_elastic_block_store.is_some()),
            ("spec.azureDisk", azure_disk.is_some()),
            ("spec.azureFile", azure_file.is_some()),
            ("spec.cephfs", cephfs.is_some()),
            ("spec.cinder", cinder.is_some()),
            ("spec.fc", fc.is_some()),
            ("spec.flexVolume", flex_volume.is_some()),
            ("spec.flocker", flocker.is_some()),
            ("spec.gcePersistentDisk", gce_persistent_disk.is_some()),
            ("spec.glusterfs", glusterfs.is_some()),
            ("spec.iscsi", iscsi.is_some()),
            ("spec.photonPersistentDisk", photon_persistent_disk.is_some()),
            ("spec.portworxVolume", portworx_volume.is_some()),
            ("spec.quobyte", quobyte.is_some()),
            ("spec.rbd", rbd.is_some()),
            ("spec.scaleIO", scale_io.is_some()),
            ("spec.storageos", storageos.is_some()),
            ("spec.vsphereVolume", vsphere_volume.is_some()),
            ("spec.volumeMode: Block", is_block && csi.is_none() && local.is_none()),
        ];
        let mount_options = mount_options.unwrap_or_default();
        let storage = match (refusals.iter().find(|(_, asked)| *asked), csi, local, host_path) {
            (Some((field, _)), ..) => Err(Unsupported::new(claim, &name, field))?,
            (None, Some(source), ..) => {
                let modes = access_modes.unwrap_or_default();
                let mut volume = csi::Volume::persistent(&name, &claim.name, source, modes, mount_options, is_block);
                volume.is_read_only |= claim.is_only_read(pod);
                Storage::Csi(volume.into())
            }
            (None, None, Some(LocalVolumeSource { path, fs_type }), _) => {
                match (local::is_device(&name, &path).await?, is_block) {
                    (true, true) => Storage::LocalDevice { path: path.into() },
                    (true, false) => Storage::LocalDisk { path: path.into(), fs_type, mount_options },
                    // The API gives fsType a meaning only for a block device.
                    (false, false) => Storage::Local { path: path.into(), mount_options },
                    (false, true) => bail!("volume {name:?} has volumeMode Block, and {path} is not a block device"),
                }
            }
            (None, None, None, Some(source)) => {
                ensure!(
                    mount_options.is_empty(),
                    "MountVolume.MountOptionSupport check failed for volume {name:?} : mount options are not supported \
                     for this volume type"
                );
                Storage::HostPath(source)
            }
            (None, None, None, None) => {
                let unknown = || Unsupported::new(claim, &name, "the source, unknown to this version,");
                Storage::Nfs { source: nfs.ok_or_else(unknown)?, mount_options }
            }
        };
        Ok(Self { name, storage, group })
    }

    pub fn csi_volume(&self) -> Option<csi::Volume> {
        if let Storage::Csi(volume) = &self.storage { Some((**volume).clone()) } else { None }
    }

    pub fn recorded(pod: &Pod, claim: &Claim) -> Result<Option<Self>> {
        let file = record_file(pod, claim);
        let Some(json) = Files::default().read(&file)? else { return Ok(None) };
        serde_json::from_slice(&json).map(Some).with_context(|| format!("cannot read {}", file.display()))
    }

    pub fn record(&self, pod: &Pod, claim: &Claim) -> Result<()> {
        durable::write(record_file(pod, claim), serde_json::to_vec(self)?, 0o600)
    }
}

pub fn options(claim: &Claim, persistent_volume: &str, mount_options: &[String]) -> Result<Options, Unsupported> {
    Options::parse(mount_options)
        .map_err(|option| Unsupported::new(claim, persistent_volume, &format!("spec.mountOptions[{option}]")))
}

fn record_file(pod: &Pod, claim: &Claim) -> PathBuf {
    pod.directory().join("claims").join(format!("{}.json", claim.volume))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn each_stored_binding_opens_whole() {
        for (stored, is_csi) in [
            (include_str!("../../../../testdata/stored/csi-claim-format-1.json"), true),
            (include_str!("../../../../testdata/stored/local-claim-format-1.json"), false),
            (include_str!("../../../../testdata/stored/host-path-claim-format-1.json"), false),
            (include_str!("../../../../testdata/stored/nfs-claim-format-1.json"), false),
            (include_str!("../../../../testdata/stored/local-disk-claim-format-1.json"), false),
            (include_str!("../../../../testdata/stored/local-device-claim-format-1.json"), false),
        ] {
            let binding: Binding = serde_json::from_str(stored).unwrap();
            assert_eq!(binding.csi_volume().is_some(), is_csi);
            assert_eq!(serde_json::to_value(binding).unwrap(), serde_json::from_str::<Value>(stored).unwrap());
        }
    }
}
