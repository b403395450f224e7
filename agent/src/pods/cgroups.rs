//! The kubelet's tree of cgroups: `kubepods`, in it the two lesser classes of service, and in those one for each pod.

use anyhow::Result;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::cgroups::{Cgroup, FEWEST_SHARES, Limits};
use tokio::sync::Notify;
use tokio::time::sleep;

use crate::Agent;
use crate::backoff::Backoff;
use crate::pod::Pod;
use crate::pod::resources::{self, QosClass};
use crate::pod::size::shares;

/// Pods come and go in bursts, and a class's share matters only under contention.
const SETTLE: std::time::Duration = std::time::Duration::from_secs(1);

pub fn of_pod(agent: &Agent, pod: &Pod) -> Cgroup {
    of_class(agent, resources::qos_class(pod)).child(&format!("pod{}", pod.uid))
}

/// Of an orphan, the class is no longer known.
pub async fn remove(agent: &Agent, pod: &Pod) {
    let attempt = || async {
        for class in [QosClass::Guaranteed, QosClass::Burstable, QosClass::BestEffort] {
            of_class(agent, class).child(&format!("pod{}", pod.uid)).remove().await?;
        }
        anyhow::Ok(())
    };
    // A process that the kernel cannot end must not keep the pod from ending.
    if let Err(error) = attempt().await {
        tracing::warn!("{}: {error:#}", pod.full_name());
    }
}

/// Keeps all pods within what the node leaves them, and gives the Burstable ones the processor share that they request.
/// `reshare` tells that this may have changed.
pub async fn maintain(agent: &Agent, reshare: &Notify) {
    Backoff::new("cannot limit the pods as a whole").until(|| limit_all(agent)).await;
    let (class, mut known) = (of_class(agent, QosClass::Burstable), None);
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
    of_class(agent, QosClass::BestEffort).set(&Limits { cpu_shares: FEWEST_SHARES, ..Limits::default() }).await?;
    of_class(agent, QosClass::Guaranteed).set(&limits).await
}

fn of_class(agent: &Agent, class: QosClass) -> Cgroup {
    let all = Cgroup::new(agent.settings.cgroup_driver, "kubepods");
    match class {
        QosClass::Guaranteed => all,
        QosClass::Burstable => all.child("burstable"),
        QosClass::BestEffort => all.child("besteffort"),
    }
}
