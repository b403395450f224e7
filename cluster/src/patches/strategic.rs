//! Strategic merge patches, for Pods and Deployments: a merge patch in which some lists merge by a key.

use serde_json::{Map, Value};

/// The lists that merge, by the name of their field, each with the key of its entries.
fn merge_key(field: &str) -> Option<&'static str> {
    Some(match field {
        "containers" | "initContainers" | "ephemeralContainers" | "env" | "volumes" | "imagePullSecrets" => "name",
        "schedulingGates" | "resourceClaims" => "name",
        "ports" => "containerPort",
        "volumeMounts" => "mountPath",
        "volumeDevices" => "devicePath",
        "hostAliases" => "ip",
        "topologySpreadConstraints" => "topologyKey",
        "ownerReferences" => "uid",
        _ => return None,
    })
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
    if let Some(kept) = patch.get("$retainKeys").and_then(Value::as_array) {
        fields.retain(|name, _| kept.iter().any(|kept| kept == name));
    }
    for (name, change) in patch.iter().filter(|(name, _)| !name.starts_with('$')) {
        let mut value = fields.remove(name).unwrap_or_default();
        match (change, merge_key(name)) {
            (Value::Null, _) => continue,
            (Value::Array(entries), Some(key)) => value = merge_list(name, key, into_list(value), entries)?.into(),
            (Value::Array(entries), None) if name == "finalizers" => {
                let others = into_list(value).into_iter().filter(|entry| !entries.contains(entry));
                value = entries.iter().cloned().chain(others).collect();
            }
            _ => apply(&mut value, change)?,
        }
        fields.insert(name.clone(), value);
    }
    for (name, entries) in patch.iter().filter(|(name, _)| name.starts_with('$')) {
        list_directive(&mut fields, name, entries.as_array().map_or(&[], Vec::as_slice))?;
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

fn into_list(value: Value) -> Vec<Value> {
    if let Value::Array(entries) = value { entries } else { Vec::new() }
}

fn merge_list(field: &str, key: &str, mut old: Vec<Value>, patch: &[Value]) -> Result<Vec<Value>, String> {
    let is_replacement = |entry: &Value| entry["$patch"] == "replace";
    if patch.iter().any(is_replacement) {
        return Ok(patch.iter().filter(|entry| !is_replacement(entry)).cloned().collect());
    }
    let before = old.clone();
    let mut patched = Vec::new();
    for change in patch {
        let id = change.get(key).ok_or_else(|| format!("an entry of {field} lacks its {key}"))?;
        if change["$patch"] == "delete" {
            old.retain(|entry| entry[key] != *id);
            continue;
        }
        let mut entry =
            old.iter().position(|entry| entry[key] == *id).map(|index| old.remove(index)).unwrap_or_default();
        apply(&mut entry, change)?;
        patched.push(entry);
    }
    Ok(interleave(patched, old, &before, key))
}

/// Patched entries go first, but for untouched ones that already stood before them.
fn interleave(patched: Vec<Value>, untouched: Vec<Value>, before: &[Value], key: &str) -> Vec<Value> {
    let place = |entry: &Value| before.iter().position(|old| old[key] == entry[key]);
    let mut untouched = untouched.into_iter().peekable();
    let mut merged = Vec::new();
    for entry in patched {
        merged.extend(std::iter::from_fn(|| untouched.next_if(|other| place(other) < place(&entry))));
        merged.push(entry);
    }
    merged.extend(untouched);
    merged
}

fn list_directive(fields: &mut Map<String, Value>, directive: &str, entries: &[Value]) -> Result<(), String> {
    let (action, field) = directive.split_once('/').unwrap_or((directive, ""));
    let list = fields.get_mut(field).and_then(Value::as_array_mut);
    match (action, list) {
        ("$deleteFromPrimitiveList", Some(list)) => list.retain(|entry| !entries.contains(entry)),
        ("$setElementOrder", Some(list)) => {
            let key = merge_key(field).ok_or_else(|| format!("{field} is not a list that merges"))?;
            let rank = |entry: &Value| entries.iter().position(|named| named[key] == entry[key]);
            let (mut named, others): (Vec<_>, _) = list.iter().cloned().partition(|entry| rank(entry).is_some());
            named.sort_by_key(rank);
            *list = interleave(named, others, list, key);
        }
        ("$patch" | "$retainKeys" | "$deleteFromPrimitiveList" | "$setElementOrder", _) => {}
        _ => return Err(format!("{directive} is not a directive")),
    }
    Ok(())
}
