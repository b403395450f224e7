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
        let of_family = |services: IpNet| match services {
            IpNet::V4(_) => IpNet::new_assert(Ipv4Addr::new(10, 244, 0, 0).into(), 16),
            IpNet::V6(_) => IpNet::new_assert(Ipv6Addr::new(0xfd00, 0x10, 0x244, 0, 0, 0, 0, 0).into(), 56),
        };
        Self { primary: of_family(self.primary), secondary: self.secondary.map(of_family) }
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
    fn dual_stack_is_one_range_of_each_family() {
        let services: Subnets = "fd00:20::/108, 10.96.0.0/12".parse().unwrap();
        assert_eq!(services.address(10).to_string(), "fd00:20::a");
        assert_eq!(services.default_pod_subnets().to_string(), "fd00:10:244::/56,10.244.0.0/16");
        for text in ["10.0.0.0", "10.0.0.0/33", "10.0.0.0/16,10.1.0.0/16", "10.0.0.0/16,"] {
            assert!(text.parse::<Subnets>().is_err(), "{text}");
        }
    }
}
