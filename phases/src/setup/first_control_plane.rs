//! Settles what `init` sets up, which the commands for certificates must see the same way.

use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::{Configuration, Kind, NodeRegistration, Subnets};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::plan::Plan;
use nodectl_cluster::record::{NodeRecord, PodNetwork, Role};
use nodectl_cluster::version::Wanted;
use nodectl_host::control_plane::manifest;
use nodectl_host::networks;

use super::{Choices, Setup, surroundings};
use crate::bundle::Bundle;
use crate::environment::Environment;
use crate::request::Options;

/// The plan of a control plane: the configuration, then what an earlier run settled on, then the machine.
pub async fn settle(
    environment: Rc<Environment>,
    configuration: &mut Configuration,
    options: &Options,
    record: Option<&NodeRecord>,
) -> Result<Setup> {
    let mut registration = configuration.init.node_registration.clone();
    let socket = surroundings::runtime_socket(&environment, registration.cri_socket.take())?;
    let cluster = &mut configuration.cluster;
    if let Some(address) = options.virtual_address.flatten() {
        address.become_endpoint(cluster, configuration.init.local_api_endpoint.port());
    }
    // Settled here, since a control plane that joins may listen on another port.
    if let Some(endpoint) = &mut cluster.control_plane_endpoint {
        *endpoint = endpoint.or_port(configuration.init.local_api_endpoint.port());
    }
    let pod_network = match options.pod_network.or(record.map(|record| record.pod_network)) {
        Some(PodNetwork::Builtin) if !cluster.may_allocate_node_ranges() => {
            let fault = Fault::new("the built-in pod network needs the controller-manager's allocate-node-cidrs");
            return Err(fault
                .help("take that flag out of controllerManager.extraArgs, or pass --pod-network=none")
                .into());
        }
        Some(choice) => choice,
        None if !cluster.may_allocate_node_ranges() => PodNetwork::None,
        None if surroundings::other_pod_network(&environment, &socket).await.is_some() => PodNetwork::None,
        None => PodNetwork::Builtin,
    };
    options.network_tuning(pod_network)?;
    let bundle = Bundle::requested(&environment.files, options)?;
    if let Some(bundle) = &bundle {
        bundle.contents().settle(cluster)?;
    }
    if let (Wanted::Label(label), Some(record)) = (&cluster.kubernetes_version.wanted, record)
        && label.admits(&record.kubernetes_version)
    {
        cluster.kubernetes_version.wanted = Wanted::Exact(record.kubernetes_version.clone());
    }
    if pod_network == PodNetwork::Builtin && cluster.networking.pod_subnet.is_none() {
        cluster.networking.pod_subnet =
            Some(default_pod_subnets(&environment, cluster.networking.service_subnet).await?);
        configuration.check(&[Kind::Cluster])?;
    }
    let plan = Plan {
        cluster: configuration.cluster.clone(),
        name: surroundings::node_name(&environment, &registration, record)?,
        registration: NodeRegistration { cri_socket: Some(socket), ..registration },
        endpoint: configuration.init.local_api_endpoint.clone(),
        surroundings: surroundings::survey(&environment).await?,
    };
    let choices = Choices {
        role: record.map_or(Role::FirstControlPlane, |record| record.role),
        agent: options.node_agent.or(record.map(|record| record.node_agent)).unwrap_or_default(),
        pod_network,
        token: None,
        renews_by_hand: options.renews_by_hand(record),
    };
    Ok(Setup::new(environment, plan, options, choices).with_bundle(bundle))
}

/// Those that an earlier run chose, or else the first that are clear of `services` and of this host's networks.
async fn default_pod_subnets(environment: &Environment, services: Subnets) -> Result<Subnets> {
    let written = manifest(&environment.files, Component::ControllerManager).ok().flatten();
    let earlier = written.and_then(|written| written.flag("cluster-cidr")?.parse::<Subnets>().ok());
    if let Some(earlier) =
        earlier.filter(|it| it.may_be_default_for_pods() && it.iter().count() == services.iter().count())
    {
        return Ok(earlier);
    }
    let used = if environment.is_this_machine() { networks::all().await? } else { Vec::new() };
    Ok(services.pod_subnets_clear_of(&used.into_iter().map(|network| network.range).collect::<Vec<_>>()))
}
