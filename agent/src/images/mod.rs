//! Gets the image of a container or of a volume, as its pull policy says.

mod logins;
mod providers;
mod pull_records;
mod verification;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{Container, ObjectReference};
use nodectl_cluster::bundle::Reference;
use nodectl_cluster::kubelet::{Features, Settings};
use nodectl_host::runtime::{self, Runtime, cri};
use tokio::sync::Semaphore;
use tokio::time::Instant;

use self::logins::Login;
pub use self::providers::CredentialProviders;
use self::verification::Intent;
pub use self::verification::Verification;
use crate::api::{Events, Objects};
use crate::pod::{Failure, Pod};
use crate::rate_limit::RateLimit;

pub const PULL_FAILED: &str = "ErrImagePull";

pub struct Images {
    runtime: Runtime,
    events: Events,
    objects: Objects,
    providers: CredentialProviders,
    pulls: Semaphore,
    rate: RateLimit,
    /// `None` where every pod may use every image of the node's.
    verification: Option<Arc<Verification>>,
}

/// An image, and whom it is for.
struct Wanted<'a> {
    name: &'a str,
    policy: Option<&'a str>,
    pod: &'a Pod,
    about: ObjectReference,
    sandbox: &'a cri::PodSandboxConfig,
}

impl Images {
    pub fn new(
        runtime: Runtime,
        events: Events,
        objects: Objects,
        providers: CredentialProviders,
        settings: &Settings,
        features: &Features,
    ) -> Self {
        let pulls = Semaphore::new(settings.parallel_image_pulls.map_or(Semaphore::MAX_PERMITS, |most| most as usize));
        Self {
            runtime,
            events,
            objects,
            providers,
            pulls,
            rate: RateLimit::new(settings.rates.pulls),
            verification: Verification::of(settings, features).map(Arc::new),
        }
    }

    pub fn verification(&self) -> Option<Arc<Verification>> {
        self.verification.clone()
    }

    pub async fn of_container(
        &self,
        pod: &Pod,
        container: &Container,
        sandbox: &cri::PodSandboxConfig,
    ) -> Result<cri::Image, Failure> {
        let (name, policy) = (container.image.as_deref().unwrap_or_default(), container.image_pull_policy.as_deref());
        self.ensure(Wanted { name, policy, pod, about: pod.container_reference(&container.name), sandbox }).await
    }

    /// Those that the container mounts, by the volume's name.
    pub async fn of_volumes(
        &self,
        pod: &Pod,
        container: &Container,
        sandbox: &cri::PodSandboxConfig,
    ) -> Result<BTreeMap<String, cri::ImageSpec>, Failure> {
        let mut images = BTreeMap::new();
        for volume in pod.spec.volumes.iter().flatten() {
            let is_mounted = container.volume_mounts.iter().flatten().any(|mount| mount.name == volume.name);
            if let Some(source) = volume.image.as_ref().filter(|_| is_mounted) {
                let (name, policy) = (source.reference.as_deref().unwrap_or_default(), source.pull_policy.as_deref());
                let image =
                    Box::pin(self.ensure(Wanted { name, policy, pod, about: pod.reference(), sandbox })).await?;
                images
                    .insert(volume.name.clone(), cri::ImageSpec { image: image.id, user_specified_image: name.into() });
            }
        }
        Ok(images)
    }

    async fn ensure(&self, wanted: Wanted<'_>) -> Result<cri::Image, Failure> {
        let (Wanted { name, policy, .. }, events, about) = (&wanted, &self.events, || wanted.about.clone());
        if let Err(fault) = name.split('@').next().unwrap_or_default().parse::<Reference>() {
            let message = format!("Failed to apply default image tag {name:?}: {}", fault.message);
            events.warning(about(), "InspectFailed", &message);
            return Err(Failure::new("InvalidImageName", message));
        }
        if *policy != Some("Always") {
            let present = self.runtime.image(name).await.map_err(|error| {
                let message = format!("Failed to inspect image {name:?}: {error}");
                events.warning(about(), "InspectFailed", &message);
                Failure::new("ImageInspectError", message)
            })?;
            if let Some(image) = present
                && Box::pin(self.may_use(&wanted, &image)).await
            {
                let access = if self.verification.is_some() { " and can be accessed by the pod" } else { "" };
                events.normal(
                    about(),
                    "Pulled",
                    format!("Container image {name:?} already present on machine{access}"),
                );
                return Ok(image);
            }
        }
        if *policy == Some("Never") {
            let message = format!("Container image {name:?} is not present with pull policy of Never");
            events.warning(about(), "ErrImageNeverPull", &message);
            return Err(Failure::new("ErrImageNeverPull", message));
        }
        events.normal(about(), "Pulling", format!("Pulling image {name:?}"));
        let began = Instant::now();
        let image = Box::pin(self.pull(&wanted)).await.map_err(|error| {
            events.warning(about(), "Failed", format!("Failed to pull image {name:?}: {error:#}"));
            Failure::new(PULL_FAILED, error)
        })?;
        let message =
            format!("Successfully pulled image {name:?} in {:.3?}. Image size: {} bytes.", began.elapsed(), image.size);
        events.normal(about(), "Pulled", message);
        Ok(image)
    }

    /// The pod's Secrets are read only for an image that needs one.
    async fn may_use(&self, &Wanted { name, pod, .. }: &Wanted<'_>, image: &cri::Image) -> bool {
        let Some(verification) = &self.verification else { return true };
        if verification.allows(name, image, &[]) {
            return true;
        }
        let mut logins = logins::of_pod(&self.objects, &self.events, pod, name).await;
        logins.extend(self.providers.account(pod, name).await.map(|owner| Login { auth: Default::default(), owner }));
        verification.allows(name, image, &logins)
    }

    /// Tries each login that is for this image, the pod's, the providers' and then the node's, or none if there is none.
    async fn pull(&self, &Wanted { name, pod, sandbox, .. }: &Wanted<'_>) -> Result<cri::Image> {
        let of_pod = logins::of_pod(&self.objects, &self.events, pod, name).await;
        let provided = self.providers.logins(pod, name).await;
        let mut logins = of_pod.into_iter().chain(provided).chain(logins::of_node(&self.events, name));
        let _turn = self.pulls.acquire().await?;
        self.rate.turn().await;
        if let Some(verification) = &self.verification
            && let Some(present) = self.runtime.image(name).await?
        {
            verification.note_present(&present);
        }
        let intent = self.verification.as_ref().map(|it| it.intend(name)).transpose()?;
        let mut login = logins.next();
        loop {
            let auth = login.as_ref().map(|login| login.auth.clone());
            match self.runtime.pull_image_for(name, auth, Some(sandbox.clone())).await {
                Ok(()) => break,
                Err(error) => match logins.next() {
                    None => {
                        let has_ended = matches!(error, runtime::Error::Failed(_) | runtime::Error::NotFound(_));
                        intent.filter(|_| has_ended).map(Intent::withdraw).transpose()?;
                        return Err(error.into());
                    }
                    next => login = next,
                },
            }
        }
        let image = self.runtime.image(name).await?.context("the image is gone again")?;
        intent.map(|intent| intent.fulfil(&image, login.as_ref())).transpose()?;
        Ok(image)
    }
}
