//! Removes what a terminated pod leaves behind. Its cgroup and volumes go at once, and the rest once nobody
//! can want its logs.

use tokio::sync::watch;

use super::{WorkerDeps, wait_until};
use crate::backoff::Backoff;
use crate::discard::discard;
use crate::plugins::until_done;
use crate::pod::Pod;
use crate::pods::Progress;
use crate::pods::executor::Executor;
use crate::pods::handle::Desired;
use crate::probes;

pub async fn remove(
    deps: &WorkerDeps,
    pod: &Pod,
    desired: &mut watch::Receiver<Desired>,
    progress: &watch::Sender<Progress>,
) {
    let Executor { cgroups, sandboxes, containers, dra, .. } = &*deps.executor;
    let backoff = |task| Backoff::new(format!("cannot {task} {}", pod.full_name()));
    containers.forget(pod);
    probes::forget(pod);
    cgroups.remove(pod).await;

    let release_volumes = async {
        until_done(backoff("release the volumes of"), || deps.volumes.release(pod)).await;
        progress.send_replace(Progress::Unmounted);
    };
    let remove_containers = async {
        wait_until(desired, Desired::keeps_nothing).await;
        backoff("remove the containers of").until(|| containers.remove_all(pod)).await;
    };
    // The plan has done this, but for an orphan, of which it cannot know that it has claims.
    let release_claims = until_done(backoff("unprepare the claims of"), || Box::pin(dra.unprepare(&pod.uid)));
    tokio::join!(release_volumes, release_claims, remove_containers);

    // The pod's directory goes last, since it is what marks an unfinished removal after a restart.
    let remove_rest = || async {
        sandboxes.remove_all(pod).await?;
        // A start that was cut short may have held a process in it until now.
        cgroups.remove(pod).await;
        discard(pod.directory()).await
    };
    backoff("remove the pod").until(remove_rest).await;
}
