//! The address ranges of pods and Services.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::IpNet;

use crate::fault::Fault;

/// One range, or for dual stack one of each family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subnets {
    pub primary: IpNet,
    pub secondary: Option<IpNet>,
}

impl Subnets {
    pub const SERVICES: Self =
        Self { primary: IpNet::new_assert(IpAddr::V4(Ipv4Addr::new(10, 96, 0, 0)), 12), secondary: None };

    pub fn iter(&self) -> impl Iterator<Item = IpNet> + use<> {
        [self.primary].into_iter().chain(self.secondary)
    }

    /// The address at `offset` in the primary range.
    pub fn address(&self, offset: u8) -> IpAddr {
        match self.primary.network() {
            IpAddr::V4(base) => Ipv4Addr::from_bits(base.to_bits().saturating_add(offset.into())).into(),
            IpAddr::V6(base) => Ipv6Addr::from_bits(base.to_bits().saturating_add(offset.into())).into(),
        }
    }

    /// The built-in network's ranges for a cluster whose Services are in these.
    pub fn default_pod_subnets(&self) -> Self {
        self.pod_subnets_clear_of(&[])
    }

    /// The same, out of the way of `taken` where that can be done.
    pub fn pod_subnets_clear_of(&self, taken: &[IpNet]) -> Self {
        let of_family = |services: IpNet| {
            let is_free = |range: &IpNet| !taken.iter().chain([&services]).any(|other| overlap(range, other));
            let candidates = pod_candidates(services);
            candidates.iter().copied().find(is_free).unwrap_or(candidates[0])
        };
        Self { primary: of_family(self.primary), secondary: self.secondary.map(of_family) }
    }

    /// Whether these are the built-in network's ranges where nothing is in their way.
    pub fn are_usual_for_pods(&self) -> bool {
        self.iter().all(|range| pod_candidates(range)[0] == range)
    }

    /// Whether [`Self::pod_subnets_clear_of`] could have chosen these.
    pub fn may_be_default_for_pods(&self) -> bool {
        self.iter().all(|range| pod_candidates(range).contains(&range))
    }
}

/// Of two ranges that overlap, one always contains the other.
pub fn overlap(one: &IpNet, other: &IpNet) -> bool {
    one.contains(other) || other.contains(one)
}

/// Private ranges of the family of `like`, best first. Docker takes its own from 172.17.0.0 upwards.
fn pod_candidates(like: IpNet) -> Vec<IpNet> {
    match like {
        IpNet::V4(_) => {
            let starts = (244..=254).map(|second| (10, second)).chain((20..=31).rev().map(|second| (172, second)));
            starts.map(|(first, second)| IpNet::new_assert(Ipv4Addr::new(first, second, 0, 0).into(), 16)).collect()
        }
        IpNet::V6(_) => {
            let range = |third| IpNet::new_assert(Ipv6Addr::new(0xfd00, 0x10, third, 0, 0, 0, 0, 0).into(), 56);
            (0x244..=0x254).map(range).collect()
        }
    }
}

impl FromStr for Subnets {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let range = |part: &str| {
            let invalid =
                || Fault::new(format!("{part:?} is not an address range")).help("write it like 10.244.0.0/16");
            part.trim().parse::<IpNet>().map_err(|_| invalid())
        };
        match text.split(',').map(range).collect::<Result<Vec<_>, _>>()?[..] {
            [primary] => Ok(Self { primary, secondary: None }),
            [primary, secondary] if primary.addr().is_ipv4() != secondary.addr().is_ipv4() => {
                Ok(Self { primary, secondary: Some(secondary) })
            }
            _ => Err(Fault::new("there can be one range, or one for IPv4 and one for IPv6")),
        }
    }
}

impl fmt::Display for Subnets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.primary.fmt(f)?;
        self.secondary.iter().try_for_each(|secondary| write!(f, ",{secondary}"))
    }
}

serde_as_text!(Subnets);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_pod_subnet_moves_out_of_the_way() {
        for (services, taken, expected) in [
            ("10.96.0.0/12", "192.0.2.0/24", "10.244.0.0/16"),
            ("10.244.0.0/20", "10.245.7.1/32", "10.246.0.0/16"),
            ("10.96.0.0/12", "10.0.0.0/8", "172.31.0.0/16"),
            ("10.96.0.0/12", "0.0.0.0/0", "10.244.0.0/16"),
        ] {
            let chosen = services.parse::<Subnets>().unwrap().pod_subnets_clear_of(&[taken.parse().unwrap()]);
            assert!(chosen.to_string() == expected && chosen.may_be_default_for_pods(), "{chosen}");
        }
    }

    #[test]
    fn dual_stack_is_one_range_of_each_family() {
        let services: Subnets = "fd00:20::/108, 10.96.0.0/12".parse().unwrap();
        assert_eq!(services.address(10).to_string(), "fd00:20::a");
        assert_eq!(services.default_pod_subnets().to_string(), "fd00:10:244::/56,10.244.0.0/16");
        for text in ["10.0.0.0", "10.0.0.0/33", "10.0.0.0/16,10.1.0.0/16", "10.0.0.0/16,"] {
            assert!(text.parse::<Subnets>().is_err(), "{text}");
        }
    }
}
