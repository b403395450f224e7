//! The runtime's state in a report. Of a workload it tells the name, the image and the state, and nothing more.

use std::time::Duration;

use anyhow::Result;
use futures::future::join_all;
use jiff::Timestamp;
use nodectl_host::runtime::{Runtime, cri};
use serde_json::{Value, json};

use super::Report;
use crate::environment::Environment;
use crate::local;

const ANSWER_LIMIT: Duration = Duration::from_secs(5);

pub async fn describe(report: &mut Report, environment: &Environment) {
    let runtime = match Runtime::connect(&local::socket(environment).unwrap_or_default().to_string()) {
        Ok(runtime) => runtime.with_timeout(ANSWER_LIMIT),
        Err(error) => return report.lacks("runtime/", &error),
    };
    let images = async { Ok(runtime.all_images().await?.into_iter().map(image).collect()) };
    let (status, images, pods) = tokio::join!(status(&runtime), images, pods(&runtime));
    report.add("runtime/status.yaml", status);
    report.add("runtime/images.yaml", images);
    report.add("runtime/pods.yaml", pods);
}

async fn pods(runtime: &Runtime) -> Result<Value> {
    let (mut sandboxes, mut containers) = (runtime.sandboxes(&[]).await?, runtime.containers(&[]).await?);
    sandboxes.sort_by_key(|sandbox| sandbox.created_at);
    containers.sort_by_key(|container| container.created_at);
    let statuses = join_all(containers.iter().map(|listed| runtime.container_status(&listed.id))).await;
    let pod = |sandbox: &cri::PodSandbox| {
        let own = containers.iter().zip(&statuses).filter(|(listed, _)| listed.pod_sandbox_id == sandbox.id);
        let own = own.map(|(listed, status)| {
            status.as_ref().map_or_else(|error| json!({"id": listed.id, "error": error.to_string()}), container)
        });
        let metadata = sandbox.metadata.clone().unwrap_or_default();
        json!({
            "pod": format!("{}/{}", metadata.namespace, metadata.name),
            "sandbox": sandbox.id,
            "state": sandbox.state().as_str_name(),
            "created": time(sandbox.created_at),
            "containers": own.collect::<Value>(),
        })
    };
    Ok(sandboxes.iter().map(pod).collect())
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
