//! A CSI volume as one pod asks for it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::{CSIPersistentVolumeSource, CSIVolumeSource, SecretReference};
use nodectl_cluster::bundle::Digest;
use nodectl_cluster::kubelet::{Feature, Features};
use serde::{Deserialize, Serialize};

use super::Csi;
use super::policy::{self, FsGroup, Policy};
use super::records::Publication;
use crate::pod::{Pod, selinux};

/// The names in `vol_data.json`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VolumeId {
    #[serde(rename = "driverName")]
    pub driver: String,
    #[serde(rename = "volumeHandle")]
    pub handle: String,
}

impl VolumeId {
    /// As a Node's status lists it.
    pub fn unique_name(&self) -> String {
        format!("kubernetes.io/csi/{}^{}", self.driver, self.handle)
    }

    pub fn attachment_name(&self, node: &str) -> String {
        hashed_name(&[&self.handle, &self.driver, node])
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Volume {
    pub(super) id: VolumeId,
    /// The PersistentVolume's, or that of an inline volume in its pod.
    pub name: String,
    /// `None` for an inline volume.
    pub(super) claim: Option<String>,
    pub is_block: bool,
    pub is_read_only: bool,
    pub(super) fs_type: String,
    pub(super) mount_options: Vec<String>,
    pub(super) access_modes: Vec<String>,
    pub(super) attributes: BTreeMap<String, String>,
    pub(super) stage_secret: Option<SecretReference>,
    pub(super) publish_secret: Option<SecretReference>,
    pub(super) expand_secret: Option<SecretReference>,
    /// The SELinux label that it is mounted with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub se_linux_label: Option<String>,
}

impl Volume {
    pub fn driver(&self) -> &str {
        &self.id.driver
    }

    pub fn inline(pod: &Pod, name: &str, source: &CSIVolumeSource) -> Self {
        let CSIVolumeSource { driver, fs_type, node_publish_secret_ref, read_only, volume_attributes } = source.clone();
        let in_namespace = |name| SecretReference { name: Some(name), namespace: Some(pod.namespace.clone()) };
        Self {
            id: VolumeId { driver, handle: hashed_name(&[&pod.uid, name]) },
            name: name.into(),
            claim: None,
            is_block: false,
            is_read_only: read_only == Some(true),
            fs_type: fs_type.unwrap_or_default(),
            mount_options: Vec::new(),
            access_modes: vec!["ReadWriteOnce".into()],
            attributes: volume_attributes.unwrap_or_default(),
            stage_secret: None,
            publish_secret: node_publish_secret_ref.map(|secret| in_namespace(secret.name)),
            expand_secret: None,
            se_linux_label: None,
        }
    }

    pub fn persistent(
        name: &str,
        claim: &str,
        source: CSIPersistentVolumeSource,
        access_modes: Vec<String>,
        mount_options: Vec<String>,
        is_block: bool,
    ) -> Self {
        let CSIPersistentVolumeSource {
            controller_expand_secret_ref: _,
            controller_publish_secret_ref: _,
            driver,
            fs_type,
            node_expand_secret_ref: expand_secret,
            node_publish_secret_ref: publish_secret,
            node_stage_secret_ref: stage_secret,
            read_only,
            volume_attributes,
            volume_handle: handle,
        } = source;
        Self {
            id: VolumeId { driver, handle },
            name: name.into(),
            claim: Some(claim.into()),
            is_block,
            is_read_only: read_only == Some(true),
            fs_type: fs_type.unwrap_or_default(),
            mount_options,
            access_modes,
            attributes: volume_attributes.unwrap_or_default(),
            stage_secret,
            publish_secret,
            expand_secret,
            se_linux_label: None,
        }
    }

    /// For a node that has SELinux. `name` is the pod's for this volume.
    pub async fn choose_label(&mut self, csi: &Csi, features: &Features, pod: &Pod, name: &str) -> Result<()> {
        let is_one_pods =
            self.access_modes == ["ReadWriteOncePod"] && features.has(Feature::SELinuxMountReadWriteOncePod);
        let is_allowed = !self.is_block && (is_one_pods || features.has(Feature::SELinuxMount));
        if is_allowed && policy::of(csi, &self.id.driver).await.mounts_with_label {
            self.se_linux_label = selinux::mount_label(pod, name)?;
        }
        Ok(())
    }

    pub(super) fn mount_flags(&self) -> Vec<String> {
        let context = self.se_linux_label.iter().map(|label| format!("context=\"{label}\""));
        self.mount_options.iter().cloned().chain(context).collect()
    }

    /// Where the driver has put it. What is written to a bare mount point is deleted with the pod.
    pub fn path(&self, pod: &Pod) -> Result<PathBuf> {
        let publication = self.publication(pod);
        ensure!(publication.condition()?.is_published(), "volume {:?} is no longer mounted", self.name);
        Ok(publication.target())
    }

    pub(super) fn publication(&self, pod: &Pod) -> Publication {
        Publication {
            id: self.id.clone(),
            name: self.name.clone(),
            pod_uid: pod.uid.clone(),
            is_block: self.is_block,
            is_inline: self.is_inline(),
            se_linux_label: self.se_linux_label.clone(),
        }
    }

    pub(super) fn is_inline(&self) -> bool {
        self.claim.is_none()
    }

    pub(super) fn allows(&self, access_mode: &str) -> bool {
        self.access_modes.iter().any(|mode| mode == access_mode)
    }

    /// Whether the node changes its files' group, for a driver that does not see to that itself.
    pub(super) fn takes_fs_group(&self, policy: &Policy) -> bool {
        let is_one_nodes = self.allows("ReadWriteOnce") || self.allows("ReadWriteOncePod");
        match policy.fs_group {
            _ if self.is_read_only || self.is_block => false,
            FsGroup::Never => false,
            FsGroup::ReadWriteOnceWithFsType => is_one_nodes && !self.fs_type.is_empty(),
            FsGroup::Always => true,
        }
    }
}

/// The kubelet's name for what these parts identify, which drivers and the attach controller expect.
fn hashed_name(parts: &[&str]) -> String {
    format!("csi-{}", Digest::of(parts.concat().as_bytes()).hex())
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::storage::v1::CSIDriverSpec;

    use super::*;

    #[test]
    fn the_policy_says_which_volumes_go_to_the_fs_group() {
        let cases = [
            (None, "ReadWriteOnce", "ext4", false, true),
            (None, "ReadWriteOncePod", "ext4", false, true),
            (None, "ReadWriteOnce", "", false, false),
            (None, "ReadWriteMany", "ext4", false, false),
            (Some("File"), "ReadWriteMany", "", false, true),
            (Some("File"), "ReadWriteOnce", "ext4", true, false),
            (Some("None"), "ReadWriteOnce", "ext4", false, false),
        ];
        for case @ (policy, mode, fs_type, is_read_only, expected) in cases {
            let (fs_type, read_only) = (Some(fs_type.into()), Some(is_read_only));
            let source = CSIPersistentVolumeSource { fs_type, read_only, ..Default::default() };
            let volume = Volume::persistent("disk", "claim", source, vec![mode.into()], Vec::new(), false);
            let spec = CSIDriverSpec { fs_group_policy: policy.map(String::from), ..Default::default() };
            assert_eq!(volume.takes_fs_group(&spec.into()), expected, "{case:?}");
        }
    }
}
