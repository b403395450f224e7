//! The rest of a move, once the node runs at its new address: what the cluster knows of it.

use std::net::SocketAddr;
use std::rc::Rc;

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::paths::RELOCATION;
use nodectl_cluster::pki::Leaf;
use nodectl_cluster::relocation::Relocation;
use nodectl_cluster::settings::{Change, Document, NODE_ANNOTATION, Settings};
use nodectl_host::addresses;
use nodectl_host::durable::PRIVATE;
use serde_json::json;

use super::{etcd, files};
use crate::clients::api::Api;
use crate::converge::{self, Work};
use crate::environment::Environment;
use crate::local::Local;
use crate::request::Request;
use crate::runner::Step;
use crate::settings::{endpoint, kube_proxy, nodes, store};
use crate::setup::{Setup, agent, node};

pub async fn finish(
    environment: &Rc<Environment>,
    request: &Request,
    relocation: &Relocation,
    step: &Step,
) -> Result<()> {
    let local = Local::examine(environment)?;
    let setup = &local.setup_alone_for(environment, request).await?;
    let api = &local.api(environment, setup.timeouts.kubernetes_api_call).await?;
    if environment.applied()?.inputs.is_some() {
        environment.note_applied(|applied| applied.inputs.iter_mut().for_each(|it| relocation.in_inputs(it)))?;
    }
    let peers_need_old = etcd::tell_peers(setup, relocation, step).await?;
    let mut nodes_need_old = false;
    if setup.is_control_plane() {
        converge::wait_until_whole(setup, api, step).await?;
        nodes_need_old = publish(setup, api, relocation, step).await?;
    }
    wait_for_node(setup, api, relocation, step).await?;
    kube_proxy::restart_here(setup, api, step).await?;

    let own = addresses::all_addresses().await?;
    let has_old = relocation.from.iter().any(|old| own.contains(old));
    let keeps_old =
        |leaf| has_old && (leaf == Leaf::ApiServer && nodes_need_old || leaf == Leaf::EtcdPeer && peers_need_old);
    let certificates = files::certificates(setup, relocation, keeps_old)?;
    Work { certificates, ..Work::default() }.carry_out(setup, api, step).await?;
    step.output(format!("{} is at {}.", local.name, relocation.to));
    if !Leaf::ALL.into_iter().any(keeps_old) {
        return environment.files.remove(RELOCATION).map(drop);
    }
    environment.files.write(
        RELOCATION,
        Relocation { only_names_are_left: true, ..relocation.clone() }.to_json(),
        PRIVATE,
    )?;
    step.output(format!(
        "A certificate keeps the old address, as it is still in use. Take that off the host, and run `nodectl move --address {}` again.",
        relocation.to
    ));
    Ok(())
}

/// Says whether some node still comes to the old address.
async fn publish(setup: &Setup, api: &Api, relocation: &Relocation, step: &Step) -> Result<bool> {
    let stored = store::read(api, true, step).await?;
    let wanted = moved(&stored, relocation);
    for (document, changes) in stored.changes_to(&wanted) {
        store::change(api, document, &changes, step).await?;
    }
    // The node's files have had the same change, so it is no more and no less behind than it was.
    let reached = setup.environment.applied()?.reached.map(|reached| moved(&reached, relocation));
    if let Some(reached) = reached {
        let note = json!({"metadata": {"annotations": {NODE_ANNOTATION: reached.fingerprint(true)}}});
        api.update(step, setup.plan.name.as_str(), |_: &Node| note.clone()).await?;
        setup.environment.note_applied(|applied| applied.reached = Some(reached))?;
    }
    let own = setup.plan.local_api()?;
    if own.ip() != relocation.to {
        return Ok(false);
    }
    let published = endpoint::published(api, step).await?;
    let of_settings = setup.in_cluster(wanted.cluster()?).plan.cluster_api()?.url();
    let server = published.as_ref().map_or(of_settings, |published| relocation.in_text(published));
    if let Some(published) = published.filter(|published| *published != server) {
        endpoint::announce(setup, api, &published, &server, step).await?;
    }
    // A node may have joined at this one's own address, whatever the endpoint is.
    for &old in &relocation.from {
        endpoint::retire(api, &Endpoint::from(SocketAddr::new(old, own.port())).url(), &server, step).await?;
    }
    endpoint::follow(setup, api, step).await?;
    let are_news = [false, stored.fingerprint(true) != wanted.fingerprint(true)];
    nodes::name_those_behind(api, &wanted, are_news, true, step).await
}

/// A registry on this host has the nodes' images under its old name.
fn moved(settings: &Settings, relocation: &Relocation) -> Settings {
    let mut moved = settings.clone();
    for (_, document) in moved.0.iter_mut().filter(|(document, _)| **document != Document::Nodectl) {
        let changes = Change::between(document, &relocation.in_document(document));
        changes.iter().filter(|it| !it.path.to_string().ends_with("imageRepository")).for_each(|it| it.make(document));
    }
    moved
}

async fn wait_for_node(setup: &Setup, api: &Api, relocation: &Relocation, step: &Step) -> Result<()> {
    let (name, limit) = (&setup.plan.name, setup.timeouts.kubelet_health_check);
    let obstacle = |node: &Node| {
        let mut all = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
        all.find(|it| relocation.in_text(&it.address) != it.address).map(|old| format!("it still has {}", old.address))
    };
    step.waiting(format!("waiting for the Node {name} to leave its old address"));
    match api.watch_until(None, name.as_str(), limit, obstacle).await? {
        Ok(()) => node::wait_until_ready(setup, api, step).await,
        Err(why) => {
            Err(agent::blame(setup.choices.agent, format!("the Node {name} has not moved after {limit}: {why}"))
                .await
                .into())
        }
    }
}
