//! The names of the images that must stay although no container uses them.

use std::collections::HashSet;

use anyhow::{Context, Result};
use nodectl_cluster::bundle::Reference;
use nodectl_cluster::kubelet::Settings;
use nodectl_host::runtime::Runtime;
use nodectl_host::runtime::ctr::Ctr;
use tokio::time::timeout;

use crate::pods::{PodHandles, Progress};

/// Those that a pod may yet start a container from, or has as volumes.
pub fn of_pods(pods: &PodHandles) -> HashSet<String> {
    let running = pods.all().into_iter().filter(|handle| handle.progress() == Progress::Running);
    let pods: Vec<_> = running.map(|handle| handle.pod()).collect();
    let of_containers = pods.iter().flat_map(|pod| pod.containers()).filter_map(|it| it.image.as_deref());
    let volumes = pods.iter().flat_map(|pod| pod.spec.volumes.iter().flatten());
    let names: HashSet<_> =
        of_containers.chain(volumes.filter_map(|it| it.image.as_ref()?.reference.as_deref())).collect();
    names.into_iter().flat_map(spellings).collect()
}

/// The sandbox image, and those from a bundle, which no registry could bring back. After an error, nothing may go.
pub async fn irreplaceable(runtime: &Runtime, runtime_name: &str, settings: &Settings) -> Result<HashSet<String>> {
    let ask = async {
        let is_containerd = runtime_name == "containerd";
        let mut names = Vec::from_iter(runtime.settings().await?.find_sandbox_image(is_containerd).await);
        // Without ctr, no bundle can have been loaded.
        if is_containerd && let Ok(ctr) = Ctr::find(&settings.runtime_endpoint.parse()?) {
            names.extend(ctr.pinned().await?);
        }
        anyhow::Ok(names)
    };
    let names = timeout(settings.runtime_request_timeout, ask).await.map_err(Into::into).flatten();
    let names = names.context("cannot find out which images must stay")?;
    Ok(names.iter().chain(&settings.images.sandbox_image).flat_map(|name| spellings(name)).collect())
}

/// As it was written, which may be an id, and as the runtime completes it.
fn spellings(name: &str) -> impl Iterator<Item = String> + use<> {
    name.parse::<Reference>().ok().map(|complete| complete.to_string()).into_iter().chain([name.to_owned()])
}
