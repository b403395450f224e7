//! Whether pods' packets can pass: forwarding, the address ranges, a firewall, and the runtime's network.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::config::Networking;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use nodectl_cluster::record::PodNetwork;
use nodectl_host::control_plane::manifest;
use nodectl_host::kernel;

use super::cluster::API_TIMEOUT;
use super::node::NO_RUNTIME;
use super::{LocalNode, Seen, policies};
use crate::preflight::firewall::{self, Listeners};
use crate::preflight::{self, Checks, ranges, runtime};
use crate::runner::Step;
use crate::setup::stored::Stored;
use crate::setup::{agent, surroundings};

pub async fn examine(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    let networking = networking(local_node).await;
    for setting in kernel::forwarding(networking.iter().flat_map(Networking::families)).await? {
        if !setting.holds() {
            let fault = Fault::new("this host does not forward packets").evidence(vec![format!("it lacks {setting}")]);
            checks.find(fault.help(local_node.run_again()));
        }
        preflight::kernel::warn_if_overruled(checks, &setting);
    }
    let other = surroundings::other_pod_network(&local_node.environment, &local_node.socket).await;
    let is_builtin =
        other.is_none() && local_node.record.as_ref().is_some_and(|it| it.pod_network == PodNetwork::Builtin);
    if let Some(networking) = &networking {
        ranges::check_each_other(checks, networking, is_builtin);
        ranges::check_host(checks, networking, is_builtin).await?;
    }
    if is_builtin {
        policies::check(local_node, checks).await?;
    }
    firewall::check(checks, &listeners(local_node, is_builtin)?, &networking.unwrap_or_default()).await;

    let Ok(runtime_info) = runtime::examine(&local_node.socket, false).await else { return Ok(NO_RUNTIME) };
    if is_builtin {
        runtime_info.check_pod_network(checks);
    }
    if let Some(why) = runtime_info.runtime.conditions().await?.network_problem {
        let help = match is_builtin {
            true => "the agent sets it up once the Node has a pod CIDR: read its log",
            false => "install a CNI add-on",
        };
        checks.find(Fault::new(format!("the runtime has no pod network: {why}")).help(help));
    }
    Ok(Seen::Well(other.map_or("the built-in one is set up".into(), |path| format!("set up by {}", path.display()))))
}

/// A control plane's manifests tell even while the API server is down. A worker must ask.
async fn networking(local_node: &LocalNode) -> Option<Networking> {
    let subnets = |component, flag| manifest(&local_node.environment.files, component).ok()??.flag(flag)?.parse().ok();
    if let Some(service_subnet) = subnets(Component::ApiServer, "service-cluster-ip-range") {
        let pod_subnet = subnets(Component::ControllerManager, "cluster-cidr");
        return Some(Networking { service_subnet, pod_subnet, ..Networking::default() });
    }
    let api = local_node.environment.api_at(Path::new(paths::KUBELET_KUBECONFIG), API_TIMEOUT).await.ok()?;
    Some(Stored::read(&api, &Step::new(drop)).await.ok()?.cluster.networking)
}

fn listeners(local_node: &LocalNode, is_builtin: bool) -> Result<Listeners> {
    let files = &local_node.environment.files;
    let api_server = manifest(files, Component::ApiServer).ok().flatten().and_then(|written| written.api_endpoint());
    Ok(Listeners {
        agent: agent::written_port(files)?,
        api_server: api_server.map(|address| address.port()),
        has_etcd: files.exists(Component::Etcd.manifest_path()),
        pod_network: if is_builtin { PodNetwork::Builtin } else { PodNetwork::None },
    })
}
