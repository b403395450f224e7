//! Removes what a stopped pod leaves behind. Each step is retried until it has worked.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::paths::CONTAINER_LOGS_DIR;
use nodectl_host::durable;
use nodectl_host::files::names_in;
use nodectl_host::runtime::labels;

use crate::backoff::Backoff;
use crate::discard::discard;
use crate::pod::Pod;
use crate::pods::cgroups;
use crate::{Agent, containers, logs};

pub async fn remove_containers(agent: &Agent, pod: &Pod) {
    let attempt = || async {
        let own = [(labels::POD_UID, pod.uid.as_str())];
        for container in agent.runtime.containers(&own).await? {
            let metadata = container.metadata.unwrap_or_default();
            containers::remove(agent, pod, &metadata.name, &container.id, metadata.attempt).await?;
        }
        let logs = logs::directory(&agent.settings, pod);
        unlink_logs(&logs)?;
        discard(logs).await
    };
    Backoff::new(format!("cannot remove the containers of {}", pod.full_name())).until(attempt).await;
}

/// The pod's directory goes last, since it is what marks an unfinished removal after a restart.
pub async fn remove_rest(agent: &Agent, pod: &Pod) {
    let attempt = || async {
        for sandbox in agent.runtime.sandboxes(&[(labels::POD_UID, &pod.uid)]).await? {
            agent.runtime.remove_sandbox(&sandbox.id).await?;
        }
        // A start that was cut short may have held a process in it until now.
        cgroups::remove(agent, pod).await;
        discard(pod.directory()).await
    };
    Backoff::new(format!("cannot remove the pod {}", pod.full_name())).until(attempt).await;
}

/// A container that was removed behind our back has left its link.
fn unlink_logs(logs: &Path) -> Result<()> {
    let directory = Path::new(CONTAINER_LOGS_DIR);
    let links = names_in(directory)?.into_iter().map(|name| directory.join(name));
    let mut own = links.filter(|link| link.read_link().is_ok_and(|target| target.starts_with(logs)));
    own.try_for_each(|link| durable::remove(link).map(drop))
}

pub async fn release_volumes(agent: &Agent, pod: &Pod) {
    Backoff::new(format!("cannot release the volumes of {}", pod.full_name()))
        .until(|| agent.volumes.release(pod))
        .await;
}
