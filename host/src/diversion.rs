//! Leads this host's connections to a dead endpoint to a live API server. Every API server has the endpoint in its
//! certificate, so the agent, a kubelet, kube-proxy and kubectl all follow, with their kubeconfigs as they are.

use std::collections::BTreeMap;
use std::fmt;
use std::net::SocketAddr;

use anyhow::{Context, Result, anyhow};
use nodectl_cluster::paths;

use crate::durable::{self, PUBLIC};
use crate::files::Files;
use crate::netfilter::{self, Action, Hook, Match, Protocol, Side, Table};

const TABLE: &str = "nodectl-failover";
/// Before kube-proxy's, in case the endpoint is also a Service's address.
const DESTINATION_NAT: i32 = -110;
/// No service has this port.
const SIDE_DOOR: u16 = 6;

pub struct Diversion {
    pub endpoint: SocketAddr,
    pub spare: SocketAddr,
}

impl fmt::Display for Diversion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} does not answer, and {} stands in", self.endpoint, self.spare)
    }
}

/// Each endpoint's address, with the API server that stands in for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diversions(pub BTreeMap<SocketAddr, SocketAddr>);

impl Diversions {
    /// What still leads to the endpoint itself, to see when it is back.
    pub fn way_to(&self, endpoint: SocketAddr) -> SocketAddr {
        if self.0.contains_key(&endpoint) { SocketAddr::new(endpoint.ip(), SIDE_DOOR) } else { endpoint }
    }

    /// Connections that are open keep their way.
    pub fn install(&self) -> Result<()> {
        if self.0.is_empty() {
            netfilter::remove_table(TABLE)?;
            return durable::remove(paths::DIVERSIONS).map(drop);
        }
        self.table().replace()?;
        durable::write(paths::DIVERSIONS, serde_json::to_vec(&self.0)?, PUBLIC)
    }

    pub fn is_in_force(&self) -> Result<bool> {
        Ok(self.0.is_empty() || self.table().is_in_force()?)
    }

    pub fn installed() -> Result<Self> {
        let found = Files::default().read(paths::DIVERSIONS)?.map(|json| serde_json::from_slice(&json)).transpose();
        Ok(Self(found.with_context(|| format!("cannot read {}", paths::DIVERSIONS))?.unwrap_or_default()))
    }

    pub fn iter(&self) -> impl Iterator<Item = Diversion> {
        self.0.iter().map(|(&endpoint, &spare)| Diversion { endpoint, spare })
    }

    /// Fails if what answers at one of these addresses may be its stand-in.
    pub fn refuse_stand_in(mut addresses: impl Iterator<Item = SocketAddr>) -> Result<()> {
        let installed = Self::installed()?;
        let diverted = addresses.find_map(|address| installed.iter().find(|it| it.endpoint == address));
        diverted.map_or(Ok(()), |diversion| Err(anyhow!("{diversion}")))
    }

    fn table(&self) -> Table {
        let lead = |from: SocketAddr, to| {
            let port = Match::Ports(Protocol::Tcp, from.port()..=from.port());
            Action::Redirect(to).when([Side::Destination.is(from.ip()), port])
        };
        let rules = |(&endpoint, &spare)| [lead(endpoint, spare), lead(self.way_to(endpoint), endpoint)];
        let mut table = Table::named(TABLE);
        table.hook("from-this-host", Hook::NatOutput, DESTINATION_NAT, Vec::from_iter(self.0.iter().flat_map(rules)));
        table
    }
}
