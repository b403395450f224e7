//! Lists every pod of which the runtime or the disk holds something.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use k8s_openapi::api::core::v1;
use kube::api::ObjectMeta;
use nodectl_host::files::names_in;
use nodectl_host::runtime::{Runtime, labels};

use crate::pod::{Pod, PodSource, SOURCE};
use crate::root_dir;

#[derive(Default)]
pub struct RuntimePod {
    /// Empty where only the pod's directory is left.
    pub namespace: String,
    pub name: String,
    pub from_file: bool,
    /// Changes whenever one of the pod's sandboxes or containers comes, goes or changes state.
    pub fingerprint: u64,
}

impl RuntimePod {
    /// As much of the pod as is needed to remove it.
    pub fn to_pod(&self, uid: &str) -> Pod {
        let metadata = ObjectMeta {
            uid: Some(uid.into()),
            namespace: Some(self.namespace.clone()),
            name: Some(self.name.clone()),
            ..Default::default()
        };
        Pod::new(
            v1::Pod { metadata, ..Default::default() },
            if self.from_file { PodSource::File } else { PodSource::Api },
        )
    }
}

/// The fingerprint of a pod in the latest list of it, be that a relist or its worker's own.
#[derive(Clone, Default)]
pub struct LastSeen(Arc<AtomicU64>);

impl LastSeen {
    /// Says whether it is news.
    pub fn replace(&self, fingerprint: u64) -> bool {
        self.0.swap(fingerprint, Ordering::Relaxed) != fingerprint
    }
}

/// Of one sandbox or container. A pod's is the exclusive or of all of its own.
pub fn fingerprint(id: &str, state: i32) -> u64 {
    let mut hasher = DefaultHasher::new();
    (id, state).hash(&mut hasher);
    hasher.finish()
}

/// By the pod's uid.
pub async fn runtime_pods(runtime: &Runtime, logs: &Path) -> Result<HashMap<String, RuntimePod>> {
    let (sandboxes, containers) = tokio::try_join!(runtime.sandboxes(&[]), runtime.containers(&[]))?;
    let mut runtime_pods = HashMap::<String, RuntimePod>::new();
    for sandbox in sandboxes {
        // One without the label was made by hand, and is none of our business.
        let Some(uid) = sandbox.labels.get(labels::POD_UID) else { continue };
        let metadata = sandbox.metadata.unwrap_or_default();
        if ![uid, &metadata.namespace, &metadata.name].into_iter().all(|part| is_file_name(part)) {
            continue;
        }
        let runtime_pod = runtime_pods.entry(uid.clone()).or_default();
        (runtime_pod.namespace, runtime_pod.name) = (metadata.namespace, metadata.name);
        runtime_pod.from_file =
            sandbox.annotations.get(SOURCE).is_some_and(|source| source == PodSource::File.as_str());
        runtime_pod.fingerprint ^= fingerprint(&sandbox.id, sandbox.state);
    }
    for container in containers {
        if let Some(runtime_pod) = container.labels.get(labels::POD_UID).and_then(|uid| runtime_pods.get_mut(uid)) {
            runtime_pod.fingerprint ^= fingerprint(&container.id, container.state);
        }
    }
    for directory in names_in(logs)? {
        if let Some([namespace, name, uid]) = owner_of_logs(&directory) {
            let named = || RuntimePod { namespace: namespace.into(), name: name.into(), ..RuntimePod::default() };
            runtime_pods.entry(uid.into()).or_insert_with(named);
        }
    }
    for uid in names_in(&root_dir::pods())? {
        runtime_pods.entry(uid).or_default();
    }
    Ok(runtime_pods)
}

/// The namespace, name and uid in the name of a pod's log directory. Whatever else lies among those is not ours.
fn owner_of_logs(directory: &str) -> Option<[&str; 3]> {
    let parts @ [_, _, uid]: [&str; 3] = directory.split('_').collect::<Vec<_>>().try_into().ok()?;
    let digits = uid.replace('-', "");
    (digits.len() == 32 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(parts)
}

/// These names become parts of paths that are deleted.
fn is_file_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_directory_that_ends_in_a_uid_holds_a_pods_logs() {
        for uid in ["0f8fad5b-d9cb-469f-a165-70867728950e", "0f8fad5bd9cb469fa16570867728950e"] {
            assert_eq!(owner_of_logs(&format!("space_web_{uid}")), Some(["space", "web", uid]));
            assert_eq!(owner_of_logs(&format!("old_space_web_{uid}")), None);
        }
        for name in ["lost+found", "my_own_notes", "a_b_", "a_b_.."] {
            assert_eq!(owner_of_logs(name), None, "{name}");
        }
    }
}
