//! Strategic merge patches, with kubectl as the judge.

use nodectl_cluster::manifests::Component;
use nodectl_cluster::patches::{Patches, Target};
use serde_json::{Value, json};

use super::comparison::Comparison;
use super::meaning;
use crate::harness::{Lab, Trait};

#[test]
#[ignore = "needs root and the lab: run scripts/test"]
fn strategic_patches_merge_as_kubectl_merges_them() {
    let table = meaning::documents(include_str!("../../../testdata/differential/strategic-merge.yaml")).remove(0);
    let lab = Lab::new();
    let host = lab.host("cp1", 1, &[Trait::ContainerdStopped]);
    host.write("/root/pod.json", &table["pod"].to_string());
    let mut comparison = Comparison::allowing([]);
    for (name, patch) in table["patches"].as_object().expect("patches by name") {
        let judged =
            host.feed("kubectl patch --local -f /root/pod.json --patch-file /dev/stdin -o json", &patch.to_string());
        let theirs =
            if judged.succeeded() { serde_json::from_str(&judged.stdout).expect("JSON") } else { json!("refused") };
        assert_eq!(judged.succeeded(), !name.starts_with("refused"), "{name}: {judged:?}");
        comparison.compare(name, &[theirs, patched(&table["pod"], patch).unwrap_or(json!("refused"))]);
    }
    comparison.finish();
}

fn patched(pod: &Value, patch: &Value) -> Option<Value> {
    let (mut patches, target) = (Patches::default(), Target::Component(Component::Etcd));
    patches.add(target, "etcd.json", patch.to_string().as_bytes()).ok()?;
    patches.apply(target, pod.clone()).ok()
}
