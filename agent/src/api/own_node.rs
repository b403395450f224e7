//! This machine's Node, as the API server shows it, and whether it is really this machine's.

use std::sync::Arc;

use futures::StreamExt;
use k8s_openapi::api::core::v1::Node;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::NodeName;
use tokio::sync::watch;

use super::Api;
use crate::waiting::found;

#[derive(Clone, Debug, PartialEq)]
pub enum Ownership {
    /// What runs keeps running, but no pod is taken on and nothing is reported.
    Unconfirmed,
    Held,
    /// Only static pods run, until `init` or `join` runs here again.
    Lost(Fault),
}

#[derive(Clone)]
pub struct OwnNode {
    pub name: NodeName,
    api: Api,
    watched: watch::Sender<Option<Arc<Node>>>,
    ownership: watch::Sender<Ownership>,
}

impl OwnNode {
    pub fn new(name: NodeName, api: Api, ownership: Ownership) -> Self {
        Self { name, api, watched: watch::Sender::default(), ownership: watch::Sender::new(ownership) }
    }

    /// The Node as the watch last showed it, once it is registered as this machine's.
    pub async fn registered(&self) -> Arc<Node> {
        let node = found(&mut self.watch(), Option::clone).await;
        self.held().await;
        self.watched.borrow().clone().unwrap_or(node)
    }

    /// Waits until the Node is known to be this machine's.
    pub async fn held(&self) {
        found(&mut self.ownership(), |ownership| (*ownership == Ownership::Held).then_some(())).await;
    }

    /// Asks the API server, for a decision that must not rest on a watch that lags.
    pub async fn fetch(&self) -> kube::Result<Node> {
        self.api.request(async |client| kube::Api::all(client).get(self.name.as_str()).await).await
    }

    pub fn watch(&self) -> watch::Receiver<Option<Arc<Node>>> {
        self.watched.subscribe()
    }

    pub fn ownership(&self) -> watch::Receiver<Ownership> {
        self.ownership.subscribe()
    }

    /// For an agent that does not report the Node, and so follows it for no other reason.
    pub async fn follow(self) {
        let mut changes = self.api.follow(kube::Api::all, format!("metadata.name={}", self.name));
        while let Some(change) = changes.next().await {
            self.publish(change.into_single());
        }
    }

    pub fn publish(&self, node: Option<Node>) {
        self.watched.send_replace(node.map(Arc::new));
    }

    pub fn confirm(&self) {
        self.change(&Ownership::Unconfirmed, Ownership::Held);
    }

    pub fn doubt(&self) {
        self.change(&Ownership::Held, Ownership::Unconfirmed);
    }

    pub fn give_up(&self, why: Fault) {
        self.ownership.send_replace(Ownership::Lost(why));
    }

    fn change(&self, from: &Ownership, to: Ownership) {
        self.ownership.send_if_modified(|known| known == from && std::mem::replace(known, to) != *known);
    }
}

/// Makes an object go when the Node goes.
pub fn as_owner(node: &Node) -> OwnerReference {
    OwnerReference {
        api_version: "v1".into(),
        kind: "Node".into(),
        name: node.metadata.name.clone().unwrap_or_default(),
        uid: node.metadata.uid.clone().unwrap_or_default(),
        ..Default::default()
    }
}
