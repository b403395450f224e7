//! The node agent: a kubelet as far as the cluster and the tools of a node can tell.
//!
//! Each part is a loop that wakes, reads what it needs again, and converges. Parts tell each other things through
//! `watch` channels, and none waits for another to start: static pods run with no API server and no credentials.

mod allocation;
mod api;
mod backoff;
mod cgroups;
mod cluster_settings;
mod configuration;
mod containers;
mod credentials;
mod csi;
mod discard;
mod endpoint;
mod file_watch;
mod fs_group;
mod health;
#[cfg(target_env = "gnu")]
pub mod heap;
mod images;
mod logs;
mod machine;
mod network;
mod node;
mod pacing;
mod plugins;
mod pod;
mod pod_cache;
mod pods;
mod pressure;
mod probes;
mod renewal;
mod sandboxes;
mod server;
mod snapshots;
mod stats;
mod tokens;
mod volumes;
mod waiting;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;
use nodectl_cluster::pki::Certificate;
use nodectl_host::control_plane::ControlPlane;
use nodectl_host::durable;
use nodectl_host::runtime::Runtime;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use crate::allocation::Allocator;
pub use crate::allocation::unsupported_fields;
use crate::api::{Api, Objects, OwnNode};
use crate::backoff::Backoff;
use crate::cgroups::PodCgroups;
pub use crate::configuration::Options;
use crate::configuration::{Configuration, Keeper};
use crate::containers::Containers;
use crate::credentials::Credentials;
use crate::csi::Csi;
use crate::images::Images;
use crate::machine::Machine;
use crate::pacing::Pacing;
use crate::pod_cache::PodCache;
use crate::pods::PodHandles;
use crate::probes::Probes;
use crate::renewal::Renewal;
use crate::sandboxes::Sandboxes;
use crate::volumes::Volumes;

/// Well within the time that a service gets to stop.
const LAST_STARTS: Duration = Duration::from_secs(10);

/// What the parts of a running agent share.
struct Agent {
    name: NodeName,
    settings: Arc<Settings>,
    configuration: watch::Receiver<configuration::Status>,
    machine: Arc<machine::Machine>,
    runtime: Runtime,
    /// What a container's id is prefixed with in a pod's status.
    runtime_name: String,
    api: Api,
    events: api::Events,
    objects: api::Objects,
    images: Images,
    containers: Containers,
    sandboxes: Sandboxes,
    probes: Probes,
    cgroups: PodCgroups,
    cache: PodCache,
    allocator: Arc<Allocator>,
    stats: Arc<stats::Sources>,
    pods: PodHandles,
    pacing: Arc<Pacing>,
    csi: Arc<Csi>,
    volumes: Arc<Volumes>,
    pressure: pressure::State,
    node: OwnNode,
    health: watch::Sender<health::Health>,
}

/// Runs the agent until it is cancelled or cannot go on. Pods keep running either way.
///
/// An edited configuration stops all parts and starts them anew, which is no different from a restart.
pub async fn run(options: Options, cancel: CancellationToken) -> Result<()> {
    let mut keeper = Keeper::new(&options, paths::LAST_KNOWN_GOOD.into());
    let (mut next, mut earlier) = (Some(keeper.first().await?), None);
    while let Some(configuration) = next {
        let Settings { runtime_endpoint, runtime_request_timeout, .. } = &configuration.settings;
        let runtime = Runtime::connect(runtime_endpoint)?.with_timeout(*runtime_request_timeout).succeeding(earlier);
        let mut parts = JoinSet::new();
        let outcome = cancel.run_until_cancelled(async {
            let starting = start(&options, configuration.clone(), keeper.status(), runtime.clone(), &mut parts);
            tokio::select! {
                edited = keeper.edited(&configuration) => return Ok(edited),
                started = starting => match started {
                    Ok(()) => keeper.confirm(&configuration),
                    Err(error) => return keeper.fall_back(&configuration, error),
                },
            }
            tokio::select! {
                edited = keeper.edited(&configuration) => Ok(edited),
                error = first_failure(&mut parts) => Err(error),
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

/// Gets the node a new client certificate, waiting at most `limit` for the cluster to sign it.
pub async fn rotate_certificate(
    flags_file: &Path,
    kubeconfig: PathBuf,
    bootstrap_kubeconfig: PathBuf,
    limit: Duration,
) -> Result<Certificate> {
    let node = configuration::node_name(flags_file)?;
    Credentials { node, kubeconfig, bootstrap_kubeconfig: Some(bootstrap_kubeconfig) }.rotate(limit).await
}

async fn start(
    options: &Options,
    Configuration { name, mut settings, flags, document, .. }: Configuration,
    configuration: watch::Receiver<configuration::Status>,
    runtime: Runtime,
    parts: &mut JoinSet<Result<()>>,
) -> Result<()> {
    let introduce = || async { tokio::try_join!(runtime.version(), runtime.settings()) };
    let (version, told) = Backoff::new("waiting for the container runtime").until(introduce).await;
    settings.cgroup_driver = told.cgroup_driver.unwrap_or(settings.cgroup_driver);

    let (client, clients) = watch::channel(None);
    let api = Api::new(clients);
    let (network_state, network_states) = watch::channel(network::State::default());
    let network_settings = network::Settings {
        node_name: name.to_string(),
        cni_config_dir: told.cni_config_dir.unwrap_or_else(|| paths::CNI_CONFIG_DIR.into()),
        cni_bin_dirs: told.cni_bin_dirs.unwrap_or_else(|| vec![paths::CNI_BIN_DIR.into()]),
    };
    let (keys_sender, keys) = watch::channel(None);
    parts.spawn(endless(cluster_settings::follow(api.clone(), keys_sender)));
    parts.spawn(endless(network::run(network_settings, api.clone(), keys.clone(), network_state)));

    let credentials = Credentials {
        node: name.clone(),
        kubeconfig: options.kubeconfig.clone(),
        bootstrap_kubeconfig: (!options.beside_kubelet).then(|| options.bootstrap_kubeconfig.clone()),
    };
    parts.spawn(endless(credentials.maintain(settings.rotate_certificates, client)));
    let pacing = Arc::new(Pacing::for_this_machine());
    let (events, event_sink) = api::Events::new(api.clone(), &name, pacing.clone());
    parts.spawn(endless(event_sink));
    let control_plane = ControlPlane { runtime: runtime.clone(), node: name.clone() };
    let renewal = Renewal { control_plane, events: events.clone(), is_beside_kubelet: options.beside_kubelet };
    parts.spawn(endless(renewal.run()));
    let scheduler = snapshots::Scheduler { events: events.clone(), keys: keys.clone() };
    parts.spawn(endless(scheduler.run()));
    let (node, is_beside_kubelet) = (name.clone(), options.beside_kubelet);
    let follower = endpoint::Follower { node, api: api.clone(), events: events.clone(), keys, is_beside_kubelet };
    parts.spawn(endless(follower.run()));
    if options.beside_kubelet {
        parts.spawn(endless(sandboxes::stop_stranded(runtime, network_states)));
        return Ok(());
    }

    node::prepare_process(&settings);
    durable::make_directory(pod::PODS_DIR, 0o750)?;
    csi::share_mounts();
    let machine = Arc::new(Machine::examine(&settings, &flags).await?);
    let (settings, objects) = (Arc::new(settings), Objects::new(api.clone()));
    let node = OwnNode::new(name.clone(), api.clone(), node::ownership::at_start(&name));
    let csi = Arc::new(Csi::new(api.clone(), node.clone(), events.clone(), objects.clone()));
    let volumes = Arc::new(Volumes {
        settings: settings.clone(),
        machine: machine.clone(),
        api: api.clone(),
        node: node.clone(),
        events: events.clone(),
        objects: objects.clone(),
        csi: csi.clone(),
    });
    let (known_services, services) = watch::channel(Default::default());
    let cache = PodCache::default();
    let allocator = Arc::new(Allocator::new(&machine.capacity.borrow(), settings.allowed_unsafe_sysctls.clone()));
    let agent = Arc::new(Agent {
        images: Images::new(runtime.clone(), events.clone(), objects.clone(), &settings),
        containers: Containers {
            settings: settings.clone(),
            machine: machine.clone(),
            runtime: runtime.clone(),
            objects: objects.clone(),
            services,
            volumes: volumes.clone(),
        },
        sandboxes: Sandboxes { settings: settings.clone(), runtime: runtime.clone(), api: api.clone() },
        probes: Probes::new(runtime.clone(), events.clone(), &machine.info.kubelet_version),
        cgroups: PodCgroups(settings.cgroup_driver),
        stats: Arc::new(stats::Sources {
            node: name.clone(),
            settings: settings.clone(),
            runtime: runtime.clone(),
            pods: cache.clone(),
            csi: csi.clone(),
        }),
        allocator,
        cache,
        machine,
        objects,
        volumes,
        pods: PodHandles::default(),
        csi,
        pressure: pressure::State::default(),
        node,
        health: watch::Sender::default(),

        runtime_name: version.runtime_name,
        name,
        settings,
        configuration,
        runtime,
        api,
        events,
        pacing,
    });
    configuration::check_enforceable(&agent.settings, &agent.machine)?;
    info!("starting as node {}, with the {:?} cgroup driver", agent.name, agent.settings.cgroup_driver);

    // The ports are taken before any pod is touched, so that a second agent or a kubelet stops this one here.
    let listeners = server::Listeners::bind(&agent.settings, &agent.name).await?;
    parts.spawn(server::run(agent.clone(), listeners, document));
    parts.spawn(pods::run(agent.clone()));
    parts.spawn(endless(pods::qos_cgroups::maintain(
        agent.settings.clone(),
        agent.machine.clone(),
        agent.allocator.clone(),
    )));
    parts.spawn(endless(pods::enforce_storage_limits(agent.clone())));
    parts.spawn(endless(sandboxes::clear_strays(agent.runtime.clone())));
    parts.spawn(endless(agent.csi.clone().run()));
    parts.spawn(plugins::run(Arc::new([agent.csi.clone() as Arc<dyn plugins::Handler>])));
    parts.spawn(pressure::run(agent.clone()));
    parts.spawn(endless(health::monitor(
        agent.runtime.clone(),
        agent.settings.status_update_frequency,
        network_states,
        agent.health.clone(),
    )));
    parts.spawn(endless(node::run(agent.clone())));
    parts.spawn(endless(configuration::announce_errors(agent.configuration.clone(), agent.events.clone())));
    parts.spawn(endless(containers::follow_services(agent.api.clone(), known_services)));
    #[cfg(target_env = "gnu")]
    parts.spawn(endless(heap::trim()));
    Ok(())
}

async fn first_failure(parts: &mut JoinSet<Result<()>>) -> anyhow::Error {
    while let Some(ended) = parts.join_next().await {
        if let Err(error) = ended.context("a part of the agent crashed").flatten() {
            return error;
        }
    }
    std::future::pending().await
}

/// A part that retries by itself and has no error to return.
async fn endless(part: impl Future<Output = ()>) -> Result<()> {
    part.await;
    Ok(())
}
