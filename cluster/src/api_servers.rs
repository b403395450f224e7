//! The API servers that a node knows of, for when the cluster's endpoint does not answer.

use std::net::SocketAddr;

use k8s_openapi::api::discovery::v1::EndpointSlice;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::access::{NODES, grant, group, rule_in};
use crate::fault::Fault;
use crate::names::Endpoint;
use crate::versioned;

const FORMAT: u32 = 1;
const MOST_KEPT: usize = 16;

/// The content of [`crate::paths::API_SERVERS`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApiServers {
    /// The cluster's `controlPlaneEndpoint`, which kube-proxy uses whatever the node's own kubeconfig says.
    pub endpoint: Option<Endpoint>,
    /// The last seen first.
    pub servers: Vec<SocketAddr>,
}

impl ApiServers {
    /// The EndpointSlice in which the API servers list themselves.
    pub const NAMESPACE: &str = "default";
    pub const SLICE: &str = "kubernetes";

    pub fn rights() -> [Value; 2] {
        let watching = rule_in("discovery.k8s.io", "endpointslices", Self::SLICE, &["get", "list", "watch"]);
        grant(Self::NAMESPACE, "nodectl:api-servers", watching, &[group(NODES)])
    }

    pub fn listed_in(slice: EndpointSlice) -> Vec<SocketAddr> {
        let port = slice.ports.into_iter().flatten().find_map(|port| u16::try_from(port.port?).ok());
        let addresses = slice.endpoints.into_iter().flatten().flat_map(|endpoint| endpoint.addresses);
        addresses.filter_map(|address| Some(SocketAddr::new(address.parse().ok()?, port?))).collect()
    }

    /// A server leaves the list while it restarts, and may be the only one to come back. So it is kept, after the rest.
    pub fn note(&mut self, listed: &[SocketAddr]) {
        self.servers.retain(|server| !listed.contains(server));
        self.servers.splice(0..0, listed.iter().copied());
        self.servers.truncate(MOST_KEPT);
    }

    /// Those that could take the connections to `address`.
    pub fn spares_for(&self, address: SocketAddr) -> Vec<SocketAddr> {
        let is_spare = |server: &SocketAddr| *server != address && server.is_ipv4() == address.is_ipv4();
        self.servers.iter().copied().filter(is_spare).collect()
    }

    pub fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        versioned::from_json(bytes, FORMAT, "the list of API servers")
    }

    pub fn to_json(&self) -> String {
        versioned::to_json(self, FORMAT)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn server(number: u8) -> SocketAddr {
        ([192, 0, 2, number], 6443).into()
    }

    #[test]
    fn a_server_that_has_left_is_kept_behind_the_others_until_there_are_too_many() {
        let mut known = ApiServers::default();
        known.note(&[1, 2, 3].map(server));
        known.note(&[2, 3].map(server));
        assert_eq!(known.servers, [2, 3, 1].map(server));
        assert_eq!(known.spares_for(server(3)), [2, 1].map(server));
        assert_eq!(known.spares_for("[fd00::1]:6443".parse().unwrap()), []);
        (4..=17).for_each(|number| known.note(&[server(number)]));
        assert!(known.servers.contains(&server(3)) && !known.servers.contains(&server(1)));
    }

    #[test]
    fn the_slice_gives_addresses_with_its_port() {
        let endpoints = [json!({"addresses": ["192.0.2.1"]}), json!({"addresses": ["192.0.2.2"]})];
        let slice = json!({"addressType": "IPv4", "endpoints": endpoints, "ports": [{"port": 6443}]});
        assert_eq!(ApiServers::listed_in(serde_json::from_value(slice).unwrap()), [1, 2].map(server));
    }

    #[test]
    fn the_stored_format_opens() {
        let known = ApiServers::from_json(include_bytes!("../../testdata/stored/api-servers-format-1.json"));
        assert_eq!(
            known,
            Ok(ApiServers { endpoint: "api.example:6443".parse().ok(), servers: [1, 2].map(server).into() })
        );
    }
}
