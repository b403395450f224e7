//! Images.

use std::time::Duration;

use super::{Result, Runtime, cri, gone_is_done};

impl Runtime {
    pub async fn image(&self, name: &str) -> Result<Option<cri::Image>> {
        Ok(self.call(self.images().image_status(cri::ImageStatusRequest { image: Some(spec(name)) })).await?.image)
    }

    pub async fn all_images(&self) -> Result<Vec<cri::Image>> {
        Ok(self.call(self.images().list_images(cri::Nothing {})).await?.images)
    }

    /// Removes it under all its names, even if a container uses it.
    pub async fn remove_image(&self, id: &str) -> Result<()> {
        gone_is_done(self.call(self.images().remove_image(cri::RemoveImageRequest { image: Some(spec(id)) })).await)
    }

    pub async fn has_image(&self, name: &str) -> Result<bool> {
        Ok(self.image(name).await?.is_some())
    }

    /// Pulls with no credentials but those in the runtime's own configuration.
    pub async fn pull_image(&self, name: &str) -> Result<()> {
        self.pull_image_as(name, None).await
    }

    /// A pull takes as long as it takes: the runtime gives up on one that makes no progress.
    pub async fn pull_image_as(&self, name: &str, auth: Option<cri::AuthConfig>) -> Result<()> {
        let request = cri::PullImageRequest { image: Some(spec(name)), auth };
        self.call_within(Duration::MAX, self.images().pull_image(request)).await?;
        Ok(())
    }
}

fn spec(name: &str) -> cri::ImageSpec {
    cri::ImageSpec { image: name.into(), user_specified_image: name.into() }
}
