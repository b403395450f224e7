//! Kubeconfig files. Fields that nodectl has no use for pass through an edit unchanged.

use std::path::PathBuf;

use k8s_openapi::ByteString;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::fault::Fault;
use crate::pki::{Certificate, Key};
use crate::token::BootstrapToken;
use crate::yaml;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Kubeconfig {
    #[serde(deserialize_with = "nullable")]
    clusters: Vec<NamedCluster>,
    #[serde(deserialize_with = "nullable")]
    contexts: Vec<NamedContext>,
    #[serde(deserialize_with = "nullable")]
    users: Vec<NamedUser>,
    current_context: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct NamedCluster {
    #[serde(default)]
    name: String,
    cluster: Cluster,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct NamedContext {
    name: String,
    context: Context,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct NamedUser {
    name: String,
    #[serde(default)]
    user: User,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Context {
    cluster: String,
    user: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Cluster {
    pub server: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate_authority: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate_authority_data: Option<ByteString>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Cluster {
    /// The API server at `server`, trusted through the certificates in `authority_pem`.
    pub fn new(server: impl Into<String>, authority_pem: impl Into<Vec<u8>>) -> Self {
        let certificate_authority_data = Some(ByteString(authority_pem.into()));
        Self { server: server.into(), certificate_authority_data, ..Self::default() }
    }

    /// Whatever answers at `server`, with no proof of who it is.
    pub fn unverified(server: impl Into<String>) -> Self {
        let rest = Map::from_iter([("insecure-skip-tls-verify".into(), true.into())]);
        Self { server: server.into(), rest, ..Self::default() }
    }

    /// Whether the server has to prove who it is.
    pub fn is_verified(&self) -> bool {
        !self.server.starts_with("http://") && self.rest.get("insecure-skip-tls-verify") != Some(&true.into())
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct User {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_certificate: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_certificate_data: Option<ByteString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_key: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_key_data: Option<ByteString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl User {
    pub fn with_certificate(certificate: &Certificate, key: &Key) -> Self {
        Self {
            client_certificate_data: Some(ByteString(certificate.to_pem().into())),
            client_key_data: Some(ByteString(key.to_pem().into())),
            ..Self::default()
        }
    }

    /// A user whose certificate and key are together in one file, where they can be replaced.
    pub fn with_certificate_file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { client_certificate: Some(path.clone()), client_key: Some(path), ..Self::default() }
    }

    pub fn with_token(token: &BootstrapToken) -> Self {
        Self { token: Some(token.reveal()), ..Self::default() }
    }
}

debug_as_secret!(User);

impl Kubeconfig {
    pub fn new(cluster_name: &str, cluster: Cluster, user_name: &str, user: User) -> Self {
        let name = format!("{user_name}@{cluster_name}");
        let context = Context { cluster: cluster_name.into(), user: user_name.into(), rest: Map::new() };
        Self {
            contexts: vec![NamedContext { name: name.clone(), context }],
            users: vec![NamedUser { name: user_name.into(), user }],
            current_context: name,
            ..Self::without_user(cluster_name, cluster)
        }
    }

    /// One that only says where a cluster is and how to know it.
    pub fn without_user(cluster_name: &str, cluster: Cluster) -> Self {
        Self {
            clusters: vec![NamedCluster { name: cluster_name.into(), cluster }],
            rest: Map::from_iter([("apiVersion".into(), "v1".into()), ("kind".into(), "Config".into())]),
            ..Self::default()
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let parsed = yaml::from_bytes::<Self>(bytes);
        parsed.and_then(|kubeconfig| kubeconfig.cluster().map(drop).map(|()| kubeconfig))
    }

    pub fn to_yaml(&self) -> Result<String, Fault> {
        yaml::to_string(self)
    }

    /// The cluster of the current context, or the only one where there is no context.
    pub fn cluster(&self) -> Result<&Cluster, Fault> {
        let found = self.cluster_index().map(|index| &self.clusters[index].cluster);
        found.ok_or_else(|| Fault::new("the kubeconfig has no current cluster"))
    }

    pub fn cluster_mut(&mut self) -> Option<&mut Cluster> {
        self.cluster_index().map(|index| &mut self.clusters[index].cluster)
    }

    /// The user of the current context.
    pub fn user(&self) -> Option<&User> {
        self.user_index().map(|index| &self.users[index].user)
    }

    pub fn user_mut(&mut self) -> Option<&mut User> {
        self.user_index().map(|index| &mut self.users[index].user)
    }

    fn context(&self) -> Option<&Context> {
        self.contexts.iter().find(|named| named.name == self.current_context).map(|named| &named.context)
    }

    fn cluster_index(&self) -> Option<usize> {
        match self.context() {
            Some(context) => self.clusters.iter().position(|named| named.name == context.cluster),
            None => (self.clusters.len() == 1).then_some(0),
        }
    }

    fn user_index(&self) -> Option<usize> {
        let context = self.context()?;
        self.users.iter().position(|named| named.name == context.user)
    }
}

/// Go writes an empty list as `null`.
fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_what_it_does_not_know() {
        let text = "
clusters: [{name: other, cluster: {server: 'https://b'}}, {name: c, cluster: {server: 'https://a', proxy-url: p}}]
contexts: [{name: x, context: {cluster: c, user: u, namespace: web}}]
users: [{name: u, user: {token: old}}]
current-context: x
preferences: {colors: true}";
        let mut kubeconfig = Kubeconfig::parse(text.as_bytes()).unwrap();
        assert_eq!(kubeconfig.cluster().unwrap().server, "https://a");
        kubeconfig.user_mut().unwrap().token = Some("new".into());
        let edited: Value = yaml::from_str(&kubeconfig.to_yaml().unwrap()).unwrap();
        assert_eq!(edited, yaml::from_str::<Value>(&text.replace("old", "new")).unwrap());
    }

    #[test]
    fn the_public_form_has_a_cluster_and_no_user() {
        let text = "clusters: [{name: '', cluster: {server: 'https://a'}}]\ncontexts: null\nusers: null";
        let kubeconfig = Kubeconfig::parse(text.as_bytes()).unwrap();
        assert_eq!((kubeconfig.cluster().unwrap().server.as_str(), kubeconfig.user()), ("https://a", None));
        assert!(Kubeconfig::parse(b"kind: Config").is_err());
    }
}
