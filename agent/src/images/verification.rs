//! Keeps a pod from using a private image just because another pod has pulled it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use nodectl_cluster::bundle::Reference;
use nodectl_cluster::kubelet::{Feature, Features, PullVerification, Settings};
use nodectl_host::runtime::cri;
use tracing::warn;

use super::logins::{Login, Owner};
use super::pull_records::{Access, PullRecords, Pulled, SecretLogin};

/// A pod with a login that has dropped out of the record pulls again.
const MOST_LOGINS: usize = 100;

pub struct Verification {
    policy: PullVerification,
    allowlist: Vec<String>,
    records: PullRecords,
    pulls: Mutex<Pulls>,
}

/// Its lock is held for every change of the records.
#[derive(Default)]
struct Pulls {
    /// How many there are of each image.
    under_way: BTreeMap<String, usize>,
    ended: u64,
    /// The ids of images that were there, with no record, before a pull of their name began.
    preloaded: BTreeSet<String>,
}

/// A pull that is under way. One that is cut short stays on record, since the runtime may finish it all the same.
pub struct Intent<'a>(&'a Verification, &'a str);

impl Verification {
    /// A policy that is set counts even where the feature gate is off.
    pub(super) fn of(settings: &Settings, features: &Features) -> Option<Self> {
        let is_on = features.has(Feature::KubeletEnsureSecretPulledImages);
        let policy = settings.pull_verification.or(is_on.then_some(PullVerification::NeverVerifyPreloadedImages))?;
        let (allowlist, records) = (settings.unverified_images.clone(), PullRecords { minor: features.minor });
        Some(Self { policy, allowlist, records, pulls: Mutex::default() })
    }

    /// Whether a pod with these logins may use the image as it is. When in doubt, it must pull.
    pub(super) fn allows(&self, name: &str, image: &cri::Image, logins: &[Login]) -> bool {
        let repository = repository(name);
        let covers = |entry: &String| match entry.strip_suffix('*') {
            Some(prefix) => repository.starts_with(prefix),
            None => entry == repository,
        };
        if self.policy == PullVerification::NeverVerify || self.allowlist.iter().any(covers) {
            return true;
        }
        let is_known =
            |Access { kubernetes_secrets, kubernetes_service_accounts: accounts, node_pods_accessible }: &Access| {
                // By the login itself: a Secret of the same name may be another tenant's by now.
                let is_same = |own: &SecretLogin, known: &SecretLogin| own.credential_hash == known.credential_hash;
                *node_pods_accessible
                    || logins.iter().any(|it| matches!(&it.owner, Owner::ServiceAccount(own) if accounts.contains(own)))
                    || logins
                        .iter()
                        .filter_map(SecretLogin::of)
                        .any(|own| kubernetes_secrets.iter().any(|it| is_same(&own, it)))
            };
        // In this order, since a pull's intent goes only after its record has been written.
        let intents = self.records.intents();
        match self.records.pulled(&image.id) {
            Ok(Some(pulled)) => pulled.credential_mapping.get(repository).is_some_and(is_known),
            Ok(None) if self.policy == PullVerification::NeverVerifyPreloadedImages => {
                self.lock().preloaded.contains(&image.id)
                    || intents.is_ok_and(|intents| !intents.iter().any(|intent| names(intent, image)))
            }
            Ok(None) | Err(_) => false,
        }
    }

    /// Before a pull of an image that is there. If that pull is cut short, the image is still not its work.
    pub(super) fn note_present(&self, image: &cri::Image) {
        let mut pulls = self.lock();
        let is_pulled = self.records.intents().map_or(true, |all| all.iter().any(|intent| names(intent, image)));
        if !is_pulled && matches!(self.records.pulled(&image.id), Ok(None)) {
            pulls.preloaded.insert(image.id.clone());
        }
    }

    pub(super) fn intend<'a>(&'a self, name: &'a str) -> Result<Intent<'a>> {
        let mut pulls = self.lock();
        self.records.store_intent(name)?;
        *pulls.under_way.entry(name.into()).or_default() += 1;
        Ok(Intent(self, name))
    }

    /// Deletes the records of images that have gone, and settles the pulls that ended without one.
    pub async fn tidy(&self, list: impl Future<Output = Result<Vec<cri::Image>>>) -> Result<Vec<cri::Image>> {
        let ended = self.lock().ended;
        let images = list.await?;
        let mut pulls = self.lock();
        // A pull that has ended since may have brought an image that is not in the list.
        if pulls.ended == ended && pulls.under_way.is_empty() {
            pulls.preloaded.retain(|id| images.iter().any(|image| image.id == *id));
            // A full disk must not keep images from being collected.
            self.settle(&images, &pulls.preloaded)
                .unwrap_or_else(|error| warn!("cannot tidy the records of pulls: {error:#}"));
        }
        Ok(images)
    }

    fn settle(&self, images: &[cri::Image], preloaded: &BTreeSet<String>) -> Result<()> {
        self.records.keep_only(images.iter().map(|image| image.id.as_str()))?;
        for intent in self.records.intents()? {
            let is_its_work = |image: &&cri::Image| names(&intent, image) && !preloaded.contains(&image.id);
            images.iter().filter(is_its_work).try_for_each(|image| self.amend(image, |_| {}))?;
            self.records.remove_intent(&intent)?;
        }
        Ok(())
    }

    fn amend(&self, image: &cri::Image, edit: impl FnOnce(&mut Pulled)) -> Result<()> {
        let mut pulled =
            Pulled { image_ref: image.id.clone(), ..self.records.pulled(&image.id).ok().flatten().unwrap_or_default() };
        edit(&mut pulled);
        self.records.store(&pulled)
    }

    fn lock(&self) -> MutexGuard<'_, Pulls> {
        self.pulls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Intent<'_> {
    /// With no login, or one of the node's, the image is for every pod.
    pub fn fulfil(self, image: &cri::Image, login: Option<&Login>) -> Result<()> {
        let (&Self(verification, name), pulls) = (&self, self.0.lock());
        verification.amend(image, |pulled| {
            let access = pulled.credential_mapping.entry(repository(name).into()).or_default();
            match (login.map(|login| &login.owner), login.and_then(SecretLogin::of)) {
                _ if access.node_pods_accessible => {}
                (_, Some(login)) => put_first(login, &mut access.kubernetes_secrets),
                (Some(Owner::ServiceAccount(account)), _) => {
                    put_first(account.clone(), &mut access.kubernetes_service_accounts)
                }
                _ => *access = Access { node_pods_accessible: true, ..Access::default() },
            }
        })?;
        drop(pulls);
        self.withdraw()
    }

    /// For a pull that the runtime has ended.
    pub fn withdraw(self) -> Result<()> {
        let pulls = self.0.lock();
        if pulls.under_way.get(self.1) == Some(&1) { self.0.records.remove_intent(self.1) } else { Ok(()) }
    }
}

impl Drop for Intent<'_> {
    fn drop(&mut self) {
        let Pulls { under_way, ended, .. } = &mut *self.0.lock();
        under_way.entry(self.1.into()).and_modify(|count| *count -= 1);
        under_way.retain(|_, count| *count > 0);
        *ended += 1;
    }
}

fn put_first<T: PartialEq>(newest: T, known: &mut Vec<T>) {
    known.retain(|it| *it != newest);
    known.insert(0, newest);
    known.truncate(MOST_LOGINS);
}

/// The name as it was written, without its tag and digest.
pub fn repository(name: &str) -> &str {
    let name = name.split('@').next().unwrap_or_default();
    name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(name, |(repository, _)| repository)
}

fn names(name: &str, image: &cri::Image) -> bool {
    let complete = name.parse::<Reference>().map_or_else(|_| name.into(), |reference| reference.to_string());
    let has_digest = |known: &String| name.split_once('@').is_some_and(|(_, digest)| known.ends_with(digest));
    image.repo_tags.contains(&complete) || image.repo_digests.iter().any(has_digest)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::api::{self, Kind};
    use crate::testing::isolated;

    const NAME: &str = "r.test:5000/team/app:1";

    fn verification(configuration: Value) -> Verification {
        Verification::of(&Settings::parse(&configuration).unwrap(), &Features::new(35, &[].into())).unwrap()
    }

    fn image() -> cri::Image {
        cri::Image { id: "sha256:1".into(), repo_tags: vec![NAME.into()], ..Default::default() }
    }

    fn login(namespace: &str, password: &str) -> Login {
        let owner = Owner::Secret(api::Reference { kind: Kind::Secret, namespace: namespace.into(), name: "s".into() });
        Login { auth: cri::AuthConfig { username: "me".into(), password: password.into() }, owner }
    }

    #[test]
    fn a_pulled_image_is_for_the_same_login_until_it_is_pulled_with_none() {
        isolated(async {
            let verification = verification(json!({}));
            verification.intend(NAME).unwrap().withdraw().unwrap();
            assert!(verification.allows(NAME, &image(), &[]), "a preloaded image is for all, also after a failed pull");
            verification.intend(NAME).unwrap().fulfil(&image(), Some(&login("a", "old"))).unwrap();
            let logins = [vec![], vec![login("b", "guess")], vec![login("b", "old")], vec![login("a", "new")]];
            assert_eq!(logins.map(|it| verification.allows(NAME, &image(), &it)), [false, false, true, false]);
            assert!(!verification.allows("sha256:1", &image(), &[]));
            verification.intend(NAME).unwrap().fulfil(&image(), None).unwrap();
            assert!(verification.allows(NAME, &image(), &[]));
        });
    }

    #[test]
    fn an_image_from_a_pull_that_was_cut_short_is_not_taken_for_preloaded_until_it_has_gone() {
        isolated(async {
            drop(verification(json!({})).intend(NAME).unwrap());
            let restarted = verification(json!({}));
            assert!(!restarted.allows(NAME, &image(), &[]));
            restarted.tidy(async { Ok(vec![image()]) }).await.unwrap();
            assert!(!restarted.allows(NAME, &image(), &[]));
            restarted.tidy(async { Ok(Vec::new()) }).await.unwrap();
            assert!(restarted.allows(NAME, &image(), &[]));
        });
    }

    #[test]
    fn a_preloaded_image_stays_usable_through_a_pull_that_is_cut_short() {
        isolated(async {
            let running = verification(json!({}));
            running.note_present(&image());
            drop(running.intend(NAME).unwrap());
            assert!(running.allows(NAME, &image(), &[]));
            assert!(!running.allows(NAME, &cri::Image { id: "sha256:2".into(), ..image() }, &[]));
            running.tidy(async { Ok(vec![image()]) }).await.unwrap();
            assert!(verification(json!({})).allows(NAME, &image(), &[]));
        });
    }

    #[test]
    fn the_policy_says_which_images_need_no_record() {
        isolated(async {
            for (policy, list, expected) in [
                ("AlwaysVerify", json!([]), false),
                ("NeverVerifyAllowlistedImages", json!(["r.test:5000/team"]), false),
                ("NeverVerifyAllowlistedImages", json!(["r.test:5000/team/*"]), true),
                ("NeverVerify", json!([]), true),
            ] {
                let fields = json!({"imagePullCredentialsVerificationPolicy": policy, "preloadedImagesVerificationAllowlist": list});
                assert_eq!(verification(fields).allows(NAME, &image(), &[]), expected, "{policy} {list}");
            }
        });
    }
}
