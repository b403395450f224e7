//! What a control plane tells of its cluster.

use std::collections::BTreeMap;
use std::net::IpAddr;

use anyhow::{Context, Result};
use futures::future::try_join5;
use k8s_openapi::api::core::v1::{ConfigMap, Node};
use kube::ResourceExt;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::config::ApiEndpoint;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::node_setup::CONTROL_PLANE_ROLE;
use nodectl_cluster::stored::POD_NETWORK;
use nodectl_cluster::virtual_address::VirtualAddress;
use nodectl_host::files::Files;
use nodectl_host::{api_servers, endpoint};
use nodectl_phases::clients::api::Api;
use nodectl_phases::environment::Environment;
use nodectl_phases::request::Options;
use nodectl_phases::runner::Step;
use nodectl_phases::{Stored, etcd, is_ready, settings, upgrade};

use super::facts::release;
use super::nodes::CORDONED;
use crate::listing::{self, Listing};
use crate::protocol::{NodeState, Survey};

pub async fn take(api: &Api, environment: &Environment, step: &Step) -> Result<Survey> {
    let cluster = Stored::read(api, step).await?.cluster;
    let mut nodes = BTreeMap::new();
    let (keys, (), etcd, etcd_under_way, listings) = try_join5(
        settings::own_key_texts(api, step),
        api.each::<Node, Node>(step, |node| drop(nodes.insert(node.name_any(), state_of(&node)))),
        members(),
        upgrade::etcd_under_way(api, environment, &cluster, step),
        listings(api, step),
    )
    .await?;
    let api_servers = api_servers::read().unwrap_or_default().servers;
    let is_former = |endpoint: &&Endpoint| {
        let is_it = |address: &IpAddr| endpoint.host == (*address).into();
        api_servers.iter().any(|server| is_it(&server.ip()))
            && !nodes.values().any(|node| node.is_control_plane && node.addresses.iter().any(is_it))
    };
    let is_endpoint_taken_over = match cluster.control_plane_endpoint.as_ref().filter(is_former) {
        Some(former) => {
            endpoint::prove(&environment.files, &former.or_port(ApiEndpoint::DEFAULT_PORT).url()).await.is_ok()
        }
        None => false,
    };
    Ok(Survey {
        version: release(&cluster.kubernetes_version.to_string()).context("the cluster has stored no exact version")?,
        virtual_address: VirtualAddress::of(&keys)?,
        pod_network: keys.get(POD_NETWORK.key).map(|choice| choice.trim().parse()).transpose()?.unwrap_or_default(),
        api_servers,
        is_endpoint_taken_over,
        cluster,
        nodes,
        etcd,
        etcd_under_way,
        listings,
    })
}

pub fn state_of(node: &Node) -> NodeState {
    let status = node.status.clone().unwrap_or_default();
    let internal = status.addresses.into_iter().flatten().filter(|address| address.type_ == "InternalIP");
    NodeState {
        is_control_plane: node.labels().contains_key(CONTROL_PLANE_ROLE),
        is_ready: is_ready(node),
        version: status.node_info.and_then(|info| release(&info.kubelet_version)),
        addresses: internal.filter_map(|address| address.address.parse().ok()).collect(),
        labels: node.labels().clone(),
        taints: node.spec.as_ref().and_then(|spec| spec.taints.clone()).unwrap_or_default(),
        is_left_cordoned: node.annotations().contains_key(CORDONED),
    }
}

/// Whether each member of a local etcd answers, and has a leader.
pub async fn members() -> Result<BTreeMap<String, bool>> {
    if !Files::default().exists(Component::Etcd.manifest_path()) {
        return Ok(BTreeMap::new());
    }
    let health = etcd::members(&Options::default()).await?.0.into_iter();
    Ok(health.map(|entry| (entry.member.label(), entry.status.is_ok_and(|status| status.leader != 0))).collect())
}

pub async fn listings(api: &Api, step: &Step) -> Result<BTreeMap<String, Listing>> {
    let found = api.get::<ConfigMap>(step, Some(SYSTEM_NAMESPACE), listing::CONFIG_MAP).await?;
    let read = |(node, text): (String, String)| {
        let damaged = || format!("the key {node} of the ConfigMap {} is damaged", listing::CONFIG_MAP);
        Ok((node.clone(), serde_json::from_str(&text).with_context(damaged)?))
    };
    found.and_then(|found| found.data).into_iter().flatten().map(read).collect()
}
