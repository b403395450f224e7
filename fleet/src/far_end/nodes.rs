//! What a control plane does to the cluster's Nodes for a run: waits for them, drains, marks and deletes them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration as Pause;

use anyhow::Result;
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::{Node, Pod};
use kube::ResourceExt;
use kube::api::ListParams;
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::stored::config_map;
use nodectl_cluster::upgrade::some_of;
use nodectl_cluster::version::KubernetesVersion;
use nodectl_phases::clients::api::Api;
use nodectl_phases::request::Options;
use nodectl_phases::runner::Step;
use nodectl_phases::waiting::{Poll, until};
use nodectl_phases::{etcd, why_not_ready};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::survey::{listings, members, state_of};
use crate::listing::{self, Listing};

/// On a Node that a run has cordoned. One that the operator has cordoned stays so.
pub const CORDONED: &str = "nodectl/cordoned";
const MIRROR: &str = "kubernetes.io/config.mirror";
const HEALTH_LIMIT: Duration = Duration::minutes(2);
const GLANCE: Pause = Pause::from_millis(500);
const NAMES_SHOWN: usize = 7;

pub async fn await_health(
    api: &Api,
    names: &[String],
    version: Option<&KubernetesVersion>,
    with_etcd: bool,
    step: &Step,
) -> Result<()> {
    let obstacle = async || {
        for name in names {
            let node = api.get::<Node>(step, None, name).await?;
            let why = node.as_ref().map_or(Some("it does not exist".into()), why_not_ready);
            let is_behind = version.is_some() && node.and_then(|node| state_of(&node).version).as_ref() != version;
            if let Some(why) = why.or(is_behind.then(|| "it reports its old version".into())) {
                return Ok(Some(format!("the node {name} is not Ready: {why}")));
            }
        }
        let silent = match if with_etcd { members().await } else { Ok(BTreeMap::new()) } {
            Ok(members) => members.into_iter().find(|(_, answers)| !answers),
            Err(error) => return Ok(Some(Fault::from_text(&error.to_string()).message)),
        };
        anyhow::Ok(silent.map(|(name, _)| format!("the etcd member {name} does not answer")))
    };
    let look = async || {
        let Some(why) = obstacle().await? else { return Ok(Poll::Done(())) };
        step.waiting(format!("waiting, as {why}"));
        sleep(GLANCE).await;
        Ok(Poll::NotYet(why))
    };
    Ok(until(HEALTH_LIMIT, look).await?.map_err(|why| {
        Fault::new(format!("stopped after {HEALTH_LIMIT}, as {why}"))
            .help("`nodectl doctor` on that node says what is wrong; mend it, and run the same command again")
    })?)
}

/// Evictions respect disruption budgets. At the deadline the node is schedulable again.
pub async fn drain(api: &Api, name: &str, limit: Duration, step: &Step) -> Result<()> {
    let cordon = |node: &Node| match node.spec.as_ref().and_then(|spec| spec.unschedulable) {
        Some(true) => json!({}),
        _ => json!({"metadata": {"annotations": {CORDONED: "true"}}, "spec": {"unschedulable": true}}),
    };
    api.update(step, name, cordon).await?;
    let which =
        ListParams::default().fields(&format!("spec.nodeName={name},status.phase!=Succeeded,status.phase!=Failed"));
    let mut told = BTreeSet::new();
    let look = async || {
        let mut left = Vec::new();
        for pod in api.list::<Pod>(step, None, &which).await?.iter().filter(|pod| must_leave(pod)) {
            let title = format!("{}/{}", pod.namespace().unwrap_or_default(), pod.name_any());
            let refusal = if pod.metadata.deletion_timestamp.is_none() { api.evict(pod).await? } else { None };
            if refusal.is_none() && pod.owner_references().is_empty() && told.insert(title.clone()) {
                step.notice(format!("the pod {title} is evicted, and has no controller to replace it"));
            }
            left.push(refusal.map_or(title.clone(), |why| format!("{title} ({why})")));
        }
        if left.is_empty() {
            return Ok(Poll::Done(()));
        }
        step.waiting(format!("waiting for pods to leave: {}", some_of(&left, NAMES_SHOWN)));
        sleep(GLANCE).await;
        Ok(Poll::NotYet(some_of(&left, NAMES_SHOWN)))
    };
    let Err(left) = until(limit, look).await? else { return Ok(()) };
    uncordon(api, name, step).await?;
    let help = "make room for them elsewhere, loosen their disruption budget, or pass a longer --drain-timeout";
    Err(Fault::new(format!("{name} is not drained after {limit}")).evidence(vec![left]).help(help).into())
}

fn must_leave(pod: &Pod) -> bool {
    !pod.annotations().contains_key(MIRROR) && !pod.owner_references().iter().any(|owner| owner.kind == "DaemonSet")
}

pub async fn uncordon(api: &Api, name: &str, step: &Step) -> Result<()> {
    let uncordon = |node: &Node| match node.annotations().contains_key(CORDONED) {
        true => json!({"metadata": {"annotations": {CORDONED: null}}, "spec": {"unschedulable": null}}),
        false => json!({}),
    };
    api.update(step, name, uncordon).await
}

/// The record comes last, so that a run that stops here still knows what it has to take off.
pub async fn mark(api: &Api, wanted: &BTreeMap<String, Listing>, step: &Step) -> Result<()> {
    let (last, never) = (listings(api, step).await?, Listing::default());
    let mark = async |(name, listing): (&String, &Listing)| {
        let change = |node: &Node| {
            let mut state = state_of(node);
            let marks = listing.marks_for(&state, last.get(name).unwrap_or(&never));
            state.taints.retain(|taint| !marks.removed_taints.contains(taint));
            json!({"metadata": {"labels": marks.labels}, "spec": {"taints": ([state.taints, marks.added_taints].concat())}})
        };
        api.update(step, name, change).await
    };
    for some in Vec::from_iter(wanted).chunks(crate::AT_ONCE) {
        try_join_all(some.iter().copied().map(mark)).await?;
    }
    // The nodes of a cluster that an earlier nodectl made can then fail over too.
    api.create_missing(step, &[&[record()][..], &ApiServers::rights()].concat()).await?;
    let note = |found: &mut Value| {
        wanted.iter().for_each(|(name, listing)| found["data"][name] = json!(listing).to_string().into());
        Ok(())
    };
    api.edit(step, &record(), note).await
}

pub async fn forget(api: &Api, name: &str, step: &Step) -> Result<()> {
    if members().await?.contains_key(name) {
        etcd::remove_member(&Options::default(), name, &Step::new(drop)).await?;
    }
    api.delete::<Node>(step, None, name).await?;
    let strike = |found: &mut Value| {
        found.get_mut("data").and_then(Value::as_object_mut).map(|data| data.remove(name));
        Ok(())
    };
    api.edit(step, &record(), strike).await
}

fn record() -> Value {
    config_map(listing::CONFIG_MAP, json!({}))
}
