//! What `upgrade plan` has to say of one target: the steps to it, and what the first would change.

use super::{EtcdCourse, Installed, Inventory, Target};
use crate::fault::Fault;
use crate::images::tag_of;
use crate::manifests::Component;
use crate::releases;
use crate::version::KubernetesVersion;

/// One component on one node, or an add-on.
#[derive(Clone, Debug)]
pub struct Change<'a> {
    /// As kubeadm names it.
    pub name: &'static str,
    pub node: Option<&'a str>,
    pub current: &'a Installed,
    pub new: String,
}

/// An upgrade that was begun, and has not reached all of the control plane.
#[derive(Debug, PartialEq, Eq)]
pub struct Unfinished<'a> {
    pub version: &'a KubernetesVersion,
    /// Where `upgrade apply` must run again, unless it got far enough for the others to follow.
    pub applies_on: Option<&'a str>,
    /// Where `upgrade node` must then run.
    pub followers: Vec<&'a str>,
}

/// One step on the way to a target.
#[derive(Debug)]
pub struct Stage {
    pub minor: u64,
    /// None for a minor that this nodectl does not support.
    pub version: Option<KubernetesVersion>,
    /// The nodes that must be upgraded before it.
    pub held_back: Option<Fault>,
}

/// What an upgrade would make of each component.
#[derive(Debug)]
pub struct Outlook<'a> {
    pub changes: Vec<Change<'a>>,
    pub warnings: Vec<Fault>,
}

impl Inventory {
    pub fn unfinished(&self) -> Option<Unfinished<'_>> {
        let (oldest, newest) = self.span()?;
        // A step back is under way once a control plane has stored it, which it does only when it has taken it.
        let is_ahead_whole =
            |name: &str| self.agents.iter().any(|(at, on)| at.is(newest) && on.iter().any(|on| on == name));
        let ahead = self.control_planes_not_at(oldest);
        let is_step_back = self.configured.is(oldest) && !ahead.is_empty() && ahead.len() < self.control_planes.len();
        let version = if is_step_back && ahead.iter().copied().all(is_ahead_whole) { oldest } else { newest };

        let mut followers = self.control_planes_not_at(version);
        let proxy_lags = self.kube_proxy.as_ref().is_some_and(|proxy| proxy.version().is_some() && !proxy.is(version));
        let begun = self.control_planes.iter().find(|(_, plane)| plane.kubernetes().any(|found| found.is(version)));
        let needs_apply = !self.configured.is(version) || followers.is_empty() && proxy_lags;
        let applies_on = begun.filter(|_| needs_apply).map(|(name, _)| name.as_str());
        followers.retain(|name| Some(*name) != applies_on);
        (applies_on.is_some() || !followers.is_empty()).then_some(Unfinished { version, applies_on, followers })
    }

    /// A minor on the way is taken at the version that is built in, or at which an unfinished upgrade aims.
    pub fn route(&self, goal: &KubernetesVersion) -> Vec<Stage> {
        let to = goal.minor();
        let (oldest, newest) = self.span().map_or((to, to), |(oldest, newest)| (oldest.minor(), newest.minor()));
        let between: Vec<_> = if to > oldest { (oldest + 1..to).collect() } else { (to + 1..newest).rev().collect() };
        let begun = self.unfinished().map(|unfinished| unfinished.version);
        let version_in = |minor| {
            let built_in = releases::of(&KubernetesVersion::new(minor, 0)).ok()?;
            Some(begun.filter(|begun| begun.minor() == minor).unwrap_or(&built_in.fallback).clone())
        };
        let stops = between.into_iter().map(|minor| (minor, version_in(minor))).chain([(to, Some(goal.clone()))]);
        let stage = |(minor, version)| Stage { minor, version, held_back: self.lagging_agents(minor) };
        stops.map(stage).collect()
    }

    /// Every component on every node, with what it has now. With no target, each keeps that.
    pub fn outlook(&self, target: Option<&Target>) -> Outlook<'_> {
        let mut outlook = Outlook { changes: Vec::new(), warnings: Vec::new() };
        let mut add = |name, node, current, new: Option<String>| {
            outlook.changes.push(Change { name, node, current, new: new.unwrap_or_else(|| current.to_string()) });
        };
        let kubernetes = target.map(|target| target.release.version.to_string());
        for (current, nodes) in &self.agents {
            nodes.iter().for_each(|node| add("kubelet", Some(node.as_str()), current, kubernetes.clone()));
        }
        for component in Component::ALL.into_iter().filter(|&component| component != Component::Etcd) {
            for (node, plane) in &self.control_planes {
                let found = plane.components.get(&component);
                found.into_iter().for_each(|current| add(component.name(), Some(node), current, kubernetes.clone()));
            }
        }
        if let Some(current) = &self.kube_proxy {
            add("kube-proxy", None, current, kubernetes);
        }
        if let Some(current) = &self.coredns {
            let image = target.map(|target| target.images().coredns());
            add("CoreDNS", None, current, image.and_then(|image| tag_of(&image.reference).map(String::from)));
        }
        for (node, current) in self.etcd_members() {
            let new = target.and_then(|target| match self.etcd_course(current, target) {
                EtcdCourse::Follows => {
                    tag_of(&target.images().etcd(target.cluster.etcd.local()?).reference).map(String::from)
                }
                EtcdCourse::Stays => None,
                EtcdCourse::IsHeld(why) => {
                    outlook.warnings.push(why);
                    None
                }
            });
            add("etcd", Some(node), current, new);
        }
        outlook.warnings.dedup();
        outlook
    }

    /// Whether `upgrade apply` has anything to bring to a new version. The nodes' agents are for `upgrade node`.
    pub fn has_work_for(&self, target: &Target) -> bool {
        let differs = |change: &Change| {
            change.current.to_string() != change.new && !change.new.parse().is_ok_and(|new| change.current.is(&new))
        };
        let is_stored = self.configured.is(&target.release.version);
        !is_stored || self.outlook(Some(target)).changes.iter().filter(|change| change.name != "kubelet").any(differs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(inventory: &Inventory, goal: &str) -> Vec<String> {
        let shown = |stage: Stage| {
            let version = stage.version.map_or(format!("1.{}", stage.minor), |version| version.to_string());
            format!("{version}{}", if stage.held_back.is_some() { " held" } else { "" })
        };
        inventory.route(&goal.parse().unwrap()).into_iter().map(shown).collect()
    }

    #[test]
    fn a_far_target_is_reached_a_minor_at_a_time() {
        let inventory = Inventory::example(&["v1.33.4"], &["v1.32.1"]);
        assert_eq!(steps(&inventory, "v1.33.9"), ["v1.33.9"]);
        assert_eq!(steps(&inventory, "v1.36.7"), ["v1.34.3", "v1.35.0", "v1.36.7 held"]);
        assert_eq!(steps(&Inventory::example(&["v1.34.9", "v1.33.4"], &[]), "v1.35.1"), ["v1.34.9", "v1.35.1"]);
        assert_eq!(steps(&Inventory::example(&["v1.31.2"], &[]), "v1.34.1"), ["1.32", "v1.33.4", "v1.34.1"]);
        assert_eq!(steps(&Inventory::example(&["v1.35.2"], &[]), "v1.33.1"), ["v1.34.3", "v1.33.1"]);
    }

    #[test]
    fn an_unfinished_upgrade_says_what_is_left_to_run() {
        let left = |inventory: &Inventory| {
            let left = inventory.unfinished()?;
            Some(format!("{} {} {}", left.version, left.applies_on.unwrap_or("-"), left.followers.join(",")))
        };
        let mut inventory = Inventory::example(&["v1.33.4"; 2], &["v1.32.0"]);
        assert_eq!(left(&inventory), None);

        let new = Installed::reported("v1.34.3");
        inventory.control_planes.get_mut("cp2").unwrap().components.insert(Component::ApiServer, new.clone());
        assert_eq!(left(&inventory).unwrap(), "v1.34.3 cp2 cp1");
        assert_eq!(left(&Inventory::example(&["v1.34.3", "v1.33.4"], &[])).unwrap(), "v1.34.3 - cp2");
        assert_eq!(left(&Inventory::example(&["v1.33.4", "v1.34.3"], &[])).unwrap(), "v1.33.4 - cp2");

        let mut inventory = Inventory::example(&["v1.34.3"], &[]);
        inventory.kube_proxy = Some(Installed::reported("v1.33.4"));
        assert_eq!(left(&inventory).unwrap(), "v1.34.3 cp1 ");
    }

    #[test]
    fn the_current_version_is_never_the_target() {
        let inventory = Inventory::example(&["v1.33.4"], &[]);
        let outlook = inventory.outlook(Some(&Target::example("v1.34.3")));
        let rows: Vec<_> =
            outlook.changes.iter().map(|row| format!("{} {} {}", row.name, row.current, row.new)).collect();
        let expected = [
            "kubelet v1.33.4+nodectl v1.34.3",
            "kube-apiserver v1.33.4 v1.34.3",
            "kube-controller-manager v1.33.4 v1.34.3",
            "kube-scheduler v1.33.4 v1.34.3",
            "kube-proxy v1.33.4 v1.34.3",
            "CoreDNS v1.12.0 v1.12.1",
            "etcd 3.5.21-0 3.6.5-0",
        ];
        assert_eq!(rows, expected);
        assert!(inventory.has_work_for(&Target::example("v1.34.3")));
        assert!(!inventory.has_work_for(&Target::example("v1.33.4")));
    }
}
