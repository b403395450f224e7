//! Where pods and the node's own programs have their cgroups, and which of those are held to their share.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Finding;
use super::settings::Source;
use crate::quantity::Quantity;

const LEVELS: &str = "enforceNodeAllocatable";

#[derive(Debug, Clone)]
pub struct Cgroups {
    /// Holds `kubepods`.
    pub root: Option<PathBuf>,
    /// `cgroupsPerQOS`
    pub are_per_pod: bool,
    pub of_agent: Option<PathBuf>,
    /// For the processes that have none.
    pub of_system: Option<PathBuf>,
    pub enforced: Vec<Enforcement>,
    pub kube_reserved: Reservation,
    pub system_reserved: Reservation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Enforcement {
    None,
    Pods,
    KubeReserved,
    KubeReservedCompressible,
    SystemReserved,
    SystemReservedCompressible,
}

#[derive(Debug, Clone)]
pub struct Reservation {
    /// `kubeReserved` or `systemReserved`.
    pub field: &'static str,
    pub cgroup: Option<PathBuf>,
    pub amounts: BTreeMap<String, Quantity>,
}

impl Cgroups {
    pub(super) fn parse(source: &Source) -> Result<Self, Finding> {
        let reservation = |field| {
            let (cgroup, amounts) = (source.get(&format!("{field}Cgroup"))?, source.get(field)?.unwrap_or_default());
            Ok::<_, Finding>(Reservation { field, cgroup, amounts })
        };
        Ok(Self {
            root: source.get("cgroupRoot")?,
            are_per_pod: source.get("cgroupsPerQOS")?.unwrap_or(true),
            of_agent: source.get("kubeletCgroups")?,
            of_system: source.get("systemCgroups")?,
            enforced: source.even_if_zero(LEVELS)?.unwrap_or(vec![Enforcement::Pods]),
            kube_reserved: reservation("kubeReserved")?,
            system_reserved: reservation("systemReserved")?,
        })
    }

    /// Both reservations together.
    pub(super) fn reserved(&self) -> BTreeMap<String, Quantity> {
        let mut reserved = self.kube_reserved.amounts.clone();
        for (resource, &amount) in &self.system_reserved.amounts {
            reserved.entry(resource.clone()).and_modify(|sum| *sum = *sum + amount).or_insert(amount);
        }
        reserved
    }

    /// The reservations that are limits too, each with the amounts that are. A compressible one limits only `cpu`.
    pub fn limited(&self) -> impl Iterator<Item = Reservation> {
        self.enforced.iter().filter_map(|level| {
            let (mut reservation, is_whole) = match level {
                Enforcement::None | Enforcement::Pods => return None,
                Enforcement::KubeReserved => (self.kube_reserved.clone(), true),
                Enforcement::KubeReservedCompressible => (self.kube_reserved.clone(), false),
                Enforcement::SystemReserved => (self.system_reserved.clone(), true),
                Enforcement::SystemReservedCompressible => (self.system_reserved.clone(), false),
            };
            reservation.amounts.retain(|resource, amount| *amount > Quantity::ZERO && (is_whole || resource == "cpu"));
            Some(reservation)
        })
    }

    pub(super) fn contradiction(&self) -> Option<Finding> {
        let enforces = self.enforced.iter().any(|&level| level != Enforcement::None);
        if enforces && self.enforced.contains(&Enforcement::None) {
            return Some(Finding::error(LEVELS, "cannot have both none and another level"));
        }
        if enforces && !self.are_per_pod {
            return Some(Finding::error(LEVELS, "must be [none], since cgroupsPerQOS is false"));
        }
        let Reservation { field, .. } = self.limited().find(|reservation| reservation.cgroup.is_none())?;
        Some(Finding::error(format!("{field}Cgroup"), format!("must be set, since {LEVELS} limits that cgroup")))
    }
}
