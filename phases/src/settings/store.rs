//! Reads the cluster's settings from its ConfigMaps, and makes changes to them there.

use std::collections::BTreeMap;

use anyhow::Result;
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::config::Kind;
use nodectl_cluster::settings::{Change, Document, Merge, Settings};
use nodectl_cluster::{stored, yaml};
use serde_json::{Value, json};

use crate::clients::api::{Api, Refusal};
use crate::runner::Step;
use crate::setup::stored::Stored;

/// A worker may not read kube-proxy's.
pub async fn read(api: &Api, is_control_plane: bool, step: &Step) -> Result<Settings> {
    let mut settings = Stored::read(api, step).await?.settings().with(Document::Nodectl, own_keys(api, step).await?);
    if is_control_plane && let Some(text) = api.entry(step, stored::KUBE_PROXY).await? {
        let document = yaml::from_str(&text).map_err(|fault| fault.at(Document::KubeProxy.holder()))?;
        settings = settings.with(Document::KubeProxy, document);
    }
    Ok(settings)
}

/// Those of `nodectl-config`. A cluster that kubeadm made has none, and lets no node ask.
pub async fn own_keys(api: &Api, step: &Step) -> Result<Value> {
    let found = match api.find(step, &own_config_map()).await {
        Err(error) if Refusal::code_of(&error) == Some(403) => None,
        found => found?,
    };
    Ok(found.map(|mut found| found["data"].take()).filter(Value::is_object).unwrap_or(json!({})))
}

/// The same, each with its text.
pub async fn own_key_texts(api: &Api, step: &Step) -> Result<BTreeMap<String, String>> {
    Ok(serde_json::from_value(own_keys(api, step).await?)?)
}

/// Makes `nodectl-config`, and gives the nodes the rights that their agents need.
pub async fn admit_own_keys(api: &Api, step: &Step) -> Result<()> {
    api.create_missing(step, &[&[own_config_map()][..], &stored::pod_network_readers(), &ApiServers::rights()].concat())
        .await
}

/// All else in the document stays, also what was edited a moment ago, and what this nodectl does not know.
pub async fn change(api: &Api, document: Document, changes: &[Change], step: &Step) -> Result<()> {
    let Some(entry) = document.entry() else { return Ok(()) };
    if document == Document::Nodectl {
        admit_own_keys(api, step).await?;
    }
    let edit = |config_map: &mut Value| {
        if document == Document::Nodectl {
            return make(changes, &mut config_map["data"]);
        }
        let text = config_map["data"][entry.key].as_str().unwrap_or_default();
        let mut written: Value = yaml::from_str(text)?;
        let mut meant = written.clone();
        if document == Document::Cluster {
            let cluster = stored::parse_cluster(&document.holder(), text)?.0;
            meant = Settings::default().with_cluster(&cluster).get(document).clone();
            if written["apiVersion"] != Kind::Cluster.api_version() {
                written = meant.clone();
            }
        }
        let due = Merge::rebase(changes, &meant)?;
        due.iter().for_each(|change| change.make(&mut written));
        if !due.is_empty() {
            config_map["data"][entry.key] = yaml::to_string(&written)?.into();
        }
        Ok(())
    };
    step.note(format!("storing {}", entry.config_map));
    api.edit(step, &stored::config_map(entry.config_map, json!({})), edit).await
}

pub fn make(changes: &[Change], object: &mut Value) -> Result<()> {
    Merge::rebase(changes, object)?.iter().for_each(|change| change.make(object));
    Ok(())
}

fn own_config_map() -> Value {
    stored::config_map(stored::POD_NETWORK.config_map, json!({}))
}
