//! Where the hosts stand and where they are to go. All that speaks against that is found here, before anything changes.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};

use nodectl_cluster::bundle::Architecture;
use nodectl_cluster::config::{ClusterConfiguration, HostRole, Kind, RuntimeSocket};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::names::{Endpoint, NodeName};
use nodectl_cluster::record::Role;
use nodectl_cluster::version::{KubernetesVersion, Wanted as WantedVersion};

use crate::protocol::{Facts, NodeFacts, NodeState, Survey};
use crate::wanted::{Host, Wanted};

/// What a listed host has said.
#[derive(Clone, Debug)]
pub struct Seen {
    pub facts: Facts,
    pub architecture: Architecture,
    /// Whether its nodectl is this build.
    pub has_nodectl: bool,
}

/// A listed host, with what the file leaves open settled.
pub struct Machine<'a> {
    /// Its place in the file.
    pub index: usize,
    pub host: &'a Host,
    pub seen: &'a Seen,
    pub name: NodeName,
    /// Its node, if that has finished joining this cluster.
    pub member: Option<(&'a NodeFacts, &'a NodeState)>,
    /// Where the others will reach it, and whether it has to be told so.
    pub address: IpAddr,
    pub is_address_chosen: bool,
}

pub struct Course<'a> {
    pub wanted: &'a Wanted,
    pub machines: Vec<Machine<'a>>,
    /// The control plane that founds the cluster, or speaks for it.
    pub leader: usize,
    /// None while there is no cluster that answers.
    pub survey: Option<&'a Survey>,
    pub version: KubernetesVersion,
    pub prunes: bool,
}

impl Machine<'_> {
    pub fn is_control_plane(&self) -> bool {
        self.host.role == HostRole::ControlPlane
    }

    pub fn node(&self) -> Option<&NodeFacts> {
        self.seen.facts.node.as_ref()
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(message).about(&self.host.ssh)
    }
}

/// The control planes to ask about the cluster, best first. One that remembers the file can tell what has changed in it.
pub fn candidates(wanted: &Wanted, facts: &[Option<&Facts>]) -> Vec<usize> {
    let node = |index: usize| facts[index]?.node.as_ref();
    let mut all: Vec<_> =
        wanted.of_role(HostRole::ControlPlane).filter_map(|index| Some((index, node(index)?))).collect();
    all.retain(|(_, node)| node.api_server.is_some() && node.is_finished);
    all.sort_by_key(|(_, node)| node.file.is_none());
    all.into_iter().map(|(index, _)| index).collect()
}

impl<'a> Course<'a> {
    /// `surveyed` is what one of the [`candidates`] has said, if there are any.
    pub fn new(
        wanted: &'a Wanted,
        seen: &'a [Seen],
        surveyed: Option<(usize, Option<&'a Survey>)>,
        version: KubernetesVersion,
        prunes: bool,
    ) -> Result<Self, Faults> {
        let mut control_planes = wanted.of_role(HostRole::ControlPlane);
        let has_begun =
            |index: &usize| seen[*index].facts.node.as_ref().is_some_and(|it| it.role == Role::FirstControlPlane);
        let founder = control_planes.clone().find(has_begun).or(control_planes.next()).unwrap_or_default();
        let (leader, survey) = surveyed.unwrap_or((founder, None));
        let mut faults = Faults::default();
        let settle = |(index, (host, seen))| faults.keep(machine(wanted, index, host, seen, survey));
        let machines = wanted.hosts.iter().zip(seen).enumerate().filter_map(settle).collect();
        faults.clone().into_result()?;

        let course = Self { wanted, machines, leader, survey, version, prunes };
        faults.extend(course.duplicates());
        faults.extend(course.machines.iter().flat_map(|machine| course.obstacles_on(machine, surveyed.is_some())));
        faults.extend(course.obstacles());
        faults.into_result().map(|()| course)
    }

    pub fn leader(&self) -> &Machine<'a> {
        &self.machines[self.leader]
    }

    /// The cluster's Nodes that the file does not list.
    pub fn unlisted(&self) -> impl Iterator<Item = (&'a String, &'a NodeState)> {
        let nodes = self.survey.into_iter().flat_map(|survey| &survey.nodes);
        nodes.filter(|(name, _)| !self.machines.iter().any(|machine| machine.name.as_str() == *name))
    }

    /// The cluster's document for the hosts: the file's, or else the stored one, with the endpoint settled. Only an
    /// upgrade changes the version.
    pub fn cluster(&self) -> ClusterConfiguration {
        let (file, stored) = (&self.wanted.file, self.survey.map(|survey| &survey.cluster));
        let mut cluster = stored.filter(|_| !file.has(Kind::Cluster)).unwrap_or(&file.cluster).clone();
        match stored {
            Some(stored) => cluster.kubernetes_version = stored.kubernetes_version.clone(),
            None => cluster.kubernetes_version.wanted = WantedVersion::Exact(self.version.clone()),
        }
        cluster.control_plane_endpoint = file.cluster.control_plane_endpoint.clone().or_else(|| self.usual_endpoint());
        if let Some(address) = file.inventory.virtual_address {
            address.become_endpoint(&mut cluster, self.port());
        }
        cluster.control_plane_endpoint = cluster.control_plane_endpoint.map(|endpoint| endpoint.or_port(self.port()));
        cluster
    }

    /// That of the API servers.
    pub fn port(&self) -> u16 {
        let own = self.leader().node().filter(|_| self.survey.is_some()).and_then(|node| node.api_server.as_ref());
        own.map_or(self.wanted.file.init.local_api_endpoint.port(), |own| own.port)
    }

    /// For a file that names none: the cluster's, unless that is about to go; or else the leader's own address.
    fn usual_endpoint(&self) -> Option<Endpoint> {
        let own = Some(SocketAddr::new(self.leader().address, self.port()).into());
        let Some(survey) = self.survey else { return own };
        match &survey.cluster.control_plane_endpoint {
            Some(endpoint) if !self.is_leaving(survey, endpoint) => Some(endpoint.clone()),
            None if self.wanted.of_role(HostRole::ControlPlane).count() == 1 => None,
            _ => own,
        }
    }

    /// Whether it is the address of a control plane that is to be removed, or has been, or has been installed anew.
    fn is_leaving(&self, survey: &Survey, endpoint: &Endpoint) -> bool {
        if survey.is_endpoint_taken_over
            && survey.cluster.control_plane_endpoint.iter().any(|it| it.host == endpoint.host)
        {
            return false;
        }
        let is_it = |address: &IpAddr| endpoint.host == (*address).into();
        let has_it = |node: &NodeState| node.addresses.iter().any(is_it);
        match self.machines.iter().find(|machine| machine.seen.facts.addresses.iter().any(is_it)) {
            Some(machine) => {
                // A host with no API server may as well run a load balancer.
                let had_one = survey.api_servers.iter().any(|server| is_it(&server.ip()))
                    || survey.etcd.contains_key(machine.name.as_str());
                had_one && machine.node().is_none_or(|node| node.api_server.is_none())
            }
            None if survey.nodes.values().any(has_it) => self.prunes && self.unlisted().any(|(_, node)| has_it(node)),
            None => survey.api_servers.iter().any(|server| is_it(&server.ip())),
        }
    }

    /// The endpoint, where it is to change and the file has no `ClusterConfiguration` to say so.
    pub fn endpoint_flag(&self) -> Option<Endpoint> {
        let stored = &self.survey.filter(|_| !self.wanted.file.has(Kind::Cluster))?.cluster.control_plane_endpoint;
        let stored = stored.as_ref().map(|endpoint| endpoint.or_port(self.port()));
        self.cluster().control_plane_endpoint.filter(|wanted| Some(wanted) != stored.as_ref())
    }

    fn duplicates(&self) -> Vec<Fault> {
        let (mut seen, mut faults) = (BTreeMap::new(), Vec::new());
        for machine in &self.machines {
            let traits = [
                ("it is the same machine as".into(), &machine.seen.facts.boot_id, "list each machine once"),
                (format!("its name {} is also that of", machine.name), &machine.name.to_string(), "give each a `name`"),
                (
                    format!("its address {} is also that of", machine.address),
                    &machine.address.to_string(),
                    "give each an `address`",
                ),
            ];
            let clash = traits.into_iter().zip(0..).find_map(|((message, key, help), kind)| {
                let first = *seen.entry((kind, key.clone())).or_insert(&machine.host.ssh);
                (*first != machine.host.ssh)
                    .then(|| machine.fault(format!("a duplicate: {message} {first}")).help(help))
            });
            faults.extend(clash);
        }
        faults
    }

    fn obstacles_on(&self, machine: &Machine, has_cluster: bool) -> Vec<Fault> {
        let (name, mut faults) = (&machine.name, Vec::new());
        let [own, its] = [Some(env!("CARGO_PKG_VERSION")), machine.seen.facts.nodectl_version.as_deref()]
            .map(|text| semver::Version::parse(text?).ok());
        if let Some(its) = its.filter(|its| Some(its) > own.as_ref()) {
            faults.push(
                machine.fault(format!("it has nodectl {its}, which is newer than this one")).help("use that release"),
            );
        }
        let has_predecessor = self.survey.is_some_and(|survey| survey.etcd.contains_key(name.as_str()));
        let is_running = self.survey.is_some_and(|survey| survey.etcd.get(name.as_str()) == Some(&true));
        let Some(node) = machine.node() else {
            if is_running || has_predecessor && !self.prunes {
                let help = "pass --prune once that is off, to remove it first; or give this host another `name`";
                faults.push(machine.fault(format!("it is no node, and etcd still has an earlier {name}")).help(help));
            }
            return faults;
        };
        let start_over = "take it out of the file, apply that with --prune, and list it again";
        let authorities = self.leader().node().map(|leader| &leader.authorities[..]).unwrap_or_default();
        let is_founder = !has_cluster && machine.index == self.leader && node.role == Role::FirstControlPlane;
        if !is_founder && (!node.may_be_of(authorities) || !has_cluster && node.is_finished) {
            let message =
                if has_cluster { "another cluster" } else { "a cluster, and no control plane in the file is" };
            let help = "list that cluster's control planes, or run `nodectl reset` on this host";
            return vec![machine.fault(format!("it is a node of {message}")).help(help)];
        }
        if node.host_role() != machine.host.role {
            faults.push(
                machine
                    .fault(format!("it is a {}, and is listed as a {}", node.host_role(), machine.host.role))
                    .help(start_over),
            );
        }
        if node.name != *name {
            faults
                .push(machine.fault(format!("it is the node {}, and is listed as {name}", node.name)).help(start_over));
        }
        let (wanted_port, socket) =
            (self.wanted.file.init.local_api_endpoint.bind_port, &machine.host.registration.cri_socket);
        if let Some(own) =
            node.api_server.as_ref().filter(|own| machine.member.is_some() && ![0, own.port].contains(&wanted_port))
        {
            faults.push(
                machine.fault(format!("its API server's bindPort is {}, not {wanted_port}", own.port)).help(start_over),
            );
        }
        let differs = |socket: &&RuntimeSocket| {
            socket.path().trim_start_matches("/var") != node.socket.path().trim_start_matches("/var")
        };
        if let Some(socket) = socket.as_ref().filter(differs).filter(|_| machine.member.is_some()) {
            faults.push(machine.fault(format!("its criSocket is {}, not {socket}", node.socket)).help(start_over));
        }
        let has_moved = |address: &IpAddr| {
            let is_advertised = node.api_server.as_ref().is_some_and(|own| own.address == *address);
            machine.member.is_some_and(|(_, state)| !is_advertised && !state.addresses.contains(address))
        };
        if let Some(address) = machine.host.address.filter(has_moved) {
            let help = format!("run `nodectl move --address {address}` on it first");
            faults.push(machine.fault(format!("{name} is not at {address} yet")).help(help));
        }
        faults
    }

    fn obstacles(&self) -> Vec<Fault> {
        let Some(survey) = self.survey else { return Vec::new() };
        let (now, wanted, mut faults) = (&survey.version, &self.version, Vec::new());
        if wanted < now {
            let help =
                format!("set kubernetesVersion to {now}; `nodectl upgrade apply` on each control plane steps back");
            faults.push(
                Fault::new(format!("the cluster is at {now}, and the file asks for the older {wanted}")).help(help),
            );
        } else if wanted.minor() > now.minor() + 1 {
            let help = format!("a cluster moves one minor at a time: first apply a version of 1.{}", now.minor() + 1);
            faults.push(Fault::new(format!("the cluster is at {now}, and cannot go straight to {wanted}")).help(help));
        }
        if let Some(endpoint) =
            self.wanted.file.cluster.control_plane_endpoint.as_ref().filter(|it| self.is_leaving(survey, it))
        {
            let fault = Fault::new(format!(
                "the controlPlaneEndpoint {endpoint} is that of a control plane that is going, or gone"
            ));
            faults.push(fault.help("take it out of the file, and another control plane becomes the endpoint"));
        }
        if let Some(choice) = self.wanted.file.inventory.pod_network.filter(|choice| *choice != survey.pod_network) {
            let help = "it is chosen when the cluster is made: take the field out";
            faults.push(
                Fault::new(format!("the cluster's podNetwork is {}, not {choice}", survey.pod_network)).help(help),
            );
        }
        faults
    }
}

fn machine<'a>(
    wanted: &Wanted,
    index: usize,
    host: &'a Host,
    seen: &'a Seen,
    survey: Option<&'a Survey>,
) -> Result<Machine<'a>, Fault> {
    let (facts, named) = (&seen.facts, |fault: Fault| fault.about(&host.ssh));
    let name = host.registration.chosen_name()?.or(facts.node.as_ref().map(|node| node.name.clone()));
    let name = name
        .or(facts.hostname.clone())
        .ok_or_else(|| named(Fault::new("its host name cannot name a node").help("give it a `name`")))?;
    let member = facts.node.as_ref().filter(|node| node.is_finished).and_then(|node| {
        let state = survey?.nodes.get(node.name.as_str())?;
        // A control plane gets its label last.
        (state.is_control_plane || node.role == Role::Worker || !node.has_record).then_some((node, state))
    });
    if let Some(address) = host.address.filter(|address| !facts.addresses.contains(address)) {
        let has = Vec::from_iter(facts.addresses.iter().map(IpAddr::to_string)).join(", ");
        return Err(named(Fault::new(format!("it does not have the address {address}")).help(format!("it has {has}"))));
    }
    let services = survey.map_or(&wanted.file.cluster, |survey| &survey.cluster).networking.service_subnet.primary;
    let is_of_family = |address: &IpAddr| address.is_ipv4() == services.addr().is_ipv4();
    let advertised = facts.node.as_ref().and_then(|node| Some(node.api_server.as_ref()?.address));
    let reported = member.and_then(|(_, state)| state.addresses.first().copied());
    let flagged = host.registration.kubelet_extra_args.get("node-ip").and_then(|it| it.split(',').next()?.parse().ok());
    let usual = facts.default_addresses.iter().copied().find(is_of_family).or(facts.default_addresses.first().copied());
    let reached = host.ssh.host.parse().ok().filter(|address| facts.addresses.contains(address));
    let only = facts.addresses.first().copied().filter(|_| facts.addresses.len() == 1);
    let address = host.address.or(advertised).or(reported).or(flagged).or(usual).or(reached).or(only);
    let address = address.ok_or_else(|| named(Fault::new("it has no default route").help("give it an `address`")))?;
    let is_address_chosen = host.address.is_some() || usual.is_none();
    Ok(Machine { index, host, seen, name, member, address, is_address_chosen })
}
