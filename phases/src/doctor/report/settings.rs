//! The settings in a report: the node's own files, and what the cluster stores.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use k8s_openapi::api::core::v1::{ConfigMap, Node};
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::{paths, stored, yaml};
use nodectl_host::files::Files;
use nodectl_host::kubelet_files;
use serde_json::{Value, json};

use super::Report;
use crate::doctor::cluster::API_TIMEOUT;
use crate::environment::Environment;
use crate::local::{self, Local};
use crate::runner::Step;
use crate::setup::agent::{ExtraFlags, written_flags};

const NODE_FILES: [(&str, &str); 4] = [
    ("node/record.yaml", paths::NODE_RECORD),
    ("node/kubelet-config.yaml", paths::KUBELET_CONFIG),
    ("node/kubelet-instance-config.yaml", paths::KUBELET_INSTANCE_CONFIG),
    ("node/pod-network.yaml", paths::POD_NETWORK_LAYOUT),
];
/// These stay out. They are read so that their secrets are known if a log repeats them.
const WITH_SECRETS: [&str; 3] = [paths::BOOTSTRAP_KUBECONFIG, paths::KUBELET_KUBECONFIG, paths::ADMIN_KUBECONFIG];

pub fn of_node(report: &mut Report, files: &Files) {
    let manifests = Component::ALL.map(|it| (format!("node/manifests/{it}.yaml"), it.manifest_path()));
    let manifests = manifests.iter().map(|(name, path)| (name.as_str(), path.as_str()));
    for (name, path) in NODE_FILES.into_iter().chain(manifests) {
        match files.read(path) {
            Ok(Some(bytes)) => add_text(report, name, &bytes),
            Ok(None) => {}
            Err(error) => report.lacks(name, &error),
        }
    }
    for bytes in WITH_SECRETS.into_iter().filter_map(|path| files.read(path).ok()?) {
        report.scrubber.learn_from(&String::from_utf8_lossy(&bytes));
    }
    let flags = || Ok(json!({"written": local::flags(files)?.0, "extra": ExtraFlags::read(files)?.flags.0}));
    report.add("node/kubelet-flags.yaml", flags());
    match written_flags(files).and_then(|flags| kubelet_files::drop_ins(files, &flags)) {
        Ok(drop_ins) => {
            for (number, text) in drop_ins.values().enumerate() {
                add_text(report, &format!("node/kubelet-drop-in-{}.yaml", number + 1), text.as_bytes());
            }
        }
        Err(error) => report.lacks("the kubelet's drop-ins", &error),
    }
    let others = |directory| files.list(Path::new(directory)).unwrap_or_default();
    let listed = [paths::MANIFESTS_DIR, paths::CNI_CONFIG_DIR].map(|directory| (directory, others(directory)));
    report.add("node/directories.yaml", Ok(listed.into_iter().collect()));
}

pub async fn of_cluster(report: &mut Report, environment: &Environment) {
    if let Err(error) = read_cluster(report, environment).await {
        report.lacks("cluster/", &error);
    }
}

async fn read_cluster(report: &mut Report, environment: &Environment) -> Result<()> {
    let (local, step) = (Local::examine(environment)?, &Step::new(drop));
    let api = local.api(environment, API_TIMEOUT).await?;
    report.add("cluster/version.yaml", Ok(json!({"apiServer": api.version(step).await?})));
    let node = api.get::<Node>(step, None, local.name.as_str()).await;
    report.add("cluster/node.yaml", node.and_then(|node| Ok(json!(node.context("it is not registered")?))));
    for entry in [stored::CLUSTER, stored::KUBELET, stored::KUBE_PROXY] {
        let name = format!("cluster/{}.yaml", entry.config_map);
        match api.entry(step, entry).await {
            Ok(text) => text.iter().for_each(|text| add_text(report, &name, text.as_bytes())),
            Err(error) => report.lacks(&name, &error),
        }
    }
    let own = api.get::<ConfigMap>(step, Some(SYSTEM_NAMESPACE), stored::POD_NETWORK.config_map).await;
    report.add("cluster/nodectl-config.yaml", own.map(|own| json!(own.and_then(|own| own.data))));
    Ok(())
}

/// Only in a document can secrets be told from settings. Parsing also drops the comments.
fn add_text(report: &mut Report, name: &str, bytes: &[u8]) {
    report.scrubber.learn_from(&String::from_utf8_lossy(bytes));
    let document = yaml::from_bytes(bytes).ok().filter(Value::is_object);
    report.add(name, document.ok_or_else(|| anyhow!("it is no valid YAML document, so its secrets cannot be found")));
}
