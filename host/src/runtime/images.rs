//! Images.

use std::time::Duration;

use tokio::time::sleep;

use super::{Error, Result, Runtime, cri, gone_is_done};

/// Between a pull's five tries, which is as many as kubeadm makes.
const PAUSES_MILLISECONDS: [u64; 4] = [250, 500, 1000, 2000];
/// How runtimes say that the registry has refused, or is out of reach. CRI has no codes for either.
const HOPELESS: [&str; 10] = [
    "not found",
    "manifest unknown",
    "unauthorized",
    "forbidden",
    "access denied",
    "no match for platform",
    "x509:",
    "response to https client",
    "dial tcp",
    "no space left",
];

impl Runtime {
    pub async fn image(&self, name: &str) -> Result<Option<cri::Image>> {
        Ok(self
            .call("image_status", self.images().image_status(cri::ImageStatusRequest { image: Some(spec(name)) }))
            .await?
            .image)
    }

    pub async fn all_images(&self) -> Result<Vec<cri::Image>> {
        Ok(self.call("list_images", self.images().list_images(cri::Nothing {})).await?.images)
    }

    /// Removes it under all its names, even if a container uses it.
    pub async fn remove_image(&self, id: &str) -> Result<()> {
        gone_is_done(
            self.call("remove_image", self.images().remove_image(cri::RemoveImageRequest { image: Some(spec(id)) }))
                .await,
        )
    }

    pub async fn has_image(&self, name: &str) -> Result<bool> {
        Ok(self.image(name).await?.is_some())
    }

    /// Pulls with no credentials but those in the runtime's own configuration, and tries again where that may help.
    pub async fn pull_image(&self, name: &str) -> Result<()> {
        for pause in PAUSES_MILLISECONDS {
            match self.pull_image_as(name, None).await {
                Err(error) if may_pass(&error) => sleep(Duration::from_millis(pause)).await,
                outcome => return outcome,
            }
        }
        self.pull_image_as(name, None).await
    }

    /// A pull takes as long as it takes: the runtime gives up on one that makes no progress.
    pub async fn pull_image_as(&self, name: &str, auth: Option<cri::AuthConfig>) -> Result<()> {
        self.pull_image_for(name, auth, None).await
    }

    /// The sandbox tells the runtime which handler's snapshotter is to get the image.
    pub async fn pull_image_for(
        &self,
        name: &str,
        auth: Option<cri::AuthConfig>,
        sandbox_config: Option<cri::PodSandboxConfig>,
    ) -> Result<()> {
        let request = cri::PullImageRequest { image: Some(spec(name)), auth, sandbox_config };
        self.call_within("pull_image", Duration::MAX, self.images().pull_image(request)).await?;
        Ok(())
    }
}

fn may_pass(error: &Error) -> bool {
    match error {
        Error::Failed(why) | Error::Unreachable { cause: why, .. } => {
            let why = why.to_lowercase();
            !HOPELESS.iter().any(|words| why.contains(words))
        }
        Error::TimedOut | Error::NotFound(_) | Error::Unimplemented(_) => false,
    }
}

fn spec(name: &str) -> cri::ImageSpec {
    cri::ImageSpec { image: name.into(), user_specified_image: name.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pull_that_may_yet_work_is_tried_again() {
        for (why, is_tried_again) in [
            ("unexpected status from HEAD request to https://r/v2/a/manifests/1: 503 Service Unavailable", true),
            ("429 Too Many Requests", true),
            ("failed to copy: read tcp 192.0.2.1:4->192.0.2.2:443: read: connection reset by peer", true),
            ("net/http: TLS handshake timeout", true),
            ("failed to authorize: 401 Unauthorized", false),
            ("dial tcp 192.0.2.2:443: i/o timeout", false),
            ("dial tcp: lookup r: no such host", false),
            ("tls: failed to verify certificate: x509: certificate signed by unknown authority", false),
        ] {
            assert_eq!(may_pass(&Error::Failed(why.into())), is_tried_again, "{why}");
        }
    }
}
