//! Restarts kube-proxy, which reads its ConfigMap only when it starts.

use std::time::{Duration, Instant};

use anyhow::Result;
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
use crate::waiting::{Look, until};

/// On the DaemonSet's pods: a hash of the ConfigMap that they were started for.
const MARK: &str = "nodectl/config";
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

/// Whether its ConfigMap has changed since nodectl last restarted it.
pub async fn is_outdated(api: &Api, step: &Step) -> Result<bool> {
    let Some(mark) = api.find(step, &daemon_set()).await?.as_ref().and_then(mark_of) else { return Ok(false) };
    Ok(hash(api, step).await?.is_some_and(|hash| hash != mark))
}

/// Points it at the new endpoint, if it is at a former one.
pub async fn follow(setup: &Setup, api: &Api, announced: &EndpointMove, step: &Step) -> Result<()> {
    let config_map = stored::config_map(NAME, json!({}));
    let kubeconfig = |found: &Value| Kubeconfig::parse(found["data"][KUBECONFIG].as_str()?.as_bytes()).ok();
    let redirect = |found: &mut Value| {
        if let Some(mut kubeconfig) = kubeconfig(found)
            && let Some(cluster) = kubeconfig.cluster_mut().filter(|cluster| announced.leaves(&cluster.server))
        {
            cluster.server = announced.server.clone();
            found["data"][KUBECONFIG] = kubeconfig.to_yaml()?.into();
        }
        Ok(())
    };
    api.edit(step, &config_map, redirect).await?;
    let found = api.find(step, &config_map).await?.as_ref().and_then(kubeconfig);
    let has_followed = found.is_some_and(|it| it.cluster().is_ok_and(|cluster| cluster.server == announced.server));
    if has_followed { restart(setup, api, step).await } else { Ok(()) }
}

/// Sees that every pod of it was started on the ConfigMap as it is. This node's goes first, and must stay up.
pub async fn restart(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let (Some(hash), Some(_)) = (hash(api, step).await?, api.find(step, &daemon_set()).await?) else { return Ok(()) };
    let mark = |found: &mut Value| {
        found["spec"]["template"]["metadata"]["labels"][MARK] = hash.clone().into();
        Ok(())
    };
    let (old, new) = (format!("{MARK}!={hash}"), format!("{MARK}={hash}"));
    let own = Some(setup.plan.name.as_str());
    let runs_here = !pods(api, MARK, own, step).await?.is_empty() || !pods(api, &old, own, step).await?.is_empty();
    let is_done = pods(api, &old, None, step).await?.is_empty() && !is_outdated(api, step).await?;
    api.edit(step, &daemon_set(), mark).await?;
    let roll = async {
        step.note("restarting kube-proxy");
        if runs_here {
            prove(setup, api, [&old, &new], step).await?;
        }
        finish_rollout(api, &old, step).await
    };
    if is_done { Ok(()) } else { setup.environment.act(step, "restart kube-proxy", roll).await }
}

/// Has this node's pod start again, as it takes the node's address only then.
pub async fn restart_here(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    delete(api, &pods(api, "k8s-app", Some(setup.plan.name.as_str()), step).await?, step).await
}

async fn prove(setup: &Setup, api: &Api, [old, new]: [&str; 2], step: &Step) -> Result<()> {
    let (name, limit, mut running_since) = (&setup.plan.name, setup.timeouts.kubelet_health_check, None);
    let look = async || {
        sleep(GLANCE).await;
        delete(api, &pods(api, old, Some(name.as_str()), step).await?, step).await?;
        let own = pods(api, new, Some(name.as_str()), step).await?.pop();
        let status = own.as_ref().and_then(|pod| pod.status.as_ref()?.container_statuses.as_ref()?.first());
        if status.is_some_and(has_failed) {
            let pod = own.as_ref().map(Pod::name_any).unwrap_or_default();
            let fault = Fault::new(format!("kube-proxy exits on {name} with its new configuration"));
            return Err(fault.evidence(last_words(setup, &pod).await.unwrap_or_default()).into());
        }
        Ok(match status.is_some_and(|status| status.ready) {
            true if running_since.get_or_insert_with(Instant::now).elapsed() > PROBATION => Look::Done(()),
            _ => Look::NotYet("its new pod does not run".into()),
        })
    };
    step.waiting(format!("waiting for kube-proxy on {name}"));
    Ok(until(limit, look)
        .await?
        .map_err(|why| Fault::new(format!("kube-proxy is not back on {name} after {limit}: {why}")))?)
}

fn has_failed(status: &ContainerStatus) -> bool {
    [&status.state, &status.last_state].into_iter().flatten().any(|state| state.terminated.is_some())
}

async fn last_words(setup: &Setup, pod: &str) -> Option<Vec<String>> {
    let runtime = Runtime::connect(&setup.plan.runtime_socket().to_string()).ok()?;
    let newest = health::containers_of(&runtime, pod, NAME).await.ok()?.pop()?;
    Some(health::last_words(&runtime.container_status(&newest.id).await.ok()?))
}

async fn finish_rollout(api: &Api, old: &str, step: &Step) -> Result<()> {
    let mut progress = (usize::MAX, Instant::now());
    let look = async || {
        let left = pods(api, old, None, step).await?;
        if left.len() < progress.0 {
            progress = (left.len(), Instant::now());
        } else if progress.1.elapsed() > STALL {
            delete(api, &left, step).await?;
        }
        if left.is_empty() {
            return Ok(Look::Done(()));
        }
        step.waiting(format!("waiting for kube-proxy to restart on {} more nodes", left.len()));
        sleep(GLANCE).await;
        Ok(Look::NotYet(String::new()))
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

async fn hash(api: &Api, step: &Step) -> Result<Option<String>> {
    Ok(api.find(step, &stored::config_map(NAME, json!({}))).await?.map(|found| short_hash(&found["data"].to_string())))
}

fn mark_of(daemon_set: &Value) -> Option<String> {
    daemon_set["spec"]["template"]["metadata"]["labels"][MARK].as_str().map(String::from)
}

fn daemon_set() -> Value {
    json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": NAME, "namespace": SYSTEM_NAMESPACE}})
}
