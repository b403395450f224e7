//! The logs in a report: those of the node's services and of Kubernetes' own components, and none of a workload.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::manifests::Component;
use nodectl_host::files::{Files, end_of, names_in};
use nodectl_host::services;
use tokio::time::timeout;

use super::Report;
use crate::setup::agent;

const LINES: usize = 2000;
const BYTES: u64 = 256 << 10;
const JOURNAL_LIMIT: Duration = Duration::from_secs(10);

pub async fn of_services(report: &mut Report) {
    let (agent, kubelet, containerd) = tokio::join!(
        timeout(JOURNAL_LIMIT, services::agent_log_tail(LINES)),
        timeout(JOURNAL_LIMIT, services::kubelet_log_tail(LINES)),
        timeout(JOURNAL_LIMIT, services::containerd_log_tail(LINES)),
    );
    for (name, lines) in [("logs/agent.log", agent), ("logs/kubelet.log", kubelet), ("logs/containerd.log", containerd)]
    {
        match lines.ok().filter(|lines| !lines.is_empty()) {
            Some(lines) => report.logs.push((name.into(), lines.join("\n") + "\n")),
            None => report.lacks(name, &anyhow!("this service has no log here, or it cannot be read")),
        }
    }
}

/// They are read from the disk, since the runtime may be down.
pub fn of_components(report: &mut Report, files: &Files) {
    let directory = agent::pod_logs_dir(files);
    for component in Component::ALL.map(Component::name).into_iter().chain(["kube-proxy"]) {
        for (file, suffix) in runs_of(component, &directory).iter().rev().zip(["", ".previous"]) {
            let name = format!("logs/{component}{suffix}.log");
            match end_of(file, BYTES) {
                Ok(log) => report.logs.push((name, whole_lines(&log).into())),
                Err(error) => report.lacks(&name, &error.into()),
            }
        }
    }
}

/// The oldest first.
fn runs_of(component: &str, directory: &Path) -> Vec<PathBuf> {
    let inside = |directory: &Path, is_wanted: &dyn Fn(&str) -> bool| {
        let names = names_in(directory).unwrap_or_default().into_iter().filter(|name| is_wanted(name));
        names.map(|name| directory.join(name)).collect::<Vec<_>>()
    };
    let pods = inside(directory, &|pod| pod.starts_with(&format!("{SYSTEM_NAMESPACE}_{component}-")));
    let mut runs: Vec<_> =
        pods.iter().flat_map(|pod| inside(&pod.join(component), &|it| it.ends_with(".log"))).collect();
    runs.sort_by_cached_key(|run| run.metadata().and_then(|found| found.modified()).ok());
    runs
}

/// A line that was cut may have lost the name by which its secret is found.
fn whole_lines(end: &str) -> &str {
    if end.len() < BYTES as usize { end } else { end.split_once('\n').map_or("", |(_, rest)| rest) }
}
