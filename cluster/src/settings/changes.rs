//! A document as single settings, each with its path, so that two can be compared and a change can be made to a third.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Map, Value, json};

use crate::redaction::without_passwords;

/// Lists of flags, in which a name may come more than once.
const FLAG_LISTS: [&str; 2] = ["extraArgs", "kubeletExtraArgs"];
/// Lists whose entries are told apart by their `name`. Any other list is one setting.
const NAMED_LISTS: [&str; 7] =
    ["extraEnvs", "extraVolumes", "containers", "initContainers", "env", "volumes", "volumeMounts"];
const HOST_LISTS: [&str; 3] = ["certSANs", "serverCertSANs", "peerCertSANs"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Field(String),
    Flag(String),
    Named(String),
    Host(String),
}

/// Where a setting is, such as `apiServer.extraArgs[audit-log-path]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path(Vec<Segment>);

/// One setting's step from one value to another. `None` is a setting that is not there.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: Path,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

pub(super) type Leaves = BTreeMap<Path, Value>;

pub(super) fn leaves(document: &Value) -> Leaves {
    in_order(document).into_iter().collect()
}

fn in_order(document: &Value) -> Vec<(Path, Value)> {
    let mut found = Vec::new();
    collect(document, &Path::default(), &mut found);
    found
}

fn collect(value: &Value, path: &Path, found: &mut Vec<(Path, Value)>) {
    let is_one_of = |lists: &[&str]| matches!(path.0.last(), Some(Segment::Field(name)) if lists.contains(&&**name));
    let name_of = |entry: &Value| entry["name"].as_str().unwrap_or_default().to_owned();
    match value {
        Value::Null => {}
        Value::Object(fields) if !fields.is_empty() || path.0.is_empty() => {
            fields.iter().for_each(|(name, value)| collect(value, &path.then(Segment::Field(name.clone())), found));
        }
        Value::Array(flags) if is_one_of(&FLAG_LISTS) => {
            let mut by_name = BTreeMap::<_, Vec<_>>::new();
            flags.iter().for_each(|flag| by_name.entry(name_of(flag)).or_default().push(flag["value"].clone()));
            for (name, values) in by_name {
                let value = if let [only] = &values[..] { only.clone() } else { values.into() };
                found.push((path.then(Segment::Flag(name)), value));
            }
        }
        Value::Array(entries) if is_one_of(&NAMED_LISTS) => {
            entries.iter().for_each(|entry| collect(entry, &path.then(Segment::Named(name_of(entry))), found));
        }
        Value::Array(hosts) if is_one_of(&HOST_LISTS) => {
            let host =
                |host: &Value| (path.then(Segment::Host(host.as_str().unwrap_or_default().into())), host.clone());
            found.extend(hosts.iter().map(host));
        }
        _ => found.push((path.clone(), value.clone())),
    }
}

impl Path {
    fn then(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }

    /// Whether it leads through these fields, from the top.
    pub fn starts_with(&self, fields: &[&str]) -> bool {
        self.0.starts_with(&fields.iter().map(|&name| Segment::Field(name.into())).collect::<Vec<_>>())
    }

    /// The name of a list's entry, which comes and goes with the entry.
    fn is_a_name(&self) -> bool {
        matches!(&self.0[..], [.., Segment::Named(_), Segment::Field(field)] if field == "name")
    }

    /// A value as the operator may see it.
    pub fn show(&self, value: Option<&Value>) -> String {
        let Some(value) = value else { return "(none)".into() };
        let text = value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), String::from);
        if self.starts_with(&["staticPodURLHeader"]) {
            return "***".into();
        }
        // A secret is known by its variable's name, or by its flag's.
        let prefix = match &self.0[..] {
            [.., Segment::Named(name), Segment::Field(field)] if field == "value" => format!("name: {name}\nvalue: "),
            [.., Segment::Flag(name)] => format!("--{name}="),
            _ => String::new(),
        };
        let shown = without_passwords(&format!("{prefix}{}", text.replace(char::is_control, " ")));
        shown.strip_prefix(&prefix).unwrap_or(&shown).into()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, segment)| match segment {
            Segment::Field(name) if index == 0 => f.write_str(name),
            Segment::Field(name) => write!(f, ".{name}"),
            Segment::Flag(name) | Segment::Named(name) => write!(f, "[{name}]"),
            Segment::Host(_) => Ok(()),
        })
    }
}

impl Change {
    pub fn between(old: &Value, new: &Value) -> Vec<Self> {
        let listed = in_order(new);
        let (old, new) = (leaves(old), Leaves::from_iter(listed.clone()));
        let first_positions = BTreeMap::from_iter(listed.iter().map(|(path, _)| path).zip(0..listed.len()).rev());
        // A list's entries are added in their order, since a variable can refer only to those before it.
        let mut present: Vec<_> = new.keys().collect();
        present.sort_by_cached_key(|path| {
            let list = path.0.iter().position(|segment| matches!(segment, Segment::Named(_))).unwrap_or(path.0.len());
            (path.0[..list].to_vec(), first_positions.get(path))
        });
        let removed = old.keys().filter(|path| !new.contains_key(path));
        let change =
            |path: &Path| Self { path: path.clone(), old: old.get(path).cloned(), new: new.get(path).cloned() };
        removed.chain(present).map(change).filter(|change| change.old != change.new).collect()
    }

    /// Whether it says anything that the other changes do not.
    pub fn is_telling(&self) -> bool {
        !self.path.is_a_name()
    }

    pub fn reversed(&self) -> Self {
        Self { path: self.path.clone(), old: self.new.clone(), new: self.old.clone() }
    }

    /// All else in the document stays, and in its order.
    pub fn make(&self, document: &mut Value) {
        match &self.new {
            Some(value) => set(document, &self.path.0, value),
            None => remove(document, &self.path.0[..self.path.0.len() - usize::from(self.path.is_a_name())]),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, show) = (&self.path, |value: &Option<Value>| self.path.show(value.as_ref()));
        match (&self.old, &self.new) {
            (None, new) => write!(f, "+ {path}: {}", show(new)),
            (old, None) => write!(f, "- {path}: {}", show(old)),
            (old, new) => write!(f, "~ {path}: {} -> {}", show(old), show(new)),
        }
    }
}

fn set(place: &mut Value, path: &[Segment], value: &Value) {
    let Some((segment, rest)) = path.split_first() else {
        // An empty map must not wipe out what somebody else has put there.
        if !(place.is_object() && value.is_object()) {
            *place = value.clone();
        }
        return;
    };
    match (segment, place) {
        (Segment::Field(name), Value::Object(fields)) => set(fields.entry(name).or_insert(Value::Null), rest, value),
        (Segment::Field(_), other) => {
            *other = Map::new().into();
            set(other, path, value);
        }
        (Segment::Flag(name), Value::Array(flags)) => {
            let at = flags.iter().position(|flag| flag["name"] == **name).unwrap_or(flags.len());
            flags.retain(|flag| flag["name"] != **name);
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            flags.splice(at..at, values.iter().map(|value| json!({"name": name, "value": value})));
        }
        (Segment::Named(name), Value::Array(entries)) => {
            let at = entries.iter().position(|entry| entry["name"] == **name).unwrap_or(entries.len());
            entries.extend((at == entries.len()).then(|| json!({"name": name})));
            set(&mut entries[at], rest, value);
        }
        (Segment::Host(_), Value::Array(hosts)) => hosts.extend((!hosts.contains(value)).then(|| value.clone())),
        (_, other) => {
            *other = json!([]);
            set(other, path, value);
        }
    }
}

/// A map or a list that this empties goes too.
fn remove(place: &mut Value, path: &[Segment]) {
    let is_empty = |value: &Value| *value == json!({}) || *value == json!([]);
    match (path, place) {
        ([Segment::Field(name), rest @ ..], Value::Object(fields)) => {
            let Some(inner) = fields.get_mut(name) else { return };
            remove(inner, rest);
            // As a setting, a map is one that was empty.
            if is_empty(inner) || rest.is_empty() && !inner.is_object() {
                fields.retain(|other, _| other != name);
            }
        }
        ([Segment::Flag(name) | Segment::Named(name)], Value::Array(entries)) => {
            entries.retain(|entry| entry["name"] != **name);
        }
        ([Segment::Named(name), rest @ ..], Value::Array(entries)) => {
            entries.iter_mut().filter(|entry| entry["name"] == **name).for_each(|entry| remove(entry, rest));
        }
        ([Segment::Host(host)], Value::Array(hosts)) => {
            hosts.retain(|other| !other.as_str().is_some_and(|other| other.eq_ignore_ascii_case(host)));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn documents() -> impl Strategy<Value = Value> {
        let flags = prop::collection::vec(("[ab]", "[xy]?"), 0..4);
        let volumes = prop::collection::btree_map("[ab]", prop::option::of("[xy]"), 0..3);
        let thresholds = prop::option::of(prop::collection::btree_map("[ab]", "[xy]", 0..3));
        (flags, volumes, prop::collection::btree_set("[abc]", 0..3), thresholds).prop_map(
            |(flags, volumes, hosts, thresholds)| {
                let flags: Value = flags.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
                let volumes: Value =
                    volumes.iter().map(|(name, path)| json!({"name": name, "hostPath": path})).collect();
                let own = json!({"extraArgs": flags, "extraVolumes": volumes, "certSANs": hosts});
                json!({"apiServer": own, "evictionHard": thresholds})
            },
        )
    }

    proptest! {
        #[test]
        fn the_changes_between_two_documents_turn_one_into_the_other(old in documents(), new in documents()) {
            let mut changed = old.clone();
            Change::between(&old, &new).iter().for_each(|change| change.make(&mut changed));
            prop_assert_eq!(Change::between(&changed, &new), []);
        }
    }

    #[test]
    fn a_change_reads_as_one_line_and_keeps_a_secret() {
        let old = json!({"extraArgs": [{"name": "v", "value": "2"}], "certSANs": ["a"]});
        let secret = json!([{"name": "DB_PASSWORD", "value": "hunter2"}]);
        let new = json!({"extraArgs": [{"name": "v", "value": "4\n"}], "certSANs": ["b"], "extraEnvs": secret});
        let changes = Change::between(&old, &new);
        let lines: Vec<_> = changes.iter().filter(|it| it.is_telling()).map(Change::to_string).collect();
        assert_eq!(
            lines,
            ["- certSANs: a", "+ certSANs: b", "~ extraArgs[v]: 2 -> 4 ", "+ extraEnvs[DB_PASSWORD].value: ***"]
        );
    }

    #[test]
    fn variables_are_added_in_their_order() {
        let new = json!({"extraEnvs": [{"name": "ZONE", "value": "a"}, {"name": "ADDRESS", "value": "$(ZONE).test"}]});
        let mut made = json!({});
        Change::between(&json!({}), &new).iter().for_each(|change| change.make(&mut made));
        assert_eq!(made, new);
    }
}
