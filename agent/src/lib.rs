//! The node agent: a kubelet as far as the cluster and the tools of a node can tell.
//!
//! Its tasks are loops that wake, read what they need again, and converge. They tell each other things through
//! `watch` channels, and may start in any order: static pods run with no API server and no credentials.
//!
//! The parts are listed by layer, from the top. None names a part above it, which `tests/architecture.rs` checks.

#[cfg(test)]
mod testing;
mod wiring;

// Serving and reporting.
mod approval;
mod endpoint;
mod eviction;
mod failover;
mod node;
mod renewal;
mod server;
mod shutdown;
mod snapshots;
mod virtual_address;

// Pods.
mod pods;

// Allocation.
mod allocation;

// What a pod is made of.
mod cgroups;
mod containers;
mod csi;
mod devices;
mod dra;
mod fs_group;
mod images;
mod logs;
mod pod_cache;
mod probes;
mod sandboxes;
mod stats;
mod tokens;
mod volumes;

// Plumbing.
mod api;
mod backoff;
mod cluster_settings;
mod configuration;
mod credentials;
mod discard;
mod file_watch;
mod health;
#[cfg(target_env = "gnu")]
pub mod heap;
pub mod logging;
mod machine;
mod metrics;
mod network;
mod network_policy;
mod pacing;
mod plugins;
pub mod process_name;
mod rate_limit;
mod turns;
mod waiting;

// Values.
mod pod;
mod root_dir;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::paths;
use nodectl_cluster::pki::Certificate;
use nodectl_cluster::virtual_address::Candidacy;
use nodectl_host::runtime::Runtime;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::warn;

pub use crate::allocation::unsupported_fields;
pub use crate::configuration::Options;
use crate::configuration::{Configuration, Reloader};
use crate::credentials::Credentials;
pub use crate::pods::{unknown_to_agent, unknown_to_kubelet};
use crate::wiring::Parts;

/// Well within the time that a service gets to stop.
const LAST_STARTS: Duration = Duration::from_secs(10);

/// Runs the agent until it is cancelled or cannot go on. Pods keep running either way.
///
/// An edited configuration stops all parts and starts them anew, which is no different from a restart.
pub async fn run(options: Options, cancel: CancellationToken) -> Result<()> {
    let mut reloader = Reloader::new(&options, paths::LAST_KNOWN_GOOD.into());
    let first = reloader.first().await?;
    // The virtual address waits for no runtime, and does not move for an edit.
    let (candidacy, stop) = (watch::Sender::new(virtual_address::remembered()), cancel.child_token());
    let keeper = tokio::spawn(virtual_address::keep(first.name.clone(), candidacy.subscribe(), stop.clone()));
    let outcome = run_parts(&options, reloader, first, &candidacy, &cancel).await;
    stop.cancel();
    outcome.and(keeper.await.context("a part of the agent crashed"))
}

async fn run_parts(
    options: &Options,
    mut reloader: Reloader,
    first: Configuration,
    candidacy: &watch::Sender<Option<Candidacy>>,
    cancel: &CancellationToken,
) -> Result<()> {
    let (mut next, mut earlier) = (Some(first), None);
    while let Some(configuration) = next {
        logging::follow(configuration.settings.logging);
        let runtime = connect(&configuration.settings)?.succeeding(earlier);
        let mut parts = Parts::default();
        let outcome = cancel.run_until_cancelled(async {
            let starting = wiring::start(
                options,
                configuration.clone(),
                reloader.status(),
                runtime.clone(),
                candidacy.clone(),
                &mut parts,
            );
            tokio::select! {
                edited = reloader.edited(&configuration) => return Ok(edited),
                started = starting => match started {
                    Ok(()) => reloader.confirm(&configuration),
                    Err(error) => return reloader.fall_back(&configuration, error),
                },
            }
            tokio::select! {
                edited = reloader.edited(&configuration) => Ok(edited),
                error = parts.first_failure() => Err(error),
            }
        });
        let outcome = outcome.await;
        parts.shutdown().await;
        if timeout(LAST_STARTS, runtime.finish_starts()).await.is_err() {
            warn!("stopping while a container is still being started");
        }
        (next, earlier) = (outcome.transpose()?, Some(runtime));
    }
    Ok(())
}

fn connect(settings: &Settings) -> Result<Runtime> {
    let runtime = Runtime::connect(&settings.runtime_endpoint)?
        .with_timeout(settings.runtime_request_timeout)
        .observed_by(metrics::count_runtime_operation);
    settings.image_service_endpoint.iter().try_fold(runtime, |runtime, endpoint| runtime.with_image_service(endpoint))
}

/// Gets the node a new client certificate, waiting at most `limit` for the cluster to sign it.
pub async fn rotate_certificate(
    flags_file: &Path,
    kubeconfig: PathBuf,
    bootstrap_kubeconfig: PathBuf,
    limit: Duration,
) -> Result<Certificate> {
    let flags = configuration::flags(flags_file)?;
    let (node, directory) =
        (configuration::node_name(&flags)?, flags.cert_dir.unwrap_or(paths::KUBELET_PKI_DIR.into()));
    Credentials { node, directory, kubeconfig, bootstrap_kubeconfig: Some(bootstrap_kubeconfig) }.rotate(limit).await
}
