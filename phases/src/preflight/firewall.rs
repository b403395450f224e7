//! A firewall that would keep other nodes, or pods, from this one. A cluster of one node may not mind, so it warns.

use nodectl_cluster::config::{Networking, Subnets};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::etcd::{CLIENT_PORT, PEER_PORT};
use nodectl_cluster::record::{PodNetwork, Role};
use nodectl_host::firewalls::{self, Obstruction, Port};
use nodectl_host::pod_network::TUNNEL_PORT;

use super::Checks;
use crate::setup::Setup;

/// What a node listens for.
pub struct Listeners {
    pub agent: u16,
    pub api_server: Option<u16>,
    pub has_etcd: bool,
    pub pod_network: PodNetwork,
}

impl Listeners {
    pub fn of(setup: &Setup, agent: u16) -> Self {
        let api_server = (setup.choices.role != Role::Worker).then(|| setup.plan.endpoint.port());
        let has_etcd = api_server.is_some() && setup.plan.cluster.etcd.local().is_some();
        Self { agent, api_server, has_etcd, pod_network: setup.choices.pod_network }
    }

    fn ports(&self) -> Vec<Port> {
        let etcd = [CLIENT_PORT, PEER_PORT].into_iter().filter(|_| self.has_etcd);
        let tunnel = (self.pod_network == PodNetwork::Builtin).then_some(Port::Udp(TUNNEL_PORT));
        self.api_server.into_iter().chain(etcd).chain([self.agent]).map(Port::Tcp).chain(tunnel).collect()
    }
}

pub async fn check(checks: &Checks<'_>, listeners: &Listeners, networking: &Networking) {
    let pods: Vec<_> = networking.pod_subnet.iter().flat_map(Subnets::iter).collect();
    let found = firewalls::obstructions(&listeners.ports(), &pods).await.inspect_err(|error| {
        let fault = Fault::new(format!("cannot tell whether a firewall shuts other nodes out: {error}"));
        checks.warn("Firewall", fault.help("run `nodectl doctor` when the host is less busy"));
    });
    for Obstruction { firewall, closed, remedy } in found.unwrap_or_default() {
        let fault = Fault::new(format!("{firewall} is active, and shuts out {}", closed.join(", ")));
        checks.suspect([fault.help(format!("run `{remedy}`")).about("Firewall")]);
    }
}
