//! Limits on `ephemeral-storage`. No cgroup holds a pod to them: it is measured now and then, and evicted if over.

use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::quantity::Quantity;
use tokio::time::sleep;
use tracing::warn;

use crate::metrics::EVICTIONS;
use crate::pod::{EVICTED, Failure, Pod, resources};
use crate::pods::{Eviction, PodHandle, PodHandles, Progress};
use crate::stats::{Stats, summary};

const RESOURCE: &str = "ephemeral-storage";
const INTERVAL: Duration = Duration::from_secs(30);

pub async fn enforce(pods: &PodHandles, stats: Stats) {
    loop {
        sleep(INTERVAL).await;
        let mut handles = pods.all();
        handles.retain(|handle| handle.progress() == Progress::Running && is_limited(&handle.pod()));
        if !handles.is_empty()
            && let Err(error) = evict_offenders(&stats, &handles).await
        {
            warn!("cannot measure the pods' storage: {error:#}");
        }
    }
}

/// The cluster cannot do without a critical pod, whatever it writes.
fn is_limited(pod: &Pod) -> bool {
    !pod.is_critical() && pod.members().any(|(_, container)| limit(container).is_some())
}

async fn evict_offenders(stats: &Stats, handles: &[PodHandle]) -> Result<()> {
    let handle_of = |used: &summary::Pod| handles.iter().find(|handle| handle.pod().uid == used.pod_ref.uid);
    let mut summary = stats.counters().await?;
    summary.pods.retain(|used| handle_of(used).is_some());
    for used in stats.with_disks(summary).await?.pods {
        let Some(handle) = handle_of(&used) else { continue };
        let of_container = |it: &summary::Container| {
            (it.name.clone(), it.rootfs.iter().chain(&it.logs).map(|disk| disk.used_bytes).sum())
        };
        let containers: Vec<_> = used.containers.iter().map(of_container).collect();
        let in_all = used.ephemeral_storage.map_or(0, |disk| disk.used_bytes);
        if let Some((signal, message)) = excess(&handle.pod(), in_all, &containers) {
            EVICTIONS.add(&[signal], handle.evict(Eviction::for_own_fault(Failure::new(EVICTED, message))).into());
        }
    }
    Ok(())
}

/// Gives the signal and the message. `in_all` has the pod's volumes too, and each of `containers` its layer and logs.
fn excess(pod: &Pod, in_all: u64, containers: &[(String, u64)]) -> Option<(&'static str, String)> {
    let together = resources::peak(pod, |container| limit(container).unwrap_or_default());
    if Quantity::from_units(in_all) > together {
        let message = format!("Pod ephemeral local storage usage exceeds the total limit of containers {together}.");
        return Some(("ephemeralpodfs.limit", message));
    }
    containers.iter().find_map(|(name, used)| {
        let limit = limit(pod.container(name)?).filter(|&limit| Quantity::from_units(*used) > limit)?;
        let message = format!("Container {name} exceeded its local ephemeral storage limit \"{limit}\".");
        Some(("ephemeralcontainerfs.limit", message))
    })
}

fn limit(container: &Container) -> Option<Quantity> {
    resources::limit(container, RESOURCE)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_container_has_its_own_limit_and_the_pod_their_sum() {
        let limited = |name| json!({"name": name, "resources": {"limits": {RESOURCE: "100"}}});
        let pod = Pod::example(json!({"containers": [limited("a"), limited("b")]}));
        let verdict = |in_all, of_a| excess(&pod, in_all, &[("a".into(), of_a)]).unwrap_or_default().1;
        assert_eq!(verdict(200, 100), "");
        assert!(verdict(200, 101).starts_with("Container a exceeded"));
        assert!(verdict(201, 0).starts_with("Pod ephemeral local storage"));
    }
}
