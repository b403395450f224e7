//! What a node's files have that no stored setting or known patch accounts for: an edit by hand, or a patch of long ago.

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubelet::{self, Severity};
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::settings::{Change, Document, Settings};
use nodectl_cluster::{node_setup, paths, yaml};
use serde_json::Value;

use super::proposal::{baseline, render, replacements};
use crate::converge::Replacement;
use crate::runner::Step;
use crate::setup::Setup;

pub struct Edit {
    /// None for the agent.
    pub component: Option<Component>,
    /// It would be gone, and not just have another value.
    pub is_dropped: bool,
    pub fault: Fault,
}

impl Edit {
    fn new(component: Option<Component>, setting: String, successor: Option<String>) -> Self {
        let file = component.map_or(paths::KUBELET_CONFIG.into(), Component::manifest_path);
        let fate = successor.as_ref().map_or("dropped".into(), |new| format!("set to {new}"));
        let fault = Fault::new(format!("{setting} is in {file}, and would be {fate}"));
        Self { component, is_dropped: successor.is_none(), fault }
    }

    /// Each value of `written` that is neither the `expected` one nor the `new`.
    fn among(component: Option<Component>, [written, expected, new]: [&Value; 3]) -> Vec<Self> {
        let (unexpected, mut lost) = (Change::between(written, expected), Change::between(written, new));
        lost.retain(|it| it.old.is_some() && it.is_telling() && unexpected.iter().any(|other| other.path == it.path));
        let edit = |Change { path, old, new }| {
            Self::new(component, format!("{path}: {}", path.show(old.as_ref())), new.map(|it| path.show(Some(&it))))
        };
        lost.into_iter().map(edit).collect()
    }
}

/// Those that `setup` would undo, on a node that was last brought to `reached`. The cluster need not answer.
pub async fn undone_by(setup: &Setup, reached: &Settings, wanted: &Settings, step: &Step) -> Result<Vec<Edit>> {
    let (baseline, mut edits) = (baseline(setup, reached)?, Vec::new());
    let replacements = if setup.is_control_plane() { replacements(setup, step).await? } else { Vec::new() };
    for Replacement { component, old, new, .. } in replacements {
        let Some(old) = old else { continue };
        let expected = render(&baseline, component, Some(&old), step).await;
        let expected = expected.ok().and_then(|text| Manifest::parse(text.as_bytes()).ok());
        edits.extend(in_manifest(component, [&old, expected.as_ref().unwrap_or(&new), &new]));
    }

    let written = yaml::from_bytes::<Value>(&setup.environment.files.read(paths::KUBELET_CONFIG)?.unwrap_or_default());
    let is_usable = |written: &Value| kubelet::check(written).iter().all(|it| it.severity != Severity::Error);
    if let Some(written) = written.ok().filter(is_usable) {
        let [expected, new] = [(&baseline, reached), (setup, wanted)]
            .map(|(node, it)| node_setup::node_configuration(&node.plan, it.get(Document::Kubelet), &node.patches));
        edits.extend(Edit::among(None, [&written, &expected?, &new?]));
    }
    Ok(edits)
}

fn in_manifest(component: Component, all @ [old, expected, new]: [&Manifest; 3]) -> Vec<Edit> {
    let (unexpected, altered) = (old.lost_in(expected), new.lost_in(old));
    let edit = |name: String| {
        let flag = name.strip_prefix("--").unwrap_or_default();
        let successor = altered.contains(&name).then(|| new.flag(flag).unwrap_or("another value").into());
        let value = old.flag(flag).map(|value| format!("={value}")).unwrap_or_default();
        Edit::new(Some(component), format!("{name}{value}"), successor)
    };
    let named = old.lost_in(new).into_iter().filter(|name| unexpected.contains(name)).map(edit);
    named.chain(Edit::among(Some(component), all.map(Manifest::other_fields).each_ref())).collect()
}
