//! The label that tells a node of the agent's from one of a kubelet's.

use k8s_openapi::api::core::v1::Node;
use kube::api::{Patch, PatchParams};
use nodectl_cluster::names::NodeName;
use serde_json::json;

use crate::api::Api;
use crate::backoff::Backoff;

pub(super) const KEY: &str = "nodectl/node-agent";
pub(super) const VALUE: &str = "embedded";

/// For a node that has gone over to the kubelet.
pub async fn remove(api: Api, name: NodeName) {
    let patch = Patch::Merge(json!({"metadata": {"labels": {KEY: null}}}));
    let remove = async |client| {
        let nodes = kube::Api::<Node>::all(client);
        let labels = nodes.get_opt(name.as_str()).await?.and_then(|node| node.metadata.labels);
        if labels.is_some_and(|labels| labels.contains_key(KEY)) {
            nodes.patch(name.as_str(), &PatchParams::default(), &patch).await?;
        }
        Ok(())
    };
    Backoff::new(format!("cannot take the label {KEY} off the Node")).until(|| api.request(remove)).await;
}
