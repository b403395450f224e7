//! The images that a cluster runs.

use crate::config::{ClusterConfiguration, LocalEtcd};
use crate::releases::Release;
use crate::version::Channel;

pub const DEFAULT_REPOSITORY: &str = "registry.k8s.io";
const CI_REPOSITORY: &str = "gcr.io/k8s-staging-ci-images";
/// Kubernetes' programs that only control planes run.
pub const CONTROL_PLANE: [&str; 3] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"];

#[derive(Clone, Copy)]
pub struct Images<'a> {
    pub cluster: &'a ClusterConfiguration,
    pub release: &'a Release,
}

/// A reference to an image that has its own versions, apart from those of Kubernetes.
pub struct Image {
    pub reference: String,
    pub version: (u64, u64, u64),
}

impl Images<'_> {
    /// The image of one of Kubernetes' own programs, such as `kube-proxy`.
    pub fn kubernetes(&self, program: &str) -> String {
        let repository = match (self.release.channel, self.repository(None)) {
            (Channel::Ci, DEFAULT_REPOSITORY) => CI_REPOSITORY,
            (_, repository) => repository,
        };
        format!("{repository}/{program}:{}", self.release.version.image_tag())
    }

    pub fn etcd(&self, etcd: &LocalEtcd) -> Image {
        let name = format!("{}/etcd", self.repository(etcd.image_repository.as_deref()));
        Image::new(&name, etcd.image_tag.as_deref(), self.release.minor.etcd)
    }

    pub fn coredns(&self) -> Image {
        let dns = &self.cluster.dns;
        let name = match self.repository(dns.image_repository.as_deref()) {
            DEFAULT_REPOSITORY => format!("{DEFAULT_REPOSITORY}/coredns/coredns"),
            repository => format!("{repository}/coredns"),
        };
        Image::new(&name, dns.image_tag.as_deref(), self.release.minor.coredns)
    }

    pub fn pause(&self) -> String {
        format!("{}/pause:{}", self.repository(None), self.release.minor.pause)
    }

    /// All that a control plane needs, with `sandbox` as the image that holds each pod's namespaces.
    pub fn all(&self, sandbox: String) -> Vec<String> {
        let etcd = self.cluster.etcd.local().map(|etcd| self.etcd(etcd).reference);
        let programs = CONTROL_PLANE.map(|program| self.kubernetes(program));
        programs.into_iter().chain(self.addons()).chain([sandbox]).chain(etcd).collect()
    }

    /// Those that any node may have to run.
    pub fn addons(&self) -> impl Iterator<Item = String> {
        let proxy = (!self.cluster.proxy.disabled).then(|| self.kubernetes("kube-proxy"));
        proxy.into_iter().chain((!self.cluster.dns.disabled).then(|| self.coredns().reference))
    }

    fn repository<'a>(&'a self, own: Option<&'a str>) -> &'a str {
        own.unwrap_or(&self.cluster.image_repository).trim_end_matches('/')
    }
}

impl Image {
    /// A tag that is no version, such as `patched`, is taken for a build of the default.
    fn new(name: &str, tag: Option<&str>, default: &str) -> Self {
        let version = tag.and_then(version_of).or(version_of(default)).unwrap_or_default();
        Self { reference: format!("{name}:{}", tag.unwrap_or(default)), version }
    }
}

/// The tag in a reference, which may have a registry's port before it and a digest after.
pub fn tag_of(reference: &str) -> Option<&str> {
    Some(reference.split('@').next()?.rsplit('/').next()?.split_once(':')?.1)
}

/// The three numbers that a tag begins with.
pub fn version_of(tag: &str) -> Option<(u64, u64, u64)> {
    let mut numbers = tag.trim_start_matches('v').split(['.', '-', '_', '@']).map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??, numbers.next()??))
}

pub(crate) fn is_repository(text: &str) -> bool {
    !text.contains("//") && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:[]".contains(c))
}

/// A tag may be followed by a digest.
pub(crate) fn is_tag(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@:".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ci_build_takes_only_the_kubernetes_images_from_the_ci_registry() {
        let release = Release::new("v1.35.0-alpha.1.2+abc".parse().unwrap(), Channel::Ci).unwrap();
        let mut cluster = ClusterConfiguration::default();
        let images = Images { cluster: &cluster, release: &release };
        assert_eq!(images.kubernetes("kube-proxy"), "gcr.io/k8s-staging-ci-images/kube-proxy:v1.35.0-alpha.1.2_abc");
        assert_eq!(images.coredns().reference, "registry.k8s.io/coredns/coredns:v1.13.1");

        cluster.image_repository = "mirror.example/k8s".into();
        let images = Images { cluster: &cluster, release: &release };
        assert!(images.all(images.pause()).iter().all(|image| image.starts_with("mirror.example/k8s/")));
        assert_eq!(images.coredns().reference, "mirror.example/k8s/coredns:v1.13.1");
    }
}
