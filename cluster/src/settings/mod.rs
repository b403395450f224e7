//! A running cluster's settings, and how they change. Once a cluster exists, its ConfigMaps are the truth.

mod applied;
mod changes;
pub mod encryption;
mod endpoint;
mod merge;
mod node;
mod snapshots;

use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::applied::{Applied, Inputs};
pub use self::changes::{Change, Path};
pub use self::endpoint::EndpointMove;
pub use self::merge::{Last, Merge};
pub use self::node::NodeSettings;
pub use self::snapshots::SnapshotSchedule;
use crate::addons::kube_proxy;
use crate::config::{ClusterConfiguration, Configuration, Kind};
use crate::fault::{Fault, Faults};
use crate::plan::Plan;
use crate::version::{VersionRequest, Wanted};
use crate::{node_setup, stored};

/// On a Node: the [`Settings::fingerprint`] of what it was last brought to.
pub const NODE_ANNOTATION: &str = "nodectl/settings";
/// In `nodectl-config`: `true` has the control planes approve nodes' serving certificates.
pub const APPROVES_SERVING: &str = "approveServingCertificates";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Document {
    Cluster,
    Kubelet,
    KubeProxy,
    /// The keys of `nodectl-config`.
    Nodectl,
    /// What belongs to one node, and is stored in that node's own files.
    Node,
}

impl Document {
    /// Those that a configuration file can have.
    pub const OF_FILES: [(Self, Kind); 3] =
        [(Self::Cluster, Kind::Cluster), (Self::Kubelet, Kind::Kubelet), (Self::KubeProxy, Kind::KubeProxy)];

    /// Where the cluster stores it. `Nodectl` is all the keys of that ConfigMap.
    pub fn entry(self) -> Option<stored::Entry> {
        match self {
            Self::Cluster => Some(stored::CLUSTER),
            Self::Kubelet => Some(stored::KUBELET),
            Self::KubeProxy => Some(stored::KUBE_PROXY),
            Self::Nodectl => Some(stored::POD_NETWORK),
            Self::Node => None,
        }
    }

    pub fn holder(self) -> String {
        self.entry().map_or("this node's files".into(), |entry| format!("the ConfigMap {}", entry.config_map))
    }
}

/// Some of the documents. One that is absent is not spoken of, which is not the same as an empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(pub BTreeMap<Document, Value>);

impl Settings {
    /// The three documents of a file, with the defaults that they have on the control plane of `plan`.
    pub fn of_file(file: &Configuration, plan: &Plan) -> Self {
        let mut cluster = file.cluster.clone();
        cluster.control_plane_endpoint = cluster.control_plane_endpoint.map(|it| it.or_port(plan.endpoint.port()));
        let family = plan.local_api().map_or(plan.cluster.networking.service_subnet.primary.addr(), |own| own.ip());
        let proxy = kube_proxy::configuration(&plan.cluster, family, file.kube_proxy.as_ref());
        Self::default()
            .with_cluster(&cluster)
            .with(Document::Kubelet, node_setup::shared_configuration(&plan.cluster, file.kubelet.as_ref()))
            .with(Document::KubeProxy, proxy)
    }

    pub fn with(mut self, document: Document, content: Value) -> Self {
        self.0.insert(document, content);
        self
    }

    pub fn with_cluster(self, cluster: &ClusterConfiguration) -> Self {
        let mut document = Kind::Cluster.document(cluster);
        // An empty section says nothing.
        document.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, section| *section != json!({})));
        self.with(Document::Cluster, document)
    }

    /// These, and those documents of `other` that these lack.
    pub fn or(self, other: &Self) -> Self {
        Self(other.0.clone().into_iter().chain(self.0).collect())
    }

    /// The keys of `nodectl-config`.
    pub fn own_keys(&self) -> BTreeMap<String, String> {
        serde_json::from_value(self.get(Document::Nodectl).clone()).unwrap_or_default()
    }

    /// Null for one that is absent.
    pub fn get(&self, document: Document) -> &Value {
        self.0.get(&document).unwrap_or(&Value::Null)
    }

    pub fn cluster(&self) -> Result<ClusterConfiguration, Faults> {
        let unplaced = |faults: Faults| Faults(faults.0.into_iter().map(|it| Fault { place: None, ..it }).collect());
        Ok(stored::parse_cluster("", &self.get(Document::Cluster).to_string()).map_err(unplaced)?.0)
    }

    /// What becomes of these stored settings when `given` is merged into them, and the conflicts on the way.
    pub fn merge(&self, given: &Self, last: Option<&Self>, also_given: &Self, defaults: &Self) -> (Self, Vec<Fault>) {
        let (mut merged, mut conflicts) = (self.clone(), Vec::new());
        for (&document, stored) in merged.0.iter_mut().filter(|(document, _)| given.0.contains_key(document)) {
            let last = last.and_then(|last| last.0.get(&document));
            let last = last.map_or(Last::Unknown { defaults: defaults.get(document) }, Last::Known);
            let mut merge = Merge::of(last, given.get(document), stored, also_given.get(document));
            merge.changes.retain(|change| !is_label_for_same_version(change));
            merge.conflicts.retain(|change| !is_label_for_same_version(change));
            conflicts.extend(merge.faults(&document.holder()));
            merge.changes.iter().for_each(|change| change.make(stored));
        }
        (merged, conflicts)
    }

    /// By document, for those that both have.
    pub fn changes_to(&self, new: &Self) -> BTreeMap<Document, Vec<Change>> {
        let both = self.0.iter().filter_map(|(document, old)| Some((*document, old, new.0.get(document)?)));
        both.map(|(document, old, new)| (document, Change::between(old, new))).filter(|it| !it.1.is_empty()).collect()
    }

    /// Of the settings that a node's files are made from. Its version is told by the Node itself.
    pub fn fingerprint(&self, is_control_plane: bool) -> String {
        let mut leaves = Vec::from_iter(changes::leaves(self.get(Document::Kubelet)));
        let is_of_nodes = |path: &Path| !["kubernetesVersion", "dns", "proxy"].iter().any(|it| path.starts_with(&[it]));
        let of_cluster = changes::leaves(self.get(Document::Cluster)).into_iter();
        leaves.extend(of_cluster.filter(|(path, _)| is_control_plane && is_of_nodes(path)));
        short_hash(&leaves.iter().map(|(path, value)| format!("{path}={value}\n")).collect::<String>())
    }
}

/// Enough to tell two versions of a text apart.
pub fn short_hash(text: &str) -> String {
    hex::encode(&digest(&SHA256, text.as_bytes()).as_ref()[..8])
}

/// `stable-1` asks for no other version than the one that runs.
fn is_label_for_same_version(Change { path, old, new }: &Change) -> bool {
    let wanted = |value: &Option<Value>| Some(value.as_ref()?.as_str()?.parse::<VersionRequest>().ok()?.wanted);
    path.starts_with(&["kubernetesVersion"])
        && matches!((wanted(old), wanted(new)), (Some(Wanted::Exact(runs)), Some(Wanted::Label(label))) if label.admits(&runs))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml;

    fn settings(cluster: &str) -> Settings {
        Settings::default().with_cluster(&yaml::from_str(cluster).unwrap())
    }

    #[test]
    fn a_file_from_before_an_upgrade_changes_no_version() {
        let (stored, none) = (settings("kubernetesVersion: v1.34.3"), Settings::default());
        let old = settings("kubernetesVersion: v1.33.4");
        for given in [&old, &settings("{}"), &settings("kubernetesVersion: stable-1.34")] {
            assert_eq!(stored.merge(given, Some(&old), &none, &settings("{}")), (stored.clone(), vec![]));
        }
        let conflicts = stored.merge(&old, None, &none, &settings("{}")).1;
        let expected = "kubernetesVersion is v1.34.3 in the ConfigMap kubeadm-config, and is given here as v1.33.4";
        assert_eq!(conflicts, [Fault::new(expected)]);
    }

    #[test]
    fn a_worker_is_behind_only_for_the_kubelets_settings() {
        let (plain, named) = (settings("{}"), settings("apiServer: {certSANs: [api.example]}"));
        assert_eq!(plain.fingerprint(false), named.fingerprint(false));
        assert_ne!(plain.fingerprint(true), named.fingerprint(true));
        assert_eq!(plain.fingerprint(true), settings("dns: {imageTag: v1.12.0}").fingerprint(true));
        let roomy = plain.clone().with(Document::Kubelet, json!({"maxPods": 200}));
        assert_ne!(plain.fingerprint(false), roomy.fingerprint(false));
    }
}
