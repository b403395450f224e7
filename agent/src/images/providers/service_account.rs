//! What a provider with `tokenAttributes` is told of a pod's service account.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};
use k8s_openapi::api::core::v1::ServiceAccount;
use nodectl_cluster::kubelet::credential_providers::{CacheType, TokenAttributes};

use crate::api::{Api, explain};
use crate::images::logins::Account;
use crate::pod::{Pod, PodSource};

pub struct Introduction {
    pub account: Account,
    pub audience: String,
    pub annotations: BTreeMap<String, String>,
    /// The same for all who may share the provider's answer.
    pub cache_key: String,
}

impl Introduction {
    /// `None` for a pod that has no service account.
    pub async fn of(api: &Api, pod: &Pod, attributes: &TokenAttributes) -> Result<Option<Self>> {
        let Some((account, mut annotations)) = account_of(api, pod).await? else { return Ok(None) };
        let TokenAttributes {
            required_service_account_annotation_keys: required,
            optional_service_account_annotation_keys: optional,
            ..
        } = attributes;
        for key in required {
            ensure!(annotations.contains_key(key), "the service account {} lacks the annotation {key}", account.name);
        }
        annotations.retain(|key, _| required.contains(key) || optional.contains(key));
        // A token is bound to its pod.
        let holder = if attributes.cache_type == Some(CacheType::Token) { &pod.uid } else { &account.uid };
        let (cache_key, audience) =
            (format!("{holder} {annotations:?}"), attributes.service_account_token_audience.clone());
        Ok(Some(Self { account, audience, annotations, cache_key }))
    }
}

/// With its annotations.
pub async fn account_of(api: &Api, pod: &Pod) -> Result<Option<(Account, BTreeMap<String, String>)>> {
    let name = pod.spec.service_account_name.as_ref().filter(|name| !name.is_empty() && pod.source == PodSource::Api);
    let Some(name) = name else { return Ok(None) };
    let get = async |client| kube::Api::<ServiceAccount>::namespaced(client, &pod.namespace).get(name).await;
    let metadata = api.request_as_authorized(get).await.map_err(explain)?.metadata;
    let uid = metadata.uid.ok_or_else(|| anyhow!("the service account {name} has no uid"))?;
    Ok(Some((
        Account { uid, namespace: pod.namespace.clone(), name: name.clone() },
        metadata.annotations.unwrap_or_default(),
    )))
}
