//! One run of a provider: a request on its standard input, and the answer on its standard output.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use nodectl_cluster::duration;
use nodectl_cluster::kubelet::credential_providers::{CacheType, Provider};
use nodectl_host::programs;
use serde::Deserialize;
use serde_json::json;
use tokio::process::Command;
use tokio::time::timeout;

use super::cache::KeyType;
use super::service_account::Introduction;
use crate::api::Api;
use crate::images::logins::Entries;
use crate::pod::Pod;
use crate::tokens::Tokens;

const LONGEST_RUN: Duration = Duration::from_secs(60);
const MOST_OUTPUT_MIB: u64 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    api_version: String,
    kind: String,
    pub cache_key_type: KeyType,
    pub cache_duration: Option<duration::Duration>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub auth: Entries,
}

pub async fn run(
    provider: &Provider,
    program: &Path,
    api: &Api,
    pod: &Pod,
    image: &str,
    introduction: Option<&Introduction>,
) -> Result<Answer> {
    let mut request = json!({"apiVersion": provider.api_version, "kind": "CredentialProviderRequest", "image": image});
    let mut token = None;
    if let Some(Introduction { audience, annotations, .. }) = introduction {
        let text = token.insert(Tokens::default().issued(api, pod, Some(audience), None).await?.text);
        (request["serviceAccountToken"], request["serviceAccountAnnotations"]) = (json!(text), json!(annotations));
    }
    let mut command = Command::new(program);
    command.args(&provider.args).envs(provider.env.iter().map(|variable| (&variable.name, &variable.value)));
    let printed = timeout(LONGEST_RUN, programs::run(command, "it", &request.to_string(), MOST_OUTPUT_MIB)).await;
    // A parser's message may quote a password.
    let answer: Answer = serde_json::from_str(&printed.context("it has not answered in a minute")??)
        .map_err(|error| anyhow!("its answer is no CredentialProviderResponse, at line {}", error.line()))?;
    ensure!(
        answer.kind == "CredentialProviderResponse" && answer.api_version == provider.api_version,
        "its answer is no CredentialProviderResponse of {}",
        provider.api_version
    );
    let is_shared = provider.token_attributes.as_ref().is_some_and(|it| it.cache_type != Some(CacheType::Token));
    ensure!(
        !is_shared || answer.auth.values().all(|entry| Some(&entry.password) != token.as_ref()),
        "it gives the pod's own token as the password, which needs cacheType: Token"
    );
    Ok(answer)
}

/// Go writes an empty map as null.
fn null_as_empty<'de, D: serde::Deserializer<'de>>(entries: D) -> Result<Entries, D::Error> {
    Option::deserialize(entries).map(Option::unwrap_or_default)
}
