//! Follows the cluster to a new endpoint, once that has proved to be the same cluster.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Node;
use kube::api::{Patch, PatchParams};
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths::KUBELET_RESTART_DUE;
use nodectl_cluster::pki::Identity;
use nodectl_cluster::settings::EndpointMove;
use nodectl_host::durable::PRIVATE;
use nodectl_host::endpoint::{self, Redirect};
use nodectl_host::files::Files;
use nodectl_host::lock::Lock;
use nodectl_host::services;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::timeout;
use tracing::info;

use crate::api::{self, Api, Events};
use crate::backoff::Backoff;
use crate::cluster_settings::Keys;
use crate::waiting::{changed, found};

const RETRY: Duration = Duration::from_secs(1);

pub struct Follower {
    pub node: NodeName,
    pub api: Api,
    pub events: Events,
    pub keys: watch::Receiver<Keys>,
    pub is_beside_kubelet: bool,
}

impl Follower {
    pub async fn run(mut self) {
        let mut backoff = Backoff::new("cannot follow the cluster to its new endpoint");
        loop {
            let announced = found(&mut self.keys, |keys| EndpointMove::announced_in(keys.as_ref()?)).await;
            match self.follow(&announced).await {
                Ok(()) => {
                    backoff.reset();
                    changed(&mut self.keys).await;
                }
                Err(error) => {
                    drop(timeout(backoff.failed(&format!("{error:#}")).max(RETRY), changed(&mut self.keys)).await)
                }
            }
        }
    }

    /// The part that keeps the node's credentials then finds the new server in its kubeconfig.
    async fn follow(&self, announced: &EndpointMove) -> Result<()> {
        let (files, server) = (Files::default(), &announced.server);
        if !Redirect::following(&files, announced)?.is_empty() {
            let there =
                endpoint::prove(&files, server).await.with_context(|| format!("{server} is not this cluster"))?;
            ensure!(there.as_ref() == Some(announced), "{server} has this cluster's CA, but other data");
            let _lock = Lock::take()?;
            let redirects = Redirect::following(&files, announced)?;
            if self.is_beside_kubelet && redirects.iter().any(|redirect| redirect.identity == Identity::Kubelet) {
                files.write(KUBELET_RESTART_DUE, "", PRIVATE)?;
            }
            redirects.iter().try_for_each(|redirect| redirect.write(&files))?;
            info!("following the cluster to {server}");
            self.events.normal(self.events.node(), "EndpointChanged", format!("Now reaches the cluster at {server}"));
        }
        if self.is_beside_kubelet && files.exists(KUBELET_RESTART_DUE) {
            services::restart_kubelet().await?;
            files.remove(KUBELET_RESTART_DUE)?;
        }
        let server = endpoint::in_use(&files)?;
        let note = Patch::Merge(json!({"metadata": {"annotations": {EndpointMove::NODE_ANNOTATION: server}}}));
        let name = self.node.as_str();
        let send =
            async |client| kube::Api::<Node>::all(client).patch_metadata(name, &PatchParams::default(), &note).await;
        self.api.request(send).await.map(drop).map_err(api::explain)
    }
}
