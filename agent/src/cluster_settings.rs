//! The keys of `nodectl-config`, which several parts follow through one watch.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::runtime::watcher;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::paths;
use nodectl_cluster::stored::POD_NETWORK;
use nodectl_host::files::Files;
use nodectl_host::virtual_address;
use tokio::sync::watch;
use tracing::warn;

use crate::api::{Api, WatchOptions};

/// None until they have been read.
pub type Keys = Option<BTreeMap<String, String>>;

pub async fn follow(api: Api, keys: watch::Sender<Keys>) {
    let options = WatchOptions {
        config: watcher::Config::default().fields(&format!("metadata.name={}", POD_NETWORK.config_map)),
        keep: |map: ConfigMap| map.data.unwrap_or_default(),
        complaint: format!("cannot watch the ConfigMap {}", POD_NETWORK.config_map),
        pause: retry_pause,
    };
    let mut changes = api.follow_on(options, |client| kube::Api::namespaced(client, SYSTEM_NAMESPACE));
    while let Some(change) = changes.next().await {
        match change.into_single() {
            None if has_followed_it() => {
                let name = POD_NETWORK.config_map;
                warn!(
                    "the ConfigMap {SYSTEM_NAMESPACE}/{name} is missing, so this node stays as it is: create it again"
                );
            }
            // A cluster that kubeadm made has none.
            data => drop(keys.send_replace(Some(data.unwrap_or_default()))),
        }
    }
}

/// Whether the node has a pod network or a virtual address to lose.
fn has_followed_it() -> bool {
    let files = Files::default();
    let candidacy = virtual_address::candidacy(&files).ok().flatten();
    files.exists(paths::POD_NETWORK_LAYOUT) || candidacy.is_some_and(|it| !it.is_founding)
}

/// In a new cluster the right to read arrives a moment after the API server, and `init` is waiting for us.
pub fn retry_pause(error: &watcher::Error, failing_for: Duration) -> Duration {
    let is_forbidden =
        matches!(error, watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.code == 403);
    let (least, slowdown) = if is_forbidden { (50, 50) } else { (250, 20) };
    (failing_for / slowdown).clamp(Duration::from_millis(least), Duration::from_secs(30))
}
