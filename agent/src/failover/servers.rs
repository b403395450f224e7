//! Learns the cluster's API servers and its endpoint, and keeps them for the next boot.

use anyhow::Result;
use futures::StreamExt;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::api::discovery::v1::EndpointSlice;
use kube::runtime::watcher;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::config::ApiEndpoint;
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::{stored, yaml};
use nodectl_host::api_servers;
use serde_json::Value;
use tokio::sync::watch;
use tracing::warn;

use crate::api::{Api, WatchOptions, explain};
use crate::cluster_settings::{Keys, retry_pause};
use crate::waiting::{changed, tell};

pub fn remembered() -> ApiServers {
    api_servers::read().inspect_err(|error| warn!("{error:#}")).unwrap_or_default()
}

/// A new endpoint is announced in `keys`.
pub async fn learn(api: Api, mut keys: watch::Receiver<Keys>, known: watch::Sender<ApiServers>) {
    let options = WatchOptions {
        config: watcher::Config::default().fields(&format!("metadata.name={}", ApiServers::SLICE)),
        keep: |slice: EndpointSlice| ApiServers::listed_in(slice),
        complaint: "cannot learn which API servers could stand in for the endpoint".into(),
        pause: retry_pause,
    };
    let mut slices = api.follow_on(options, |client| kube::Api::namespaced(client, ApiServers::NAMESPACE));
    loop {
        let listed = tokio::select! {
            Some(change) = slices.next() => change.into_single().unwrap_or_default(),
            () = changed(&mut keys) => Vec::new(),
        };
        let mut new = known.borrow().clone();
        new.note(&listed);
        new.endpoint = stored_endpoint(&api).await.unwrap_or(new.endpoint);
        if !new.servers.is_empty() && tell(&known, new.clone()) {
            api_servers::write(&new).unwrap_or_else(|error| warn!("{error:#}"));
        }
    }
}

async fn stored_endpoint(api: &Api) -> Result<Option<Endpoint>> {
    let read = async |client| {
        kube::Api::<ConfigMap>::namespaced(client, SYSTEM_NAMESPACE).get(stored::CLUSTER.config_map).await
    };
    let data = api.request_as_authorized(read).await.map_err(explain)?.data.unwrap_or_default();
    let cluster: Value = yaml::from_str(data.get(stored::CLUSTER.key).map_or("", String::as_str))?;
    let endpoint = cluster["controlPlaneEndpoint"].as_str().and_then(|text| text.parse::<Endpoint>().ok());
    Ok(endpoint.map(|endpoint| endpoint.or_port(ApiEndpoint::DEFAULT_PORT)))
}
