//! The other nodes, each known from the small ConfigMap that it publishes or, until it has, from its Node.
//!
//! So a Node's reports of its status reach nobody once its agent has published.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use ipnet::IpNet;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ConfigMap, Node};
use kube::ResourceExt;
use kube::api::ListParams;
use kube::runtime::watcher;
use nodectl_cluster::pod_network::{ADDRESSES, NAMESPACE, POD_CIDRS, PUBLISHED_LABEL};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::choice::Choice;
use crate::api::{Api, Change, WatchOptions, code};
use crate::cluster_settings::retry_pause;
use crate::waiting::changed;

/// Whole Nodes are large, and a page of them is the most that is ever in memory.
const NODES_PER_PAGE: u32 = 100;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// All that the network needs to know of a node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Member {
    pub created: Timestamp,
    pub addresses: Vec<IpAddr>,
    pub pod_cidrs: Vec<IpNet>,
    /// Then it chooses paths as we do. Any other node takes the direct one to every neighbour.
    pub has_published: bool,
}

pub(super) type ByName = BTreeMap<String, Member>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Members {
    nodes: ByName,
    /// None in a cluster that does not let nodes publish.
    pub publications: Option<ByName>,
}

impl Members {
    /// A Node that is still watched is believed before what was published in its name.
    pub fn all(&self) -> ByName {
        let mut all = self.publications.clone().unwrap_or_default();
        for (name, node) in &self.nodes {
            all.insert(name.clone(), Member { has_published: all.contains_key(name), ..node.clone() });
        }
        all
    }
}

impl Member {
    pub fn of_node(node: &Node) -> Self {
        let addresses = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
        let internal = addresses.filter(|it| it.type_ == "InternalIP").map(|it| it.address.as_str());
        let cidrs = node.spec.iter().flat_map(|spec| spec.pod_cidrs.iter().flatten()).map(String::as_str);
        Self::new(node, internal, cidrs, false)
    }

    fn of_publication(map: &ConfigMap) -> Self {
        let list = |key| map.data.as_ref().and_then(|data| data.get(key)).into_iter().flat_map(|it| it.split(','));
        Self::new(map, list(ADDRESSES), list(POD_CIDRS), true)
    }

    fn new<'a>(
        object: &impl ResourceExt,
        addresses: impl Iterator<Item = &'a str>,
        cidrs: impl Iterator<Item = &'a str>,
        has_published: bool,
    ) -> Self {
        Self {
            created: object.creation_timestamp().map(|time| time.0).unwrap_or_default(),
            addresses: addresses.flat_map(str::parse).collect(),
            // A Node has at most one of each family.
            pod_cidrs: cidrs.flat_map(IpNet::from_str).map(|cidr| cidr.trunc()).take(2).collect(),
            has_published,
        }
    }
}

/// Keeps `known` current while the cluster wants our network, and never ends. It is none until all has been read, so
/// that no route is ever removed on partial knowledge.
pub(super) async fn follow(
    api: &Api,
    mut choice: watch::Receiver<Option<Choice>>,
    known: &watch::Sender<Option<Arc<Members>>>,
) {
    let is_wanted = |choice: &Option<Choice>| matches!(choice, Some(Choice::Builtin(_)));
    loop {
        choice.wait_for(is_wanted).await.ok();
        let mut edits = choice.clone();
        let following = async {
            if !may_publish(api).await {
                tokio::select! {
                    () = keep_current(api, false, known) => {}
                    () = until_publishing_is_allowed(api, &mut edits) => {}
                }
            }
            keep_current(api, true, known).await;
        };
        tokio::select! {
            () = following => {}
            _ = choice.wait_for(|choice| !is_wanted(choice)) => {}
        }
        known.send_replace(None);
    }
}

async fn may_publish(api: &Api) -> bool {
    let one = ListParams::default().limit(1);
    loop {
        match api.request(async |client| kube::Api::<ConfigMap>::namespaced(client, NAMESPACE).list(&one).await).await {
            Ok(_) => return true,
            Err(error) if code(&error) == Some(403) => return false,
            Err(_) => sleep(Duration::from_secs(1)).await,
        }
    }
}

/// A new cluster gives the right in a moment, and one of an earlier release when it is upgraded or its settings change.
async fn until_publishing_is_allowed(api: &Api, edits: &mut watch::Receiver<Option<Choice>>) {
    let mut pause = FIRST_PAUSE;
    loop {
        let is_edited = timeout(pause, changed(edits)).await.is_ok();
        pause = if is_edited { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
        if may_publish(api).await {
            return;
        }
    }
}

async fn keep_current(api: &Api, may_publish: bool, known: &watch::Sender<Option<Arc<Members>>>) {
    let (mut nodes, mut publications) = (None, None);
    let mut of_nodes = watch_nodes(api, may_publish);
    let mut of_publications = if may_publish { watch_publications(api) } else { stream::pending().boxed() };
    loop {
        let has_changed = tokio::select! {
            Some(change) = of_nodes.next() => change.record_in(&mut nodes),
            Some(change) = of_publications.next() => change.record_in(&mut publications),
        };
        if let Some(nodes) = nodes.as_ref().filter(|_| has_changed && publications.is_some() == may_publish) {
            known.send_replace(Some(Arc::new(Members { nodes: nodes.clone(), publications: publications.clone() })));
        }
    }
}

fn watch_nodes(api: &Api, only_unpublished: bool) -> BoxStream<'static, Change<(String, Member)>> {
    let all = watcher::Config::default().page_size(NODES_PER_PAGE);
    let options = WatchOptions {
        config: if only_unpublished { all.labels(&format!("!{PUBLISHED_LABEL}")) } else { all },
        keep: |node: Node| (node.name_any(), Member::of_node(&node)),
        complaint: "the pod network cannot read nodes".into(),
        pause: retry_pause,
    };
    api.follow_on(options, kube::Api::all)
}

fn watch_publications(api: &Api) -> BoxStream<'static, Change<(String, Member)>> {
    let options = WatchOptions {
        config: watcher::Config::default().fields("metadata.name!=kube-root-ca.crt"),
        keep: |map: ConfigMap| (map.name_any(), Member::of_publication(&map)),
        complaint: format!("the pod network cannot read the ConfigMaps of {NAMESPACE}"),
        pause: retry_pause,
    };
    api.follow_on(options, |client| kube::Api::namespaced(client, NAMESPACE))
}

#[cfg(test)]
mod tests {
    use super::super::publication::document;
    use super::*;

    #[test]
    fn a_stored_publication_opens_and_is_what_is_written() {
        let stored = include_str!("../../../testdata/stored/publication-format-1.json");
        let stored: ConfigMap = serde_json::from_str(stored).unwrap();
        let member = Member::of_publication(&stored);
        assert_eq!((member.addresses.len(), member.pod_cidrs.len()), (2, 2));
        assert_eq!(document(stored.owner_references()[0].clone(), &member), stored);
    }

    #[test]
    fn a_node_that_is_watched_outweighs_its_publication() {
        let member = |address: &str, has_published| Member {
            addresses: vec![address.parse().unwrap()],
            has_published,
            ..Member::default()
        };
        let members = Members {
            nodes: [("a".into(), member("192.0.2.1", false)), ("b".into(), member("192.0.2.2", false))].into(),
            publications: Some(
                [("b".into(), member("192.0.2.9", true)), ("c".into(), member("192.0.2.3", true))].into(),
            ),
        };
        let expected = [member("192.0.2.1", false), member("192.0.2.2", true), member("192.0.2.3", true)];
        assert_eq!(Vec::from_iter(members.all().into_values()), expected);
    }
}
