//! The CredentialProviderConfig, which names the programs that know a registry's login.

use serde::Deserialize;
use serde_json::Value;

use crate::config::read_value;
use crate::duration::Duration;
use crate::fault::{Fault, Faults};
use crate::yaml;

const KIND: &str = "CredentialProviderConfig";
const VERSIONS: [&str; 3] = ["v1", "v1beta1", "v1alpha1"];
const EXCHANGE_GROUP: &str = "credentialprovider.kubelet.k8s.io/";

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Provider {
    /// That of its program too.
    pub name: String,
    pub match_images: Vec<String>,
    pub default_cache_duration: Option<Duration>,
    /// Of the request and the response.
    pub api_version: String,
    pub args: Vec<String>,
    pub env: Vec<Variable>,
    pub token_attributes: Option<TokenAttributes>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

// The value may be a secret.
debug_as_secret!(Variable);

/// With these, a provider is given a token of the pod's service account.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TokenAttributes {
    pub service_account_token_audience: String,
    /// 1.33 has none.
    pub cache_type: Option<CacheType>,
    pub require_service_account: Option<bool>,
    pub required_service_account_annotation_keys: Vec<String>,
    pub optional_service_account_annotation_keys: Vec<String>,
}

/// For whom a login that was got with a token may be used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum CacheType {
    Token,
    ServiceAccount,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    api_version: String,
    kind: String,
    providers: Vec<Provider>,
}

pub fn parse(bytes: &[u8]) -> Result<Vec<Provider>, Faults> {
    let file: File = read_value(KIND, yaml::from_bytes::<Value>(bytes)?)?;
    if file.kind != KIND || !has_version(&file.api_version, "kubelet.config.k8s.io/") {
        return Err(Fault::new(format!("it is not a {KIND} of kubelet.config.k8s.io/v1")).into());
    }
    let fault =
        |provider: &Provider| Some(Fault::new(format!("the provider {:?} {}", provider.name, provider.flaw()?)));
    Faults(file.providers.iter().filter_map(fault).collect()).into_result()?;
    Ok(file.providers)
}

fn has_version(api_version: &str, group: &str) -> bool {
    api_version.strip_prefix(group).is_some_and(|version| VERSIONS.contains(&version))
}

impl Provider {
    fn flaw(&self) -> Option<&'static str> {
        let token = self.token_attributes.as_ref();
        let flaws = [
            (matches!(&*self.name, "" | "." | "..") || self.name.contains(['/', ' ']), "must have a file's name"),
            (self.match_images.is_empty(), "needs matchImages"),
            (self.default_cache_duration.is_none(), "needs a defaultCacheDuration"),
            (!has_version(&self.api_version, EXCHANGE_GROUP), "needs apiVersion: credentialprovider.kubelet.k8s.io/v1"),
            (token.is_some() && !self.api_version.ends_with("/v1"), "can have tokenAttributes only in v1"),
            (
                token.is_some_and(|it| it.service_account_token_audience.is_empty()),
                "needs a serviceAccountTokenAudience",
            ),
            (token.is_some_and(|it| it.require_service_account.is_none()), "needs requireServiceAccount"),
            (
                token.is_some_and(|it| {
                    it.require_service_account == Some(false) && !it.required_service_account_annotation_keys.is_empty()
                }),
                "can require annotations only with requireServiceAccount: true",
            ),
        ];
        flaws.into_iter().find_map(|(holds, flaw)| holds.then_some(flaw))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named() {
        let good = "{apiVersion: kubelet.config.k8s.io/v1, kind: CredentialProviderConfig, providers: [{name: p, \
                    matchImages: ['*.r.test'], defaultCacheDuration: 0s, apiVersion: credentialprovider.kubelet.k8s.io/v1}]}";
        assert_eq!(parse(good.as_bytes()).unwrap()[0].match_images, ["*.r.test"]);
        for (old, new, words) in [
            ("name: p", "name: ../p", "a file's name"),
            ("matchImages", "matchImage", "matchImage"),
            ("defaultCacheDuration: 0s,", "", "defaultCacheDuration"),
            ("name: p", "name: p, tokenAttributes: {requireServiceAccount: true}", "Audience"),
            ("kind: Cred", "kind: MyCred", "it is not a"),
        ] {
            let faults = parse(good.replace(old, new).as_bytes()).unwrap_err().to_string();
            assert!(faults.contains(words), "{faults}");
        }
    }
}
