//! The operator's patches to what nodectl generates, from files named `TARGET[suffix][+TYPE].yaml` or `.json`.

mod limits;
mod strategic;

use std::collections::BTreeMap;

use serde_json::Value;

use self::limits::Budget;
use crate::fault::{Fault, Faults};
use crate::manifests::Component;
use crate::yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Component(Component),
    KubeletConfiguration,
    CoreDns,
    KubeProxy,
}

impl Target {
    fn all() -> impl Iterator<Item = Self> {
        Component::ALL.map(Self::Component).into_iter().chain([
            Self::KubeletConfiguration,
            Self::CoreDns,
            Self::KubeProxy,
        ])
    }

    fn name(self) -> &'static str {
        match self {
            Self::Component(component) => component.name(),
            Self::KubeletConfiguration => "kubeletconfiguration",
            Self::CoreDns => "corednsdeployment",
            Self::KubeProxy => "kubeproxydaemonset",
        }
    }
}

#[derive(Clone, Debug)]
enum Change {
    Strategic(Value),
    Merge(Value),
    Json(json_patch::Patch),
}

#[derive(Clone, Debug)]
struct Patch {
    file: String,
    target: Target,
    change: Change,
}

/// Applied in the order in which they were added.
#[derive(Clone, Debug, Default)]
pub struct Patches {
    all: Vec<Patch>,
    texts: BTreeMap<String, String>,
    budget: Budget,
}

impl Patches {
    /// What a file patches, by its name; or why it is no patch.
    pub fn target_of(file_name: &str) -> Result<Target, Fault> {
        let passed_over = |why: &str| Fault::new(format!("{file_name} is not applied, as {why}"));
        let Some(stem) = file_name.strip_suffix(".yaml").or(file_name.strip_suffix(".json")) else {
            return Err(passed_over("its name ends in neither .yaml nor .json"));
        };
        Target::all().find(|target| stem.starts_with(target.name())).ok_or_else(|| {
            passed_over("its name does not begin with a target").suggest(stem, Target::all().map(Target::name))
        })
    }

    /// Adds each document of the file at `path`.
    pub fn add(&mut self, target: Target, path: &str, content: &[u8]) -> Result<(), Fault> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let change: fn(Value) -> Result<Change, Fault> =
            match stem.rsplit_once('+').map_or("strategic", |(_, kind)| kind) {
                "strategic" => |document| fields(document).map(Change::Strategic),
                "merge" => |document| fields(document).map(Change::Merge),
                "json" => |document| {
                    let operations = serde_json::from_value(document);
                    operations
                        .map(Change::Json)
                        .map_err(|_| Fault::new("a JSON patch is a list, each entry with op and path"))
                },
                other => {
                    let fault = Fault::new(format!("{other:?} is not a type of patch"));
                    return Err(fault.at(path).suggest(other, ["strategic", "merge", "json"]));
                }
            };
        let mut charge = |bytes| self.budget.read(bytes).map_err(|why| Fault::new(why).at(path));
        charge(content.len())?;
        let text = yaml::decode(content).map_err(|fault| fault.at(path))?;
        let documents = yaml::documents::<Value>(&text).map_err(|fault| fault.at(path))?;
        // What aliases add counts too.
        charge(documents.iter().map(limits::size).sum::<usize>().saturating_sub(content.len()))?;
        for document in documents.into_iter().filter(|document| !document.is_null()) {
            self.all.push(Patch {
                file: path.into(),
                target,
                change: change(document).map_err(|fault| fault.at(path))?,
            });
        }
        self.texts.insert(path.into(), text.into());
        Ok(())
    }

    /// Each file's text, by its path.
    pub fn texts(&self) -> &BTreeMap<String, String> {
        &self.texts
    }

    /// From what [`Self::texts`] gave.
    pub fn from_texts(texts: &BTreeMap<String, String>) -> Result<Self, Fault> {
        let mut patches = Self::default();
        for (path, text) in texts {
            patches.add(Self::target_of(path.rsplit('/').next().unwrap_or(path))?, path, text.as_bytes())?;
        }
        Ok(patches)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn apply(&self, target: Target, mut document: Value) -> Result<Value, Fault> {
        let misfit = |why, file| Fault::new(format!("the patch does not fit {}: {why}", target.name())).at(file);
        let mut budget = Budget::default();
        for Patch { file, change, .. } in self.of(target) {
            let outcome = match change {
                Change::Strategic(patch) => strategic::apply(&mut document, patch, &mut budget),
                Change::Json(patch) => operate(&mut document, patch, &mut budget),
                Change::Merge(patch) => {
                    json_patch::merge(&mut document, patch);
                    Ok(())
                }
            };
            outcome.map_err(|why| misfit(why, file))?;
        }
        if let Some(last) = self.of(target).last() {
            limits::check_result(&document).map_err(|why| misfit(why, &last.file))?;
        }
        Ok(document)
    }

    /// Lays the faults of a patched document at the door of its patches.
    pub fn blame(&self, target: Target, faults: Faults) -> Faults {
        let mut files: Vec<_> = self.of(target).map(|patch| patch.file.as_str()).collect();
        files.dedup();
        if files.is_empty() {
            return faults;
        }
        Faults(faults.0.into_iter().map(|fault| fault.at(files.join(", "))).collect())
    }

    fn of(&self, target: Target) -> impl Iterator<Item = &Patch> {
        self.all.iter().filter(move |patch| patch.target == target)
    }
}

fn operate(document: &mut Value, patch: &json_patch::Patch, budget: &mut Budget) -> Result<(), String> {
    patch.iter().enumerate().try_for_each(|(index, operation)| {
        budget.operate(document, operation)?;
        json_patch::patch(document, std::slice::from_ref(operation)).map_err(|mut error| {
            error.operation = index;
            error.to_string()
        })
    })
}

fn fields(document: Value) -> Result<Value, Fault> {
    if !document.is_object() {
        return Err(Fault::new("this patch is not a map of fields").help("a JSON patch has +json in its file's name"));
    }
    Ok(document)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn patches(files: &[(&str, &str)]) -> Result<Patches, Fault> {
        let mut patches = Patches::default();
        for (name, content) in files {
            patches.add(Patches::target_of(name)?, name, content.as_bytes())?;
        }
        Ok(patches)
    }

    #[test]
    fn the_name_of_a_file_gives_its_target_and_type() {
        let patches = patches(&[
            ("etcd.yaml", "env: [{name: b}]\n---\nvolumes: [{name: b}]"),
            ("etcd1+merge.yaml", "volumes: [{name: c}]"),
            ("etcd2+json.json", r#"[{"op": "remove", "path": "/env/0/name"}]"#),
            ("kube-scheduler.yaml", "env: null"),
        ]);
        let patched = patches.unwrap().apply(Target::Component(Component::Etcd), json!({"env": [{"name": "a"}]}));
        assert_eq!(patched.unwrap(), json!({"env": [{}, {"name": "a"}], "volumes": [{"name": "c"}]}));
    }

    #[test]
    fn a_patch_cannot_ask_for_any_amount_of_memory_or_time() {
        let many = |count, entry: &dyn Fn(usize) -> Value| (0..count).map(entry).collect::<Value>();
        let nest = |n: usize| match n % 3 {
            0 => json!({"op": "add", "path": "/outer", "value": {}}),
            1 => json!({"op": "move", "from": "/spec", "path": "/outer/spec"}),
            _ => json!({"op": "move", "from": "/outer", "path": "/spec"}),
        };
        let one_more = |n: usize| json!({"name": "etcd", "env": [{"name": n}]});
        for (kind, patch, why) in [
            (
                "json",
                many(40, &|n| json!({"op": "copy", "from": "/spec", "path": format!("/spec/{n}")})),
                "copy or move",
            ),
            ("json", many(300, &nest), "64 levels"),
            ("json", many(10_001, &|_| json!({"op": "test", "path": "/spec", "value": {}})), "10,000 operations"),
            ("strategic", json!({"containers": many(1500, &one_more)}), "1,000,000 entries"),
            ("merge", json!({"spec": "a".repeat(2 << 20)}), "larger than 1.5 MiB"),
        ] {
            let patches = patches(&[(&format!("etcd+{kind}.json"), &patch.to_string())]).unwrap();
            let fault = patches.apply(Target::Component(Component::Etcd), json!({"spec": {}})).map(drop).unwrap_err();
            assert!(fault.message.contains(why), "{fault}");
        }
        let aliased = format!("a: &a {}\nb: [*a, *a]", "a".repeat(1 << 20));
        let fault = patches(&[("etcd1.yaml", &aliased), ("etcd2.yaml", &aliased)]).map(drop).unwrap_err();
        assert!(fault.message.contains("together larger than 4 MiB"), "{fault}");
    }

    #[test]
    fn a_file_that_is_no_patch_says_why() {
        for (file, why) in [
            (("etcd.yml", "a: b"), "neither .yaml nor .json"),
            (("apiserver.yaml", "a: b"), "does not begin with a target"),
            (("etcd+jsno.yaml", "[]"), "not a type of patch"),
            (("etcd.yaml", "[]"), "not a map of fields"),
            (("etcd+json.yaml", "a: b"), "a JSON patch is a list"),
        ] {
            assert!(patches(&[file]).unwrap_err().message.contains(why), "{file:?}");
        }
    }
}
