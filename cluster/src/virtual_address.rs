//! An address that one control plane at a time holds, so that the cluster needs no load balancer.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::access::{SYSTEM_NAMESPACE, grant, rule_in, user};
use crate::config::ClusterConfiguration;
use crate::fault::Fault;
use crate::names::{Endpoint, Host};
use crate::versioned;

const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VirtualAddress(IpAddr);

impl VirtualAddress {
    /// Its key in `nodectl-config`.
    pub const KEY: &str = "virtualAddress";
    /// Whoever has this Lease in `kube-system` holds the address.
    pub const LEASE: &str = "nodectl-virtual-address";

    pub fn ip(self) -> IpAddr {
        self.0
    }

    pub fn of(keys: &BTreeMap<String, String>) -> Result<Option<Self>, Fault> {
        let text = keys.get(Self::KEY).map(|text| text.trim()).filter(|text| !text.is_empty());
        text.map(str::parse).transpose().map_err(|fault: Fault| fault.about(Self::KEY))
    }

    /// Makes it the endpoint of a cluster whose API servers listen on `port`. A name stays, and is to resolve to it.
    pub fn become_endpoint(self, cluster: &mut ClusterConfiguration, port: u16) {
        match &cluster.control_plane_endpoint {
            Some(Endpoint { host: Host::Name(_), .. }) if cluster.api_server.cert_sans.contains(&self.0.into()) => {}
            Some(Endpoint { host: Host::Name(_), .. }) => cluster.api_server.cert_sans.push(self.0.into()),
            _ => cluster.control_plane_endpoint = Some(SocketAddr::new(self.0, port).into()),
        }
    }

    /// Refuses an endpoint that is given with it, and could never lead to it.
    pub fn admit(self, endpoint: &Endpoint, port: u16) -> Result<(), Fault> {
        let is_elsewhere = matches!(endpoint.host, Host::Address(other) if other != self.0);
        if is_elsewhere || endpoint.port.is_some_and(|other| other != port) {
            let own = SocketAddr::new(self.0, port);
            let fault = Fault::new(format!("the endpoint is {endpoint}, and the virtual address makes it {own}"));
            return Err(fault.help(format!("leave the endpoint out, or give a name that resolves to {self}")));
        }
        Ok(())
    }

    /// The agents take the Lease as their scheduler, whose requests for Leases an API server serves first.
    pub fn rights() -> [Value; 2] {
        let holding = rule_in("coordination.k8s.io", "leases", Self::LEASE, &["get", "update"]);
        grant(SYSTEM_NAMESPACE, "nodectl:virtual-address", holding, &[user("system:kube-scheduler")])
    }
}

impl FromStr for VirtualAddress {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let help = "name an unused address of the control planes' subnet, with no port or prefix length";
        let refusal = |why| Fault::new(format!("{text:?} {why}")).help(help);
        let address = text.parse::<IpAddr>().map_err(|_| refusal("is not an IP address"))?.to_canonical();
        let is_special = match address {
            IpAddr::V4(address) => address.is_broadcast() || address.is_link_local(),
            IpAddr::V6(address) => address.is_unicast_link_local(),
        };
        if is_special || address.is_unspecified() || address.is_loopback() || address.is_multicast() {
            return Err(refusal("cannot stand for a control plane"));
        }
        Ok(Self(address))
    }
}

impl fmt::Display for VirtualAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

serde_as_text!(VirtualAddress);

/// The content of [`crate::paths::VIRTUAL_ADDRESS`], by which a control plane knows the address before its cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidacy {
    pub address: VirtualAddress,
    /// `init` has not stored the address yet, so there is no other control plane to ask.
    pub is_founding: bool,
}

impl Candidacy {
    pub fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        versioned::from_json(bytes, FORMAT, "the record of the virtual address")
    }

    pub fn to_json(&self) -> String {
        versioned::to_json(self, FORMAT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address() -> VirtualAddress {
        "192.0.2.100".parse().unwrap()
    }

    #[test]
    fn only_an_ordinary_address_will_do() {
        for text in ["192.0.2.100/24", "192.0.2.100:6443", "api.example", "127.0.0.1", "0.0.0.0", "fe80::1", "ff02::1"]
        {
            assert!(text.parse::<VirtualAddress>().unwrap_err().message.contains(text));
        }
        assert_eq!("FD00::0100".parse::<VirtualAddress>().unwrap().to_string(), "fd00::100");
    }

    #[test]
    fn it_takes_the_place_of_an_address_and_stands_behind_a_name() {
        let with = |endpoint: &str| {
            let control_plane_endpoint = endpoint.parse().ok();
            let mut cluster = ClusterConfiguration { control_plane_endpoint, ..ClusterConfiguration::default() };
            (0..2).for_each(|_| address().become_endpoint(&mut cluster, 7443));
            (cluster.control_plane_endpoint.unwrap().to_string(), cluster.api_server.cert_sans.len())
        };
        assert_eq!(with(""), ("192.0.2.100:7443".into(), 0));
        assert_eq!(with("192.0.2.1:6443"), ("192.0.2.100:7443".into(), 0));
        assert_eq!(with("api.example"), ("api.example".into(), 1));
    }

    #[test]
    fn an_endpoint_elsewhere_is_refused() {
        let admits = |endpoint: &str| address().admit(&endpoint.parse().unwrap(), 6443).is_ok();
        assert!(admits("192.0.2.100") && admits("192.0.2.100:6443") && admits("api.example:6443"));
        assert!(!admits("192.0.2.1") && !admits("192.0.2.100:443") && !admits("api.example:443"));
    }

    #[test]
    fn the_stored_format_opens() {
        let stored = include_str!("../../testdata/stored/virtual-address-format-1.json");
        let candidacy = Candidacy { address: address(), is_founding: false };
        assert_eq!(Candidacy::from_json(stored.as_bytes()), Ok(candidacy));
    }
}
