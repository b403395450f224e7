//! Picks the logins that are meant for an image's registry, from a pod's imagePullSecrets and from the node's own file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use nodectl_host::files;
use nodectl_host::runtime::cri::AuthConfig;
use serde::{Deserialize, Serialize};

use crate::api::{Data, Events, Kind, Objects, Reference};
use crate::pod::Pod;
use crate::root_dir;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    username: String,
    pub password: String,
    /// Both, joined by a colon, in base64.
    auth: String,
}

/// By the registry, or the part of one, that each is for.
pub type Entries = BTreeMap<String, Entry>;

pub struct Login {
    pub auth: AuthConfig,
    pub owner: Owner,
}

#[derive(Clone)]
pub enum Owner {
    /// Every pod may use it.
    Node,
    Secret(Reference),
    /// A credential provider has given it for a token of that account.
    ServiceAccount(Account),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    pub uid: String,
    pub namespace: String,
    pub name: String,
}

/// As for the kubelet, only the first of these that exists counts. The last three have the older format, and those with
/// no directory are in `--root-dir`.
const NODE_FILES: [&str; 6] = [
    "config.json",
    "/root/.docker/config.json",
    "/.docker/config.json",
    ".dockercfg",
    "/root/.dockercfg",
    "/.dockercfg",
];

/// The most specific first. A Secret that cannot be used is reported and passed over: the image may be public.
pub async fn of_pod(objects: &Objects, events: &Events, pod: &Pod, image: &str) -> Vec<Login> {
    let mut found = Vec::new();
    // The API allows an empty name, which a chart with no secret to name often leaves.
    for secret in pod.spec.image_pull_secrets.iter().flatten().filter(|secret| !secret.name.is_empty()) {
        let reference = Reference { kind: Kind::Secret, namespace: pod.namespace.clone(), name: secret.name.clone() };
        match objects.fetch_for(&pod.uid, &reference).await.ok().flatten().as_deref().and_then(in_secret) {
            Some(entries) => {
                found.extend(entries.into_iter().map(|(scope, entry)| (scope, entry, Owner::Secret(reference.clone()))))
            }
            None => {
                let name = &secret.name;
                let message = format!(
                    "Unable to retrieve some image pull secrets ({name}); attempting to pull the image may not succeed."
                );
                events.warning(pod.reference(), "FailedToRetrieveImagePullSecret", message);
            }
        }
    }
    meant_for(image, found)
}

/// The file is read for each pull, so a new login counts at once.
pub fn of_node(events: &Events, image: &str) -> Vec<Login> {
    let mut paths = NODE_FILES.into_iter().map(|name| root_dir::path().join(name));
    let Some(path) = paths.find(|path| path.exists()) else { return Vec::new() };
    let read = || anyhow::Ok(parse(&files::read(&path)?, path.ends_with("config.json"))?);
    // A parser's message may quote a password.
    let entries = read().unwrap_or_else(|_| {
        events.warning(
            events.node(),
            "InvalidRegistryLogins",
            format!("cannot read {} as Docker's configuration", path.display()),
        );
        Entries::new()
    });
    meant_for(image, entries.into_iter().map(|(scope, entry)| (scope, entry, Owner::Node)).collect())
}

pub fn meant_for(image: &str, mut found: Vec<(String, Entry, Owner)>) -> Vec<Login> {
    found.retain(|(scope, ..)| covers(scope, image));
    found.sort_by_key(|(scope, ..)| Reverse(scope.len()));
    found.into_iter().map(|(_, entry, owner)| Login { auth: entry.into_cri(), owner }).collect()
}

fn in_secret(data: &Data) -> Option<Entries> {
    match data.get(".dockerconfigjson") {
        Some(json) => parse(json, true).ok(),
        None => parse(data.get(".dockercfg")?, false).ok(),
    }
}

/// The older format is what the newer one has under `auths`.
fn parse(json: &[u8], is_newer: bool) -> serde_json::Result<Entries> {
    #[derive(Deserialize)]
    struct Config {
        #[serde(default)]
        auths: Entries,
    }
    if is_newer {
        serde_json::from_slice::<Config>(json).map(|config| config.auths)
    } else {
        serde_json::from_slice(json)
    }
}

impl Entry {
    fn into_cri(self) -> AuthConfig {
        // `base64` breaks its lines, and some tools leave out the padding.
        let decoded = STANDARD_PAD_INDIFFERENT.decode(self.auth.replace(['\r', '\n'], ""));
        let joined = decoded.ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
        let (username, password) = joined.split_once(':').unwrap_or((&self.username, &self.password));
        AuthConfig { username: username.into(), password: password.into() }
    }
}

/// Whether a scope such as `https://*.example.test:5000/team` takes in the image.
pub fn covers(scope: &str, image: &str) -> bool {
    fn canonical(host: &str) -> &str {
        if matches!(host, "index.docker.io" | "registry-1.docker.io") { "docker.io" } else { host }
    }
    let scope = scope.split_once("://").map_or(scope, |(_, rest)| rest);
    let (scope_host, scope_path) = scope.split_once('/').unwrap_or((scope, ""));
    let scope_path = scope_path.strip_prefix("v1/").or(scope_path.strip_prefix("v2/")).unwrap_or(scope_path);
    let (host, path) = image
        .split_once('/')
        .filter(|(first, _)| first.contains(['.', ':']) || *first == "localhost")
        .unwrap_or(("docker.io", image));
    let (patterns, labels) = (canonical(scope_host).split('.'), canonical(host).split('.'));
    patterns.clone().count() == labels.clone().count()
        && patterns.zip(labels).all(|(pattern, label)| fits(pattern, label))
        && path.starts_with(scope_path)
}

/// A `*` stands for any part of one label, but never for a port.
fn fits(pattern: &str, label: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == label };
    label.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)).is_some_and(|part| !part.contains(':'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{TestNode, isolated};

    #[test]
    fn in_an_outage_a_pod_keeps_the_logins_that_it_has_had_and_gets_no_others() {
        isolated(async {
            let node = TestNode::new();
            let (plumbing, pod) =
                (node.plumbing(), Pod::example(json!({"imagePullSecrets": [{"name": "login"}], "containers": []})));
            let logins = STANDARD_PAD_INDIFFERENT.encode(json!({"r.test": {"password": "word"}}).to_string());
            node.api_server.put("namespaces/space/secrets/login", json!({"data": {".dockercfg": logins}}));
            let passwords = async || {
                let found = of_pod(&plumbing.objects, &plumbing.events, &pod, "r.test/a").await;
                Vec::from_iter(found.into_iter().map(|login| login.auth.password))
            };
            assert_eq!(passwords().await, ["word"]);
            node.api_server.go_down();
            assert_eq!(passwords().await, ["word"]);
            plumbing.objects.forget(&pod.uid);
            assert!(passwords().await.is_empty());
        });
    }

    #[test]
    fn a_password_goes_only_to_its_own_registry() {
        let cases = [
            ("https://index.docker.io/v1/", "busybox", true),
            ("https://index.docker.io/v1/", "r.test/busybox", false),
            ("r.test", "r.test/a:1", true),
            ("r.test", "r.test:5000/a", false),
            ("r.test", "r.test.other.test/a", false),
            ("*.r.test", "eu.r.test/a", true),
            ("*.r.test", "r.test/a", false),
            ("*-docker.r.test", "eu-docker.r.test/a", true),
            ("*-docker.r.test", "eu.r.test/a", false),
            ("r.*", "r.test:5000/a", false),
            ("r.test/team", "r.test/other/a", false),
        ];
        for (scope, image, expected) in cases {
            assert_eq!(covers(scope, image), expected, "{scope} {image}");
        }
    }

    #[test]
    fn the_joined_form_is_split_at_its_first_colon() {
        for encoded in ["bWU6YTpiYw==", "bWU6YTpiYw", "bWU6\nYTpiYw==\r\n"] {
            let json = json!({"auths": {"r": {"auth": encoded}}}).to_string();
            let mut logins = in_secret(&[(".dockerconfigjson".into(), json.into_bytes())].into()).unwrap();
            let auth = logins.remove("r").unwrap().into_cri();
            assert_eq!((&*auth.username, &*auth.password), ("me", "a:bc"), "{encoded}");
        }
    }
}
