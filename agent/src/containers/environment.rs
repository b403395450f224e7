//! A container's environment: Service links, then `envFrom`, then `env`, each overriding the last.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{EnvVar, EnvVarSource};
use nodectl_host::runtime::cri;

use super::{Containers, Launch, env_file, services};
use crate::api::{Content, Kind, Reference};
use crate::backoff::Backoff;
use crate::pod::budget::Budget;
use crate::pod::downward::Downward;
use crate::pod::expansion::expand;
use crate::pod::{Grant, Pod};

/// A Secret's value need not be text.
pub struct Variables(BTreeMap<String, Vec<u8>>);

impl Variables {
    pub fn text(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|value| String::from_utf8_lossy(value).into())
    }

    /// With those of `defaults` that it lacks.
    pub fn or(self, defaults: BTreeMap<String, String>) -> Self {
        Self(defaults.into_iter().map(|(name, value)| (name, value.into_bytes())).chain(self.0).collect())
    }

    pub fn into_cri(self) -> Vec<cri::KeyValue> {
        self.0.into_iter().map(|(key, value)| cri::KeyValue { key, value }).collect()
    }
}

pub async fn resolve(launch: &Launch<'_>, budget: &mut Budget) -> Result<Variables> {
    let links = services::links(launch.containers.services.clone(), &launch.grant.pod).await?;
    let mut variables = Variables(links.into_iter().map(|(name, value)| (name, value.into_bytes())).collect());
    let mut sources = Sources { launch, fetched: HashMap::new() };
    for source in launch.container.env_from.iter().flatten() {
        let content = match (&source.config_map_ref, &source.secret_ref) {
            (Some(map), _) => sources.object(Kind::ConfigMap, &map.name, map.optional).await?,
            (_, Some(secret)) => sources.object(Kind::Secret, &secret.name, secret.optional).await?,
            (None, None) => None,
        };
        let prefix = source.prefix.as_deref().unwrap_or_default();
        for (key, value) in content.iter().flat_map(|data| data.iter()) {
            budget.spend(prefix.len() + key.len() + value.len())?;
            variables.0.insert(format!("{prefix}{key}"), value.clone());
        }
    }
    for EnvVar { name, value, value_from } in launch.container.env.iter().flatten() {
        let value = match value_from {
            Some(source) => {
                let found = sources.value(source).await?;
                budget.spend(found.as_ref().map_or(0, Vec::len))?;
                found
            }
            None => {
                let text = value.as_deref().unwrap_or_default();
                Some(expand(text, |name| variables.text(name), budget)?.into_bytes())
            }
        };
        variables.0.extend(value.map(|value| (name.clone(), value)));
    }
    Ok(variables)
}

impl Containers {
    /// Reads the pull Secrets of an adopted pod, and what its variables come from, so that it can restart in an outage.
    pub async fn prefetch_objects(&self, pod: &Pod) {
        let pull_secrets = pod.spec.image_pull_secrets.iter().flatten().filter(|secret| !secret.name.is_empty());
        let mut named: HashSet<_> = pull_secrets.map(|secret| (Kind::Secret, &secret.name)).collect();
        for (_, container) in pod.members() {
            for whole in container.env_from.iter().flatten() {
                named.extend(whole.config_map_ref.iter().map(|map| (Kind::ConfigMap, &map.name)));
                named.extend(whole.secret_ref.iter().map(|secret| (Kind::Secret, &secret.name)));
            }
            for key in container.env.iter().flatten().filter_map(|variable| variable.value_from.as_ref()) {
                named.extend(key.config_map_key_ref.iter().map(|map| (Kind::ConfigMap, &map.name)));
                named.extend(key.secret_key_ref.iter().map(|secret| (Kind::Secret, &secret.name)));
            }
        }
        for (kind, name) in named {
            let reference = Reference { kind, namespace: pod.namespace.clone(), name: name.clone() };
            Backoff::new(pod.full_name()).until(|| self.objects.fetch_for(&pod.uid, &reference)).await;
        }
    }
}

/// Reads each object once, so that all variables come from one version of it.
struct Sources<'a> {
    launch: &'a Launch<'a>,
    fetched: HashMap<Reference, Content>,
}

impl Sources<'_> {
    /// `None` where an optional source is missing.
    async fn value(&mut self, source: &EnvVarSource) -> Result<Option<Vec<u8>>> {
        let Launch { containers, grant: Grant { pod, .. }, container, addresses, .. } = *self.launch;
        let (machine, capacity) = (&containers.machine, containers.machine.capacity.borrow().clone());
        let downward = Downward {
            pod,
            pod_addresses: addresses,
            node_addresses: &machine.addresses,
            allocatable: &capacity.allocatable,
        };
        if let Some(selector) = &source.field_ref {
            Ok(Some(downward.field(&selector.field_path)?.into_bytes()))
        } else if let Some(selector) = &source.resource_field_ref {
            Ok(Some(downward.resource(selector, &container.name)?.into_bytes()))
        } else if let Some(selector) = &source.config_map_key_ref {
            self.key(Kind::ConfigMap, &selector.name, &selector.key, selector.optional).await
        } else if let Some(selector) = &source.secret_key_ref {
            self.key(Kind::Secret, &selector.name, &selector.key, selector.optional).await
        } else if let Some(selector) = &source.file_key_ref {
            Ok(env_file::value(pod, selector, machine.features.minor)?.map(String::into_bytes))
        } else {
            bail!("a valueFrom has no source that this version knows")
        }
    }

    async fn key(&mut self, kind: Kind, name: &str, key: &str, optional: Option<bool>) -> Result<Option<Vec<u8>>> {
        let value = self.object(kind, name, optional).await?.and_then(|data| data.get(key).cloned());
        if value.is_none() && optional != Some(true) {
            bail!("couldn't find key {key} in {kind:?} {}/{name}", self.launch.grant.pod.namespace);
        }
        Ok(value)
    }

    async fn object(&mut self, kind: Kind, name: &str, optional: Option<bool>) -> Result<Content> {
        let reference = Reference { kind, namespace: self.launch.grant.pod.namespace.clone(), name: name.into() };
        let content = match self.fetched.get(&reference) {
            Some(content) => content.clone(),
            None => self.launch.containers.objects.fetch_for(&self.launch.grant.pod.uid, &reference).await?,
        };
        self.fetched.insert(reference.clone(), content.clone());
        if optional == Some(true) {
            Ok(content)
        } else {
            content.map(Some).with_context(|| format!("{reference} not found"))
        }
    }
}
