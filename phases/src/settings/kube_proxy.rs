//! Restarts kube-proxy, which reads its ConfigMap only when it starts.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ContainerStatus, Pod};
use kube::ResourceExt;
use kube::api::ListParams;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::addons::kube_proxy::NAME;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::settings::{EndpointMove, short_hash};
use nodectl_cluster::stored;
use nodectl_host::health;
use nodectl_host::runtime::Runtime;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::clients::api::Api;
use crate::runner::Step;
use crate::setup::Setup;
use crate::waiting::{Poll, until};

/// On the DaemonSet's pods: a hash of the ConfigMap that they were started for.
const MARK: &str = "nodectl/config";
/// On the DaemonSet, from when a restart is due until its pods have been seen to work.
const RESTART_DUE: &str = "nodectl/restart-due";
/// A label that each of its pods has.
const ANY: &str = "k8s-app";
const KUBECONFIG: &str = "kubeconfig.conf";
/// It has no probes, and exits within this on a configuration that it refuses.
const PROBATION: Duration = Duration::from_secs(4);
/// One node that is down holds a rolling update up for good.
const STALL: Duration = Duration::from_secs(10);
const ROLLOUT_LIMIT: Duration = Duration::from_secs(120);
const GLANCE: Duration = Duration::from_millis(500);

/// Whether it runs, and nodectl has never restarted it.
pub async fn is_unmarked(api: &Api, step: &Step) -> Result<bool> {
    Ok(api.find(step, &daemon_set()).await?.is_some_and(|found| mark_of(&found).is_none()))
}

/// Whether some pod of it may run on an earlier ConfigMap.
pub async fn is_outdated(api: &Api, step: &Step) -> Result<bool> {
    let (Some(set), Some(map)) = (api.find(step, &daemon_set()).await?, api.find(step, &config_map()).await?) else {
        return Ok(false);
    };
    if is_restart_due(&set) {
        return Ok(true);
    }
    if let Some(mark) = mark_of(&set) {
        return Ok(mark != hash(&map));
    }
    let writers = map["metadata"]["managedFields"].as_array().into_iter().flatten();
    let of_data = writers.filter(|writer| writer["fieldsV1"].get("f:data").is_some());
    let edited = of_data.filter_map(|writer| writer["time"].as_str()?.parse::<Timestamp>().ok()).max();
    Ok(pods(api, ANY, None, step).await?.iter().any(|pod| pod.creation_timestamp().map(|made| made.0) < edited))
}

/// Points it at the new endpoint, if it is at a former one.
pub async fn follow(setup: &Setup, api: &Api, announced: &EndpointMove, step: &Step) -> Result<()> {
    let redirected = |found: &Value| {
        let mut kubeconfig = Kubeconfig::parse(found["data"][KUBECONFIG].as_str()?.as_bytes()).ok()?;
        kubeconfig.cluster_mut().filter(|cluster| announced.leaves(&cluster.server))?.server = announced.server.clone();
        kubeconfig.to_yaml().ok()
    };
    if api.find(step, &config_map()).await?.as_ref().and_then(redirected).is_none() {
        let is_due = api.find(step, &daemon_set()).await?.as_ref().is_some_and(is_restart_due);
        return if is_due { restart(setup, api, step).await } else { Ok(()) };
    }
    note_restart_due(api, step).await?;
    let redirect = |found: &mut Value| {
        redirected(found).into_iter().for_each(|text| found["data"][KUBECONFIG] = text.into());
        Ok(())
    };
    api.edit(step, &config_map(), redirect).await?;
    restart(setup, api, step).await
}

/// Sees that every pod of it was started on the ConfigMap as it is. This node's goes first, and the others only if
/// that stays up.
pub async fn restart(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let Some(hash) = api.find(step, &config_map()).await?.as_ref().map(hash) else { return Ok(()) };
    let mark = |found: &mut Value| {
        found["spec"]["template"]["metadata"]["labels"][MARK] = hash.clone().into();
        Ok(())
    };
    let settle = |found: &mut Value| {
        found["metadata"]["annotations"].as_object_mut().map(|notes| notes.remove(RESTART_DUE));
        Ok(())
    };
    let rollout = async {
        step.note("restarting kube-proxy");
        note_restart_due(api, step).await?;
        try_here(setup, api, step).await?;
        let has_other_nodes = pods(api, ANY, None, step).await?.len() > 1;
        let failing_before = failing_nodes(api, &format!("{MARK}!={hash}"), step).await?;
        api.edit(step, &daemon_set(), mark).await?;
        finish_rollout(api, &hash, &failing_before, has_other_nodes, step).await?;
        api.edit(step, &daemon_set(), settle).await
    };
    setup.environment.act(step, "restart kube-proxy", rollout).await
}

/// Has this node's pod start again, as it takes the node's address only then.
pub async fn restart_here(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    delete(api, &pods(api, ANY, Some(setup.plan.name.as_str()), step).await?, step).await
}

async fn note_restart_due(api: &Api, step: &Step) -> Result<()> {
    let note = |found: &mut Value| {
        found["metadata"]["annotations"][RESTART_DUE] = "true".into();
        Ok(())
    };
    api.edit(step, &daemon_set(), note).await
}

async fn try_here(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let (name, limit, mut running_since) = (&setup.plan.name, setup.timeouts.kubelet_health_check, None);
    if pods(api, ANY, Some(name.as_str()), step).await?.is_empty() {
        return Ok(());
    }
    restart_here(setup, api, step).await?;
    let look = async || {
        sleep(GLANCE).await;
        let own = pods(api, ANY, Some(name.as_str()), step).await?.pop();
        let status = own.as_ref().and_then(|pod| pod.status.as_ref()?.container_statuses.as_ref()?.first());
        if status.is_some_and(has_failed) {
            let pod = own.as_ref().map(Pod::name_any).unwrap_or_default();
            return Err(exits_on(name.as_str()).evidence(last_words(setup, &pod).await.unwrap_or_default()).into());
        }
        Ok(match status.is_some_and(|status| status.ready) {
            true if running_since.get_or_insert_with(Instant::now).elapsed() > PROBATION => Poll::Done(()),
            _ => Poll::NotYet("its new pod does not run".into()),
        })
    };
    step.waiting(format!("waiting for kube-proxy on {name}"));
    Ok(until(limit, look)
        .await?
        .map_err(|why| Fault::new(format!("kube-proxy is not back on {name} after {limit}: {why}")))?)
}

fn exits_on(node: &str) -> Fault {
    Fault::new(format!("kube-proxy exits on {node} with its new configuration"))
        .help("mend the ConfigMap kube-proxy or the file, and run the same command again")
}

/// The nodes on which a pod with this label has exited, and does not run.
async fn failing_nodes(api: &Api, label: &str, step: &Step) -> Result<BTreeSet<String>> {
    let node_if_failing = |pod: Pod| {
        let is_failing = pod.status?.container_statuses?.iter().any(|status| !status.ready && has_failed(status));
        pod.spec?.node_name.filter(|_| is_failing)
    };
    Ok(pods(api, label, None, step).await?.into_iter().filter_map(node_if_failing).collect())
}

fn has_failed(status: &ContainerStatus) -> bool {
    [&status.state, &status.last_state].into_iter().flatten().any(|state| state.terminated.is_some())
}

async fn last_words(setup: &Setup, pod: &str) -> Option<Vec<String>> {
    let runtime = Runtime::connect(&setup.plan.runtime_socket().to_string()).ok()?;
    let newest = health::containers_of(&runtime, pod, NAME).await.ok()?.pop()?;
    Some(health::last_words(&runtime.container_status(&newest.id).await.ok()?))
}

/// It stops at a node where the new pod fails, and gets past one that is down by deleting ever more of the old pods.
async fn finish_rollout(
    api: &Api,
    hash: &str,
    failing_before: &BTreeSet<String>,
    has_other_nodes: bool,
    step: &Step,
) -> Result<()> {
    let (mut progress, mut batch) = ((usize::MAX, Instant::now()), 1);
    let look = async || {
        let failing = failing_nodes(api, &format!("{MARK}={hash}"), step).await?;
        if let Some(node) = failing.difference(failing_before).next() {
            return Err(exits_on(node).into());
        }
        let left = pods(api, &format!("{MARK}!={hash}"), None, step).await?;
        if left.len() < progress.0 {
            progress = (left.len(), Instant::now());
        } else if progress.1.elapsed() > STALL {
            delete(api, left.get(..batch).unwrap_or(&left), step).await?;
            (progress.1, batch) = (Instant::now(), batch * 2);
        }
        match left.len() {
            // The last of the new pods are on probation too.
            0 if !has_other_nodes || progress.1.elapsed() > PROBATION => return Ok(Poll::Done(())),
            0 => step.waiting("waiting for kube-proxy to stay up"),
            count => step.waiting(format!("waiting for kube-proxy to restart on {count} more nodes")),
        }
        sleep(GLANCE).await;
        Ok(Poll::NotYet(String::new()))
    };
    if until(ROLLOUT_LIMIT, look).await?.is_err() {
        step.notice("kube-proxy is still restarting: `kubectl -n kube-system rollout status ds/kube-proxy` follows it");
    }
    Ok(())
}

/// Those with this label that are not on their way out.
async fn pods(api: &Api, label: &str, node: Option<&str>, step: &Step) -> Result<Vec<Pod>> {
    let mut which = ListParams::default().labels(&format!("k8s-app={NAME},{label}"));
    which.field_selector = node.map(|node| format!("spec.nodeName={node}"));
    let mut pods = api.list::<Pod>(step, Some(SYSTEM_NAMESPACE), &which).await?;
    pods.retain(|pod| pod.metadata.deletion_timestamp.is_none());
    Ok(pods)
}

async fn delete(api: &Api, pods: &[Pod], step: &Step) -> Result<()> {
    for pod in pods {
        api.delete::<Pod>(step, Some(SYSTEM_NAMESPACE), &pod.name_any()).await?;
    }
    Ok(())
}

fn hash(config_map: &Value) -> String {
    short_hash(&config_map["data"].to_string())
}

fn config_map() -> Value {
    stored::config_map(NAME, json!({}))
}

fn is_restart_due(daemon_set: &Value) -> bool {
    daemon_set["metadata"]["annotations"].get(RESTART_DUE).is_some()
}

fn mark_of(daemon_set: &Value) -> Option<String> {
    daemon_set["spec"]["template"]["metadata"]["labels"][MARK].as_str().map(String::from)
}

fn daemon_set() -> Value {
    json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": NAME, "namespace": SYSTEM_NAMESPACE}})
}
