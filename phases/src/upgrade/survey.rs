//! Reads from a cluster what it runs.

use std::collections::BTreeMap;

use anyhow::Result;
use futures::future::try_join5;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::core::v1::{Node, Pod, PodSpec};
use kube::api::ListParams;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::addons::{coredns, kube_proxy};
use nodectl_cluster::config::{ClusterConfiguration, Etcd};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::stored;
use nodectl_cluster::upgrade::{ControlPlane, Installed, Inventory};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::clients::api::Api;
use crate::environment::Environment;
use crate::preflight::external_etcd;
use crate::runner::Step;

pub async fn inventory(
    api: &Api,
    environment: &Environment,
    cluster: &ClusterConfiguration,
    step: &Step,
) -> Result<Inventory> {
    let namespace = Some(SYSTEM_NAMESPACE);
    let ((mut control_planes, agents), components, proxy, dns, corefile) = try_join5(
        nodes(api, step),
        components(api, step),
        api.get::<DaemonSet>(step, namespace, kube_proxy::NAME),
        api.get::<Deployment>(step, namespace, coredns::NAME),
        api.entry(step, stored::COREFILE),
    )
    .await?;
    for (node, component, image) in components {
        // A node without the label is judged by its pods alone.
        let unlabelled = || ControlPlane { is_ready: true, ..ControlPlane::default() };
        control_planes.entry(node).or_insert_with(unlabelled).components.insert(component, Installed::of_image(&image));
    }
    let mut external = BTreeMap::new();
    if let Etcd::External(etcd) = &cluster.etcd {
        for (endpoint, version) in external_etcd::versions(&environment.files, etcd).await {
            external.insert(endpoint, Installed::reported(&version.unwrap_or_default()));
        }
    }
    let version = |pod: Option<PodSpec>, name| Some(Installed::of_image(&image_in(pod?, name)?));
    Ok(Inventory {
        configured: Installed::reported(cluster.kubernetes_version.to_string().trim_start_matches("ci/")),
        kube_proxy: proxy
            .filter(|_| !cluster.proxy.disabled)
            .and_then(|proxy| version(proxy.spec.template.spec, kube_proxy::NAME)),
        coredns: dns.filter(|_| !cluster.dns.disabled).and_then(|dns| version(dns.spec.template.spec, coredns::NAME)),
        external_etcd: external,
        control_planes,
        agents,
        corefile,
    })
}

/// The node and the image of each static pod of the control plane, as its mirror pod shows them.
pub async fn components(api: &Api, step: &Step) -> Result<Vec<(String, Component, String)>> {
    let which = ListParams::default().labels("tier=control-plane");
    let describe = |pod: Pod| {
        let label = pod.metadata.labels?.remove("component")?;
        let component = Component::ALL.into_iter().find(|component| component.name() == label)?;
        let spec = pod.spec?;
        Some((spec.node_name.clone()?, component, image_in(spec, component.name())?))
    };
    Ok(api.list(step, Some(SYSTEM_NAMESPACE), &which).await?.into_iter().filter_map(describe).collect())
}

/// That of the container of this name, or else of the first.
fn image_in(mut pod: PodSpec, name: &str) -> Option<String> {
    let index = pod.containers.iter().position(|container| container.name == name).unwrap_or(0);
    pod.containers.get_mut(index)?.image.take()
}

type Nodes = (BTreeMap<String, ControlPlane>, BTreeMap<Installed, Vec<String>>);

async fn nodes(api: &Api, step: &Step) -> Result<Nodes> {
    let (mut control_planes, mut agents) = Nodes::default();
    let note = |BareNode { metadata, status }| {
        if metadata.labels.control_plane.is_some() {
            let is_ready = status.conditions.iter().any(|found| found.r#type == "Ready" && found.status == "True");
            control_planes.insert(metadata.name.clone(), ControlPlane { is_ready, ..ControlPlane::default() });
        }
        agents.entry(Installed::reported(&status.node_info.kubelet_version)).or_default().push(metadata.name);
    };
    api.each::<Node, _>(step, note).await?;
    Ok((control_planes, agents))
}

/// The little of a Node that matters here. Most of one is its list of images and its managed fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct BareNode {
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    name: String,
    labels: Labels,
}

#[derive(Default, Deserialize)]
struct Labels {
    #[serde(rename = "node-role.kubernetes.io/control-plane")]
    control_plane: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Condition>,
    node_info: NodeInfo,
}

#[derive(Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: String,
}
