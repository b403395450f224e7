//! Kubernetes versions, and the labels that stand for them.

use std::fmt;
use std::str::FromStr;

use crate::fault::Fault;

/// An exact version, written with its `v`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KubernetesVersion(pub semver::Version);

impl KubernetesVersion {
    pub const fn new(minor: u64, patch: u64) -> Self {
        Self(semver::Version::new(1, minor, patch))
    }

    pub fn minor(&self) -> u64 {
        self.0.minor
    }

    /// Such as v1.34.0-beta.0.1+0123456789abcd. A vendor's release has the `+` alone.
    pub fn is_ci_build(&self) -> bool {
        !self.0.pre.is_empty() && !self.0.build.is_empty()
    }

    /// A tag cannot hold the `+` of a CI build.
    pub fn image_tag(&self) -> String {
        self.to_string().replace('+', "_")
    }
}

impl FromStr for KubernetesVersion {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let number = text.strip_prefix('v').unwrap_or(text);
        number.parse().map(Self).map_err(|_| {
            Fault::new(format!("{text:?} is not a Kubernetes version")).help(if is_numbers(number, 2) {
                format!("name a patch release, such as v{number}.0, or the newest one with stable-{number}")
            } else {
                "write a version such as v1.34.3, or a label such as stable-1.34".into()
            })
        })
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

serde_as_text!(KubernetesVersion);

/// Where builds are published. A version and its images always come from the same channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Release,
    Ci,
}

/// `stable` or `latest`, with an optional `-MAJOR` or `-MAJOR.MINOR`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label(String);

impl Label {
    /// `stable-1.MINOR`, or else `latest-1.MINOR`.
    pub fn of_minor(minor: u64, is_stable: bool) -> Self {
        Self(format!("{}-1.{minor}", if is_stable { "stable" } else { "latest" }))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The same kind of label, for one minor only.
    pub fn within(&self, minor: u64) -> Self {
        Self(format!("{}-1.{minor}", self.0.split('-').next().unwrap_or_default()))
    }

    /// Whether the label can stand for `version`: `stable-1.33` cannot for v1.34.0.
    pub fn admits(&self, version: &KubernetesVersion) -> bool {
        let wanted = self.0.split(['-', '.']).skip(1);
        wanted.zip([version.0.major, version.0.minor]).all(|(wanted, number)| wanted.parse() == Ok(number))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    Exact(KubernetesVersion),
    Label(Label),
}

impl Wanted {
    pub fn admits(&self, version: &KubernetesVersion) -> bool {
        match self {
            Self::Exact(exact) => exact == version,
            Self::Label(label) => label.admits(version),
        }
    }
}

/// A version as the operator asks for it: `[release/|ci/]` and then a version or a label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VersionRequest {
    pub channel: Channel,
    pub wanted: Wanted,
}

impl Default for VersionRequest {
    fn default() -> Self {
        Self { channel: Channel::Release, wanted: Wanted::Label(Label("stable-1".into())) }
    }
}

impl From<KubernetesVersion> for VersionRequest {
    fn from(version: KubernetesVersion) -> Self {
        Self { channel: Channel::Release, wanted: Wanted::Exact(version) }
    }
}

impl FromStr for VersionRequest {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let (channel, rest) = match text.strip_prefix("ci/") {
            Some(rest) => (Channel::Ci, rest),
            None => (Channel::Release, text.strip_prefix("release/").unwrap_or(text)),
        };
        let (word, series) = rest.split_once('-').unwrap_or((rest, "1"));
        let wanted = if matches!(word, "stable" | "latest") && (is_numbers(series, 1) || is_numbers(series, 2)) {
            Wanted::Label(Label(rest.into()))
        } else {
            Wanted::Exact(rest.parse()?)
        };
        Ok(Self { channel, wanted })
    }
}

impl fmt::Display for VersionRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.channel == Channel::Ci {
            f.write_str("ci/")?;
        }
        match &self.wanted {
            Wanted::Exact(version) => version.fmt(f),
            Wanted::Label(label) => f.write_str(label.as_str()),
        }
    }
}

serde_as_text!(VersionRequest);

fn is_numbers(text: &str, count: usize) -> bool {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.split('.').count() == count && text.split('.').all(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_normalised() {
        let cases = [
            ("1.34.3", "v1.34.3"),
            ("release/stable-1.33", "stable-1.33"),
            ("ci/latest", "ci/latest"),
            ("ci/v1.35.0-alpha.1.20+abc", "ci/v1.35.0-alpha.1.20+abc"),
        ];
        for (given, written) in cases {
            assert_eq!(given.parse::<VersionRequest>().unwrap().to_string(), written);
        }
        for text in ["", "1.34", "stable-", "stable-1.34.3", "stable-../x", "nightly", "ci/"] {
            assert!(text.parse::<VersionRequest>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_label_admits_only_its_own_series() {
        let admits = |label: &str| Label(label.into()).admits(&KubernetesVersion::new(34, 3));
        assert_eq!(["stable", "latest-1", "stable-1.34"].map(admits), [true; 3]);
        assert_eq!(["stable-1.33", "stable-1.3", "stable-2"].map(admits), [false; 3]);
    }
}
