//! What can be examined on the node alone.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use nodectl_cluster::pki::Ca;
use nodectl_cluster::record::NodeAgent;
use nodectl_host::control_plane::{ControlPlane, is_running, manifest};
use nodectl_host::health::Prober;
use nodectl_host::machine;
use nodectl_host::pki::Installed;
use nodectl_host::services::{self, KubeletState};

use super::{LocalNode, Seen};
use crate::diagnosis;
use crate::preflight::{self, Checks, runtime};
use crate::runner::faults_of;
use crate::setup::agent;

pub const NO_RUNTIME: Seen = Seen::Not("the runtime does not work");
/// Enough for etcd's next log file and a few containers.
const LEAST_FREE_BYTES: u64 = 256 << 20;
const LEAST_FREE_INODES: u64 = 1000;

pub async fn machine(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    preflight::machine::any_node(checks, local_node.agent()).await?;
    Ok(Seen::Well("the kernel and its cgroups are fit".into()))
}

pub async fn runtime(local_node: &LocalNode) -> Result<Seen> {
    let version = runtime::examine(&local_node.socket, false).await?.runtime.version().await?;
    Ok(Seen::Well(format!("{} {}", version.runtime_name, version.runtime_version)))
}

pub async fn agent(local_node: &LocalNode) -> Result<Seen> {
    if local_node.record.is_some() && !services::agent_is_running().await {
        let help = format!("start nodectl-agent.service, or {}", local_node.run_again());
        return Err(Fault::new("the agent does not run").help(help).into());
    }
    let is_kubelet = local_node.agent() == NodeAgent::Kubelet;
    if is_kubelet && services::kubelet_state().await? != KubeletState::Working {
        return Err(agent::blame(NodeAgent::Kubelet, "the kubelet does not run".into()).await.into());
    }
    if let Some(url) = agent::health_url(&local_node.environment.files)?
        && let Some(problem) = Prober::new()?.problem(&url).await
    {
        let fault = agent::blame(local_node.agent(), format!("the agent is not healthy: {url}: {problem}")).await;
        return Err(if is_kubelet { fault } else { fault.help("mend what its log says") }.into());
    }
    Ok(Seen::Well(format!("{} runs", if is_kubelet { "the kubelet" } else { "nodectl's agent" })))
}

pub async fn static_pods(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    if !local_node.is_control_plane() {
        return Ok(Seen::Not("a worker has no control plane"));
    }
    preflight::manifests::check(checks, &local_node.environment.files, local_node.agent())?;
    let Ok(runtime_info) = runtime::examine(&local_node.socket, false).await else { return Ok(NO_RUNTIME) };
    let (files, prober, mut healthy) = (&local_node.environment.files, Prober::new()?, Vec::new());
    let plane = ControlPlane { runtime: runtime_info.runtime, node: local_node.name.clone() };
    for component in Component::ALL {
        let manifest = match manifest(files, component) {
            Ok(Some(manifest)) => manifest,
            // An external one has none, and its own line tells whether etcd is there.
            Ok(None) if component == Component::Etcd => continue,
            unusable => {
                let missing = || Fault::new(format!("{} is missing", component.manifest_path()));
                let fault = unusable.err().and_then(|error| faults_of(&error).pop()).unwrap_or_else(missing);
                checks.find(fault.help(local_node.run_again()));
                continue;
            }
        };
        let problem = match (plane.containers(component).await?.last().is_some_and(is_running), manifest.health_url()) {
            (true, Some(url)) => {
                prober.problem(&url).await.map(|why| format!("{component} is not healthy: {url}: {why}"))
            }
            (true, None) => None,
            (false, _) => Some(format!("{component} does not run")),
        };
        match problem {
            Some(message) => checks.find(diagnosis::of_component(&plane, component, message).await),
            None => healthy.push(component.name()),
        }
    }
    Ok(Seen::Well(format!("healthy: {}", healthy.join(", "))))
}

pub fn pki(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    let installed = Installed::find(&local_node.name)?;
    let (pki, lives, now) = (installed.pki(), installed.lives(), Timestamp::now());
    let again = if installed.is_control_plane() {
        local_node.run_again()
    } else {
        "run `nodectl join` with a new token".into()
    };
    for issued in installed.issued() {
        let expired = lives.iter().find(|life| life.name == issued.name() && life.has_lapsed);
        let help = expired.filter(|_| installed.is_control_plane()).map_or(again.clone(), |life| life.advice());
        let named = |defect| Fault::new(format!("{} {defect}", pki.path_of(issued).display()));
        let faults = pki
            .defects_of(issued)
            .map_or_else(|error| faults_of(&error), |defects| defects.into_iter().map(named).collect());
        for fault in faults {
            checks.find(Fault { help: fault.help.clone().or(Some(help.clone())), ..fault });
        }
    }
    for life in lives.iter().filter(|life| life.due < now) {
        let fault = Fault::new(format!("{} is valid only until {}", life.name, life.expires)).help(life.advice());
        match life.has_lapsed {
            false => checks.step().warn(fault),
            true if Ca::ALL.iter().any(|ca| ca.name() == life.name) => checks.find(fault),
            true => {}
        }
    }
    let first = lives.iter().min_by_key(|life| life.expires);
    Ok(Seen::Well(
        first
            .map_or_else(String::new, |first| format!("valid, and {} expires first, at {}", first.name, first.expires)),
    ))
}

pub fn disk(local_node: &LocalNode, checks: &mut Checks<'_>) -> Result<Seen> {
    let etcd = manifest(&local_node.environment.files, Component::Etcd).ok().flatten();
    let logs = agent::pod_logs_dir(&local_node.environment.files);
    let places = [paths::KUBERNETES_DIR, paths::KUBELET_DIR, &logs.to_string_lossy(), "/var/lib/containerd"];
    let mut least = u64::MAX;
    for place in places.into_iter().chain(etcd.as_ref().and_then(|etcd| etcd.etcd_data_directory())) {
        let room = machine::room(Path::new(place))?;
        let short =
            |what: String| Fault::new(format!("{place} has only {what} free")).help("make room on its file system");
        let bytes = || short(format!("{} MiB", room.free_bytes >> 20));
        match room.free_inodes {
            _ if room.free_bytes < LEAST_FREE_BYTES => checks.find(bytes()),
            Some(inodes) if inodes < LEAST_FREE_INODES => checks.find(short(format!("{inodes} inodes"))),
            // Where pods are evicted by default.
            _ if room.free_bytes < room.bytes / 10 => checks.step().warn(bytes()),
            _ => {}
        }
        least = least.min(room.free_bytes);
    }
    Ok(Seen::Well(format!("at least {} MiB are free", least >> 20)))
}
