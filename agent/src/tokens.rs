//! Service account tokens that are bound to one pod, renewed before they run out.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::api::authentication::v1::{BoundObjectReference, TokenRequest, TokenRequestSpec};
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::PostParams;

use crate::api::{Api, explain};
use crate::pod::Pod;

const DEFAULT_LIFE_SECONDS: i64 = 3600;
const LONGEST_USE: Duration = Duration::from_secs(24 * 3600);

/// By audience and length of life.
#[derive(Default)]
pub struct Tokens(HashMap<(Option<String>, i64), Token>);

#[derive(Clone)]
pub struct Token {
    pub text: String,
    /// By the API server's clock.
    pub expires: Option<Time>,
    renew_at: Timestamp,
}

impl Tokens {
    pub async fn issued(
        &mut self,
        api: &Api,
        pod: &Pod,
        audience: Option<&str>,
        seconds: Option<i64>,
    ) -> Result<Token> {
        let audience = audience.filter(|audience| !audience.is_empty()).map(String::from);
        let key = (audience, seconds.unwrap_or(DEFAULT_LIFE_SECONDS));
        if let Some(token) = self.0.get(&key).filter(|token| Timestamp::now() < token.renew_at) {
            return Ok(token.clone());
        }
        let token = request(api, pod, key.0.clone(), key.1).await.context("failed to fetch token")?;
        Ok(self.0.entry(key).insert_entry(token).get().clone())
    }

    pub fn until_next_renewal(&self) -> Option<Duration> {
        let next = self.0.values().map(|token| token.renew_at).min()?;
        Some(next.duration_since(Timestamp::now()).try_into().unwrap_or_default())
    }
}

async fn request(api: &Api, pod: &Pod, audience: Option<String>, seconds: i64) -> Result<Token> {
    let spec = TokenRequestSpec {
        audiences: Some(audience.into_iter().collect()),
        expiration_seconds: Some(seconds),
        bound_object_ref: Some(BoundObjectReference {
            api_version: Some("v1".into()),
            kind: Some("Pod".into()),
            name: Some(pod.name.clone()),
            uid: Some(pod.uid.clone()),
        }),
        ..Default::default()
    };
    let request = TokenRequest { spec: Some(spec), ..Default::default() };
    let account = pod.spec.service_account_name.as_deref().unwrap_or("default");
    let send = async |client| {
        let accounts = kube::Api::<ServiceAccount>::namespaced(client, &pod.namespace);
        accounts.create_token_request(account, &PostParams::default(), &request).await
    };
    let answer = api.request(send).await.map_err(explain)?;
    // The server may grant less than was asked. Its length is used, not its date, so that the two clocks may differ.
    let granted = answer.spec.and_then(|spec| spec.expiration_seconds).unwrap_or(seconds);
    let usable = (Duration::from_secs(granted.unsigned_abs()) / 5 * 4).min(LONGEST_USE);
    let status = answer.status.unwrap_or_default();
    let text = status.token.context("the answer holds no token")?;
    Ok(Token { text, expires: status.expiration_timestamp, renew_at: Timestamp::now().checked_add(usable)? })
}
