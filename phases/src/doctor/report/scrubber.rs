//! Takes secrets out of a report. It knows one by its name, by its shape, or because a setting has held it.
//!
//! Others read a report, so where there is doubt it hides.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::redaction::without_passwords;
use regex::{Captures, Regex};
use serde_json::Value;

const HIDDEN: &str = "***";
/// Looking for a shorter one everywhere would hide parts of ordinary words.
const SHORTEST_KNOWN: usize = 6;
const SECRET_WORDS: [&str; 6] = ["password", "passwd", "passphrase", "secret", "credential", "cookie"];
const SECRET_ENDINGS: [&str; 8] = ["token", "key", "keydata", "pass", "pwd", "auth", "authorization", "header"];
/// Such a name says where a secret is.
const HARMLESS_ENDINGS: [&str; 7] = ["file", "path", "dir", "name", "config", "policy", "ref"];
const SYSTEM_DIRECTORIES: [&str; 6] = ["/etc/", "/var/", "/run/", "/usr/", "/opt/", "/registry/"];
/// Lists of names and values in which any value may be a secret, whatever its name.
const OPAQUE_LISTS: [&str; 3] = ["env", "extraEnvs", "httpHeaders"];

/// A name, what follows it, and a value: as in flags, YAML, JSON and JSON within a string.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name = format!(r"[\w.-]*(?:{}|{})[\w.-]*", SECRET_WORDS.join("|"), SECRET_ENDINGS.join("|"));
    let value = r#"\[[^\]\n]*\]|(?:token|apikey|digest) [^\s"]+|\\".*?\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"]+"#;
    pattern(&format!(r#"(?i)(?<name>{name})(?<sign>\\?["']?[ \t]*[=:][ \t]*|[ \t]+)(?<value>{value})"#))
});
/// A private key, a bootstrap token, a JSON Web Token, and what follows HTTP's schemes.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) -----BEGIN[A-Z\ ]*PRIVATE\ KEY-----(?s:.*?)(?:-----END[A-Z\ ]*-----|\z)
             | \b[a-z0-9]{6}\.[a-z0-9]{16}\b
             | \beyJ[\w-]{8,}(?:\.[\w-]*){2}
             | (?<scheme>\b(?i:bearer|basic)\ +)[\w+/=.~-]{8,}",
    )
});
/// Where the agent or a kubelet quotes a pod's environment, its commands or their output.
static OF_WORKLOAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(&Container\{|lifecycle hook |\b(?:cmd|[cC]ommand)=\[|\boutput=|(?:Liveness|Readiness|Startup) probe (?:failed|errored)[^:]*: |exited with -?\d+: )(.*)"#,
    )
});
/// `user:password@host` with no scheme. An image's `name:tag@sha256:…` has this shape too.
static BARE_LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?<user>\w:)[^\s"/][^\s"]*@(?<host>[^\s"@]+)"#));
static BASE64: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9+/]{40,}=*"));
static PASSWORD_IN_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:://|^)[^\s/:@]*:([^\s/].*)@[^\s@]+$"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests compile each pattern")
}

#[derive(Default)]
pub struct Scrubber {
    known: BTreeSet<String>,
}

impl Scrubber {
    /// Hides the values that their place in a document marks as secrets, and remembers them.
    pub fn hide_fields(&mut self, document: &mut Value) {
        match document {
            Value::Object(fields) => {
                fields.remove("managedFields");
                let is_taint = fields.contains_key("effect") || fields.contains_key("operator");
                let label = fields.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
                for (name, value) in fields.iter_mut().filter(|(name, _)| !(is_taint && *name == "key")) {
                    self.hide_field(if name == "value" { &label } else { name }, value);
                }
            }
            Value::Array(items) => {
                let mut flag = String::new();
                for item in items {
                    let word = item.as_str().unwrap_or_default().to_owned();
                    self.hide_field(if word.starts_with("--") { "" } else { &flag }, item);
                    flag = if word.starts_with('-') && !word.contains('=') { word } else { String::new() };
                }
            }
            Value::String(text) => {
                // Here the value's end is known, so it may have spaces.
                if let Some((flag, value)) = text.split_once('=').filter(|(flag, _)| !flag.contains(' '))
                    && is_secret(flag, value)
                {
                    self.learn(value);
                    *text = format!("{flag}={HIDDEN}");
                } else {
                    self.learn_password_in_url(text);
                }
            }
            _ => {}
        }
    }

    fn hide_field(&mut self, name: &str, value: &mut Value) {
        match value {
            Value::Array(pairs) if OPAQUE_LISTS.contains(&name) => {
                for pair in pairs {
                    let is_proxy = pair["name"].as_str().is_some_and(|it| it.to_lowercase().ends_with("_proxy"));
                    match pair.get_mut("value") {
                        Some(value) if !is_proxy => self.hide_all(value),
                        _ => self.hide_fields(pair),
                    }
                }
            }
            // Tools keep whole objects in these.
            Value::Object(annotations) if name == "annotations" => {
                let is_foreign = |key: &str| !key.starts_with("nodectl") && !key.starts_with("kubeadm.");
                annotations.iter_mut().filter(|(key, _)| is_foreign(key)).for_each(|(_, it)| *it = HIDDEN.into());
            }
            // The kubelet's `authorization` holds settings.
            Value::Object(_) if name == "authorization" => self.hide_fields(value),
            _ if is_secret(name, value.as_str().unwrap_or_default()) => self.hide_all(value),
            _ => self.hide_fields(value),
        }
    }

    fn hide_all(&mut self, value: &mut Value) {
        match value {
            Value::Object(fields) => fields.values_mut().for_each(|value| self.hide_all(value)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_all(item)),
            Value::Null | Value::Bool(_) => {}
            Value::Number(_) | Value::String(_) => {
                self.learn(&value.as_str().map_or_else(|| value.to_string(), String::from));
                *value = HIDDEN.into();
            }
        }
    }

    /// Remembers what a file of settings names as secrets.
    pub fn learn_from(&mut self, text: &str) {
        text.split_whitespace().for_each(|word| self.learn_password_in_url(word));
        for found in ASSIGNMENT.captures_iter(text).filter(|found| is_secret_assignment(text, found)) {
            self.learn(found["value"].trim_matches(['\\', '"', '\'']));
        }
    }

    fn learn_password_in_url(&mut self, text: &str) {
        if let Some(found) = PASSWORD_IN_URL.captures(text).filter(|_| !text.contains("@sha256:")) {
            self.learn(&found[1]);
        }
    }

    fn learn(&mut self, secret: &str) {
        // A log may have it quoted, or without the `Bearer` or the header's name before it.
        let forms =
            [secret, &secret.escape_default().to_string(), secret.rsplit([' ', ':']).next().unwrap_or_default()];
        let is_common = |form: &str| form == SYSTEM_NAMESPACE || SECRET_WORDS.contains(&form) || is_system_path(form);
        let telling = forms.into_iter().filter(|form| form.len() >= SHORTEST_KNOWN && !is_common(form));
        self.known.extend(telling.map(String::from));
    }

    pub fn scrub_strings(&self, document: &mut Value) {
        match document {
            Value::Object(fields) => fields.values_mut().for_each(|value| self.scrub_strings(value)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_strings(item)),
            Value::String(text) => *text = self.scrub(text),
            _ => {}
        }
    }

    pub fn scrub(&self, text: &str) -> String {
        let text = OF_WORKLOAD.replace_all(text, |found: &Captures| {
            let is_own_account = ["HTTP probe failed", "Get \"https://1"].iter().any(|it| found[2].starts_with(it));
            if is_own_account { found[0].into() } else { format!("{}{HIDDEN}", &found[1]) }
        });
        let text = SHAPES.replace_all(&text, format!("${{scheme}}{HIDDEN}"));
        // The longest first, since one may be part of another.
        let mut known = Vec::from_iter(&self.known);
        known.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let text = known.into_iter().fold(text.into_owned(), |text, secret| text.replace(secret, HIDDEN));
        let text = without_assigned_secrets(&text);
        let text = BASE64.replace_all(&text, |found: &Captures| {
            // An id or a digest has only one case.
            let kinds = [char::is_ascii_uppercase, char::is_ascii_lowercase, char::is_ascii_digit];
            let is_random = kinds.iter().all(|is_kind| found[0].contains(|letter| is_kind(&letter)));
            if is_random { HIDDEN } else { &found[0] }.to_owned()
        });
        without_bare_logins(&without_passwords(&text))
    }
}

fn without_bare_logins(text: &str) -> String {
    let hide = |found: &Captures| match &found["host"] {
        digest if digest.starts_with("sha256:") => found[0].into(),
        host => format!("{}{HIDDEN}@{host}", &found["user"]),
    };
    BARE_LOGIN.replace_all(text, hide).into_owned()
}

/// What follows a name that proves harmless is searched too, as it may be the next name.
fn without_assigned_secrets(text: &str) -> String {
    let (mut kept, mut place) = (String::new(), 0);
    while let Some(found) = ASSIGNMENT.captures_at(text, place) {
        let value = found.name("value").map_or(text.len()..text.len(), |value| value.range());
        kept += &text[place..value.start];
        place = value.start;
        if is_secret_assignment(text, &found) {
            kept += HIDDEN;
            place = value.end;
        }
    }
    kept + &text[place..]
}

fn is_secret_assignment(text: &str, found: &Captures) -> bool {
    let (name, before) = (&found["name"], &text[..found.get_match().start()]);
    let is_assigned = match found["sign"].trim() {
        "" => name.starts_with('-'),
        // A colon also follows a file in an error, an image before its tag, and a pod's name in the agent's log.
        ":" => !before.ends_with('/') && !before.ends_with("WARN ") && !name.ends_with(".key"),
        _ => true,
    };
    is_assigned && is_secret(name, found["value"].trim_matches(['\\', '"', '\'']))
}

fn is_system_path(value: &str) -> bool {
    SYSTEM_DIRECTORIES.iter().any(|directory| value.starts_with(directory))
}

fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_lowercase().replace(['-', '_'], "");
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_key_file = name.ends_with("key") && is_system_path(value);
    (SECRET_WORDS.iter().any(|word| name.contains(word)) || ends_in(&SECRET_ENDINGS))
        && !(ends_in(&HARMLESS_ENDINGS) || is_key_file || matches!(value, "true" | "false"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_in_a_log_are_known_by_name_or_shape() {
        for (line, scrubbed) in [
            (r#"FLAG: --oidc-client-secret="two words" next"#, "FLAG: --oidc-client-secret=*** next"),
            ("join --certificate-key 0f1e2d --token-file=/a", "join --certificate-key *** --token-file=/a"),
            (r#"body="{\"password\":\"x y\",\"user\":\"me\"}""#, r#"body="{\"password\":***,\"user\":\"me\"}""#),
            (
                r#"headers: {"X-Api-Key":["abc"]} Authorization: Token abc"#,
                r#"headers: {"X-Api-Key":***} Authorization: ***"#,
            ),
            (
                "err=container &Container{Env:[]EnvVar{EnvVar{Name:PW,Value:abc,}\nnext",
                "err=container &Container{***\nnext",
            ),
            (
                r#"db-0: Unhealthy: Liveness probe failed: command "ping -pabc" timed out"#,
                "db-0: Unhealthy: Liveness probe failed: ***",
            ),
            ("the token password=abc", "the token password=***"),
            ("sent abcdef.0123456789abcdef twice", "sent *** twice"),
            ("got eyJhbGciOiJSUzI1.eyJzdWIi.c2ln-_ back", "got *** back"),
            ("curl -H X: Bearer s3cr3t-s3cr3t", "curl -H X: Bearer ***"),
            ("via http://me:pa55@proxy:3128", "via http://me:***@proxy:3128"),
            ("via me:pa55@proxy or me:p@5/5@proxy/x:9", "via me:***@proxy or me:***@proxy/x:9"),
            (r#"{"dsn":"root:pa55@tcp(db)/shop","v":2}"#, r#"{"dsn":"root:***@tcp(db)/shop","v":2}"#),
            ("a\n-----BEGIN EC PRIVATE KEY-----\nMHc\n-----END EC PRIVATE KEY-----\nb", "a\n***\nb"),
            ("MIIEowIBAAKCAQEAw3Jx9kQ2mP7vLr8sT1uYz0aBcDeFgHiJ", "***"),
        ] {
            assert_eq!(Scrubber::default().scrub(line), scrubbed);
        }
    }

    #[test]
    fn what_a_reader_needs_stays() {
        for line in [
            "--kubelet-client-key=/etc/kubernetes/pki/apiserver-kubelet-client.key --client-cert-auth=true",
            "open /etc/kubernetes/pki/sa.key: no such file",
            " WARN external-secrets-7d9f: BackOff: pulling docker.io/valkey/valkey:8.0",
            "Startup probe failed: HTTP probe failed with statuscode: 500",
            "pulling registry.example:5000/etcd:3.6.5-0@sha256:0f from https://me@registry.example",
            r#"{"ts":"2026-01-01T00:00:00Z","caller":"v3@v3.6.4/retry_interceptor.go:65"}"#,
            "invalid bearer token for the secret default/tls",
            "stopping 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08 of registry.k8s.io/etcd:3.6.5-0",
        ] {
            assert_eq!(Scrubber::default().scrub(line), line);
        }
    }

    #[test]
    fn a_secret_of_the_settings_is_hidden_there_and_wherever_it_comes_again() {
        let settings = |[flag, word, argument, variable, proxy, header, annotation]: [&str; 7]| {
            json!({
                "command": [format!("--db-password={flag}"), "--api-token", word, "--v=2"],
                "extraArgs": [{"name": "client-secret", "value": argument}, {"name": "event-ttl", "value": "4h"}],
                "env": [{"name": "ANY", "value": variable}, {"name": "HTTPS_PROXY", "value": format!("me:{proxy}@p:1")}],
                "staticPodURLHeader": {"X-Any": [header]},
                "annotations": {"applied": annotation},
                "authorization": {"mode": "Webhook"},
                "images": ["registry.example:5000/etcd@sha256:0f", "registry.example:5000/etcd:3.6.5-0"],
                "taints": [{"key": "gpu", "effect": "NoSchedule"}],
            })
        };
        let secrets = ["with space", "second", "with\"quote", "fourth", "p@ss word", "Token sixth6", "{}"];
        let (mut scrubber, mut document) = (Scrubber::default(), settings(secrets));
        scrubber.hide_fields(&mut document);
        scrubber.scrub_strings(&mut document);
        assert_eq!(document, settings([HIDDEN; 7]));
        assert_eq!(
            scrubber.scrub(r#"with space, second, with\"quote, fourth, p@ss word, sixth6"#),
            [HIDDEN; 6].join(", ")
        );
    }
}
