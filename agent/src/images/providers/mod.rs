//! Credential providers: programs that know the login for a registry, as every cloud has one.

mod cache;
mod exchange;
mod service_account;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use nodectl_cluster::bundle::Reference;
use nodectl_cluster::kubelet::credential_providers::Provider;
use nodectl_cluster::kubelet::{Feature, Features};
use tokio::time::Instant;
use tracing::warn;

use self::cache::Cache;
use self::service_account::Introduction;
use self::service_account::account_of;
use super::logins::{self, Entries, Login, Owner};
use super::verification::repository;
use crate::api::{Api, Events};
use crate::metrics::{CREDENTIAL_PROVIDER_DURATION, CREDENTIAL_PROVIDER_ERRORS};
use crate::pod::Pod;
use crate::turns::Turns;

pub struct CredentialProviders {
    api: Api,
    events: Events,
    all: Vec<Installed>,
}

struct Installed {
    provider: Provider,
    program: PathBuf,
    cache: Cache,
    /// By image, so that a burst of pods runs it once.
    runs: Turns<String>,
}

impl CredentialProviders {
    pub fn new(api: Api, events: Events, providers: &[(Provider, PathBuf)], features: &Features) -> Result<Self> {
        let gate = Feature::KubeletServiceAccountTokenForCredentialProviders;
        let install = |(provider, program): (Provider, PathBuf)| {
            let is_allowed = provider.token_attributes.is_none() || features.has(gate);
            ensure!(
                is_allowed,
                "the tokenAttributes of the credential provider {:?} need the gate {gate}",
                provider.name
            );
            Ok(Installed { provider, program, cache: Cache::default(), runs: Turns::default() })
        };
        Ok(Self { api, events, all: providers.iter().cloned().map(install).collect::<Result<_>>()? })
    }

    /// A provider that fails is reported and passed over: another login may do, or none.
    pub(super) async fn logins(&self, pod: &Pod, image: &str) -> Vec<Login> {
        let (image, mut found) = (complete_repository(image), Vec::new());
        for installed in self.matching(&image) {
            match self.ask(installed, pod, &image).await {
                Ok((entries, owner)) => found.extend(entries.into_iter().map(|(scope, it)| (scope, it, owner.clone()))),
                Err(error) => {
                    // What a program of the node's prints is not for the pod's owner.
                    let name = &installed.provider.name;
                    warn!("the credential provider {name:?} fails for {}: {error:#}", pod.full_name());
                    let message = format!("The credential provider {name:?} gave no login. The node's log says why.");
                    self.events.warning(pod.reference(), "CredentialProviderFailed", message);
                }
            }
        }
        logins::meant_for(&image, found)
    }

    /// The owner of what a provider would give for this pod's token, if one takes tokens.
    pub(super) async fn account(&self, pod: &Pod, image: &str) -> Option<Owner> {
        self.matching(&complete_repository(image)).find(|it| it.provider.token_attributes.is_some())?;
        Some(Owner::ServiceAccount(account_of(&self.api, pod).await.ok()??.0))
    }

    fn matching(&self, image: &str) -> impl Iterator<Item = &Installed> {
        self.all.iter().filter(move |it| it.provider.match_images.iter().any(|scope| logins::covers(scope, image)))
    }

    async fn ask(&self, installed: &Installed, pod: &Pod, image: &str) -> Result<(Entries, Owner)> {
        let Installed { provider, program, cache, runs } = installed;
        let introduction = match &provider.token_attributes {
            Some(attributes) => match Introduction::of(&self.api, pod, attributes).await? {
                None if attributes.require_service_account == Some(true) => return Ok((Entries::new(), Owner::Node)),
                introduction => introduction,
            },
            None => None,
        };
        let owner = introduction.as_ref().map_or(Owner::Node, |it| Owner::ServiceAccount(it.account.clone()));
        let whose = introduction.as_ref().map_or("", |it| &it.cache_key);
        let _turn = runs.take(format!("{whose} {image}")).await;
        if let Some(entries) = cache.recall(whose, image) {
            return Ok((entries, owner));
        }
        let (began, answer) =
            (Instant::now(), exchange::run(provider, program, &self.api, pod, image, introduction.as_ref()).await);
        CREDENTIAL_PROVIDER_DURATION.observe(&[&provider.name], began.elapsed());
        CREDENTIAL_PROVIDER_ERRORS.add(&[&provider.name], answer.is_err().into());
        let answer = answer?;
        let life = answer.cache_duration.or(provider.default_cache_duration).unwrap_or_default();
        cache.remember(whose, image, answer.cache_key_type, answer.auth.clone(), life.into());
        Ok((answer.auth, owner))
    }
}

/// Such as `docker.io/library/busybox`, which is what a provider is asked about.
fn complete_repository(image: &str) -> String {
    let complete = repository(image).parse::<Reference>().map_or_else(|_| image.into(), |it| it.to_string());
    repository(&complete).into()
}
