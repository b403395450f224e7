//! A second run on a node that has joined: what its flags have changed, and what the cluster's settings have.

use anyhow::Result;
use nodectl_cluster::config::{ApiEndpoint, JoinConfiguration};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::patches::Patches;
use nodectl_cluster::paths::KUBELET_CLIENT_CURRENT;
use nodectl_cluster::pki::Identity;
use nodectl_cluster::settings::{Applied, NodeSettings, Settings};
use nodectl_host::endpoint::Redirect;

use super::{Found, Join};
use crate::request::Options;
use crate::runner::{Selection, Step};
use crate::settings::proposal::Proposal;
use crate::settings::rerun::{self, Given, Written};
use crate::settings::{fixed, store};
use crate::setup::control_plane;

pub fn given(configuration: &JoinConfiguration, options: &Options, patches: &Patches, earlier: Applied) -> Given {
    let own = configuration.control_plane.as_ref().map(|own| &own.local_api_endpoint);
    let named = configuration.discovery.bootstrap_token.as_ref().and_then(|it| it.api_server_endpoint.as_ref());
    let node = NodeSettings {
        advertise_address: own.and_then(|own| own.advertise_address),
        bind_port: own.map(ApiEndpoint::port),
        node_agent: options.node_agent,
        kubelet_extra_args: configuration.node_registration.kubelet_extra_args.clone(),
        server: named.map(|endpoint| endpoint.or_port(ApiEndpoint::DEFAULT_PORT).url()),
        ..NodeSettings::default()
    };
    let [settings, file, defaults] = [(); 3].map(|()| Settings::default());
    Given { settings, file, defaults, earlier, forces_conflicts: options.forces_conflicts }.with_node(node, patches)
}

pub fn written_by(selection: &Selection<Join>) -> Written {
    let phase = |file: &Option<Component>| match file {
        None => "kubelet-start",
        Some(Component::Etcd) => super::ETCD_JOIN,
        Some(_) => "control-plane-prepare/control-plane",
    };
    Component::ALL.map(Some).into_iter().chain([None]).filter(|file| selection.count(phase(file)) > 0).collect()
}

/// Takes the node's own settings as they are, but for what this run changes.
pub fn merge(join: &mut Join, step: &Step) -> Result<()> {
    let node = join.given.merged_node(&join.environment, step)?;
    if let Some(own) = &mut join.configuration.control_plane {
        own.local_api_endpoint =
            ApiEndpoint { advertise_address: node.advertise_address, bind_port: node.bind_port.unwrap_or_default() };
    }
    join.configuration.node_registration.kubelet_extra_args = node.kubelet_extra_args;
    join.options.node_agent = node.node_agent;
    Ok(())
}

/// Makes the changes on a node that runs. The phases that follow then find nothing left but to mend.
pub async fn converge(join: &Join, step: &Step) -> Result<()> {
    let Found { setup, api, kubeconfig, settings, .. } = join.cluster(step).await?;
    let api = match setup.is_control_plane() {
        true => rerun::live_api(&setup.environment, setup.timeouts.kubernetes_api_call).await,
        false => Some(api.clone()),
    };
    let Some(api) = api else {
        let has_worked = join.given.earlier.reached.is_some() || setup.environment.files.exists(KUBELET_CLIENT_CURRENT);
        let refuse = rerun::refuse_undoing_alone(setup, settings, &join.given, &join.written, step);
        return if has_worked { refuse.await } else { Ok(()) };
    };
    let stored = store::read(&api, setup.is_control_plane(), step).await?;
    let mut proposal = Proposal::new(setup, api, stored.clone(), stored, step).await?;
    // The operator has named the cluster's endpoint, and it is news to this node.
    let named = join.given.settings.node().and_then(|node| node.server);
    let named = named.filter(|_| !join.given.repeats(|node| node.server) && !setup.is_control_plane());
    let endpoint = setup.plan.cluster.control_plane_endpoint.as_ref().map(|_| setup.plan.cluster_api()).transpose()?;
    if let Some(named) = named.filter(|it| endpoint.is_none_or(|endpoint| endpoint.url() == *it))
        && kubeconfig.cluster()?.server == named
    {
        let choose = |identity, _: &str| (identity == Identity::Kubelet).then(|| named.clone());
        proposal.work.kubeconfigs = Redirect::of_each(&setup.environment.files, choose)?;
    }
    rerun::refuse_undoing(&proposal, &join.given, &join.written, step).await?;
    if !join.writes_every_file || !rerun::can_converge(setup).await? {
        return Ok(());
    }
    if setup.is_control_plane() {
        fixed::refuse_changes(setup, &proposal.baseline.plan.cluster, step).await?;
        control_plane::refuse_unreadable(setup, step).await?;
    }
    rerun::converge(&proposal, step).await
}
