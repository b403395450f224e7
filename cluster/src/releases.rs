//! The supported minors of Kubernetes, and all that varies between them.

use crate::fault::Fault;
use crate::version::{Channel, KubernetesVersion, Label, Wanted};

/// The defaults of one minor, as its kubeadm has them.
#[derive(Debug, PartialEq, Eq)]
pub struct Minor {
    /// The release to use when a label cannot be looked up.
    pub fallback: KubernetesVersion,
    pub etcd: &'static str,
    pub coredns: &'static str,
    pub pause: &'static str,
    /// The runtime's socket is in a file on the node, and not in an annotation of its Node.
    pub keeps_socket_on_node: bool,
    pub kubelet_takes_sandbox_image: bool,
    pub has_flex_volumes: bool,
}

const fn minor(minor: u64, patch: u64, etcd: &'static str, coredns: &'static str, pause: &'static str) -> Minor {
    Minor {
        fallback: KubernetesVersion::new(minor, patch),
        etcd,
        coredns,
        pause,
        keeps_socket_on_node: minor >= 34,
        kubelet_takes_sandbox_image: minor <= 34,
        has_flex_volumes: minor <= 35,
    }
}

static MINORS: [Minor; 5] = [
    minor(33, 4, "3.5.21-0", "v1.12.0", "3.10"),
    minor(34, 3, "3.6.5-0", "v1.12.1", "3.10.1"),
    minor(35, 0, "3.6.6-0", "v1.13.1", "3.10.1"),
    minor(36, 2, "3.6.8-0", "v1.14.2", "3.10.2"),
    minor(37, 2, "3.7.0-0", "v1.14.7", "3.10.2"),
];

pub fn of(version: &KubernetesVersion) -> Result<&'static Minor, Fault> {
    let found = MINORS.iter().find(|minor| version.0.major == 1 && minor.fallback.minor() == version.minor());
    found.ok_or_else(|| Fault::new(format!("Kubernetes {version} is not supported")).help(supported()))
}

pub fn oldest() -> &'static Minor {
    &MINORS[0]
}

pub fn newest() -> &'static Minor {
    &MINORS[MINORS.len() - 1]
}

pub(crate) fn before(minor: &Minor) -> Option<&'static Minor> {
    MINORS.iter().find(|before| before.fallback.minor() + 1 == minor.fallback.minor())
}

/// Whether this is the default etcd of some minor.
pub(crate) fn has_etcd(tag: &str) -> bool {
    MINORS.iter().any(|minor| minor.etcd == tag)
}

/// Whether the kubeadm of this version leaves the API server's client certificate for nodes out of every group.
pub(crate) fn has_plain_kubelet_client(wanted: &Wanted) -> bool {
    let version = match wanted {
        Wanted::Exact(version) => Some(version),
        Wanted::Label(label) => fallback(label).ok(),
    };
    version.is_some_and(|version| {
        let first_patch =
            [(33, 12), (34, 8), (35, 5), (36, 1)].into_iter().find(|(minor, _)| *minor == version.minor());
        first_patch.is_none_or(|(_, patch)| version.0.patch >= patch)
    })
}

/// The newest built-in version for which `label` can stand.
pub fn fallback(label: &Label) -> Result<&'static KubernetesVersion, Fault> {
    let found = MINORS.iter().map(|minor| &minor.fallback).rfind(|version| label.admits(version));
    found.ok_or_else(|| Fault::new(format!("{} is not supported", label.as_str())).help(supported()))
}

fn supported() -> String {
    format!("this nodectl supports 1.{} to 1.{}", oldest().fallback.minor(), newest().fallback.minor())
}

/// A supported version, and where it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    pub version: KubernetesVersion,
    pub channel: Channel,
    pub minor: &'static Minor,
}

impl Release {
    pub fn new(version: KubernetesVersion, channel: Channel) -> Result<Self, Fault> {
        Ok(Self { minor: of(&version)?, version, channel })
    }

    /// Whether it is its minor's built-in version or an earlier patch, all of which have been published.
    pub fn is_known(&self) -> bool {
        let is_plain = self.channel == Channel::Release && self.version.0.pre.is_empty();
        is_plain && self.version.0.build.is_empty() && self.version <= self.minor.fallback
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::version::VersionRequest;

    #[test]
    fn only_the_patches_up_to_the_built_in_one_are_known() {
        let is_known = |text: &str| Release::new(text.parse().unwrap(), Channel::Release).unwrap().is_known();
        assert_eq!(["v1.34.0", "v1.34.3"].map(is_known), [true; 2]);
        assert_eq!(["v1.34.4", "v1.34.99", "v1.34.1-rc.9", "v1.34.1+vendor"].map(is_known), [false; 4]);
    }

    #[test]
    fn a_label_falls_back_only_within_its_minor() {
        let fall_back = |text: &str| match text.parse::<VersionRequest>().unwrap().wanted {
            Wanted::Label(label) => fallback(&label).ok().map(KubernetesVersion::minor),
            Wanted::Exact(_) => None,
        };
        assert_eq!(["stable-1.33", "latest", "stable-1.32"].map(fall_back), [Some(33), Some(37), None]);
    }
}
