//! Strategic merge patches, for Pods and Deployments: a merge patch in which some lists merge by a key.

use serde_json::{Map, Value};

/// What tells the entries of a merging list apart.
#[derive(Clone, Copy)]
enum Identity {
    Field(&'static str),
    Itself,
}

impl Identity {
    /// None for a list that a patch replaces whole.
    fn in_list(field: &str) -> Option<Self> {
        Some(Self::Field(match field {
            "containers" | "initContainers" | "ephemeralContainers" | "env" | "volumes" | "imagePullSecrets" => "name",
            "schedulingGates" | "resourceClaims" => "name",
            "ports" => "containerPort",
            "volumeMounts" => "mountPath",
            "volumeDevices" => "devicePath",
            "hostAliases" => "ip",
            "topologySpreadConstraints" => "topologyKey",
            "ownerReferences" => "uid",
            "finalizers" => return Some(Self::Itself),
            _ => return None,
        }))
    }

    fn of(self, entry: &Value) -> &Value {
        match self {
            Self::Field(key) => &entry[key],
            Self::Itself => entry,
        }
    }

    fn position(self, list: &[Value], entry: &Value) -> Option<usize> {
        list.iter().position(|other| self.of(other) == self.of(entry))
    }
}

pub fn apply(target: &mut Value, patch: &Value) -> Result<(), String> {
    let Value::Object(patch) = patch else {
        *target = patch.clone();
        return Ok(());
    };
    let mut fields = match (directive(patch)?, target.take()) {
        (Some("delete"), _) => {
            *target = Map::new().into();
            return Ok(());
        }
        (None, Value::Object(fields)) => fields,
        _ => Map::new(),
    };
    let changes = || patch.iter().filter(|(name, _)| !name.starts_with('$'));
    if let Some(kept) = patch.get("$retainKeys").and_then(Value::as_array) {
        let is_kept = |name: &String| kept.iter().any(|kept| kept == name);
        if let Some((name, _)) = changes().find(|(name, change)| !change.is_null() && !is_kept(name)) {
            return Err(format!("{name} is set, but $retainKeys leaves it out"));
        }
        fields.retain(|name, _| is_kept(name));
    }
    let before = fields.clone();
    for (name, change) in changes() {
        let mut value = fields.remove(name).unwrap_or_default();
        match (change, Identity::in_list(name)) {
            (Value::Null, _) => continue,
            (Value::Array(patch), Some(identity)) => value = merge_list(name, identity, entries(&value), patch)?.into(),
            _ => apply(&mut value, change)?,
        }
        fields.insert(name.clone(), value);
    }
    for (directive, named) in patch.iter().filter(|(name, _)| name.starts_with('$')) {
        let (action, field) = directive.split_once('/').unwrap_or((directive, ""));
        match (action, fields.get_mut(field).and_then(Value::as_array_mut)) {
            ("$deleteFromPrimitiveList", Some(list)) => list.retain(|entry| !entries(named).contains(entry)),
            ("$setElementOrder", Some(list)) => {
                let identity = Identity::in_list(field).ok_or_else(|| format!("{field} is not a list that merges"))?;
                *list = arrange(std::mem::take(list), identity, entries(named), before.get(field).map_or(&[], entries));
            }
            ("$patch" | "$retainKeys" | "$deleteFromPrimitiveList" | "$setElementOrder", _) => {}
            _ => return Err(format!("{directive} is not a directive")),
        }
    }
    *target = fields.into();
    Ok(())
}

fn directive(patch: &Map<String, Value>) -> Result<Option<&str>, String> {
    match patch.get("$patch").map(|directive| (directive, directive.as_str())) {
        None | Some((_, Some("merge"))) => Ok(None),
        Some((_, known @ Some("replace" | "delete"))) => Ok(known),
        Some((other, _)) => Err(format!("$patch is replace, merge or delete, not {other}")),
    }
}

fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn merge_list(field: &str, identity: Identity, old: &[Value], patch: &[Value]) -> Result<Vec<Value>, String> {
    let (deletions, mut changes): (Vec<_>, Vec<_>) = patch.iter().cloned().partition(|it| it["$patch"] == "delete");
    if changes.extract_if(.., |entry| entry["$patch"] == "replace").count() > 0 {
        return Ok(changes);
    }
    if let Identity::Field(key) = identity
        && patch.iter().any(|entry| entry[key].is_null())
    {
        return Err(format!("an entry of {field} lacks its {key}"));
    }
    let before: Vec<_> = old.iter().filter(|entry| identity.position(&deletions, entry).is_none()).cloned().collect();
    let mut merged = before.clone();
    for change in &changes {
        match identity.position(&merged, change) {
            Some(index) => apply(&mut merged[index], change)?,
            None => apply(merged.push_mut(Value::Null), change)?,
        }
    }
    Ok(arrange(merged, identity, &changes, &before))
}

/// The entries that `order` names go first and in its order, but for others that already stood before them.
fn arrange(list: Vec<Value>, identity: Identity, order: &[Value], before: &[Value]) -> Vec<Value> {
    let (rank, place) = (|it: &Value| identity.position(order, it), |it: &Value| identity.position(before, it));
    let (mut named, mut others): (Vec<_>, Vec<_>) = list.into_iter().partition(|entry| rank(entry).is_some());
    named.sort_by_key(rank);
    others.sort_by_key(place);
    let mut others = others.into_iter().peekable();
    let mut arranged = Vec::new();
    for entry in named {
        arranged.extend(std::iter::from_fn(|| others.next_if(|other| place(other) < place(&entry))));
        arranged.push(entry);
    }
    arranged.extend(others);
    arranged
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::from_str;

    fn patched(patch: &str) -> Result<Value, String> {
        let mut target = from_str("env: [{name: a, value: x}, {name: b}, {name: c}]").unwrap();
        apply(&mut target, &from_str(patch).unwrap()).map(|()| target["env"].take())
    }

    #[test]
    fn lists_merge_by_their_key() {
        for (patch, expected) in [
            ("env: [{name: d}]", "[{name: d}, {name: a, value: x}, {name: b}, {name: c}]"),
            ("env: [{name: c}, {name: a, value: null}]", "[{name: b}, {name: c}, {name: a}]"),
            ("env: [{name: a, value: z}, {name: a}]", "[{name: a, value: z}, {name: b}, {name: c}]"),
            ("env: [{name: a}, {name: a, $patch: delete}]", "[{name: a}, {name: b}, {name: c}]"),
            ("env: [{name: d}, {$patch: replace}]", "[{name: d}]"),
            ("env: [{name: a, $retainKeys: [name]}]", "[{name: a}, {name: b}, {name: c}]"),
            ("$setElementOrder/env: [{name: c}, {name: b}]", "[{name: a, value: x}, {name: c}, {name: b}]"),
        ] {
            assert_eq!(patched(patch).unwrap(), from_str::<Value>(expected).unwrap(), "{patch}");
        }
    }

    #[test]
    fn a_patch_that_makes_no_sense_says_why() {
        for (patch, why) in [
            ("env: [{value: x}]", "an entry of env lacks its name"),
            ("env: [{name: a, value: z, $retainKeys: [name]}]", "value is set, but $retainKeys leaves it out"),
            ("$order: []", "$order is not a directive"),
        ] {
            assert_eq!(patched(patch).unwrap_err(), why);
        }
    }
}
