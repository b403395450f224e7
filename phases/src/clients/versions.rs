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

    /// The newest release of 1.`minor`, which may be a pre-release unless `is_stable`.
    pub async fn newest(&self, minor: u64, is_stable: bool, step: &Step) -> Result<KubernetesVersion, Fault> {
        self.follow(&Label::of_minor(minor, is_stable), Channel::Release, step).await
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
        let url = self.address(label, channel)?;
        let wrong = |why: String| {
            Fault::new(format!("cannot use {}: {why}", download::shown(&url)))
                .help("check the address and any proxy, or name an exact version")
        };
        let body = match download::fetch(&url, MAX_ANSWER_BYTES).await {
            Ok(body) => body,
            Err(download::Error::Unavailable(why)) => return Ok(Err(format!("{}: {why}", download::shown(&url)))),
            Err(error) => return Err(wrong(error.to_string())),
        };
        match String::from_utf8_lossy(&body).trim().parse::<KubernetesVersion>() {
            Ok(version) if channel == Channel::Release && version.is_ci_build() => {
                Err(wrong(format!("{version} is a CI build, whose images are not among the releases"))
                    .help(format!("ask for ci/{}, and name its bucket with --ci-url", label.as_str())))
            }
            Ok(version) if label.admits(&version) => Ok(Ok(version)),
            Ok(version) => Err(wrong(format!("{version} is not a version of {}", label.as_str()))),
            Err(_) => Err(wrong("its answer is not a version".into())),
        }
    }

    fn address(&self, label: &Label, channel: Channel) -> Result<String, Fault> {
        let (setting, base) = match channel {
            Channel::Release => ("--release-url (NODECTL_RELEASE_URL)", &self.release_url),
            Channel::Ci => ("--ci-url (NODECTL_CI_URL)", &self.ci_url),
        };
        // Checked alone, or the label would pass for the host of `http://`. Not shown, as it may hold a password.
        let mut url = download::web_address(base).map_err(|error| {
            Fault::new(error.to_string()).about(setting).help("write an address such as https://mirror.example/release")
        })?;
        url.set_path(&format!("{}/{}.txt", url.path().trim_end_matches('/'), label.as_str()));
        Ok(url.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_lies_below_its_base() {
        let sources = VersionSources { ci_url: "http://a.test/ci/?key=1".into(), ..VersionSources::default() };
        let address = |is_stable, channel| sources.address(&Label::of_minor(35, is_stable), channel).unwrap();
        assert_eq!(address(true, Channel::Release), "https://dl.k8s.io/release/stable-1.35.txt");
        assert_eq!(address(false, Channel::Ci), "http://a.test/ci/latest-1.35.txt?key=1");
    }

    #[tokio::test]
    async fn the_newest_of_a_minor_falls_back_within_it() {
        let (sources, step) = (VersionSources { offline: true, ..VersionSources::default() }, Step::new(drop));
        assert_eq!(sources.newest(34, true, &step).await.unwrap().minor(), 34);
        assert_eq!(sources.newest(99, false, &step).await.unwrap_err().message, "latest-1.99 is not supported");
    }
}
