//! The static pods of `staticPodURL`. While the server fails, the pods that it last described stay.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use nodectl_cluster::kubelet::ManifestUrl;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::yaml;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use super::{LARGEST_MANIFEST, Manifests, manifest};
use crate::backoff::Backoff;
use crate::pod::Pod;
use crate::waiting::changed;

const LONGEST_DOWNLOAD: Duration = Duration::from_secs(10);

pub struct Remote {
    /// `None` until the server has answered.
    pods: watch::Receiver<Option<Vec<Arc<Pod>>>>,
    _task: Option<AbortOnDropHandle<()>>,
}

impl Remote {
    pub fn follow(source: Option<ManifestUrl>, node: &NodeName) -> Self {
        let (known, pods) = watch::channel(source.is_none().then(Vec::new));
        let task = source.map(|source| AbortOnDropHandle::new(tokio::spawn(poll(source, node.clone(), known))));
        Self { pods, _task: task }
    }

    pub async fn changed(&mut self) {
        changed(&mut self.pods).await;
    }

    /// A file wins over a pod of the same name.
    pub fn add_to(&self, mut manifests: Manifests) -> Manifests {
        let pods = self.pods.borrow();
        manifests.complete &= pods.is_some();
        for pod in pods.iter().flatten() {
            manifests.pods.entry(pod.full_name()).or_insert_with(|| pod.clone());
        }
        manifests
    }
}

async fn poll(source: ManifestUrl, node: NodeName, known: watch::Sender<Option<Vec<Arc<Pod>>>>) {
    let mut backoff = Backoff::new("cannot read the static pods of staticPodURL");
    loop {
        match download(&source).await.and_then(|bytes| parse(&bytes, &node)) {
            Ok(pods) => {
                backoff.reset();
                let uids = |pods: &Vec<Arc<Pod>>| pods.iter().map(|pod| pod.uid.clone()).collect::<Vec<_>>();
                if known.borrow().as_ref().map(uids) != Some(uids(&pods)) {
                    known.send_replace(Some(pods));
                }
            }
            Err(error) => drop(backoff.failed(&error)),
        }
        sleep(source.interval).await;
    }
}

async fn download(ManifestUrl { url, headers, .. }: &ManifestUrl) -> Result<Vec<u8>> {
    let mut request = reqwest::Client::builder().timeout(LONGEST_DOWNLOAD).build()?.get(url);
    for (name, values) in headers {
        request = values.iter().fold(request, |request, value| request.header(name, value));
    }
    // The URL may hold a secret.
    let mut answer = request.send().await.and_then(|it| it.error_for_status()).map_err(reqwest::Error::without_url)?;
    let mut bytes = Vec::new();
    while let Some(chunk) = answer.chunk().await.map_err(reqwest::Error::without_url)? {
        bytes.extend(chunk);
        ensure!(bytes.len() as u64 <= LARGEST_MANIFEST, "it is larger than {} MiB", LARGEST_MANIFEST >> 20);
    }
    Ok(bytes)
}

/// One Pod, or a PodList. An empty answer is a fault, so that a server's mishap stops no pod.
fn parse(bytes: &[u8], node: &NodeName) -> Result<Vec<Arc<Pod>>> {
    let document: Value = yaml::from_bytes(bytes)?;
    if document["kind"] != "PodList" {
        return Ok(vec![Arc::new(manifest::parse(bytes, node)?.0)]);
    }
    let of_item = |item: &Value| {
        let mut item = item.as_object().cloned().unwrap_or_default();
        item.extend([("apiVersion".into(), "v1".into()), ("kind".into(), "Pod".into())]);
        Ok(Arc::new(manifest::parse(&serde_json::to_vec(&item)?, node)?.0))
    };
    document["items"].as_array().into_iter().flatten().map(of_item).collect()
}
