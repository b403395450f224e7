//! What a driver is told about a volume and its pod.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::SecretReference;
use serde_json::json;

use super::Csi;
use super::attachment::PublishContext;
use super::driver::Connection;
use super::policy::Policy;
use super::volume::Volume;
use super::wire::{self, Ability, Mode};
use crate::api::{Kind, Reference};
use crate::fs_group::fs_group;
use crate::pod::Pod;
use crate::tokens::Tokens;

const TOKENS: &str = "csi.storage.k8s.io/serviceAccount.tokens";

pub struct Requests<'a> {
    pub csi: &'a Csi,
    pub pod: &'a Pod,
    pub volume: &'a Volume,
}

impl Requests<'_> {
    pub async fn stage(&self, driver: &Connection, publish_context: PublishContext) -> Result<wire::StageRequest> {
        Ok(wire::StageRequest {
            volume_id: self.volume.id.handle.clone(),
            publish_context,
            staging_target_path: self.staging_path(driver),
            volume_capability: Some(self.capability(driver)?),
            secrets: self.secret(self.volume.stage_secret.as_ref()).await.context("nodeStageSecretRef")?,
            volume_context: self.volume.attributes.clone(),
        })
    }

    pub async fn publish(
        &self,
        driver: &Connection,
        publish_context: PublishContext,
        policy: &Policy,
        tokens: &mut Tokens,
    ) -> Result<wire::PublishRequest> {
        let Self { csi, pod, volume } = *self;
        let mut secrets = self.secret(volume.publish_secret.as_ref()).await.context("nodePublishSecretRef")?;
        let mut volume_context = volume.attributes.clone();
        if policy.wants_pod_info {
            volume_context.extend(self.pod_info());
        }
        let mut by_audience = BTreeMap::new();
        for wanted in &policy.tokens {
            let token = tokens.issued(&csi.api, pod, Some(&wanted.audience), wanted.expiration_seconds).await?;
            by_audience.insert(&wanted.audience, json!({"token": token.text, "expirationTimestamp": token.expires}));
        }
        if !by_audience.is_empty() {
            let carrier = if policy.wants_tokens_as_secrets { &mut secrets } else { &mut volume_context };
            carrier.insert(TOKENS.into(), json!(by_audience).to_string());
        }
        Ok(wire::PublishRequest {
            volume_id: volume.id.handle.clone(),
            publish_context,
            staging_target_path: self.staging_path(driver),
            target_path: text(&volume.publication(pod).target()),
            volume_capability: Some(self.capability(driver)?),
            readonly: volume.is_read_only,
            secrets,
            volume_context,
        })
    }

    pub async fn expand(&self, driver: &Connection, required_bytes: i64) -> Result<wire::ExpandRequest> {
        Ok(wire::ExpandRequest {
            volume_id: self.volume.id.handle.clone(),
            volume_path: text(&self.volume.path(self.pod)?),
            capacity_range: Some(wire::CapacityRange { required_bytes }),
            staging_target_path: self.staging_path(driver),
            volume_capability: Some(self.capability(driver)?),
            secrets: self.secret(self.volume.expand_secret.as_ref()).await.context("nodeExpandSecretRef")?,
        })
    }

    pub fn stats(&self, driver: &Connection) -> Result<wire::StatsRequest> {
        Ok(wire::StatsRequest {
            volume_id: self.volume.id.handle.clone(),
            volume_path: text(&self.volume.path(self.pod)?),
            staging_target_path: self.staging_path(driver),
        })
    }

    pub fn is_staged_by(&self, driver: &Connection) -> bool {
        !self.volume.is_inline() && driver.can(Ability::StageUnstageVolume)
    }

    fn staging_path(&self, driver: &Connection) -> String {
        if self.is_staged_by(driver) { text(&self.volume.publication(self.pod).staging().path) } else { String::new() }
    }

    fn capability(&self, driver: &Connection) -> Result<wire::VolumeCapability> {
        let Volume { is_block, fs_type, access_modes, .. } = self.volume;
        let group = fs_group(self.pod)?.filter(|_| driver.can(Ability::VolumeMountGroup));
        let mount = wire::MountVolume {
            fs_type: fs_type.clone(),
            mount_flags: self.volume.mount_flags(),
            volume_mount_group: group.map(|group| group.to_string()).unwrap_or_default(),
        };
        // CSI has room for one mode, and the kubelet gives the first.
        let mode = match (access_modes.first().map(String::as_str), driver.can(Ability::SingleNodeMultiWriter)) {
            (Some("ReadOnlyMany"), _) => Mode::MultiNodeReaderOnly,
            (Some("ReadWriteMany"), _) => Mode::MultiNodeMultiWriter,
            (Some("ReadWriteOncePod"), true) => Mode::SingleNodeSingleWriter,
            (_, true) => Mode::SingleNodeMultiWriter,
            (_, false) => Mode::SingleNodeWriter,
        };
        Ok(wire::VolumeCapability {
            block: is_block.then_some(wire::Nothing {}),
            mount: (!is_block).then_some(mount),
            access_mode: Some(wire::AccessMode { mode: mode.into() }),
        })
    }

    fn pod_info(&self) -> [(String, String); 5] {
        let Pod { name, namespace, uid, spec, .. } = self.pod;
        [
            ("pod.name", name.clone()),
            ("pod.namespace", namespace.clone()),
            ("pod.uid", uid.clone()),
            ("serviceAccount.name", spec.service_account_name.clone().unwrap_or_default()),
            ("ephemeral", self.volume.is_inline().to_string()),
        ]
        .map(|(key, value)| (format!("csi.storage.k8s.io/{key}"), value))
    }

    async fn secret(&self, reference: Option<&SecretReference>) -> Result<BTreeMap<String, String>> {
        let Some(SecretReference { name, namespace }) = reference.cloned() else { return Ok(BTreeMap::new()) };
        let (name, namespace) = (name.unwrap_or_default(), namespace.unwrap_or_default());
        let reference = Reference { kind: Kind::Secret, namespace, name };
        let data = self.csi.objects.fetch(&reference).await?;
        let data = data.with_context(|| format!("{reference} not found in namespace {:?}", reference.namespace))?;
        let as_text = |(key, value): (&String, &Vec<u8>)| {
            let value =
                str::from_utf8(value).ok().with_context(|| format!("key {key:?} of {reference} is not UTF-8"))?;
            Ok((key.clone(), value.into()))
        };
        data.iter().map(as_text).collect()
    }
}

pub fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}
