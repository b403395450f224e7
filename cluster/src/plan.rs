//! The plan for one node: its cluster's configuration, with all that depends on the machine settled.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use k8s_openapi::api::core::v1::EnvVar;

use crate::config::{ApiEndpoint, ClusterConfiguration, FeatureGate, NodeRegistration, RuntimeSocket};
use crate::fault::Fault;
use crate::images::Images;
use crate::names::{Endpoint, NodeName};
use crate::releases::Release;

/// What was found on the machine.
#[derive(Clone, Debug, Default)]
pub struct HostFacts {
    pub hostname: Option<NodeName>,
    /// Those of the default route's interfaces, best first.
    pub addresses: Vec<IpAddr>,
    /// Those of [`crate::manifests::TRUST_DIRECTORIES`] that exist.
    pub trust_directories: Vec<&'static str>,
    /// `HTTPS_PROXY` and the like.
    pub proxy_environment: Vec<EnvVar>,
    /// Whether `/etc/resolv.conf` leads to systemd-resolved, which pods cannot reach.
    pub uses_resolved: bool,
    /// Whether the API server's `authentication-config` file keeps anonymous users from its health endpoints.
    pub bars_anonymous_probes: bool,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub cluster: ClusterConfiguration,
    pub name: NodeName,
    pub registration: NodeRegistration,
    pub endpoint: ApiEndpoint,
    pub surroundings: HostFacts,
}

impl Plan {
    /// Where this node's API server is reached. Only a phase that asks needs the machine to have a route.
    pub fn local_api(&self) -> Result<SocketAddr, Fault> {
        let given = self.endpoint.advertise_address;
        let wants_ipv4 = given.unwrap_or(self.cluster.networking.service_subnet.primary.addr()).is_ipv4();
        let found = &self.surroundings.addresses;
        let detected = found.iter().find(|address| address.is_ipv4() == wants_ipv4).or(found.first());
        let address = given.filter(|address| !address.is_unspecified()).or(detected.copied()).ok_or_else(|| {
            Fault::new("this host has no default route, so the API server's address is not known")
                .help("name it with --apiserver-advertise-address or localAPIEndpoint.advertiseAddress")
        })?;
        Ok(SocketAddr::new(address, self.endpoint.port()))
    }

    /// Where the cluster's API is reached from anywhere.
    pub fn cluster_api(&self) -> Result<Endpoint, Fault> {
        match &self.cluster.control_plane_endpoint {
            Some(endpoint) => Ok(endpoint.or_port(self.endpoint.port())),
            None => self.local_api().map(Endpoint::from),
        }
    }

    /// Where the node agent of a control plane reaches the API.
    pub fn node_api(&self) -> Result<Endpoint, Fault> {
        if self.cluster.is_enabled(FeatureGate::ControlPlaneKubeletLocalMode) {
            self.local_api().map(Endpoint::from)
        } else {
            self.cluster_api()
        }
    }

    /// The loopback address of the API server's family.
    pub fn loopback(&self) -> Result<IpAddr, Fault> {
        Ok(if self.local_api()?.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() })
    }

    pub fn runtime_socket(&self) -> RuntimeSocket {
        self.registration.cri_socket.clone().unwrap_or_default()
    }

    pub fn images<'a>(&'a self, release: &'a Release) -> Images<'a> {
        Images { cluster: &self.cluster, release }
    }
}

#[cfg(test)]
impl Plan {
    /// The plan of a node `cp1` at 192.0.2.1 with these fields in its `ClusterConfiguration`.
    pub(crate) fn example(fields: &str) -> (Self, Release) {
        let plan = Self {
            cluster: crate::yaml::from_str(fields).unwrap(),
            name: "cp1".parse().unwrap(),
            registration: NodeRegistration::default(),
            endpoint: ApiEndpoint::default(),
            surroundings: HostFacts { addresses: vec![[192, 0, 2, 1].into()], ..HostFacts::default() },
        };
        (plan, Release::new("v1.34.3".parse().unwrap(), crate::version::Channel::Release).unwrap())
    }
}

#[deprecated(note = "renamed to `HostFacts`")]
pub type Surroundings = HostFacts;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_detected_address_is_of_the_family_of_the_services() {
        let (mut plan, _) = Plan::example("networking: {serviceSubnet: 'fd00::/108'}");
        plan.surroundings.addresses.push("2001:db8::1".parse().unwrap());
        assert_eq!(plan.cluster_api().unwrap().url(), "https://[2001:db8::1]:6443");
    }

    #[test]
    fn a_control_plane_endpoint_needs_no_route() {
        let (mut plan, _) = Plan::example("controlPlaneEndpoint: api.example");
        plan.surroundings.addresses.clear();
        assert_eq!(plan.cluster_api().unwrap().url(), "https://api.example:6443");
        assert!(plan.local_api().unwrap_err().to_string().contains("--apiserver-advertise-address"));
    }
}
