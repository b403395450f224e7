//! The runtime's state in a report. Of a workload it tells the name, the image and the state, and nothing more.

use std::time::Duration;

use anyhow::Result;
use futures::future::join_all;
use jiff::Timestamp;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::manifests::Component;
use nodectl_host::files::end_of;
use nodectl_host::runtime::{Runtime, cri, labels};
use serde_json::{Value, json};

use super::Report;
use crate::environment::Environment;
use crate::local;

const ANSWER_LIMIT: Duration = Duration::from_secs(5);
const LOG_BYTES: u64 = 256 << 10;

pub async fn describe(report: &mut Report, environment: &Environment) {
    if let Err(error) = ask(report, environment).await {
        report.lacks("runtime/", &error);
    }
}

async fn ask(report: &mut Report, environment: &Environment) -> Result<()> {
    let socket = local::socket(environment).unwrap_or_default();
    let runtime = Runtime::connect(&socket.to_string())?.with_timeout(ANSWER_LIMIT);
    report.add("runtime/status.yaml", Ok(status(&runtime).await?));
    let images = runtime.all_images().await?.into_iter().map(image);
    report.add("runtime/images.yaml", Ok(images.collect()));

    let (mut sandboxes, mut containers) = (runtime.sandboxes(&[]).await?, runtime.containers(&[]).await?);
    sandboxes.sort_by_key(|sandbox| sandbox.created_at);
    containers.sort_by_key(|container| container.created_at);
    let statuses = join_all(containers.iter().map(|listed| runtime.container_status(&listed.id))).await;
    // One may have been removed since the list.
    let containers: Vec<_> =
        containers.iter().zip(statuses).filter_map(|(it, status)| Some((it, status.ok()?))).collect();
    let pod = |sandbox: &cri::PodSandbox| {
        let own = containers.iter().filter(|(listed, _)| listed.pod_sandbox_id == sandbox.id);
        let metadata = sandbox.metadata.clone().unwrap_or_default();
        json!({
            "pod": format!("{}/{}", metadata.namespace, metadata.name),
            "sandbox": sandbox.id,
            "state": sandbox.state().as_str_name(),
            "created": time(sandbox.created_at),
            "containers": own.map(|(_, status)| container(status)).collect::<Value>(),
        })
    };
    report.add("runtime/pods.yaml", Ok(sandboxes.iter().map(pod).collect()));

    for component in Component::ALL.map(Component::name).into_iter().chain(["kube-proxy"]) {
        let is_component = |listed: &cri::Container| {
            let label = |name| listed.labels.get(name).map_or("", String::as_str);
            (label(labels::POD_NAMESPACE), label(labels::CONTAINER_NAME)) == (SYSTEM_NAMESPACE, component)
                && label(labels::POD_NAME).starts_with(component)
        };
        let latest_first = containers.iter().rev().filter(|(listed, _)| is_component(listed));
        for ((_, status), suffix) in latest_first.zip(["", ".previous"]) {
            let name = format!("logs/{component}{suffix}.log");
            match end_of(&status.log_path, LOG_BYTES) {
                Ok(log) => report.logs.push((name, whole_lines(&log).into())),
                Err(error) => report.lacks(&name, &error.into()),
            }
        }
    }
    Ok(())
}

async fn status(runtime: &Runtime) -> Result<Value> {
    let (version, conditions) = (runtime.version().await?, runtime.conditions().await?);
    let settings = runtime.all_settings().await?;
    Ok(json!({
        "name": version.runtime_name,
        "version": version.runtime_version,
        "runtimeProblem": conditions.runtime_problem,
        "networkProblem": conditions.network_problem,
        "cgroupDriver": settings.cgroup_driver.map(|driver| format!("{driver:?}")),
        "sandboxImage": settings.sandbox_image,
        "snapshotter": settings.snapshotter,
        "cniConfigDirectory": settings.cni_config_dir,
        "cniPluginDirectories": settings.cni_bin_dirs,
    }))
}

fn image(image: cri::Image) -> Value {
    json!({"id": image.id, "names": image.repo_tags, "bytes": image.size, "pinned": image.pinned})
}

fn container(status: &cri::ContainerStatus) -> Value {
    let metadata = status.metadata.clone().unwrap_or_default();
    let has_exited = status.state() == cri::ContainerState::ContainerExited;
    json!({
        "name": metadata.name,
        "attempt": metadata.attempt,
        "id": status.id,
        "image": status.image.as_ref().map(|image| &image.image),
        "state": status.state().as_str_name(),
        "started": time(status.started_at),
        "exit": has_exited.then(|| json!({"code": status.exit_code, "reason": status.reason, "at": time(status.finished_at)})),
    })
}

fn time(nanoseconds: i64) -> Option<Timestamp> {
    Timestamp::from_nanosecond(nanoseconds.into()).ok().filter(|_| nanoseconds > 0)
}

/// A line that was cut may have lost the name by which its secret is found.
fn whole_lines(end: &str) -> &str {
    if end.len() < LOG_BYTES as usize { end } else { end.split_once('\n').map_or("", |(_, rest)| rest) }
}
