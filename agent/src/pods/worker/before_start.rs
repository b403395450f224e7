//! What a pod waits for between its admission and its start: the Node, the pods that must make room, and its devices.

use tokio::sync::watch;

use super::{WorkerDeps, devices, wait_until};
use crate::allocation::{Admission, Verdict};
use crate::api::OwnNode;
use crate::backoff::Backoff;
use crate::pod::Failure;
use crate::pods::handle::Desired;
use crate::pods::{Eviction, PodHandles, Progress};

pub async fn verdict(admission: Admission, node: &OwnNode) -> Verdict {
    if let Some(verdict) = admission.verdict() {
        return verdict;
    }
    match admission.verdict_on(&*node.registered().await) {
        // The scheduler may have seen a new label sooner than our watch.
        Verdict::Rejected(_) => {
            admission.verdict_on(&Backoff::new("cannot read the node").until(|| node.fetch()).await)
        }
        verdict => verdict,
    }
}

/// Returns once the pod has its room and its devices, and once a restart of the agent would know that.
pub async fn settle(
    deps: &WorkerDeps,
    preempts: &[String],
    mut desired: watch::Receiver<Desired>,
) -> Result<(), Failure> {
    preempt(preempts, &deps.pods).await;
    let grant = desired.borrow().grant.clone();
    if !grant.assignment.is_empty() {
        devices::allocate(deps, &grant).await?;
        deps.checkpoint.until_saved().await;
        wait_until(&mut desired, |desired| !desired.grant.assignment.awaits_plugins()).await;
    }
    Ok(())
}

async fn preempt(uids: &[String], pods: &PodHandles) {
    let victims: Vec<_> = uids.iter().filter_map(|uid| pods.get(uid)).collect();
    for victim in victims.iter().filter(|victim| !victim.is_leaving()) {
        victim.evict(Eviction::for_room(Failure::new("Preempting", "A critical pod needed its room on the node")));
    }
    for victim in &victims {
        victim.reach(Progress::Terminated).await;
    }
}
