//! What stands in the way of an upgrade. `upgrade apply` refuses by this list, and `upgrade plan` tells of it.

use super::{Installed, Inventory, Target, some_of};
use crate::addons::corefile;
use crate::fault::{Fault, Faults};
use crate::version::KubernetesVersion;

/// How many minors a node's agent may be behind the control plane.
const AGENT_LAG: u64 = 3;
const NAMES_SHOWN: usize = 10;

/// What the operator has accepted.
#[derive(Clone, Debug, Default)]
pub struct Consent {
    pub force: bool,
    pub experimental: bool,
    pub release_candidates: bool,
}

impl Consent {
    pub fn admits(&self, KubernetesVersion(version): &KubernetesVersion) -> bool {
        version.pre.is_empty() || self.experimental || self.release_candidates && version.pre.starts_with("rc")
    }
}

#[derive(Clone, Debug)]
pub struct Obstacle {
    /// The preflight check that can be ignored to pass it, if there is one.
    pub check: Option<&'static str>,
    pub fault: Fault,
}

impl Inventory {
    pub fn obstacles(&self, target: &Target, consent: &Consent) -> Vec<Obstacle> {
        let (version, minor) = (&target.release.version, target.release.version.minor());
        let forceable = [self.lagging_agents(minor), self.leading_agents(minor), preview(target, consent)];
        let of_skew = [self.jump(target)].into_iter().chain(forceable.into_iter().filter(|_| !consent.force));
        let of_skew = of_skew.flatten().map(|fault| fault.about(format!("cannot go to {version}")));
        let checked = [
            ("ControlPlaneNodesReady", Vec::from_iter(self.unready())),
            ("CoreDNSMigration", self.unfit_corefile(target)),
        ];
        let checked = checked
            .into_iter()
            .flat_map(|(name, faults)| faults.into_iter().map(move |fault| Obstacle { check: Some(name), fault }));
        of_skew.map(|fault| Obstacle { check: None, fault }).chain(checked).collect()
    }

    /// The nodes that would be too far behind a control plane of this minor.
    pub(super) fn lagging_agents(&self, minor: u64) -> Option<Fault> {
        let nodes = self.nodes_where(|version| version.minor() + AGENT_LAG < minor);
        (!nodes.is_empty()).then(|| {
            let names = some_of(&nodes, NAMES_SHOWN);
            Fault::new(format!("these nodes would be more than {AGENT_LAG} minors behind: {names}"))
                .help(format!("bring them to 1.{} or later first, or pass --force", minor - AGENT_LAG))
        })
    }

    /// Only a step back can leave nodes ahead. One that was ahead before is no reason to stay behind it.
    fn leading_agents(&self, minor: u64) -> Option<Fault> {
        let is_step_back = self.span().is_some_and(|(_, newest)| newest.minor() > minor);
        let nodes = self.nodes_where(|version| is_step_back && version.minor() > minor);
        (!nodes.is_empty()).then(|| {
            Fault::new(format!("these nodes would be newer than the control plane: {}", some_of(&nodes, NAMES_SHOWN)))
                .help("pass --force, and run `nodectl upgrade node` on each of them afterwards")
        })
    }

    fn jump(&self, target: &Target) -> Option<Fault> {
        let (oldest, newest) = self.span()?;
        let far =
            [oldest, newest].into_iter().find(|from| from.minor().abs_diff(target.release.version.minor()) > 1)?;
        let is_there = |installed: &Installed| installed.is(far);
        let planes = self.control_planes.iter().filter(|(_, plane)| plane.kubernetes().any(is_there));
        let names: Vec<_> = planes.map(|(name, _)| name).collect();
        let place = if names.is_empty() { String::new() } else { format!(" on {}", some_of(&names, NAMES_SHOWN)) };
        let fault = Fault::new(format!("the control plane{place} is at {far}, and moves one minor at a time"));
        Some(fault.help(format!("`nodectl upgrade plan {}` lists the steps", target.release.version)))
    }

    fn unready(&self) -> Option<Fault> {
        let names: Vec<_> =
            self.control_planes.iter().filter(|(_, plane)| !plane.is_ready).map(|(name, _)| name).collect();
        let fault = Fault::new(format!("these control planes are not Ready: {}", some_of(&names, NAMES_SHOWN)));
        (!names.is_empty()).then(|| fault.help("bring them back, or delete the Node of one that is gone for good"))
    }

    fn unfit_corefile(&self, target: &Target) -> Vec<Fault> {
        self.migrated_corefile(target).and_then(Result::err).map(|faults| faults.0).unwrap_or_default()
    }

    /// The Corefile as the target's CoreDNS needs it. While CoreDNS keeps its version, nobody looks into it.
    pub fn migrated_corefile(&self, target: &Target) -> Option<Result<corefile::Migrated, Faults>> {
        let (text, installed) = self.corefile.as_ref().zip(self.coredns.as_ref())?;
        let wanted = target.images().coredns().version;
        let from = installed.numbers().filter(|&from| from != wanted)?;
        Some(corefile::migrate(text, from, wanted))
    }
}

fn preview(target: &Target, consent: &Consent) -> Option<Fault> {
    let flag = target.preview_flag().filter(|_| !consent.admits(&target.release.version))?;
    Some(Fault::new("it is a pre-release").help(format!("pass {flag}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skew_is_judged_by_every_node() {
        let none = Consent::default();
        let force = Consent { force: true, ..Consent::default() };
        let candidates = Consent { release_candidates: true, ..Consent::default() };
        let cases: [(&[&str], &[&str], _, _, _); 12] = [
            (&["v1.33.4"], &["v1.31.0"], "v1.34.3", &none, ""),
            (&["v1.32.9"], &[], "v1.33.4", &none, ""),
            (&["v1.34.3"], &["v1.35.0"], "v1.34.4", &none, ""),
            (&["v1.33.4"], &[], "v1.35.0", &force, "one minor at a time"),
            (&["v1.34.3", "v1.33.4"], &[], "v1.35.0", &force, "on cp2 is at v1.33.4"),
            (&["v1.35.0"], &[], "v1.33.4", &force, "is at v1.35.0"),
            (&["v1.33.4"], &["v1.33.4", "v1.30.2"], "v1.34.3", &none, "3 minors behind: w2"),
            (&["v1.33.4"], &["v1.30.2"], "v1.34.3", &force, ""),
            (&["v1.34.3"], &["v1.33.4"], "v1.33.4", &none, "newer than the control plane: cp1"),
            (&["v1.34.3"], &[], "v1.35.0-rc.1", &none, "--allow-release-candidate-upgrades"),
            (&["v1.34.3"], &[], "v1.35.0-rc.1", &candidates, ""),
            (&["v1.34.3"], &[], "v1.35.0-beta.0", &candidates, "--allow-experimental-upgrades"),
        ];
        for (planes, workers, target, consent, expected) in cases {
            let obstacles = Inventory::example(planes, workers).obstacles(&Target::example(target), consent);
            let said: Vec<_> = obstacles.iter().map(|obstacle| obstacle.fault.to_string()).collect();
            assert_eq!(said.len(), usize::from(!expected.is_empty()), "{planes:?} to {target}: {said:?}");
            assert!(said.iter().all(|text| text.contains(expected)), "{planes:?} to {target}: {said:?}");
        }
    }
}
