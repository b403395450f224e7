//! Keeps the limits of the cgroups above the pods' own.

use anyhow::Result;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::cgroups::{FEWEST_SHARES, Limits};
use tokio::sync::Notify;
use tokio::time::sleep;

use crate::Agent;
use crate::backoff::Backoff;
use crate::pod::resources::{self, QosClass};
use crate::pod::size::shares;

/// Pods come and go in bursts, and a class's share matters only under contention.
const SETTLE: std::time::Duration = std::time::Duration::from_secs(1);

/// Keeps all pods within what the node leaves them, and gives the Burstable ones the processor share that they request.
/// `reshare` tells that this may have changed.
pub async fn maintain(agent: &Agent, reshare: &Notify) {
    Backoff::new("cannot limit the pods as a whole").until(|| limit_all(agent)).await;
    let (class, mut known) = (agent.cgroups.of_class(QosClass::Burstable), None);
    loop {
        let limits = Limits { cpu_shares: shares(burstable_request(agent)), ..Limits::default() };
        if known.replace(limits) != Some(limits) {
            Backoff::new("cannot set the share of Burstable pods").until(|| class.set(&limits)).await;
        }
        reshare.notified().await;
        sleep(SETTLE).await;
    }
}

fn burstable_request(agent: &Agent) -> Quantity {
    let pods = agent.pods.claimants().into_iter().map(|tenant| tenant.pod());
    let burstable = pods.filter(|pod| resources::qos_class(pod) == QosClass::Burstable);
    burstable.map(|pod| resources::peak_request(&pod, "cpu")).sum()
}

async fn limit_all(agent: &Agent) -> Result<()> {
    let Agent { machine, settings, .. } = agent;
    let reserved = |resource| settings.reserved.get(resource).copied().filter(|_| settings.enforces_allocatable);
    let left = |resource, whole: Quantity| whole.saturating_sub(reserved(resource).unwrap_or_default());
    let capacity = |resource| machine.capacity.get(resource).copied().unwrap_or_default();
    let limits = Limits {
        cpu_shares: shares(left("cpu", capacity("cpu"))),
        cpu_quota: None,
        memory: Some(left("memory", capacity("memory")).units()),
        processes: reserved("pid").map(|_| left("pid", machine.most_processes).units()),
    };
    agent
        .cgroups
        .of_class(QosClass::BestEffort)
        .set(&Limits { cpu_shares: FEWEST_SHARES, ..Limits::default() })
        .await?;
    agent.cgroups.of_class(QosClass::Guaranteed).set(&limits).await
}
