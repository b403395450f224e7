//! With which logins each image has been pulled. The files are the kubelet's, so a node can change its kind.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use nodectl_cluster::bundle::Digest;
use nodectl_host::durable;
use nodectl_host::files::{Files, names_in};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::logins::{Account, Login, Owner};
use crate::root_dir;

const PULLED: &str = "image_manager/pulled";
const PULLING: &str = "image_manager/pulling";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pulled {
    pub image_ref: String,
    /// By the image's name, without tag and digest.
    pub credential_mapping: BTreeMap<String, Access>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Access {
    pub kubernetes_secrets: Vec<SecretLogin>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kubernetes_service_accounts: Vec<Account>,
    pub node_pods_accessible: bool,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecretLogin {
    uid: String,
    namespace: String,
    name: String,
    pub credential_hash: String,
}

/// A pull that has begun, and may have left an image.
#[derive(Serialize, Deserialize)]
struct Intent {
    image: String,
}

/// The files' version follows the node's.
#[derive(Clone, Copy)]
pub struct PullRecords {
    pub minor: u64,
}

impl SecretLogin {
    pub fn of(Login { auth, owner }: &Login) -> Option<Self> {
        let Owner::Secret(secret) = owner.clone() else { return None };
        let parts = [("username", &auth.username), ("password", &auth.password)];
        let parts =
            parts.iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| format!("{key:?}:{}", json!(text)));
        let credential_hash =
            Digest::of(format!("{{{}}}", parts.collect::<Vec<_>>().join(",")).as_bytes()).hex().into();
        Some(Self { uid: String::new(), namespace: secret.namespace, name: secret.name, credential_hash })
    }
}

impl PullRecords {
    pub fn pulled(self, image_id: &str) -> Result<Option<Pulled>> {
        read(&file(PULLED, image_id))
    }

    pub fn store(self, pulled: &Pulled) -> Result<()> {
        let mut record = serde_json::to_value(pulled)?;
        record["lastUpdatedTime"] = format!("{:.0}", Timestamp::now()).into();
        self.write(&file(PULLED, &pulled.image_ref), "ImagePulledRecord", record)
    }

    /// Deletes the records of the images that are not among these.
    pub fn keep_only<'a>(self, image_ids: impl Iterator<Item = &'a str>) -> Result<()> {
        let kept: Vec<_> = image_ids.map(|id| file(PULLED, id)).collect();
        let all =
            names_in(&root_dir::path().join(PULLED))?.into_iter().map(|name| root_dir::path().join(PULLED).join(name));
        all.filter(|path| !kept.contains(path)).try_for_each(|path| durable::remove(path).map(drop))
    }

    pub fn store_intent(self, image: &str) -> Result<()> {
        self.write(&file(PULLING, image), "ImagePullIntent", json!(Intent { image: image.into() }))
    }

    pub fn remove_intent(self, image: &str) -> Result<()> {
        durable::remove(file(PULLING, image)).map(drop)
    }

    /// The images as the pods named them.
    pub fn intents(self) -> Result<Vec<String>> {
        let names = names_in(&root_dir::path().join(PULLING))?.into_iter().filter(|name| name.starts_with("sha256-"));
        Ok(names
            .filter_map(|name| Some(read::<Intent>(&root_dir::path().join(PULLING).join(name)).ok()??.image))
            .collect())
    }

    fn write(self, path: &Path, kind: &str, mut record: Value) -> Result<()> {
        let version = if self.minor < 35 { "v1alpha1" } else { "v1beta1" };
        (record["apiVersion"], record["kind"]) = (format!("kubelet.config.k8s.io/{version}").into(), kind.into());
        path.parent().map(|directory| durable::make_directory(directory, 0o700)).transpose()?;
        durable::write(path, record.to_string(), 0o600)
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let record = Files::default().read(path)?.map(|json| serde_json::from_slice(&json));
    record.transpose().with_context(|| format!("cannot read {}", path.display()))
}

fn file(directory: &str, key: &str) -> PathBuf {
    root_dir::path().join(directory).join(format!("sha256-{}", Digest::of(key.as_bytes()).hex()))
}
