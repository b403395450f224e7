//! Whether etcd can follow an upgrade. It never goes back, and leaves a minor only from a late enough patch.

use super::{Installed, Inventory, Target, some_of};
use crate::fault::Fault;

type Numbers = (u64, u64, u64);

/// For each minor: the oldest release from which the next minor can be reached, and the one that etcd advises.
const DEPARTURES: [(Numbers, &str); 2] = [((3, 5, 20), "3.5.26"), ((3, 6, 11), "3.6.11")];

/// What becomes of one local member.
#[derive(Debug, PartialEq, Eq)]
pub enum EtcdCourse {
    Follows,
    /// The operator wants it left alone, or it is ahead already.
    Stays,
    /// Following would put its data at risk.
    IsHeld(Fault),
}

impl Inventory {
    pub fn etcd_course(&self, own: &Installed, target: &Target) -> EtcdCourse {
        let Some(etcd) = target.cluster.etcd.local().filter(|_| target.upgrades_etcd) else { return EtcdCourse::Stays };
        let wanted = target.images().etcd(etcd).version;
        let Some(from) = own.numbers() else { return EtcdCourse::Follows };
        if wanted < from {
            return EtcdCourse::Stays;
        }
        if wanted.1 == from.1 {
            return EtcdCourse::Follows;
        }
        let oldest = self.etcd_members().filter_map(|(_, member)| member.numbers()).fold(from, Ord::min);
        let stays = format!("etcd stays at {own}, in place of going to {}.{}.{}", wanted.0, wanted.1, wanted.2);
        if wanted.1 > oldest.1 + 1 {
            let fault = Fault::new(format!("{stays}: it moves one minor at a time"));
            return EtcdCourse::IsHeld(fault.help(how_to_reach(&format!("{}.{}", oldest.0, oldest.1 + 1))));
        }
        match departure(oldest) {
            Some((safe, _)) if oldest < safe => {
                EtcdCourse::IsHeld(Fault::new(format!("{stays}: a member is too old to leave its minor")))
            }
            _ => EtcdCourse::Follows,
        }
    }

    /// The version to store in place of the target's, where no member gets there and no later run would take it there.
    pub fn etcd_left_behind(&self, target: &Target, is_bundled: bool) -> Option<&Installed> {
        let members = || self.etcd_members().map(|(_, member)| member);
        let is_left = |member| match self.etcd_course(member, target) {
            EtcdCourse::Follows => false,
            EtcdCourse::Stays => is_bundled,
            EtcdCourse::IsHeld(_) => true,
        };
        members().min().filter(|oldest| oldest.version().is_some() && members().all(is_left))
    }

    /// Warns of the members that are too old for their next minor.
    pub fn outdated_etcd(&self) -> Option<Fault> {
        let oldest = self.etcd_members().map(|(_, member)| member).filter(|member| member.version().is_some()).min()?;
        let ((major, minor, patch), advised) = departure(oldest.numbers()?)?;
        let is_outdated = |member: &Installed| member.numbers().is_some_and(|found| found < (major, minor, patch));
        let places: Vec<_> = self.etcd_members().filter(|(_, member)| is_outdated(member)).map(|(at, _)| at).collect();
        let fault = Fault::new(format!(
            "etcd {oldest} on {} is too old for etcd {major}.{}, which is safe only from {major}.{minor}.{patch} or later",
            some_of(&places, 7),
            minor + 1
        ));
        let help = match self.external_etcd.is_empty() {
            true => how_to_reach(advised),
            false => format!("upgrade it to {advised} or later first"),
        };
        (!places.is_empty()).then(|| fault.help(help))
    }
}

fn departure(from: Numbers) -> Option<(Numbers, &'static str)> {
    DEPARTURES.into_iter().find(|((major, minor, _), _)| (*major, *minor) == (from.0, from.1))
}

fn how_to_reach(version: &str) -> String {
    format!(
        "go through etcd {version} first: name its image's tag as etcd.local.imageTag in the ConfigMap \
         kube-system/kubeadm-config, or bring it in a bundle, and upgrade to the cluster's own version"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifests::Component;

    fn with_etcd(members: [&str; 2]) -> Inventory {
        let mut inventory = Inventory::example(&["v1.33.4"; 2], &[]);
        for (plane, version) in inventory.control_planes.values_mut().zip(members) {
            plane.components.insert(Component::Etcd, Installed::reported(version));
        }
        inventory
    }

    #[test]
    fn a_member_follows_only_where_that_is_safe_for_all() {
        let cases = [
            (["3.5.21-0", "3.5.21-0"], "v1.34.3", "Follows"),
            (["3.5.21-0", "3.6.5-0"], "v1.34.3", "Follows"),
            (["3.5.16-0", "3.5.16-0"], "v1.33.4", "Follows"),
            (["patched", "patched"], "v1.34.3", "Follows"),
            (["3.5.26-0", "3.5.26-0"], "v1.33.4", "Stays"),
            (["3.6.5-0", "3.6.5-0"], "v1.33.4", "Stays"),
            (["3.5.21-0", "3.5.19-0"], "v1.34.3", "too old"),
            (["3.6.8-0", "3.6.8-0"], "v1.37.2", "too old"),
            (["3.5.26-0", "3.5.26-0"], "v1.37.2", "one minor at a time"),
        ];
        for (members, target, expected) in cases {
            let course = with_etcd(members).etcd_course(&Installed::reported(members[0]), &Target::example(target));
            assert!(format!("{course:?}").contains(expected), "{members:?} to {target}: {course:?}");
        }
    }

    #[test]
    fn an_etcd_that_is_held_is_the_one_to_store() {
        let stored = |members, target, is_bundled| {
            with_etcd(members).etcd_left_behind(&Target::example(target), is_bundled).map(ToString::to_string)
        };
        assert_eq!(stored(["3.6.8-0"; 2], "v1.37.2", false).unwrap(), "3.6.8-0");
        assert_eq!(stored(["3.5.26-0"; 2], "v1.33.4", true).unwrap(), "3.5.26-0");
        assert_eq!(stored(["3.5.26-0"; 2], "v1.33.4", false), None);
        assert_eq!(stored(["3.6.5-0", "3.5.21-0"], "v1.34.3", true), None);
    }

    #[test]
    fn only_the_members_that_are_too_old_are_named() {
        assert_eq!(with_etcd(["3.5.20-0", "3.6.11-0"]).outdated_etcd(), None);
        let warning = with_etcd(["3.5.21-0", "3.5.16-0"]).outdated_etcd().unwrap().to_string();
        assert!(warning.starts_with("etcd 3.5.16-0 on cp2 is too old for etcd 3.6") && warning.contains("3.5.26"));
    }
}
