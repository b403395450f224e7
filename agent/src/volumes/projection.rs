//! The files of a configMap, secret, downwardAPI or projected volume. The first three are special cases of the last.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use futures::FutureExt;
use futures::future::select_all;
use k8s_openapi::api::core::v1::{
    ConfigMapProjection, DownwardAPIProjection, KeyToPath, PodCertificateProjection, SecretProjection, Volume,
    VolumeProjection,
};
use tokio::sync::watch;

use super::atomic::{File, Files};
use super::pod_certificates::PodCertificate;
use super::{Volumes, trust_bundles};
use crate::api::{Data, Kind, Reference, Subscription};
use crate::fs_group::fs_group;
use crate::machine::Machine;
use crate::pod::Pod;
use crate::pod::budget::Budget;
use crate::pod::downward::Downward;
use crate::tokens::Tokens;
use crate::waiting::changed;

const DEFAULT_MODE: i32 = 0o644;

pub struct Projection {
    /// The kubelet's name for this kind of volume.
    pub plugin: &'static str,
    sources: Vec<VolumeProjection>,
    default_mode: i32,
}

/// What a pod's projections are made from, kept up to date.
#[derive(Default)]
pub struct ProjectionSources {
    objects: HashMap<Reference, Subscription>,
    pub tokens: Tokens,
    trust_bundles: Option<watch::Receiver<trust_bundles::Known>>,
    /// By the volume's name and the place among its sources.
    certificates: HashMap<(String, usize), PodCertificate>,
}

impl Projection {
    pub fn of(volume: &Volume) -> Option<Self> {
        let mut source = VolumeProjection::default();
        let (plugin, mode) = if let Some(map) = volume.config_map.clone() {
            source.config_map = Some(ConfigMapProjection { name: map.name, items: map.items, optional: map.optional });
            ("configmap", map.default_mode)
        } else if let Some(secret) = volume.secret.clone() {
            let name = secret.secret_name.unwrap_or_default();
            source.secret = Some(SecretProjection { name, items: secret.items, optional: secret.optional });
            ("secret", secret.default_mode)
        } else if let Some(downward) = volume.downward_api.clone() {
            source.downward_api = Some(DownwardAPIProjection { items: downward.items });
            ("downward-api", downward.default_mode)
        } else {
            let projected = volume.projected.clone()?;
            let default_mode = projected.default_mode.unwrap_or(DEFAULT_MODE);
            return Some(Self { plugin: "projected", sources: projected.sources.unwrap_or_default(), default_mode });
        };
        Some(Self { plugin, sources: vec![source], default_mode: mode.unwrap_or(DEFAULT_MODE) })
    }

    /// Whatever may hold a secret never reaches the disk.
    pub fn is_in_memory(&self) -> bool {
        self.plugin != "configmap"
    }

    pub async fn files(
        &self,
        volumes: &Volumes,
        pod: &Pod,
        volume: &str,
        sources: &mut ProjectionSources,
        budget: &mut Budget,
    ) -> Result<Files> {
        let mut files = Files::new();
        // All are asked for at once, as the first that is missing ends this try.
        for (index, wanted) in
            self.sources.iter().enumerate().filter_map(|(index, it)| Some((index, it.pod_certificate.as_ref()?)))
        {
            sources.certificate(volumes, pod, (volume, index), wanted);
        }
        // Where the pod says who will read its credentials, nobody else can.
        let user = sole_user(pod);
        let mode = (user.is_some() || fs_group(pod)?.is_some()).then_some(0o600);
        let private = |text: String| File { user, ..self.file(text.into_bytes(), mode) };
        for (index, source) in self.sources.iter().enumerate() {
            let map = source.config_map.as_ref().map(|map| (Kind::ConfigMap, &map.name, &map.items, map.optional));
            let secret =
                source.secret.as_ref().map(|secret| (Kind::Secret, &secret.name, &secret.items, secret.optional));
            if let Some((kind, name, items, optional)) = map.or(secret) {
                let reference = Reference { kind, namespace: pod.namespace.clone(), name: name.clone() };
                let subscription =
                    sources.objects.entry(reference.clone()).or_insert_with(|| volumes.objects.subscribe(&reference));
                let optional = optional == Some(true);
                match subscription.content().await.with_context(|| reference.to_string())? {
                    Some(data) => files.extend(self.select(kind, &data, items, optional, budget)?),
                    None if optional => {}
                    None => bail!("{reference} not found"),
                }
            }
            if let Some(downward) = &source.downward_api {
                files.extend(self.describe(&volumes.machine, pod, downward, budget)?);
            }
            if let Some(wanted) = &source.service_account_token {
                let (audience, seconds) = (wanted.audience.as_deref(), wanted.expiration_seconds);
                let token = sources.tokens.issued(&volumes.api, pod, audience, seconds).await?.text;
                files.insert(wanted.path.clone().into(), private(token));
            }
            if let Some(wanted) = &source.cluster_trust_bundle {
                let known = sources.trust_bundles.get_or_insert_with(|| volumes.trust_bundles.subscribe(&volumes.api));
                let anchors = trust_bundles::select(&known.borrow_and_update(), wanted)?;
                budget.spend(anchors.len())?;
                files.insert(wanted.path.clone().into(), private(anchors));
            }
            if let Some(wanted) = &source.pod_certificate {
                let issued = sources.certificate(volumes, pod, (volume, index), wanted).files(wanted)?;
                files.extend(issued.into_iter().map(|(path, text)| (path.into(), private(text))));
            }
        }
        Ok(files)
    }

    fn select(
        &self,
        kind: Kind,
        data: &Data,
        items: &Option<Vec<KeyToPath>>,
        optional: bool,
        budget: &mut Budget,
    ) -> Result<Files> {
        let Some(items) = items.as_ref().filter(|items| !items.is_empty()) else {
            budget.spend(data.iter().map(|(key, content)| key.len() + content.len()).sum())?;
            return Ok(data.iter().map(|(key, content)| (key.into(), self.file(content.clone(), None))).collect());
        };
        let complaint = match kind {
            Kind::ConfigMap => "configmap references non-existent config key",
            Kind::Secret => "references non-existent secret key",
        };
        let pick = |item: &KeyToPath| {
            let content = data.get(&item.key).with_context(|| format!("{complaint}: {}", item.key))?;
            budget.spend(content.len())?;
            Ok((item.path.clone().into(), self.file(content.clone(), item.mode)))
        };
        items.iter().filter(|item| !optional || data.contains_key(&item.key)).map(pick).collect()
    }

    fn describe(
        &self,
        machine: &Machine,
        pod: &Pod,
        source: &DownwardAPIProjection,
        budget: &mut Budget,
    ) -> Result<Files> {
        let allocatable = &machine.capacity.borrow().allocatable;
        let downward = Downward { pod, pod_addresses: &[], node_addresses: &machine.addresses, allocatable };
        let mut files = Files::new();
        for item in source.items.iter().flatten() {
            let text = match (&item.field_ref, &item.resource_field_ref) {
                (Some(selector), _) => downward.field(&selector.field_path)?,
                (_, Some(selector)) => downward.resource(selector, "")?,
                (None, None) => bail!("{} has neither a fieldRef nor a resourceFieldRef", item.path),
            };
            budget.spend(text.len())?;
            files.insert(item.path.clone().into(), self.file(text.into_bytes(), item.mode));
        }
        Ok(files)
    }

    fn file(&self, content: Vec<u8>, mode: Option<i32>) -> File {
        File { content, mode: mode.unwrap_or(self.default_mode).unsigned_abs(), user: None }
    }
}

impl ProjectionSources {
    fn certificate(
        &mut self,
        volumes: &Volumes,
        pod: &Pod,
        (volume, index): (&str, usize),
        wanted: &PodCertificateProjection,
    ) -> &mut PodCertificate {
        self.certificates.entry((volume.into(), index)).or_insert_with(|| PodCertificate::start(volumes, pod, wanted))
    }

    /// Returns when one of them has changed.
    pub async fn changed(&mut self) {
        let objects = self.objects.values_mut().map(|subscription| subscription.changed().boxed());
        let certificates = self.certificates.values_mut().map(|certificate| certificate.changed().boxed());
        let bundles = self.trust_bundles.iter_mut().map(|known| changed(known).boxed());
        select_all(objects.chain(certificates).chain(bundles).chain([std::future::pending().boxed()])).await;
    }
}

/// The user of all the pod's containers, if they name one and the same.
fn sole_user(pod: &Pod) -> Option<u32> {
    let shared = pod.spec.security_context.as_ref().and_then(|context| context.run_as_user);
    // Not its ephemeral containers: one that is added must not take the token from the others.
    let containers = pod.spec.init_containers.iter().flatten().chain(&pod.spec.containers);
    let mut users =
        containers.map(|container| container.security_context.as_ref().and_then(|own| own.run_as_user).or(shared));
    let first = users.next()??;
    users.all(|user| user == Some(first)).then_some(first)?.try_into().ok()
}
