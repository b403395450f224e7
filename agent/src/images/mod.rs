//! Gets a container's image, as its pull policy says.

mod pull_secrets;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::bundle::Reference;
use nodectl_cluster::kubelet::Settings;
use nodectl_host::runtime::{Runtime, cri};
use tokio::sync::Semaphore;
use tokio::time::Instant;

use crate::api::{Events, Objects};
use crate::pod::{Failure, Pod};

pub const PULL_FAILED: &str = "ErrImagePull";

pub struct Images {
    runtime: Runtime,
    events: Events,
    objects: Objects,
    pulls: Semaphore,
}

impl Images {
    pub fn new(runtime: Runtime, events: Events, objects: Objects, settings: &Settings) -> Self {
        Self {
            runtime,
            events,
            objects,
            pulls: Semaphore::new(settings.parallel_image_pulls.map_or(Semaphore::MAX_PERMITS, |most| most as usize)),
        }
    }

    pub async fn ensure(&self, pod: &Pod, container: &Container) -> Result<cri::Image, Failure> {
        let (name, policy) = (container.image.as_deref().unwrap_or_default(), container.image_pull_policy.as_deref());
        let (events, about) = (&self.events, || pod.container_reference(&container.name));
        if let Err(fault) = name.split('@').next().unwrap_or_default().parse::<Reference>() {
            let message = format!("Failed to apply default image tag {name:?}: {}", fault.message);
            events.warning(about(), "InspectFailed", &message);
            return Err(Failure::new("InvalidImageName", message));
        }
        if policy != Some("Always") {
            let present = self.runtime.image(name).await.map_err(|error| {
                let message = format!("Failed to inspect image {name:?}: {error}");
                events.warning(about(), "InspectFailed", &message);
                Failure::new("ImageInspectError", message)
            })?;
            if let Some(image) = present {
                events.normal(about(), "Pulled", format!("Container image {name:?} already present on machine"));
                return Ok(image);
            }
        }
        if policy == Some("Never") {
            let message = format!("Container image {name:?} is not present with pull policy of Never");
            events.warning(about(), "ErrImageNeverPull", &message);
            return Err(Failure::new("ErrImageNeverPull", message));
        }
        events.normal(about(), "Pulling", format!("Pulling image {name:?}"));
        let began = Instant::now();
        let image = self.pull(pod, name).await.map_err(|error| {
            events.warning(about(), "Failed", format!("Failed to pull image {name:?}: {error:#}"));
            Failure::new(PULL_FAILED, error)
        })?;
        let message =
            format!("Successfully pulled image {name:?} in {:.3?}. Image size: {} bytes.", began.elapsed(), image.size);
        events.normal(about(), "Pulled", message);
        Ok(image)
    }

    /// Tries each of the pod's credentials that is for this image, or none if it has none.
    async fn pull(&self, pod: &Pod, name: &str) -> Result<cri::Image> {
        let mut credentials = pull_secrets::for_image(&self.objects, &self.events, pod, name).await.into_iter();
        let _turn = self.pulls.acquire().await?;
        let mut outcome = self.runtime.pull_image_as(name, credentials.next()).await;
        while let (Err(_), Some(next)) = (&outcome, credentials.next()) {
            outcome = self.runtime.pull_image_as(name, Some(next)).await;
        }
        outcome?;
        self.runtime.image(name).await?.context("the image is gone again")
    }
}
