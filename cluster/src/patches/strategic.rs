//! Strategic merge patches, for Pods and Deployments: a merge patch in which some lists merge by a key.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::limits::Budget;

const SET_ORDER: &str = "$setElementOrder/";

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

    /// Where each identity first stands in `list`.
    fn positions(self, list: &[Value]) -> Positions {
        list.iter().enumerate().rev().map(|(position, entry)| (self.of(entry).clone(), position)).collect()
    }
}

type Positions = HashMap<Value, usize>;

pub fn apply(target: &mut Value, patch: &Value, budget: &mut Budget) -> Result<(), String> {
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
        budget.merge(fields.len())?;
        let kept: HashSet<_> = kept.iter().filter_map(Value::as_str).collect();
        let is_kept = |name: &String| kept.contains(name.as_str());
        if let Some((name, _)) = changes().find(|(name, change)| !change.is_null() && !is_kept(name)) {
            return Err(format!("{name} is set, but $retainKeys leaves it out"));
        }
        fields.retain(|name, _| is_kept(name));
    }
    let mut orders = Vec::new();
    for (field, order) in patch.iter().filter_map(|(name, order)| Some((name.strip_prefix(SET_ORDER)?, order))) {
        let before = fields.get(field).map_or(&[][..], entries);
        budget.merge(before.len())?;
        orders.push((field, order, Identity::in_list(field).map(|identity| (identity, identity.positions(before)))));
    }
    for (name, change) in changes() {
        let mut value = fields.remove(name).unwrap_or_default();
        match (change, Identity::in_list(name)) {
            (Value::Null, _) => continue,
            (Value::Array(patch), Some(identity)) => value = merge_list(name, identity, value, patch, budget)?.into(),
            _ => apply(&mut value, change, budget)?,
        }
        fields.insert(name.clone(), value);
    }
    for (directive, named) in patch.iter().filter(|(name, _)| name.starts_with('$')) {
        let (action, field) = directive.split_once('/').unwrap_or((directive, ""));
        match (action, fields.get_mut(field).and_then(Value::as_array_mut)) {
            ("$deleteFromPrimitiveList", Some(list)) => {
                budget.merge(list.len())?;
                let doomed: HashSet<_> = entries(named).iter().collect();
                list.retain(|entry| !doomed.contains(entry));
            }
            ("$patch" | "$retainKeys" | "$deleteFromPrimitiveList" | "$setElementOrder", _) => {}
            _ => return Err(format!("{directive} is not a directive")),
        }
    }
    for (field, order, before) in orders {
        let Some(list) = fields.get_mut(field).and_then(Value::as_array_mut) else { continue };
        let (identity, before) = before.ok_or_else(|| format!("{field} is not a list that merges"))?;
        *list = arrange(std::mem::take(list), identity, &identity.positions(entries(order)), &before);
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

fn merge_list(
    field: &str,
    identity: Identity,
    old: Value,
    patch: &[Value],
    budget: &mut Budget,
) -> Result<Vec<Value>, String> {
    let (deletions, mut changes): (Vec<_>, Vec<_>) = patch.iter().cloned().partition(|it| it["$patch"] == "delete");
    if changes.extract_if(.., |entry| entry["$patch"] == "replace").count() > 0 {
        return Ok(changes);
    }
    if let Identity::Field(key) = identity
        && patch.iter().any(|entry| entry[key].is_null())
    {
        return Err(format!("an entry of {field} lacks its {key}"));
    }
    let mut merged = if let Value::Array(old) = old { old } else { Vec::new() };
    budget.merge(merged.len())?;
    let deleted = identity.positions(&deletions);
    merged.retain(|entry| !deleted.contains_key(identity.of(entry)));
    let before = identity.positions(&merged);
    let mut positions = before.clone();
    for change in &changes {
        let position = *positions.entry(identity.of(change).clone()).or_insert(merged.len());
        merged.resize(merged.len().max(position + 1), Value::Null);
        apply(&mut merged[position], change, budget)?;
    }
    Ok(arrange(merged, identity, &identity.positions(&changes), &before))
}

/// The entries that `order` names go first and in its order, but for others that already stood before them.
fn arrange(list: Vec<Value>, identity: Identity, order: &Positions, before: &Positions) -> Vec<Value> {
    let rank = |entry: &Value| order.get(identity.of(entry)).copied();
    let place = |entry: &Value| before.get(identity.of(entry)).copied();
    let (mut named, mut others): (Vec<_>, Vec<_>) = list.into_iter().partition(|entry| rank(entry).is_some());
    named.sort_by_cached_key(rank);
    others.sort_by_cached_key(place);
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
        apply(&mut target, &from_str(patch).unwrap(), &mut Budget::default()).map(|()| target["env"].take())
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
