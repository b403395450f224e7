//! Bootstrap tokens, and the Secrets in which a cluster keeps them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::{Deserialize, Deserializer, Serialize};

use crate::access::SYSTEM_NAMESPACE;
use crate::duration::Duration;
use crate::fault::Fault;
use crate::pki::random;

pub const SECRET_TYPE: &str = "bootstrap.kubernetes.io/token";
/// The group whose tokens may join a node.
pub const JOINERS: &str = "system:bootstrappers:kubeadm:default-node-token";

const ALPHABET: &[u8; 36] = b"abcdefghijklmnopqrstuvwxyz0123456789";

/// `id.secret`. It has no `Display`: only [`Self::reveal`] and serde give the secret away.
#[derive(Clone, PartialEq, Eq)]
pub struct BootstrapToken {
    id: String,
    secret: String,
}

impl BootstrapToken {
    pub fn generate() -> Result<Self, Fault> {
        Ok(Self { id: random_word(6)?, secret: random_word(16)? })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn reveal(&self) -> String {
        format!("{}.{}", self.id, self.secret)
    }

    pub(crate) fn secret(&self) -> &str {
        &self.secret
    }
}

/// The name of the Secret for a token that is given whole or by its id.
pub fn secret_name(token_or_id: &str) -> Result<String, Fault> {
    let id: String =
        if is_word(token_or_id, 6) { token_or_id.into() } else { token_or_id.parse::<BootstrapToken>()?.id };
    Ok(name_for(&id))
}

fn name_for(id: &str) -> String {
    format!("bootstrap-token-{id}")
}

fn random_word(length: usize) -> Result<String, Fault> {
    let mut word = String::new();
    while word.len() < length {
        // Bytes past the alphabet are dropped, since folding them in would favour some letters.
        let letters = random::<32>()?.into_iter().filter_map(|byte| ALPHABET.get(usize::from(byte % 64)));
        word.extend(letters.take(length - word.len()).map(|&letter| char::from(letter)));
    }
    Ok(word)
}

fn is_word(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| ALPHABET.contains(&byte))
}

impl FromStr for BootstrapToken {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        match text.trim().split_once('.') {
            Some((id, secret)) if is_word(id, 6) && is_word(secret, 16) => {
                Ok(Self { id: id.into(), secret: secret.into() })
            }
            _ => Err(Fault::new("a token is 6 lower-case letters or digits, a dot, and 16 more")
                .help("`nodectl token generate` makes one")),
        }
    }
}

impl fmt::Debug for BootstrapToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.****************", self.id)
    }
}

serde_as_text!(BootstrapToken, BootstrapToken::reveal);

/// A token with what it may do and for how long: an entry of `bootstrapTokens`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TokenGrant {
    /// One is made up when there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<BootstrapToken>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Zero means for ever. The default is a day, unless `expires` is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ttl: Option<Duration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "usages")]
    pub usages: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "groups")]
    pub groups: Vec<String>,
}

fn usages<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    list_or(deserializer, TokenGrant::default().usages)
}

fn groups<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    list_or(deserializer, TokenGrant::default().groups)
}

/// To kubeadm, an empty list is one that is not set.
fn list_or<'de, D: Deserializer<'de>>(deserializer: D, default: Vec<String>) -> Result<Vec<String>, D::Error> {
    Vec::<String>::deserialize(deserializer).map(|given| if given.is_empty() { default } else { given })
}

impl Default for TokenGrant {
    fn default() -> Self {
        Self {
            token: None,
            description: String::new(),
            ttl: None,
            expires: None,
            usages: Self::USAGES.map(String::from).into(),
            groups: vec![JOINERS.into()],
        }
    }
}

impl TokenGrant {
    pub const DEFAULT_TTL: Duration = Duration::hours(24);
    const USAGES: [&str; 2] = ["signing", "authentication"];

    /// What is wrong, each with the field at fault.
    pub fn problems(&self) -> Vec<(&'static str, Fault)> {
        let mut problems = Vec::new();
        if self.ttl.is_some() && self.expires.is_some() {
            problems.push(("expires", Fault::new("a token has either ttl or expires")));
        }
        for usage in self.usages.iter().filter(|usage| !Self::USAGES.contains(&usage.as_str())) {
            problems.push(("usages", Fault::new(format!("{usage:?} is not a usage")).suggest(usage, Self::USAGES)));
        }
        for group in self.groups.iter().filter(|group| !is_bootstrap_group(group)) {
            let help = "write system:bootstrappers: and then lower-case letters, digits, ':' and '-'";
            problems.push(("groups", Fault::new(format!("a token cannot be in the group {group:?}")).help(help)));
        }
        problems
    }

    pub fn to_secret(&self, token: &BootstrapToken, now: Timestamp) -> Secret {
        let ttl = Some(self.ttl.unwrap_or(Self::DEFAULT_TTL)).filter(|ttl| !ttl.is_zero());
        let expires = self.expires.or_else(|| now.checked_add(ttl?.0).ok());
        let mut data = BTreeMap::from([
            ("token-id".to_owned(), token.id.clone()),
            ("token-secret".to_owned(), token.secret.clone()),
            ("description".to_owned(), self.description.clone()),
            ("expiration".to_owned(), expires.map(|time| format!("{time:.0}")).unwrap_or_default()),
            ("auth-extra-groups".to_owned(), self.groups.join(",")),
        ]);
        data.extend(self.usages.iter().map(|usage| (format!("usage-bootstrap-{usage}"), "true".into())));
        data.retain(|_, value| !value.is_empty());
        Secret {
            metadata: ObjectMeta {
                name: Some(name_for(&token.id)),
                namespace: Some(SYSTEM_NAMESPACE.into()),
                ..ObjectMeta::default()
            },
            type_: Some(SECRET_TYPE.into()),
            data: Some(data.into_iter().map(|(key, value)| (key, ByteString(value.into()))).collect()),
            ..Secret::default()
        }
    }

    pub fn from_secret(secret: &Secret) -> Result<Self, Fault> {
        let entries = || secret.data.iter().flatten().map(|(key, value)| (key, String::from_utf8_lossy(&value.0)));
        let text = |wanted: &str| {
            entries().find(|(key, value)| *key == wanted && !value.is_empty()).map(|(_, value)| value.into_owned())
        };
        let token = format!("{}.{}", text("token-id").unwrap_or_default(), text("token-secret").unwrap_or_default());
        let token: BootstrapToken = token.parse()?;
        // The API server looks a token up by this name.
        let name = name_for(&token.id);
        if secret.metadata.name.as_ref() != Some(&name) {
            return Err(Fault::new(format!("its token works only in a Secret named {name}")));
        }
        let expires = text("expiration").map(|time| time.parse()).transpose();
        Ok(Self {
            token: Some(token),
            description: text("description").unwrap_or_default(),
            ttl: None,
            expires: expires.map_err(|error| Fault::new(format!("its expiration is not a time: {error}")))?,
            usages: entries()
                .filter(|(_, value)| value == "true")
                .filter_map(|(key, _)| key.strip_prefix("usage-bootstrap-").map(String::from))
                .collect(),
            groups: text("auth-extra-groups").iter().flat_map(|groups| groups.split(',')).map(String::from).collect(),
        })
    }
}

fn is_bootstrap_group(group: &str) -> bool {
    group.strip_prefix("system:bootstrappers:").is_some_and(|name| {
        let allowed = |byte: u8| ALPHABET.contains(&byte) || byte == b':' || byte == b'-';
        name.len() <= 256 && name.bytes().all(allowed) && name.bytes().last().is_some_and(|b| ALPHABET.contains(&b))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generated_token_parses_and_does_not_print() {
        let token = BootstrapToken::generate().unwrap();
        assert_eq!(token.reveal().parse(), Ok(token.clone()));
        assert_ne!(token, BootstrapToken::generate().unwrap());
        assert!(!format!("{token:?}").contains(token.secret()));
    }

    #[test]
    fn a_malformed_token_is_refused_without_being_shown() {
        for text in ["abc123.tooshort", "ABCDEF.0123456789abcdef", "abcdef0123456789abcdef"] {
            assert!(!text.parse::<BootstrapToken>().unwrap_err().to_string().contains(text));
        }
    }

    #[test]
    fn a_grant_survives_its_secret() {
        let token: BootstrapToken = "abcdef.0123456789abcdef".parse().unwrap();
        let now = "2030-01-01T00:00:00.5Z".parse().unwrap();
        let read = TokenGrant::from_secret(&TokenGrant::default().to_secret(&token, now)).unwrap();
        assert_eq!(read.expires, "2030-01-02T00:00:00Z".parse().ok());
        assert_eq!((read.token, read.usages.len(), read.groups), (Some(token.clone()), 2, vec![JOINERS.into()]));

        let eternal = TokenGrant { ttl: Some(Duration::default()), ..TokenGrant::default() };
        assert_eq!(TokenGrant::from_secret(&eternal.to_secret(&token, now)).unwrap().expires, None);
    }

    #[test]
    fn a_secret_is_read_as_the_api_server_reads_it() {
        let token: BootstrapToken = "abcdef.0123456789abcdef".parse().unwrap();
        let mut secret = TokenGrant::default().to_secret(&token, Timestamp::UNIX_EPOCH);
        for key in ["expiration", "auth-extra-groups"] {
            secret.data.as_mut().unwrap().insert(key.into(), ByteString(Vec::new()));
        }
        let read = TokenGrant::from_secret(&secret).unwrap();
        assert!(read.expires.is_none() && read.groups.is_empty());

        secret.metadata.name = Some("bootstrap-token-ghijkl".into());
        assert!(TokenGrant::from_secret(&secret).unwrap_err().message.ends_with("bootstrap-token-abcdef"));
    }

    #[test]
    fn an_empty_list_takes_its_default() {
        let read = |fields| crate::config::read_value::<TokenGrant>("BootstrapToken", fields).unwrap();
        assert_eq!(read(serde_json::json!({"usages": [], "groups": []})), TokenGrant::default());
        assert_eq!(read(serde_json::json!({"usages": ["signing"]})).usages, ["signing"]);
    }
}
