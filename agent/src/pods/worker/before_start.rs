//! What a pod waits for between its admission and its start: the Node, and the pods that must make room.

use crate::allocation::{Admission, Verdict};
use crate::api::OwnNode;
use crate::backoff::Backoff;
use crate::pod::Failure;
use crate::pods::{Eviction, PodHandles};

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

pub async fn preempt(uids: &[String], pods: &PodHandles) {
    let victims: Vec<_> = uids.iter().filter_map(|uid| pods.get(uid)).collect();
    for victim in victims.iter().filter(|victim| !victim.is_leaving()) {
        victim.evict(Eviction::for_room(Failure::new("Preempting", "A critical pod needed its room on the node")));
    }
    for victim in &victims {
        victim.until_stopped().await;
    }
}
