//! What each pod uses of the thing that the node is short of.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::kubelet::Settings;
use nodectl_host::mounts;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};
use tracing::warn;

use super::signals::{Contents, Resource};
use crate::pod::Pod;
use crate::stats::{Sources, Stats, summary};
use crate::{logs, volumes};

/// containerd measures writable layers every 10 s.
const LONGEST_WAIT_FOR_LAYERS: Duration = Duration::from_secs(12);

#[derive(Debug, Default)]
pub struct Usage {
    pub in_all: u64,
    /// The running containers' own shares, by name.
    pub containers: Vec<(String, u64)>,
}

/// By uid. A pod of which nothing runs has no entry.
pub async fn measure(
    sources: &Arc<Sources>,
    pods: Vec<Arc<Pod>>,
    resource: Resource,
    contents: Contents,
) -> Result<HashMap<String, Usage>> {
    let mut summary = summary(sources, contents.layers).await?;
    let settings = sources.settings.clone();
    let of_pod = move |pod: Arc<Pod>| {
        let used = summary.remove(&pod.uid)?;
        let usage = match resource {
            Resource::Memory => of_memory(&used)?,
            Resource::Pids => Usage { in_all: used.process_stats?.process_count as u64, containers: Vec::new() },
            Resource::Storage | Resource::Inodes => of_disk(&settings, &pod, &used, resource, contents),
        };
        Some((pod.uid.clone(), usage))
    };
    Ok(spawn_blocking(move || pods.into_iter().filter_map(of_pod).collect()).await?)
}

/// Figures from before the disk filled up would blame the wrong pod, so it waits for newer ones.
async fn summary(sources: &Arc<Sources>, needs_layers: bool) -> Result<HashMap<String, summary::Pod>> {
    let (stats, began, asked) = (Stats::new(sources.clone()), Instant::now(), Timestamp::now().as_nanosecond());
    loop {
        let pods = stats.counters().await?.pods;
        let mut layers = pods.iter().flat_map(|pod| &pod.containers).filter_map(|it| it.writable_layer.as_ref());
        let is_stale = needs_layers && layers.any(|layer| i128::from(layer.timestamp) < asked);
        if !is_stale || began.elapsed() >= LONGEST_WAIT_FOR_LAYERS {
            return Ok(pods.into_iter().map(|pod| (pod.pod_ref.uid.clone(), pod)).collect());
        }
        sleep(Duration::from_secs(1)).await;
    }
}

fn of_memory(used: &summary::Pod) -> Option<Usage> {
    let working_set = |usage: &summary::Usage| Some(usage.memory.as_ref()?.working_set_bytes);
    let containers = used.containers.iter().filter_map(|it| Some((it.name.clone(), working_set(&it.usage)?)));
    Some(Usage { in_all: working_set(&used.usage)?, containers: containers.collect() })
}

fn of_disk(settings: &Settings, pod: &Pod, used: &summary::Pod, resource: Resource, contents: Contents) -> Usage {
    let counts_inodes = resource == Resource::Inodes;
    let walk = |counts: bool, directory: PathBuf| {
        let found = counts.then(|| mounts::footprint(directory).inspect_err(|error| warn!("cannot measure {error:#}")));
        found.and_then(Result::ok).map_or(0, |found| if counts_inodes { found.inodes } else { found.bytes })
    };
    let layer = |container: &summary::Container| {
        let layer = container.writable_layer.as_ref().filter(|_| contents.layers);
        layer
            .and_then(|layer| if counts_inodes { layer.inodes_used } else { layer.used_bytes })
            .map_or(0, |it| it.value)
    };
    let log_directory = logs::directory(settings, pod);
    let own =
        |it: &summary::Container| (it.name.clone(), layer(it) + walk(contents.logs, log_directory.join(&it.name)));
    let files = walk(contents.logs, log_directory.clone()) + walk(contents.volumes, volumes::directory(pod));
    Usage {
        in_all: files + used.containers.iter().map(layer).sum::<u64>(),
        containers: used.containers.iter().map(own).collect(),
    }
}
