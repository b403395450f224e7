//! `cluster status`: how each host is. One that does not answer is told of, and stops nothing.

use nodectl_cluster::config::{HostRole, SshDestination};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::version::KubernetesVersion;
use nodectl_cluster::virtual_address::VirtualAddress;
use serde::Serialize;

use crate::look::inspect;
use crate::plan::candidates;
use crate::protocol::{Facts, NodeState, Survey};
use crate::wanted::Host;
use crate::{Fleet, each};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub kubernetes_version: Option<KubernetesVersion>,
    pub server: Option<String>,
    pub virtual_address: Option<VirtualAddress>,
    /// The listed ones, and then the cluster's other nodes.
    pub hosts: Vec<HostStatus>,
    #[serde(skip)]
    pub faults: Faults,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HostStatus {
    /// None for a node that the file does not list.
    pub ssh: Option<SshDestination>,
    pub name: Option<String>,
    pub role: HostRole,
    pub state: State,
    pub version: Option<KubernetesVersion>,
    pub agent: Option<NodeAgent>,
    /// Whether its member answers, if it has one.
    pub etcd_healthy: Option<bool>,
    pub holds_virtual_address: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum State {
    Ready,
    NotReady,
    NotJoined,
    Unreachable,
    /// No control plane could be asked.
    Unknown,
}

impl Fleet {
    pub async fn status(&self) -> Status {
        let answers = each(self.listed.iter().map(|remote| inspect(remote, false))).await;
        let facts = Vec::from_iter(answers.iter().map(|answer| answer.as_ref().ok()));
        let surveyed = self.survey(&candidates(&self.wanted, &facts)).await;
        let survey = surveyed.as_ref().ok().and_then(Option::as_ref).map(|(_, survey)| survey);

        let mut hosts =
            Vec::from_iter(self.wanted.hosts.iter().zip(&facts).map(|(host, facts)| listed(host, *facts, survey)));
        for (name, node) in survey.iter().flat_map(|survey| &survey.nodes) {
            if !hosts.iter().any(|host| host.name.as_ref() == Some(name)) {
                hosts.push(of_node(name, Some(node), survey));
            }
        }
        let mut faults = Faults::default();
        faults.extend(
            answers
                .iter()
                .filter_map(|it| it.as_ref().err())
                .chain(surveyed.as_ref().err())
                .flat_map(|it| it.0.clone()),
        );
        faults.extend(hosts.iter().filter_map(HostStatus::fault));
        let orphan = |name| Fault::new(format!("the etcd member {name} does not answer, and has no Node"));
        let orphans = survey.into_iter().flat_map(Survey::orphans);
        faults.extend(orphans.map(|name| orphan(name).help("`nodectl cluster apply --prune` removes it")));
        let virtual_address = survey.and_then(|survey| survey.virtual_address);
        // A host that does not answer may be the one.
        if let Some(address) = virtual_address
            .filter(|_| faults.0.is_empty() && hosts.iter().all(|it| it.ssh.is_some() && !it.holds_virtual_address))
        {
            faults.push(Fault::new(format!("no control plane holds {address}")).help("their agents' logs say why"));
        }
        Status {
            kubernetes_version: survey.map(|survey| survey.version.clone()),
            server: survey.and_then(|survey| Some(survey.cluster.control_plane_endpoint.as_ref()?.url())),
            virtual_address,
            hosts,
            faults,
        }
    }
}

impl HostStatus {
    fn fault(&self) -> Option<Fault> {
        let examine = "`nodectl doctor` there says what is wrong";
        let (message, help) = match self.state {
            State::NotJoined => ("it is not a node of the cluster", "`nodectl cluster apply` adds it"),
            State::NotReady => ("it is not Ready", examine),
            State::Unknown => ("no control plane tells how it is", "`nodectl doctor` on one says why"),
            State::Ready if self.etcd_healthy == Some(false) => ("its etcd member does not answer", examine),
            State::Ready | State::Unreachable => return None,
        };
        Some(Fault::new(message).help(help).about(self.ssh.as_ref().map(ToString::to_string).or(self.name.clone())?))
    }
}

fn listed(host: &Host, facts: Option<&Facts>, survey: Option<&Survey>) -> HostStatus {
    let own = facts.and_then(|facts| facts.node.as_ref());
    let recorded =
        survey.and_then(|it| it.listings.iter().find(|(_, listing)| listing.ssh.as_ref() == Some(&host.ssh)));
    let name =
        own.map(|own| &own.name).or(host.registration.name.as_ref()).or(facts.and_then(|it| it.hostname.as_ref()));
    let name = name.map(ToString::to_string).or(recorded.map(|(name, _)| name.clone()));
    let node = survey.zip(name.as_ref()).and_then(|(survey, name)| survey.nodes.get(name));
    let status = of_node(name.as_deref().unwrap_or_default(), node, survey);
    let state = match (facts, own) {
        (None, _) => State::Unreachable,
        (_, Some(own)) if own.is_finished && survey.is_none() => State::Unknown,
        (_, Some(own)) if own.is_finished => status.state,
        _ => State::NotJoined,
    };
    let (agent, holds_virtual_address) = (own.map(|own| own.agent), own.is_some_and(|own| own.holds_virtual_address));
    HostStatus { ssh: Some(host.ssh.clone()), name, role: host.role, state, agent, holds_virtual_address, ..status }
}

fn of_node(name: &str, node: Option<&NodeState>, survey: Option<&Survey>) -> HostStatus {
    HostStatus {
        ssh: None,
        name: Some(name.into()),
        role: if node.is_some_and(|node| node.is_control_plane) { HostRole::ControlPlane } else { HostRole::Worker },
        state: node.map_or(State::NotJoined, |node| if node.is_ready { State::Ready } else { State::NotReady }),
        version: node.and_then(|node| node.version.clone()),
        agent: None,
        etcd_healthy: survey.and_then(|survey| survey.etcd.get(name).copied()),
        holds_virtual_address: false,
    }
}
