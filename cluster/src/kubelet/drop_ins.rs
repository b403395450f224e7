//! The files of `--config-dir`, each of which changes some fields of the KubeletConfiguration.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::fault::Fault;
use crate::yaml;

/// The text of each, in the order in which they count.
pub type DropIns = BTreeMap<PathBuf, String>;

/// Maps are merged, and any other value is replaced.
pub fn with_drop_ins(mut document: Value, drop_ins: &DropIns) -> Result<Value, Fault> {
    for (path, text) in drop_ins {
        let placed = |fault: Fault| fault.about(path.display().to_string());
        let fields: Value = yaml::from_str(text).map_err(placed)?;
        if fields["kind"] != "KubeletConfiguration" {
            return Err(placed(Fault::new("a drop-in must have kind: KubeletConfiguration")));
        }
        json_patch::merge(&mut document, &fields);
    }
    Ok(document)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_later_file_wins_and_a_map_keeps_its_other_keys() {
        let file = |name: &str, fields| (name.into(), format!("{{kind: KubeletConfiguration, {fields}}}"));
        let drop_ins = [file("9.conf", "maxPods: 3, clusterDNS: [b]"), file("10.conf", "maxPods: 2, m: {z: 2}")].into();
        let merged = with_drop_ins(json!({"maxPods": 1, "clusterDNS": ["a"], "m": {"x": 1}}), &drop_ins).unwrap();
        let expected =
            json!({"kind": "KubeletConfiguration", "maxPods": 3, "clusterDNS": ["b"], "m": {"x": 1, "z": 2}});
        assert_eq!(merged, expected);
        let fault = with_drop_ins(json!({}), &[("a.conf".into(), "maxPods: 1".into())].into()).unwrap_err();
        assert!(fault.message.starts_with("a.conf: a drop-in must have kind"), "{fault}");
    }
}
