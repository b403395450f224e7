//! What runs in a cluster, and in which version.

use std::collections::BTreeMap;
use std::fmt;

use crate::images;
use crate::manifests::Component;
use crate::version::KubernetesVersion;

/// A version that was found in the cluster, spelt as it was found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Installed {
    /// First, so that versions sort by number.
    version: Option<KubernetesVersion>,
    text: String,
}

impl Installed {
    /// As a program reports it.
    pub fn reported(text: &str) -> Self {
        let text = if text.is_empty() { "unknown" } else { text };
        Self { version: text.replace('_', "+").parse().ok().as_ref().map(upstream), text: text.into() }
    }

    pub fn of_image(reference: &str) -> Self {
        Self::reported(images::tag_of(reference).unwrap_or_default())
    }

    /// Without what a vendor or a build has appended. None for a tag such as `patched`.
    pub fn version(&self) -> Option<&KubernetesVersion> {
        self.version.as_ref()
    }

    pub fn numbers(&self) -> Option<(u64, u64, u64)> {
        self.version().map(|KubernetesVersion(version)| (version.major, version.minor, version.patch))
    }

    pub fn is(&self, version: &KubernetesVersion) -> bool {
        self.version() == Some(&upstream(version))
    }
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn upstream(KubernetesVersion(version): &KubernetesVersion) -> KubernetesVersion {
    let is_preview = ["alpha.", "beta.", "rc."].iter().any(|stage| version.pre.starts_with(stage));
    let pre = if is_preview { version.pre.clone() } else { semver::Prerelease::EMPTY };
    KubernetesVersion(semver::Version { pre, build: semver::BuildMetadata::EMPTY, ..version.clone() })
}

#[derive(Clone, Debug)]
pub struct Inventory {
    /// What the cluster's stored configuration names, which is where `upgrade node` leads.
    pub configured: Installed,
    /// By the name of their node.
    pub control_planes: BTreeMap<String, ControlPlane>,
    /// The nodes whose kubelet or agent has each version.
    pub agents: BTreeMap<Installed, Vec<String>>,
    /// An add-on that the configuration disables is not nodectl's, even if one of its name runs.
    pub kube_proxy: Option<Installed>,
    pub coredns: Option<Installed>,
    pub corefile: Option<String>,
    /// By endpoint.
    pub external_etcd: BTreeMap<String, Installed>,
}

#[derive(Clone, Debug, Default)]
pub struct ControlPlane {
    pub is_ready: bool,
    pub components: BTreeMap<Component, Installed>,
}

impl ControlPlane {
    /// Its components that are versioned with Kubernetes.
    pub fn kubernetes(&self) -> impl Iterator<Item = &Installed> {
        self.components.iter().filter(|(component, _)| **component != Component::Etcd).map(|(_, installed)| installed)
    }
}

impl Inventory {
    /// The oldest and the newest version among the control planes.
    pub fn span(&self) -> Option<(&KubernetesVersion, &KubernetesVersion)> {
        let found = || self.control_planes.values().flat_map(ControlPlane::kubernetes).filter_map(Installed::version);
        found().min().zip(found().max()).or(self.configured.version().map(|version| (version, version)))
    }

    /// The control planes with a component that is known to be of another version.
    pub fn control_planes_not_at(&self, version: &KubernetesVersion) -> Vec<&str> {
        let differs = |installed: &Installed| installed.version().is_some() && !installed.is(version);
        let lagging = self.control_planes.iter().filter(|(_, plane)| plane.kubernetes().any(differs));
        lagging.map(|(name, _)| name.as_str()).collect()
    }

    pub fn nodes_not_at(&self, version: &KubernetesVersion) -> Vec<&str> {
        self.nodes_where(|found| *found != upstream(version))
    }

    /// Those of [`Self::nodes_not_at`] that run a stock kubelet, which nodectl does not replace.
    pub fn kubelets_not_at(&self, version: &KubernetesVersion) -> Vec<&str> {
        let is_behind = |agent: &Installed| agent.version().is_some() && !agent.is(version);
        let groups = self.agents.iter().filter(|(agent, _)| is_behind(agent) && !agent.text.contains("+nodectl"));
        groups.flat_map(|(_, names)| names).map(String::as_str).collect()
    }

    /// The nodes whose agent's version is known, and of which `holds` is true.
    pub fn nodes_where(&self, holds: impl Fn(&KubernetesVersion) -> bool) -> Vec<&str> {
        let groups = self.agents.iter().filter(|(installed, _)| installed.version().is_some_and(&holds));
        groups.flat_map(|(_, names)| names).map(String::as_str).collect()
    }

    /// Each etcd member's version, by its node or endpoint.
    pub fn etcd_members(&self) -> impl Iterator<Item = (&String, &Installed)> {
        let planes = self.control_planes.iter();
        planes
            .filter_map(|(name, plane)| Some((name, plane.components.get(&Component::Etcd)?)))
            .chain(&self.external_etcd)
    }
}

/// A list of names that stays short however large the cluster is.
pub fn some_of(names: &[impl AsRef<str>], at_most: usize) -> String {
    let shown: Vec<_> = names.iter().take(at_most).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

#[cfg(test)]
impl Inventory {
    /// Control planes `cp1` and so on, and workers `w1` and so on, at these versions. The first is the configured one.
    pub(super) fn example(control_planes: &[&str], workers: &[&str]) -> Self {
        let plane = |version: &str| {
            let version_of = |component| if component == Component::Etcd { "3.5.21-0" } else { version };
            let components = Component::ALL.map(|component| (component, Installed::reported(version_of(component))));
            ControlPlane { is_ready: true, components: components.into() }
        };
        let named = |prefix, versions: &[&str]| -> Vec<_> {
            versions
                .iter()
                .zip(1..)
                .map(|(version, number)| (format!("{prefix}{number}"), version.to_string()))
                .collect()
        };
        let mut agents: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, version) in [named("cp", control_planes), named("w", workers)].concat() {
            agents.entry(Installed::reported(&format!("{version}+nodectl"))).or_default().push(name);
        }
        Self {
            configured: Installed::reported(control_planes[0]),
            control_planes: named("cp", control_planes).into_iter().map(|(name, at)| (name, plane(&at))).collect(),
            agents,
            kube_proxy: control_planes.iter().map(|version| Installed::reported(version)).min(),
            coredns: Some(Installed::reported("v1.12.0")),
            corefile: None,
            external_etcd: BTreeMap::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_vendor_appends_does_not_change_a_version() {
        let is_it = |image: &str| Installed::of_image(image).is(&KubernetesVersion::new(34, 3));
        assert!(["r:5000/a:v1.34.3", "a:v1.34.3-eks-1", "a:v1.34.3_abc", "a:1.34.3@sha256:00"].into_iter().all(is_it));
        assert!(!["a:v1.34.3-rc.1", "a:v1.34.30", "a:patched", "r:5000/a", "a@sha256:00"].into_iter().any(is_it));
        assert_eq!(Installed::of_image("r:5000/a@sha256:00").to_string(), "unknown");
    }

    #[test]
    fn a_long_list_is_cut() {
        assert_eq!((some_of(&["a", "b"], 2), some_of(&["a", "b", "c"], 2)), ("a, b".into(), "a, b and 1 more".into()));
    }
}
