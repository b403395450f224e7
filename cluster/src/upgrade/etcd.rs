//! Whether etcd can follow an upgrade. It never goes back, and leaves a minor only from a late enough patch. Members
//! that are older than that are first taken to a stopover: a later patch of their own minor.

use super::{Installed, Inventory, Target, some_of};
use crate::bundle::Contents;
use crate::config::Etcd;
use crate::fault::Fault;
use crate::images::Image;
use crate::releases;

type Numbers = (u64, u64, u64);

/// For each minor: the oldest release from which etcd's upgrade guide lets it be left, and the tag of its stopover.
const DEPARTURES: [(Numbers, &str); 2] = [((3, 5, 32), "3.5.32-0"), ((3, 6, 11), "3.6.16-0")];

/// What becomes of one local member.
#[derive(Debug, PartialEq, Eq)]
pub enum EtcdCourse {
    /// To the target's version, or to [`Inventory::etcd_stopover`] if there is one.
    Follows,
    /// The operator wants it left alone, or it is ahead already.
    Stays,
    /// Following would put its data at risk.
    IsHeld(Fault),
}

impl Target {
    /// None where etcd is external.
    pub fn etcd_image(&self) -> Option<Image> {
        self.cluster.etcd.local().map(|etcd| self.images().etcd(etcd))
    }

    /// The same target, with no image to be had but those of a bundle.
    pub fn confined_to(self, bundle: &Contents) -> Self {
        let stopover = self.at_etcd_stopover().and_then(|stopover| stopover.etcd_image());
        Self { lacks_etcd_stopover: stopover.is_some_and(|image| !bundle.has(&image.reference)), ..self }
    }

    /// The image that a cluster on the defaults of the minor before needs on its way here, beside the target's own.
    pub fn usual_etcd_stopover(&self) -> Option<Image> {
        let before = releases::before(self.release.minor)?;
        let from = Installed::reported(before.etcd).numbers()?;
        let stopover = self.at_etcd_stopover()?.etcd_image()?;
        (stopover.version.1 == from.1 && is_too_old(from)).then_some(stopover)
    }

    /// The same target, but with the stopover of the etcd minor before its own.
    fn at_etcd_stopover(&self) -> Option<Self> {
        let (major, minor, _) = self.etcd_image()?.version;
        let (_, tag) = departure((major, minor.checked_sub(1)?, 0))?;
        let mut stopover = self.clone();
        if let Etcd::Local(etcd) = &mut stopover.cluster.etcd {
            etcd.image_tag = Some(tag.into());
        }
        Some(stopover)
    }
}

impl Installed {
    /// Whether an etcd member of this version must be upgraded before any runs the later minor of `other`.
    pub fn is_etcd_too_old_for(&self, other: &Self) -> bool {
        self.numbers().zip(other.numbers()).is_some_and(|(own, other)| own.1 < other.1 && is_too_old(own))
    }
}

impl Inventory {
    pub fn etcd_course(&self, own: &Installed, target: &Target) -> EtcdCourse {
        let Some(image) = target.etcd_image().filter(|_| target.upgrades_etcd) else { return EtcdCourse::Stays };
        let (wanted, Some(from)) = (image.version, own.numbers()) else { return EtcdCourse::Follows };
        if wanted < from {
            return EtcdCourse::Stays;
        }
        let oldest = self.oldest_etcd().map_or(from, |oldest| oldest.min(from));
        let stays = format!("etcd stays at {own}, in place of going to {}.{}.{}", wanted.0, wanted.1, wanted.2);
        if let Some(stopover) = self.etcd_stopover(target).and_then(|stopover| stopover.etcd_image()) {
            return if stopover.version < from { EtcdCourse::Stays } else { EtcdCourse::Follows };
        }
        if wanted.1 == from.1 {
            return EtcdCourse::Follows;
        }
        if wanted.1 > oldest.1 + 1 {
            let fault = Fault::new(format!("{stays}: it moves one minor at a time"));
            return EtcdCourse::IsHeld(fault.help(format!(
                "go through etcd {}.{} first: name its image's tag as etcd.local.imageTag in the ConfigMap \
                 kube-system/kubeadm-config, or bring it in a bundle, and upgrade to the cluster's own version",
                oldest.0,
                oldest.1 + 1
            )));
        }
        match target.at_etcd_stopover().and_then(|stopover| stopover.etcd_image()).filter(|_| is_too_old(oldest)) {
            Some(Image { reference, .. }) => EtcdCourse::IsHeld(
                Fault::new(format!("{stays}: a member is too old to leave its minor")).help(format!(
                    "make the bundle with `--image {reference}`, and `nodectl upgrade apply` goes through that"
                )),
            ),
            None => EtcdCourse::Follows,
        }
    }

    /// Where every member must be before any goes on to `target`, unless all are past that.
    pub fn etcd_stopover(&self, target: &Target) -> Option<Target> {
        let oldest = self.oldest_etcd().filter(|oldest| is_too_old(*oldest))?;
        let stopover = target.at_etcd_stopover().filter(|_| target.upgrades_etcd && !target.lacks_etcd_stopover)?;
        (stopover.etcd_image()?.version.1 == oldest.1).then_some(stopover)
    }

    /// A member that has no peer to wait for goes on from its stopover at once.
    pub fn has_lone_etcd(&self) -> bool {
        self.control_planes.len() == 1
    }

    /// The control planes whose member `upgrade node` has yet to take to the target's minor.
    pub fn etcd_under_way(&self, target: &Target) -> Vec<&str> {
        let Some(Image { version: wanted, .. }) = target.etcd_image() else { return Vec::new() };
        let is_due = |member: &Installed| {
            member.numbers().is_some_and(|found| found.1 < wanted.1)
                && self.etcd_course(member, target) == EtcdCourse::Follows
        };
        let is_at_stopover = |member: &Installed| {
            self.etcd_stopover(target).is_some() && member.numbers().is_some_and(|found| !is_too_old(found))
        };
        let due = self.etcd_members().filter(|(_, member)| is_due(member) && !is_at_stopover(member));
        due.map(|(node, _)| node.as_str()).collect()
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

    /// Warns of the members that are too old for their next minor, unless they run what nodectl itself chose.
    pub fn outdated_etcd(&self) -> Option<Fault> {
        let is_local = self.external_etcd.is_empty();
        let is_default = |member: &Installed| is_local && releases::has_etcd(&member.to_string());
        let is_outdated = |member: &Installed| member.numbers().is_some_and(is_too_old) && !is_default(member);
        let oldest = self.etcd_members().map(|(_, member)| member).filter(|member| is_outdated(member)).min()?;
        let ((major, minor, patch), stopover) = departure(oldest.numbers()?)?;
        let places: Vec<_> = self.etcd_members().filter(|(_, member)| is_outdated(member)).map(|(at, _)| at).collect();
        let fault = Fault::new(format!(
            "etcd {oldest} on {} is too old for etcd {major}.{}, which is safe only from {major}.{minor}.{patch} or later",
            some_of(&places, 7),
            minor + 1
        ));
        Some(fault.help(match is_local {
            true => format!("an upgrade to that will take it through {stopover} first"),
            false => format!("upgrade it to {major}.{minor}.{patch} or later first"),
        }))
    }

    fn oldest_etcd(&self) -> Option<Numbers> {
        self.etcd_members().filter_map(|(_, member)| member.numbers()).min()
    }
}

fn departure(from: Numbers) -> Option<(Numbers, &'static str)> {
    DEPARTURES.into_iter().find(|((major, minor, _), _)| (*major, *minor) == (from.0, from.1))
}

fn is_too_old(version: Numbers) -> bool {
    departure(version).is_some_and(|(safe, _)| version < safe)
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

    fn from_bundle(version: &str, extras: &[&str]) -> Target {
        let target = Target::example(version);
        let mut contents = Contents::of(target.images(), "amd64".parse().unwrap()).unwrap();
        contents.images.extend(extras.iter().map(|extra| extra.parse().unwrap()));
        target.confined_to(&contents)
    }

    /// What a run on `node` makes of its member.
    fn upgrade(inventory: &mut Inventory, node: &str, target: &Target) -> String {
        let own = inventory.control_planes[node].components[&Component::Etcd].clone();
        let new = match inventory.etcd_course(&own, target) {
            EtcdCourse::Follows => {
                let next = inventory.etcd_stopover(target).unwrap_or(target.clone());
                Installed::of_image(&next.etcd_image().unwrap().reference)
            }
            EtcdCourse::Stays => own,
            EtcdCourse::IsHeld(why) => return why.to_string(),
        };
        inventory.control_planes.get_mut(node).unwrap().components.insert(Component::Etcd, new.clone());
        new.to_string()
    }

    #[test]
    fn a_member_follows_only_where_that_is_safe_for_all() {
        let cases = [
            (["3.5.32-0", "3.5.33-0"], "v1.34.3", "3.6.5-0"),
            (["3.5.32-0", "3.6.5-0"], "v1.34.3", "3.6.5-0"),
            (["3.5.16-0", "3.5.16-0"], "v1.33.4", "3.5.21-0"),
            (["patched", "patched"], "v1.34.3", "3.6.5-0"),
            (["3.5.26-0", "3.5.26-0"], "v1.33.4", "3.5.26-0"),
            (["3.6.5-0", "3.6.5-0"], "v1.33.4", "3.6.5-0"),
            (["3.5.21-0", "3.6.5-0"], "v1.34.3", "3.5.32-0"),
            (["3.6.5-0", "3.5.21-0"], "v1.34.3", "3.6.5-0"),
            (["3.5.33-0", "3.5.31-0"], "v1.34.3", "3.5.33-0"),
            (["3.6.11-0", "3.6.11-0"], "v1.37.2", "3.7.0-0"),
            (["3.5.26-0", "3.5.26-0"], "v1.37.2", "one minor at a time"),
        ];
        for (members, target, expected) in cases {
            let outcome = upgrade(&mut with_etcd(members), "cp1", &Target::example(target));
            assert!(outcome.contains(expected), "{members:?} to {target}: {outcome}");
        }
    }

    #[test]
    fn the_defaults_lead_from_the_oldest_minor_to_the_newest_with_no_warning_and_no_stored_tag() {
        let (mut inventory, mut taken) = (with_etcd([releases::oldest().etcd; 2]), Vec::new());
        for version in ["v1.34.3", "v1.35.0", "v1.36.2", "v1.37.2"] {
            let target = Target::example(version);
            assert_eq!((inventory.outdated_etcd(), inventory.etcd_left_behind(&target, false)), (None, None));
            let needed = |stopover: Target| stopover.etcd_image().unwrap().reference;
            let usual = target.usual_etcd_stopover().map(|image| image.reference);
            assert_eq!(inventory.etcd_stopover(&target).map(needed), usual);
            taken.extend(["cp1", "cp2"].map(|node| upgrade(&mut inventory, node, &target)));
            let second_round: Vec<_> = inventory.etcd_under_way(&target).into_iter().map(String::from).collect();
            taken.extend(second_round.iter().map(|node| upgrade(&mut inventory, node, &target)));
        }
        let expected = ["3.5.32-0", "3.6.5-0", "3.6.6-0", "3.6.8-0", "3.6.16-0", "3.7.0-0"];
        assert_eq!(taken, expected.map(|tag| [tag; 2]).concat());
    }

    #[test]
    fn a_bundle_without_the_stopover_holds_etcd_and_says_what_it_lacks() {
        let stopover = "registry.k8s.io/etcd:3.5.32-0";
        let outcome = |extras| upgrade(&mut with_etcd(["3.5.21-0"; 2]), "cp1", &from_bundle("v1.34.3", extras));
        assert!(outcome(&[]).contains(&format!("--image {stopover}")));
        assert_eq!(outcome(&[stopover]), "3.5.32-0");
    }

    #[test]
    fn an_etcd_that_is_held_is_the_one_to_store() {
        let stored = |members, target: Target, is_bundled| {
            with_etcd(members).etcd_left_behind(&target, is_bundled).map(ToString::to_string)
        };
        assert_eq!(stored(["3.6.8-0"; 2], from_bundle("v1.37.2", &[]), true).unwrap(), "3.6.8-0");
        assert_eq!(stored(["3.5.26-0"; 2], Target::example("v1.33.4"), true).unwrap(), "3.5.26-0");
        assert_eq!(stored(["3.5.26-0"; 2], Target::example("v1.33.4"), false), None);
        assert_eq!(stored(["3.6.5-0", "3.5.21-0"], Target::example("v1.34.3"), true), None);
    }

    #[test]
    fn only_the_members_that_are_too_old_are_named() {
        assert_eq!(with_etcd(["3.5.32-0", "3.6.11-0"]).outdated_etcd(), None);
        let warning = with_etcd(["3.5.21-0", "3.5.16-0"]).outdated_etcd().unwrap().to_string();
        assert!(warning.starts_with("etcd 3.5.16-0 on cp2 is too old for etcd 3.6") && warning.contains("3.5.32"));
    }
}
