//! Whether an API server with some `EncryptionConfiguration` could read what is in etcd.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use crate::fault::Fault;
use crate::yaml;

/// The API server's flag.
pub const FLAG: &str = "encryption-provider-config";
/// The resources of the group with no name, and what the API server keeps for itself in that group.
const CORE: [&str; 18] = [
    "configmaps",
    "endpoints",
    "events",
    "limitranges",
    "masterleases",
    "namespaces",
    "nodes",
    "peerserverleases",
    "persistentvolumeclaims",
    "persistentvolumes",
    "pods",
    "podtemplates",
    "ranges",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "serviceaccounts",
    "services",
];

/// A key, as the first bytes of a stored value name it: `k8s:enc:aescbc:v1:NAME:`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyName {
    provider: String,
    name: String,
}

impl KeyName {
    /// None for a value that is not encrypted.
    pub fn of_value(value: &[u8]) -> Option<Self> {
        let mut parts = value.strip_prefix(b"k8s:enc:")?.split(|&byte| byte == b':').map(String::from_utf8_lossy);
        Some(Self { provider: parts.next()?.into(), name: parts.nth(1)?.into() })
    }
}

impl fmt::Display for KeyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} key {}", self.provider, self.name.escape_debug())
    }
}

/// The default is that of an API server without the flag. It holds keys, so it does not print.
#[derive(Default)]
pub struct Encryption(Vec<Rule>);

struct Rule {
    resources: Vec<String>,
    /// Each with its secret. A KMS keeps its own.
    keys: Vec<(KeyName, Option<String>)>,
    reads_plain_text: bool,
}

impl Encryption {
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        // The parser's own words could quote a key.
        let document: Value = yaml::from_bytes(bytes).map_err(|_| Fault::new("this is not valid YAML"))?;
        let rules: Vec<_> = entries(&document["resources"]).map(Rule::of).collect();
        if document["kind"] != "EncryptionConfiguration" || rules.is_empty() {
            return Err(Fault::new("this is not an EncryptionConfiguration with resources"));
        }
        Ok(Self(rules))
    }

    /// Whether it reads a value of `resource` that `key` has encrypted, or no key. `writer` is the configuration that
    /// may have written it, whose key of the same name may be another.
    pub fn reads(&self, resource: &str, key: Option<&KeyName>, writer: &Self) -> bool {
        let Some(key) = key else {
            let first = self.0.iter().find(|rule| rule.covers(resource) != Some(false));
            return first.is_none_or(|rule| rule.reads_plain_text || rule.covers(resource).is_none());
        };
        // Where its group is unknown, it may be under any group's wildcard, or under none.
        let wildcards = self.patterns().chain(writer.patterns()).filter(|it| matches(it, resource).is_none());
        let under = |wildcard| (self.secrets(resource, wildcard, key), writer.secrets(resource, wildcard, key));
        let cases: Vec<_> = wildcards.map(Some).chain([None]).map(under).collect();
        cases.iter().any(|(own, _)| !own.is_empty())
            && cases.iter().all(|(own, written)| written.is_empty() || !own.is_disjoint(written))
    }

    /// Its keys that `successor` lacks, for when there is no telling which are in use.
    pub fn keys_not_in<'a>(&'a self, successor: &'a Self) -> impl Iterator<Item = &'a KeyName> {
        let keys = |encryption: &'a Self| encryption.0.iter().flat_map(|rule| &rule.keys);
        keys(self).filter(move |key| !keys(successor).any(|other| other == *key)).map(|(name, _)| name)
    }

    fn patterns(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flat_map(|rule| &rule.resources)
    }

    /// The API server uses the first pattern that matches, and no wider one after it.
    fn secrets(&self, resource: &str, wildcard: Option<&String>, key: &KeyName) -> BTreeSet<&Option<String>> {
        let first = self.patterns().find(|&pattern| matches(pattern, resource).unwrap_or(Some(pattern) == wildcard));
        let rules = self.0.iter().filter(|rule| first.is_some_and(|first| rule.resources.contains(first)));
        let keys = rules.flat_map(|rule| &rule.keys);
        keys.filter(|(name, _)| name == key).map(|(_, secret)| secret).collect()
    }
}

impl Rule {
    fn of(rule: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(String::from);
        let providers = || entries(&rule["providers"]).filter_map(Value::as_object).flatten();
        let mut keys = Vec::new();
        for (provider, settings) in providers() {
            // A KMS has its name where the others have a list of keys.
            for key in entries(&settings["keys"]).chain([settings]) {
                let name = text(&key["name"]).map(|name| KeyName { provider: provider.clone(), name });
                keys.extend(name.map(|name| (name, text(&key["secret"]))));
            }
        }
        let resources = entries(&rule["resources"]).filter_map(text).collect();
        Self { resources, keys, reads_plain_text: providers().any(|(provider, _)| provider == "identity") }
    }

    /// None where there is no telling.
    fn covers(&self, resource: &str) -> Option<bool> {
        let answers: Vec<_> = self.resources.iter().map(|pattern| matches(pattern, resource)).collect();
        [Some(true), None].into_iter().find(|answer| answers.contains(answer)).unwrap_or(Some(false))
    }
}

/// etcd's keys do not name the group of a built-in resource, so the wildcard of any group may stand for it.
fn matches(pattern: &str, resource: &str) -> Option<bool> {
    let (name, group) = pattern.split_once('.').unwrap_or((pattern, ""));
    match (name, resource.split_once('.').or(CORE.contains(&resource).then_some((resource, "")))) {
        ("*", _) if group == "*" => Some(true),
        (_, Some((own_name, own_group))) => Some(group == own_group && ["*", own_name].contains(&name)),
        _ if group.is_empty() => Some(false),
        ("*", None) => None,
        (_, None) => Some(name == resource),
    }
}

/// The resource of an etcd key less its prefix, as an `EncryptionConfiguration` names it.
pub fn resource_of(key: &str) -> String {
    let mut parts = key.trim_start_matches('/').split('/');
    match (parts.next().unwrap_or_default(), parts.next().unwrap_or_default()) {
        (group, resource) if group.contains('.') => format!("{resource}.{group}"),
        ("services", "endpoints") => "endpoints".into(),
        ("minions", _) => "nodes".into(),
        ("controllers", _) => "replicationcontrollers".into(),
        ("ingress", _) => "ingresses".into(),
        (resource, _) => resource.into(),
    }
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encryption(resources: &str, providers: &str) -> Encryption {
        let text = format!(
            "{{kind: EncryptionConfiguration, resources: [{{resources: [{resources}], providers: [{providers}]}}]}}"
        );
        Encryption::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn a_value_needs_its_own_key_under_its_own_resource() {
        let cbc = |name: &str, secret: &str| format!("{{aescbc: {{keys: [{{name: {name}, secret: {secret}}}]}}}}");
        let (writer, key) =
            (encryption("secrets", &cbc("one", "A")), KeyName::of_value(b"k8s:enc:aescbc:v1:one:\xff:"));
        for (resources, providers, reads) in [
            ("secrets", format!("{}, {}", cbc("two", "B"), cbc("one", "A")), true),
            ("'*.*'", cbc("one", "A"), true),
            ("secrets", cbc("two", "B"), false),
            ("secrets", cbc("one", "B"), false),
            ("configmaps", cbc("one", "A"), false),
        ] {
            assert_eq!(encryption(resources, &providers).reads("secrets", key.as_ref(), &writer), reads, "{providers}");
        }
        assert!(!Encryption::default().reads("secrets", key.as_ref(), &writer));
        assert!(!writer.reads("secrets", None, &writer) && writer.reads("pods", None, &writer));
        assert!(encryption("secrets", "{identity: {}}").reads("secrets", None, &writer));
    }

    #[test]
    fn a_narrower_wildcard_loses_the_other_groups() {
        let (kms, key) = ("{kms: {name: vault}}", KeyName::of_value(b"k8s:enc:kms:v2:vault:x"));
        let reads =
            |[old, new]: [&str; 2]| encryption(new, kms).reads("deployments", key.as_ref(), &encryption(old, kms));
        let [all, core, apps, named] = ["'*.*'", "'*.'", "'*.apps'", "deployments.apps"];
        assert_eq!([[apps, apps], [apps, all], [all, named]].map(reads), [true; 3]);
        assert_eq!([[all, core], [apps, "'*.batch'"]].map(reads), [false; 2]);
        assert!(!encryption(named, kms).reads("deployments", None, &Encryption::default()));
    }

    #[test]
    fn a_rule_in_front_hides_the_keys_of_a_wider_one() {
        let key = KeyName::of_value(b"k8s:enc:kms:v2:old:x");
        let rules = |rules: &[(&str, &str)]| {
            let one = |(pattern, name): &(&str, &str)| encryption(pattern, &format!("{{kms: {{name: {name}}}}}")).0;
            Encryption(rules.iter().flat_map(one).collect())
        };
        let all = ("'*.*'", "old");
        let reads = |resource, first| rules(&[first, all]).reads(resource, key.as_ref(), &rules(&[all]));
        assert!(!reads("secrets", ("secrets", "new")) && !reads("deployments", ("'*.apps'", "new")));
        assert!(reads("pods", ("secrets", "new")) && reads("secrets", ("secrets", "old")));
        let unchanged = rules(&[("'*.apps'", "old"), ("'*.batch'", "new")]);
        assert!(unchanged.reads("deployments", key.as_ref(), &unchanged));
    }

    #[test]
    fn custom_resources_and_a_kms_are_known_by_their_names() {
        let (resource, key) =
            (resource_of("/zoo.example/pandas/default/po"), KeyName::of_value(b"k8s:enc:kms:v2:vault:x"));
        let reads = |pattern| {
            encryption(pattern, "{kms: {name: vault}}").reads(&resource, key.as_ref(), &Encryption::default())
        };
        assert_eq!(["pandas.zoo.example", "'*.zoo.example'", "'*.apps'"].map(reads), [true, true, false]);
    }
}
