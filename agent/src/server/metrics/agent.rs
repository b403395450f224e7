//! `/metrics`: the agent itself, what it runs, and how full logs and claimed volumes are. Also `/metrics/probes` and
//! `/metrics/slis`, which are the rest of what it counts.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::response::IntoResponse;
use jiff::Timestamp;
use nodectl_host::runtime::cri::{ContainerState, PodSandboxState};
use procfs::WithCurrentSystemInfo;
use procfs::process::Process;
use rustix::process::{Resource, getrlimit};
use tracing::warn;

use super::page::Page;
use crate::configuration::Status;
use crate::pod::PodSource;
use crate::server::Server;
use crate::stats::{Stats, own_process};
use crate::{metrics, renewal, snapshots};

const PROBES: &str = "prober_";
const HEALTH: &str = "kubernetes_healthcheck";

pub async fn of_probes(mut page: Page) -> impl IntoResponse {
    page.add_counted(|name| name.starts_with(PROBES));
    page
}

/// The agent's one check is that it answers.
pub async fn of_health(mut page: Page) -> impl IntoResponse {
    page.add_counted(|name| name.starts_with(HEALTH));
    page.add(HEALTH, "The result of a health check", &[("name", "ping"), ("type", "healthz")], 1.0);
    page
}

pub async fn of_agent(State((server, stats)): State<(Arc<Server>, Arc<Stats>)>, mut page: Page) -> impl IntoResponse {
    page.add_counted(|name| !name.starts_with(PROBES) && !name.starts_with(HEALTH));
    add_node(&mut page, &server);
    add_configuration(&mut page, &server.configuration.borrow());
    if let Some(age) = snapshots::age() {
        page.add("nodectl_etcd_snapshot_age_seconds", "The age of the last good snapshot", &[], age.as_secs_f64());
    }
    // With the runtime down, the rest is of all the more interest.
    let outcomes = [
        add_process(&mut page),
        add_certificates(&mut page, &server),
        add_running(&mut page, &server).await,
        add_disks(&mut page, &stats).await,
    ];
    for error in outcomes.into_iter().filter_map(Result::err) {
        warn!("some metrics are missing: {error:#}");
    }
    page
}

fn add_node(page: &mut Page, server: &Server) {
    page.add("kubelet_node_name", "The node's name", &[("node", &server.node.name.to_string())], 1.0);
    let cgroup_version = if server.machine.has_cgroup_v2 { 2.0 } else { 1.0 };
    page.add("kubelet_cgroup_version", "The node's version of cgroups", &[], cgroup_version);

    let info = &server.machine.info;
    let mut numbers = info.kubelet_version.trim_start_matches('v').split('.');
    let build = [
        ("git_version", &*info.kubelet_version),
        ("major", numbers.next().unwrap_or_default()),
        ("minor", numbers.next().unwrap_or_default()),
        ("platform", &format!("{}/{}", info.operating_system, info.architecture)),
    ];
    page.add("kubernetes_build_info", "The version that the node reports", &build, 1.0);

    let views = server.pods.all();
    for (source, label) in [(PodSource::Api, ""), (PodSource::File, "true")] {
        let desired = views.iter().filter(|view| view.pod.source == source);
        let active =
            desired.clone().filter(|view| !matches!(view.status.phase.as_deref(), Some("Succeeded" | "Failed")));
        page.add("kubelet_desired_pods", "Pods given to the node", &[("static", label)], desired.count() as f64);
        page.add("kubelet_active_pods", "Pods that have not ended", &[("static", label)], active.count() as f64);
    }
}

fn add_configuration(page: &mut Page, status: &Status) {
    for (name, help, checksum) in [
        ("node_config_assigned", "The configuration that the files hold", &status.assigned),
        ("node_config_active", "The configuration that the agent runs with", &status.active),
        ("node_config_last_known_good", "The configuration that a start would fall back on", &status.last_known_good),
    ] {
        page.add(name, help, &[("checksum", checksum.as_deref().unwrap_or_default())], checksum.is_some().into());
    }
    for name in ["node_config_error", "kubelet_node_config_error"] {
        page.add(name, "Whether the assigned configuration is refused", &[], status.error.is_some().into());
    }
}

fn add_certificates(page: &mut Page, server: &Server) -> Result<()> {
    for (kind, expiry) in [("client", &metrics::CLIENT_EXPIRY), ("server", &metrics::SERVER_EXPIRY)] {
        let (name, help) = (format!("kubelet_certificate_manager_{kind}_ttl_seconds"), "The time until it expires");
        expiry.seconds_left().inspect(|&seconds| page.add(&name, help, &[], seconds));
    }
    for life in renewal::lives(&server.node.name)? {
        let (labels, is_overdue) = ([("name", &*life.name)], life.due < Timestamp::now());
        let expiry = life.expires.as_second() as f64;
        page.add("nodectl_certificate_expiration_timestamp_seconds", "When it expires, in Unix time", &labels, expiry);
        page.add("nodectl_certificate_overdue", "Whether it should have been renewed", &labels, is_overdue.into());
    }
    Ok(())
}

fn add_process(page: &mut Page) -> Result<()> {
    let process = Process::myself()?;
    let stat = process.stat()?;
    let most_files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    for (name, help, value) in [
        ("process_cpu_seconds_total", "Processor time used", own_process::cpu_time(&stat).as_secs_f64()),
        ("process_start_time_seconds", "When it started, in Unix time", own_process::start(&stat)?.as_second() as f64),
        ("process_resident_memory_bytes", "Resident memory", stat.rss_bytes().get() as f64),
        ("process_virtual_memory_bytes", "Virtual memory", stat.vsize as f64),
        ("process_open_fds", "Open file descriptors", process.fd_count()? as f64),
        ("process_max_fds", "The limit on open file descriptors", most_files as f64),
    ] {
        page.add(name, help, &[], value);
    }
    Ok(())
}

async fn add_running(page: &mut Page, server: &Server) -> Result<()> {
    let (sandboxes, containers) = tokio::try_join!(server.runtime.sandboxes(&[]), server.runtime.containers(&[]))?;
    let ready = sandboxes.iter().filter(|sandbox| sandbox.state() == PodSandboxState::SandboxReady);
    let pods: BTreeSet<_> = ready.filter_map(|sandbox| Some(&sandbox.metadata.as_ref()?.uid)).collect();
    page.add("kubelet_running_pods", "Pods with a running sandbox", &[], pods.len() as f64);
    for (state, label) in [
        (ContainerState::ContainerCreated, "created"),
        (ContainerState::ContainerRunning, "running"),
        (ContainerState::ContainerExited, "exited"),
        (ContainerState::ContainerUnknown, "unknown"),
    ] {
        let count = containers.iter().filter(|container| container.state() == state).count();
        page.add("kubelet_running_containers", "Containers, by state", &[("container_state", label)], count as f64);
    }
    Ok(())
}

async fn add_disks(page: &mut Page, stats: &Stats) -> Result<()> {
    let mut claims = BTreeSet::new();
    for pod in &stats.with_disks(stats.counters().await?).await?.pods {
        let (namespace, name, uid) = (&*pod.pod_ref.namespace, &*pod.pod_ref.name, &*pod.pod_ref.uid);
        for (container, logs) in pod.containers.iter().filter_map(|it| Some((&*it.name, it.logs.as_ref()?))) {
            let labels = [("container", container), ("namespace", namespace), ("pod", name), ("uid", uid)];
            let help = "Bytes that the container's logs take";
            page.add("kubelet_container_log_filesystem_used_bytes", help, &labels, logs.used_bytes as f64);
        }
        for (claim, disk) in pod.volume.iter().filter_map(|it| Some((&*it.pvc_ref.as_ref()?.name, &it.disk))) {
            // Pods may share a claim, and Prometheus refuses a series that comes twice.
            if !claims.insert((namespace.to_owned(), claim.to_owned())) {
                continue;
            }
            let labels = [("namespace", namespace), ("persistentvolumeclaim", claim)];
            for (figure, value) in [
                ("available_bytes", disk.available_bytes),
                ("capacity_bytes", disk.capacity_bytes),
                ("used_bytes", disk.used_bytes),
                ("inodes", disk.inodes),
                ("inodes_free", disk.inodes_free),
                ("inodes_used", disk.inodes.saturating_sub(disk.inodes_free)),
            ] {
                let help = format!("The volume's {}", figure.replace('_', " "));
                page.add(&format!("kubelet_volume_stats_{figure}"), &help, &labels, value as f64);
            }
        }
    }
    Ok(())
}
