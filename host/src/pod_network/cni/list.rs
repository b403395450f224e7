//! Our list among the runtime's CNI configurations. It says nothing of this node, so a copy of it never goes stale.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{FILE, NETWORK, PLUGIN, standard_plugins};
use crate::durable::{self, PUBLIC};
use crate::files::names_in;

const EXTENSIONS: [&str; 3] = ["conf", "conflist", "json"];

/// Writes the list, unless it is there: every write makes the runtime load its networks again. What others have
/// chained to it stays.
pub fn write_list(config_dir: &Path) -> Result<()> {
    let path = config_dir.join(FILE);
    let present = read(&path).unwrap_or_default();
    let entries = present["plugins"].as_array().map_or(&[][..], Vec::as_slice);
    let own = match entries {
        [first, ..] if first["type"] == PLUGIN => 1,
        [first, ..] if first["type"] == "bridge" => {
            entries.iter().take(2).take_while(|entry| standard_plugins::is_entry(entry)).count()
        }
        _ => 0,
    };
    let chained: Vec<_> = entries[own..].iter().filter(|entry| entry["type"] != PLUGIN).cloned().collect();
    // Two plugins cannot both shape a link, and two must not both map a port.
    let is_left_to_us = |capability: &str| chained.iter().all(|entry| entry["capabilities"][capability] != true);
    let capabilities = json!({"bandwidth": is_left_to_us("bandwidth"), "portMappings": is_left_to_us("portMappings")});
    let plugins = [vec![json!({"type": PLUGIN, "capabilities": capabilities})], chained].concat();
    // A later version would shut out the chained plugins that do not know it.
    let list = json!({"cniVersion": "1.0.0", "name": NETWORK, "plugins": plugins});
    if list == present { Ok(()) } else { durable::write(path, format!("{list:#}\n"), PUBLIC) }
}

/// The CNI configurations in `config_dir` that are another network's, in the order in which the runtime considers them.
pub fn foreign_configurations(config_dir: &Path) -> Result<Vec<PathBuf>> {
    let is_configuration = |path: &Path| EXTENSIONS.iter().any(|known| path.extension() == Some(known.as_ref()));
    let others = names_in(config_dir)?.into_iter().filter(|name| name != FILE).map(|name| config_dir.join(name));
    // One that is half written may yet turn out to wrap ours.
    Ok(others.filter(|path| is_configuration(path) && read(path).is_some_and(|it| !wraps_ours(&it))).collect())
}

pub fn remove(config_dir: &Path) -> Result<()> {
    durable::remove(config_dir.join(FILE)).map(drop)
}

fn read(path: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Multus and its like hold a copy of our entry, or name our list.
fn wraps_ours(configuration: &Value) -> bool {
    match configuration {
        Value::Array(items) => items.iter().any(wraps_ours),
        Value::Object(fields) => {
            let delegate = configuration["clusterNetwork"].as_str().unwrap_or_default();
            configuration["type"] == PLUGIN
                || delegate == NETWORK
                || Path::new(delegate).ends_with(FILE)
                || fields.values().any(wraps_ours)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    const FORMAT_1: &str = include_str!("../../../../testdata/stored/cni-format-1.conflist");
    const FORMAT_2: &str = include_str!("../../../../testdata/stored/cni-format-2.conflist");

    fn rewritten(text: &str) -> String {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join(FILE), text).unwrap();
        assert!(foreign_configurations(scratch.path()).unwrap().is_empty());
        write_list(scratch.path()).unwrap();
        fs::read_to_string(scratch.path().join(FILE)).unwrap()
    }

    #[test]
    fn only_what_the_runtime_would_load_as_another_network_is_foreign() {
        let scratch = tempfile::tempdir().unwrap();
        let dir = scratch.path();
        assert!(foreign_configurations(&dir.join("absent")).unwrap().is_empty());
        for name in [FILE, "zz-nodectl.conflist.cilium_bak", "calico-kubeconfig", "20-b.conf", "10-a.conflist"] {
            fs::write(dir.join(name), r#"{"type": "multus", "clusterNetwork": "calico"}"#).unwrap();
        }
        for (name, text) in [
            ("00-thin.conf", &*format!(r#"{{"type": "multus", "delegates": [{FORMAT_2}]}}"#)),
            (
                "00-thick.conf",
                r#"{"type": "multus-shim", "clusterNetwork": "/host/etc/cni/net.d/zz-nodectl.conflist"}"#,
            ),
            ("00-named.conf", r#"{"type": "multus", "clusterNetwork": "nodectl"}"#),
            ("00-half.conf", r#"{"type": "mul"#),
        ] {
            fs::write(dir.join(name), text).unwrap();
        }
        fs::create_dir(dir.join("folder.conf")).unwrap();
        assert_eq!(foreign_configurations(dir).unwrap(), [dir.join("10-a.conflist"), dir.join("20-b.conf")]);
    }

    #[test]
    fn a_stored_or_damaged_list_becomes_the_second_format() {
        for text in [FORMAT_1, FORMAT_2, "", "[]", r#"{"plugins": 1}"#] {
            assert_eq!(rewritten(text), FORMAT_2, "{text}");
        }
    }

    #[test]
    fn chained_entries_stay_and_keep_their_capabilities() {
        let chained = [json!({"type": "istio-cni"}), json!({"type": "bandwidth", "capabilities": {"bandwidth": true}})];
        let own = json!({"type": PLUGIN, "capabilities": {"bandwidth": false, "portMappings": true}});
        for stored in [FORMAT_1, FORMAT_2] {
            let mut list: Value = serde_json::from_str(stored).unwrap();
            list["plugins"].as_array_mut().unwrap().extend(chained.clone());
            let list: Value = serde_json::from_str(&rewritten(&list.to_string())).unwrap();
            assert_eq!(list["plugins"], json!([own, chained[0], chained[1]]));
        }
    }

    #[test]
    fn the_file_is_written_only_when_its_meaning_changes() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join(FILE);
        fs::write(&path, FORMAT_2.replace(['\n', ' '], "")).unwrap();
        let before = path.metadata().unwrap().ino();
        write_list(scratch.path()).unwrap();
        assert_eq!(path.metadata().unwrap().ino(), before);
    }
}
