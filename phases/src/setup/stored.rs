//! The configuration that a cluster keeps for its nodes.

use anyhow::{Context, Result};
use futures::future::try_join;
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::settings::{Document, Settings};
use nodectl_cluster::stored::{self, Entry};
use nodectl_cluster::yaml;
use serde_json::Value;

use crate::clients::api::Api;
use crate::runner::Step;

pub struct Stored {
    pub cluster: ClusterConfiguration,
    /// The same, with the fields that this nodectl does not know.
    pub cluster_document: Value,
    pub kubelet: Value,
}

impl Stored {
    pub async fn read(api: &Api, step: &Step) -> Result<Self> {
        let required = async |entry: Entry| {
            let text = api.entry(step, entry).await?;
            let text = text.with_context(|| format!("the cluster has no {} in {}", entry.key, entry.config_map))?;
            anyhow::Ok((text, format!("the ConfigMap {}", entry.config_map)))
        };
        let ((cluster, place), (kubelet, kubelet_place)) =
            try_join(required(stored::CLUSTER), required(stored::KUBELET)).await?;
        let (configuration, warnings) = stored::parse_cluster(&place, &cluster)?;
        warnings.into_iter().for_each(|warning| step.warn(warning));
        Ok(Self {
            cluster: configuration,
            cluster_document: yaml::from_str(&cluster).unwrap_or_default(),
            kubelet: yaml::from_str(&kubelet).map_err(|fault| fault.at(kubelet_place))?,
        })
    }

    /// The two documents that every node may read.
    pub fn settings(&self) -> Settings {
        Settings::default().with_cluster(&self.cluster).with(Document::Kubelet, self.kubelet.clone())
    }
}
