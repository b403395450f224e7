//! Which settings each node is at. A node says so itself, in annotations of its Node.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;
use nodectl_cluster::node_setup::CONTROL_PLANE_ROLE;
use nodectl_cluster::settings::{Document, EndpointMove, NODE_ANNOTATION, NodeSettings, Settings};
use nodectl_cluster::upgrade::some_of;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::endpoint;
use crate::clients::api::Api;
use crate::runner::Step;
use crate::setup::Setup;
use crate::setup::advice::quoted;

const NAMES_SHOWN: usize = 20;
/// An agent that hears of a move follows it well within this.
const FOLLOWING_TIME: Duration = Duration::from_secs(15);

#[derive(Deserialize)]
struct BareNode {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    name: String,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
}

/// Writes down, on the node and in the cluster, that the node has been brought to `settings`.
pub async fn note_reached(setup: &Setup, api: &Api, mut settings: Settings, step: &Step) -> Result<()> {
    let fingerprint = settings.fingerprint(setup.is_control_plane());
    let own = setup.plan.local_api().ok().filter(|_| setup.is_control_plane());
    let (advertise_address, bind_port) = own.map(|own| (own.ip(), own.port())).unzip();
    settings.0.remove(&Document::Nodectl);
    let settings = settings.with_node(&NodeSettings { advertise_address, bind_port, ..NodeSettings::default() });
    setup.environment.note_applied(|applied| {
        applied.reached = Some(settings.or(&applied.reached.take().unwrap_or_default()));
        applied.inputs = Some(setup.inputs());
    })?;
    let note = |_: &Node| json!({"metadata": {"annotations": {NODE_ANNOTATION: fingerprint}}});
    api.update(step, setup.plan.name.as_str(), note).await
}

/// `are_news` says whether the settings of workers, and of control planes, have just changed. It tells whether any
/// node has yet to follow the cluster's endpoint.
pub async fn name_those_behind(
    api: &Api,
    settings: &Settings,
    are_news: [bool; 2],
    has_moved: bool,
    step: &Step,
) -> Result<bool> {
    let fingerprints = [false, true].map(|is_control_plane| settings.fingerprint(is_control_plane));
    let (mut behind, mut unknown) = ([Vec::new(), Vec::new()], Vec::new());
    let judge = |BareNode { metadata: node }| {
        let role = usize::from(node.labels.contains_key(CONTROL_PLANE_ROLE));
        match node.annotations.get(NODE_ANNOTATION) {
            Some(fingerprint) if *fingerprint == fingerprints[role] => {}
            None if !are_news[role] => unknown.push(node.name),
            _ => behind[role].push(node.name),
        }
    };
    api.each::<Node, _>(step, judge).await?;
    let [workers, control_planes] = behind;
    for (names, advice) in [
        (control_planes, "These control planes are behind. Run `nodectl config apply` on each in turn"),
        (workers, "These workers are behind. Run `nodectl config apply` on each"),
        (unknown, "These nodes have no record of their settings. `nodectl config diff` on each compares them"),
    ] {
        if !names.is_empty() {
            step.output(format!("{advice}: {}", some_of(&names, NAMES_SHOWN)));
        }
    }
    name_stragglers(api, has_moved, step).await
}

async fn name_stragglers(api: &Api, has_just_moved: bool, step: &Step) -> Result<bool> {
    let Some(announced) = endpoint::announced(api, step).await? else { return Ok(false) };
    let (server, deadline) = (&announced.server, Instant::now() + FOLLOWING_TIME);
    let (stragglers, elsewhere) = loop {
        let (mut stragglers, mut elsewhere) = (Vec::new(), Vec::new());
        let judge = |BareNode { metadata: node }| match node.annotations.get(EndpointMove::NODE_ANNOTATION) {
            Some(own) if own == server => {}
            Some(own) if !announced.leaves(own) => elsewhere.push(format!("{} ({own})", node.name)),
            _ => stragglers.push(node.name),
        };
        api.each::<Node, _>(step, judge).await?;
        if stragglers.is_empty() || !has_just_moved || Instant::now() >= deadline {
            break (stragglers, elsewhere);
        }
        step.waiting(format!("waiting for {} nodes to move to {server}", stragglers.len()));
        sleep(Duration::from_secs(1)).await;
    };
    let command =
        format!("nodectl move --control-plane-endpoint {} --yes", quoted(server.trim_start_matches("https://")));
    if has_just_moved && !elsewhere.is_empty() {
        let names = some_of(&elsewhere, NAMES_SHOWN);
        step.output(format!(
            "These nodes keep another address of the cluster. If it goes, run `{command}` on each: {names}"
        ));
    }
    if !stragglers.is_empty() {
        let names = some_of(&stragglers, NAMES_SHOWN);
        step.output(format!("These nodes have not followed the cluster. Run `{command}` on each: {names}"));
    }
    Ok(!stragglers.is_empty())
}
