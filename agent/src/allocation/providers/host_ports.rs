//! The node's ports, each of which one pod can have.

use k8s_openapi::api::core::v1::ContainerPort;

use super::{Provider, Shortage};

use crate::pod::{Grant, HostPort, Role};

pub struct HostPorts;

impl Provider for HostPorts {
    fn allocate(&self, grant: &mut Grant, others: &[&Grant]) -> Vec<Shortage> {
        let lasting = grant.pod.members().filter(|(role, _)| *role != Role::Init);
        grant.host_ports =
            lasting.flat_map(|(_, container)| container.ports.iter().flatten()).filter_map(on_host).collect();
        let is_taken = |wanted| others.iter().flat_map(|other| &other.host_ports).any(|taken| collide(wanted, taken));
        grant.host_ports.iter().any(is_taken).then_some(Shortage::HostPorts).into_iter().collect()
    }
}

fn on_host(port: &ContainerPort) -> Option<HostPort> {
    Some(HostPort {
        number: port.host_port.filter(|&number| number > 0)?,
        protocol: port.protocol.clone().unwrap_or_else(|| "TCP".into()),
        address: port.host_ip.clone().filter(|ip| !matches!(ip.as_str(), "" | "0.0.0.0")),
    })
}

fn collide(one: &HostPort, other: &HostPort) -> bool {
    (one.number, &one.protocol) == (other.number, &other.protocol)
        && one.address.as_ref().zip(other.address.as_ref()).is_none_or(|(one, other)| one == other)
}
