//! Points this node's kubeconfigs at another address of the same cluster.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use k8s_openapi::api::core::v1::ConfigMap;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::paths::{KUBELET_KUBECONFIG, KUBERNETES_DIR};
use nodectl_cluster::pki::Identity;
use nodectl_cluster::settings::EndpointMove;
use nodectl_cluster::stored::POD_NETWORK;
use tokio::net::lookup_host;
use tokio::time::timeout;

use crate::api;
use crate::control_plane::manifest;
use crate::diversion::Diversions;
use crate::durable::PRIVATE;
use crate::files::Files;
use crate::pki::read_kubeconfig;

const ANSWER_LIMIT: Duration = Duration::from_secs(10);

/// A kubeconfig with another server, and with all else as it is.
pub struct Redirect {
    pub identity: Identity,
    pub old: String,
    pub new: String,
    pub text: String,
}

impl Redirect {
    /// For each of the node's kubeconfigs to which `choose` gives another server than its own.
    pub fn of_each(files: &Files, choose: impl Fn(Identity, &str) -> Option<String>) -> Result<Vec<Self>> {
        let mut redirects = Vec::new();
        for identity in Identity::ALL {
            // One that is damaged has no server to change, and is told of where it is used.
            let Some(Ok(mut kubeconfig)) = files.read(path_of(identity))?.map(|it| Kubeconfig::parse(&it)) else {
                continue;
            };
            let Some(cluster) = kubeconfig.cluster_mut() else { continue };
            if let Some(new) = choose(identity, &cluster.server).filter(|new| *new != cluster.server) {
                let old = std::mem::replace(&mut cluster.server, new.clone());
                redirects.push(Self { identity, old, new, text: kubeconfig.to_yaml()? });
            }
        }
        Ok(redirects)
    }

    /// Those that have yet to follow the cluster. A control plane's components stay with their own API server.
    pub fn following(files: &Files, announced: &EndpointMove) -> Result<Vec<Self>> {
        let own = manifest(files, Component::ApiServer)?.and_then(|manifest| manifest.api_endpoint());
        let own = own.map(|own| Endpoint::from(own).url());
        Self::of_each(files, |identity, server| {
            let stays = own.as_deref() == Some(server) && !matches!(identity, Identity::Admin | Identity::SuperAdmin);
            (announced.leaves(server) && !stays).then(|| announced.server.clone())
        })
    }

    pub fn path(&self) -> PathBuf {
        path_of(self.identity)
    }

    pub fn write(&self, files: &Files) -> Result<()> {
        files.write(self.path(), &self.text, PRIVATE).map(drop)
    }
}

fn path_of(identity: Identity) -> PathBuf {
    Path::new(KUBERNETES_DIR).join(identity.file_name())
}

/// Where this node looks for the cluster. A control plane's agent may keep to its own API server.
pub fn in_use(files: &Files) -> Result<String> {
    let identity = if files.exists(Component::ApiServer.manifest_path()) { Identity::Admin } else { Identity::Kubelet };
    let found = read_kubeconfig(files, path_of(identity))?.or(read_kubeconfig(files, KUBELET_KUBECONFIG)?);
    let kubeconfig = found.with_context(|| format!("{KUBELET_KUBECONFIG} is missing"))?;
    Ok(kubeconfig.cluster()?.server.trim_end_matches('/').into())
}

/// Fails unless `server` is this node's cluster: the node's CA vouches for it under that name, and it knows the node's
/// certificate. Gives the move that it announces, if any.
pub async fn prove(files: &Files, server: &str) -> Result<Option<EndpointMove>> {
    let own = read_kubeconfig(files, KUBELET_KUBECONFIG)?;
    let mut kubeconfig = own.with_context(|| format!("{KUBELET_KUBECONFIG} is missing"))?;
    if let Some(cluster) = kubeconfig.cluster_mut() {
        cluster.server = server.into();
        cluster.rest.remove("insecure-skip-tls-verify");
    }
    let maps = kube::Api::<ConfigMap>::namespaced(api::client(api::settings_of(&kubeconfig).await?)?, SYSTEM_NAMESPACE);
    let data = match timeout(ANSWER_LIMIT, maps.get(POD_NETWORK.config_map)).await.context("it does not answer")? {
        Ok(map) => map.data.unwrap_or_default(),
        // As in a cluster that kubeadm made. One that does not know the node answers 401, or names no user.
        Err(kube::Error::Api(status)) if status.code == 404 || status.message.contains("\"system:node:") => {
            BTreeMap::new()
        }
        Err(error) => return Err(anyhow!("{}", anyhow::Error::new(error).root_cause())),
    };
    let addresses = lookup_host(server.trim_start_matches("https://")).await;
    Diversions::refuse_stand_in(addresses.into_iter().flatten())?;
    Ok(EndpointMove::announced_in(&data))
}
