//! A survey of every pod of which the runtime or the disk holds something.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1;
use kube::api::ObjectMeta;
use nodectl_host::runtime::{Runtime, labels};

use super::pod::{Origin, PODS_DIR, Pod, SOURCE};

#[derive(Default)]
pub struct Trace {
    /// Empty where only the pod's directory is left.
    namespace: String,
    name: String,
    from_file: bool,
    /// Changes whenever one of the pod's sandboxes or containers comes, goes or changes state.
    pub fingerprint: u64,
}

impl Trace {
    /// As much of the pod as is needed to remove it.
    pub fn to_pod(&self, uid: &str) -> Pod {
        let metadata = ObjectMeta {
            uid: Some(uid.into()),
            namespace: Some(self.namespace.clone()),
            name: Some(self.name.clone()),
            ..Default::default()
        };
        Pod::new(v1::Pod { metadata, ..Default::default() }, if self.from_file { Origin::File } else { Origin::Api })
    }

    fn note(&mut self, id: &str, state: i32) {
        let mut hasher = DefaultHasher::new();
        (id, state).hash(&mut hasher);
        self.fingerprint ^= hasher.finish();
    }
}

/// The traces, by the pod's uid.
pub async fn survey(runtime: &Runtime) -> Result<HashMap<String, Trace>> {
    let (sandboxes, containers) = tokio::try_join!(runtime.sandboxes(&[]), runtime.containers(&[]))?;
    let mut traces = HashMap::<String, Trace>::new();
    for sandbox in sandboxes {
        // One without the label was made by hand, and is none of our business.
        let Some(uid) = sandbox.labels.get(labels::POD_UID) else { continue };
        let metadata = sandbox.metadata.unwrap_or_default();
        if ![uid, &metadata.namespace, &metadata.name].into_iter().all(|part| is_file_name(part)) {
            continue;
        }
        let trace = traces.entry(uid.clone()).or_default();
        (trace.namespace, trace.name) = (metadata.namespace, metadata.name);
        trace.from_file = sandbox.annotations.get(SOURCE).is_some_and(|source| source == Origin::File.as_str());
        trace.note(&sandbox.id, sandbox.state);
    }
    for container in containers {
        if let Some(trace) = container.labels.get(labels::POD_UID).and_then(|uid| traces.get_mut(uid)) {
            trace.note(&container.id, container.state);
        }
    }
    for entry in fs::read_dir(PODS_DIR).with_context(|| format!("cannot read {PODS_DIR}"))? {
        if let Ok(uid) = entry?.file_name().into_string() {
            traces.entry(uid).or_default();
        }
    }
    Ok(traces)
}

/// These names become parts of paths that are deleted.
fn is_file_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains('/')
}
