//! Picks from a pod's imagePullSecrets the credentials that are meant for an image's registry.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use nodectl_host::runtime::cri::AuthConfig;
use serde::Deserialize;

use crate::api::{Data, Events, Kind, Objects, Reference};
use crate::pod::Pod;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Login {
    username: String,
    password: String,
    /// Both, joined by a colon, in base64.
    auth: String,
}

type Logins = BTreeMap<String, Login>;

/// The most specific first. A Secret that cannot be used is reported and passed over: the image may be public.
pub async fn for_image(objects: &Objects, events: &Events, pod: &Pod, image: &str) -> Vec<AuthConfig> {
    let mut found = Vec::new();
    // The API allows an empty name, which a chart with no secret to name often leaves.
    for secret in pod.spec.image_pull_secrets.iter().flatten().filter(|secret| !secret.name.is_empty()) {
        let reference = Reference { kind: Kind::Secret, namespace: pod.namespace.clone(), name: secret.name.clone() };
        match objects.fetch(&reference).await.ok().flatten().as_deref().and_then(logins) {
            Some(logins) => found.extend(logins.into_iter().filter(|(scope, _)| covers(scope, image))),
            None => {
                let name = &secret.name;
                let message = format!(
                    "Unable to retrieve some image pull secrets ({name}); attempting to pull the image may not succeed."
                );
                events.warning(pod.reference(), "FailedToRetrieveImagePullSecret", message);
            }
        }
    }
    found.sort_by_key(|(scope, _)| Reverse(scope.len()));
    found.into_iter().map(|(_, login)| login.into_cri()).collect()
}

fn logins(data: &Data) -> Option<Logins> {
    #[derive(Deserialize)]
    struct Config {
        auths: Logins,
    }
    match data.get(".dockerconfigjson") {
        Some(json) => serde_json::from_slice::<Config>(json).ok().map(|config| config.auths),
        None => serde_json::from_slice(data.get(".dockercfg")?).ok(),
    }
}

impl Login {
    fn into_cri(self) -> AuthConfig {
        // `base64` breaks its lines, and some tools leave out the padding.
        let decoded = STANDARD_PAD_INDIFFERENT.decode(self.auth.replace(['\r', '\n'], ""));
        let joined = decoded.ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
        let (username, password) = joined.split_once(':').unwrap_or((&self.username, &self.password));
        AuthConfig { username: username.into(), password: password.into() }
    }
}

/// Whether a scope such as `https://*.example.test:5000/team` takes in the image.
fn covers(scope: &str, image: &str) -> bool {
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
    use super::*;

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
            let json = serde_json::json!({"auths": {"r": {"auth": encoded}}}).to_string();
            let mut logins = logins(&[(".dockerconfigjson".into(), json.into_bytes())].into()).unwrap();
            let auth = logins.remove("r").unwrap().into_cri();
            assert_eq!((&*auth.username, &*auth.password), ("me", "a:bc"), "{encoded}");
        }
    }
}
