//! The name of an image, completed as container runtimes complete it.

use std::fmt;
use std::str::FromStr;

use super::Digest;
use crate::fault::Fault;

pub const DOCKER_HUB: &str = "docker.io";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// `HOST[:PORT]`
    pub registry: String,
    pub path: String,
    pub target: Target,
}

/// A runtime drops the tag of a name that also has a digest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Tag(String),
    Digest(Digest),
}

impl Reference {
    /// The last part of the path, such as `pause`.
    pub fn base_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn digest(&self) -> Option<&Digest> {
        match &self.target {
            Target::Digest(digest) => Some(digest),
            Target::Tag(_) => None,
        }
    }
}

impl FromStr for Reference {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let (named, digest) = text.split_once('@').map_or((text, None), |(named, digest)| (named, Some(digest)));
        let (name, tag) = named.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((named, "latest"));
        let (registry, path) = match name.split_once('/') {
            Some(("index.docker.io", path)) => (DOCKER_HUB, path),
            Some((host, path)) if host.contains(['.', ':']) || host == "localhost" => (host, path),
            _ => (DOCKER_HUB, name),
        };
        let is_word = |word: &str, signs: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric() || "_[".contains(c))
                && word.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
        };
        let is_path = path.split('/').all(|part| is_word(part, "-_.")) && path == path.to_lowercase();
        if !(is_word(registry, "-.:[]") && is_path && is_word(tag, "-_.")) {
            let help = "write it like registry.example/team/app:1.0, with the path in lower case";
            return Err(Fault::new(format!("{text:?} is not the name of an image")).help(help));
        }
        let library = if registry == DOCKER_HUB && !path.contains('/') { "library/" } else { "" };
        let target = digest.map_or_else(|| Ok(Target::Tag(tag.into())), |digest| digest.parse().map(Target::Digest))?;
        Ok(Self { registry: registry.into(), path: format!("{library}{path}"), target })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.digest().is_some() { '@' } else { ':' };
        write!(f, "{}/{}{mark}{}", self.registry, self.path, self.target)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tag(tag) => f.write_str(tag),
            Self::Digest(digest) => digest.fmt(f),
        }
    }
}

serde_as_text!(Reference);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_completed_as_containerd_stores_them() {
        let digest = Digest::of(b"");
        let cases = [
            ("busybox", "docker.io/library/busybox:latest"),
            ("index.docker.io/busybox:1", "docker.io/library/busybox:1"),
            ("calico/node:v3", "docker.io/calico/node:v3"),
            ("localhost/app", "localhost/app:latest"),
            ("mirror:5000/a/b", "mirror:5000/a/b:latest"),
            ("[fd00::1]:5000/app:V1_x", "[fd00::1]:5000/app:V1_x"),
            (&format!("quay.io/app:1@{digest}"), &format!("quay.io/app@{digest}")),
        ];
        for (given, complete) in cases {
            assert_eq!(given.parse::<Reference>().unwrap().to_string(), complete);
        }
        for text in ["", "App", "a b", "app:", "https://quay.io/app", "quay.io/../app", "app@sha256:12", "-app"] {
            assert!(text.parse::<Reference>().is_err(), "{text}");
        }
    }
}
