//! Turns a label such as `stable-1.34` into a version.

use nodectl_cluster::fault::Fault;
use nodectl_cluster::releases::{self, Release};
use nodectl_cluster::version::{Channel, KubernetesVersion, Label, VersionRequest, Wanted};

use super::download;
use crate::runner::Step;

const MAX_ANSWER_BYTES: usize = 256;

/// Where labels are looked up: each at `BASE/LABEL.txt`.
#[derive(Clone, Debug)]
pub struct VersionSources {
    pub release_url: String,
    pub ci_url: String,
    pub offline: bool,
}

impl Default for VersionSources {
    fn default() -> Self {
        Self {
            release_url: "https://dl.k8s.io/release".into(),
            ci_url: "https://storage.googleapis.com/k8s-release-dev/ci".into(),
            offline: false,
        }
    }
}

impl VersionSources {
    pub async fn resolve(&self, request: &VersionRequest, step: &Step) -> Result<Release, Fault> {
        let version = match &request.wanted {
            Wanted::Exact(version) => version.clone(),
            Wanted::Label(label) => self.follow(label, request.channel, step).await?,
        };
        Release::new(version, request.channel)
    }

    async fn follow(&self, label: &Label, channel: Channel, step: &Step) -> Result<KubernetesVersion, Fault> {
        let fallback = releases::fallback(label)?;
        let mut answer = self.look_up(label, channel).await?;
        if let Ok(newest) = &answer
            && newest.minor() > fallback.minor()
        {
            step.notice(format!(
                "{newest} is newer than this nodectl supports, so it stays with 1.{}",
                fallback.minor()
            ));
            answer = self.look_up(&label.within(fallback.minor()), channel).await?;
        }
        answer.or_else(|why| {
            let fault = Fault::new(format!("cannot look up {}: {why}", label.as_str()));
            if channel == Channel::Ci {
                return Err(fault.help("name an exact build, such as ci/v1.34.0-beta.0.1+0123456789abcd"));
            }
            step.warn(Fault::new(format!("{}; using the built-in {fallback}", fault.message)));
            Ok(fallback.clone())
        })
    }

    /// The inner error says why there was no answer; the outer one, that the answer was wrong.
    async fn look_up(&self, label: &Label, channel: Channel) -> Result<Result<KubernetesVersion, String>, Fault> {
        if self.offline {
            return Ok(Err("--offline forbids it".into()));
        }
        let base = if channel == Channel::Ci { &self.ci_url } else { &self.release_url };
        let url = format!("{}/{}.txt", base.trim_end_matches('/'), label.as_str());
        let wrong = |why: String| {
            Fault::new(format!("cannot use {}: {why}", download::shown(&url)))
                .help("check the address and any proxy, or name an exact version")
        };
        let body = match download::fetch(&url, MAX_ANSWER_BYTES).await {
            Ok(body) => body,
            Err(error @ download::Error::TooLong(_)) => return Err(wrong(error.to_string())),
            Err(error) => return Ok(Err(format!("{}: {error}", download::shown(&url)))),
        };
        match String::from_utf8_lossy(&body).trim().parse() {
            Ok(version) if label.admits(&version) => Ok(Ok(version)),
            Ok(version) => Err(wrong(format!("{version} is not a version of {}", label.as_str()))),
            Err(_) => Err(wrong("its answer is not a version".into())),
        }
    }
}
