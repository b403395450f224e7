//! Removes what a stopped pod leaves behind. Each step is retried until it has worked.

use crate::Agent;
use crate::backoff::Backoff;
use crate::discard::discard;
use crate::pod::Pod;

pub async fn remove_containers(agent: &Agent, pod: &Pod) {
    Backoff::new(format!("cannot remove the containers of {}", pod.full_name()))
        .until(|| agent.containers.remove_all(pod))
        .await;
}

/// The pod's directory goes last, since it is what marks an unfinished removal after a restart.
pub async fn remove_rest(agent: &Agent, pod: &Pod) {
    let attempt = || async {
        agent.sandboxes.remove_all(pod).await?;
        // A start that was cut short may have held a process in it until now.
        agent.cgroups.remove(pod).await;
        discard(pod.directory()).await
    };
    Backoff::new(format!("cannot remove the pod {}", pod.full_name())).until(attempt).await;
}

pub async fn release_volumes(agent: &Agent, pod: &Pod) {
    Backoff::new(format!("cannot release the volumes of {}", pod.full_name()))
        .until(|| agent.volumes.release(pod))
        .await;
}
