//! Builds each part from what it needs, and starts it. No part names this one.

pub mod node_agent;
mod workers;

use std::sync::Arc;

use anyhow::{Context, Result};
use futures::FutureExt;
use nodectl_cluster::paths;
use nodectl_cluster::virtual_address::Candidacy;
use nodectl_host::control_plane::ControlPlane;
use nodectl_host::durable;
use nodectl_host::files::Files;
use nodectl_host::kubelet_files;
use nodectl_host::runtime::Runtime;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tracing::info;

use self::node_agent::Plumbing;
use crate::api::{Api, Events, Objects, OwnNode};
use crate::approval;
use crate::backoff::Backoff;
use crate::configuration::{self, Configuration, Options};
use crate::credentials::Credentials;
use crate::machine::Machine;
use crate::pacing::Pacing;
use crate::rate_limit::RateLimit;
use crate::renewal::Renewal;
use crate::root_dir;
use crate::{
    cluster_settings, csi, endpoint, failover, health, network, network_policy, node, sandboxes, server, snapshots,
    virtual_address,
};

/// The tasks of a running agent.
#[derive(Default)]
pub struct Parts(JoinSet<Result<()>>);

impl Parts {
    pub async fn first_failure(&mut self) -> anyhow::Error {
        while let Some(ended) = self.0.join_next().await {
            if let Err(error) = ended.context("a part of the agent crashed").flatten() {
                return error;
            }
        }
        std::future::pending().await
    }

    pub async fn shutdown(&mut self) {
        self.0.shutdown().await;
    }

    /// For a part that retries by itself and has no error to return.
    fn spawn(&mut self, part: impl Future<Output = ()> + Send + 'static) {
        self.0.spawn(part.map(Ok));
    }

    /// Its error stops the agent.
    fn spawn_fallible(&mut self, part: impl Future<Output = Result<()>> + Send + 'static) {
        self.0.spawn(part);
    }
}

pub async fn start(
    options: &Options,
    Configuration { name, mut settings, flags, .. }: Configuration,
    configuration: watch::Receiver<configuration::Status>,
    runtime: Runtime,
    candidacy: watch::Sender<Option<Candidacy>>,
    parts: &mut Parts,
) -> Result<()> {
    let introduce = || async { tokio::try_join!(runtime.version(), runtime.settings(), runtime.status()) };
    let (version, told, (_, abilities)) = Backoff::new("waiting for the container runtime").until(introduce).await;
    settings.cgroup_driver = told.cgroup_driver.unwrap_or(settings.cgroup_driver);
    let is_beside_kubelet = options.beside_kubelet;

    let (client, clients) = watch::channel(None);
    let (api, pacing) = (Api::new(clients).limited_to(settings.rates.requests), Arc::new(Pacing::for_this_machine()));
    let credentials = Credentials {
        node: name.clone(),
        directory: settings.cert_dir.clone(),
        kubeconfig: options.kubeconfig.clone(),
        bootstrap_kubeconfig: (!is_beside_kubelet).then(|| options.bootstrap_kubeconfig.clone()),
    };
    parts.spawn(credentials.maintain(settings.rotate_certificates, client));
    let (events, event_sink) = Events::new(api.clone(), &name, pacing.clone(), RateLimit::new(settings.rates.events));
    parts.spawn(event_sink);
    let (known_keys, keys) = watch::channel(None);
    parts.spawn(cluster_settings::follow(api.clone(), known_keys));

    let (network_state, network) = watch::channel(network::State::default());
    let (known_enforcement, enforcement) = watch::channel(network::Enforcement::default());
    let own_node = OwnNode::new(name.clone(), api.clone(), node::ownership::at_start(&name));
    let pod_network = network::Network {
        node_name: name.to_string(),
        cni_config_dir: told.cni_config_dir.unwrap_or_else(|| paths::CNI_CONFIG_DIR.into()),
        cni_bin_dirs: told.cni_bin_dirs.unwrap_or_else(|| vec![paths::CNI_BIN_DIR.into()]),
        api: api.clone(),
        keys: keys.clone(),
        own_node: own_node.watch(),
        state: network_state,
        enforcement: known_enforcement,
    };
    parts.spawn(pod_network.run());
    parts.spawn(network_policy::enforce(api.clone(), enforcement));

    let control_plane = ControlPlane { runtime: runtime.clone(), node: name.clone() };
    parts.spawn(Renewal { control_plane, events: events.clone(), is_beside_kubelet }.run());
    parts.spawn(approval::run(events.clone(), keys.clone()));
    parts.spawn(snapshots::Scheduler { events: events.clone(), keys: keys.clone() }.run());
    parts.spawn(virtual_address::follow(keys.clone(), candidacy));
    let (known_servers, known) = watch::channel(failover::servers::remembered());
    parts.spawn(failover::servers::learn(api.clone(), keys.clone(), known_servers));
    parts.spawn(failover::Failover { kubeconfig: options.kubeconfig.clone(), known, events: events.clone() }.run());
    parts.spawn(
        endpoint::Follower { node: name.clone(), api: api.clone(), events: events.clone(), keys, is_beside_kubelet }
            .run(),
    );
    if is_beside_kubelet {
        parts.spawn(own_node.follow());
        parts.spawn(node::label::remove(api, name));
        parts.spawn(sandboxes::free_addresses_beside_kubelet(runtime.clone()));
        parts.spawn(sandboxes::stop_stranded(runtime, network));
        return Ok(());
    }

    configuration::check_host(&settings)?;
    configuration::directory::enter(&flags)?;
    let credential_providers = kubelet_files::credential_providers(&Files::default(), &flags)?;
    node::prepare_process(&settings);
    durable::make_directory(root_dir::pods(), 0o750)?;
    let machine = Machine::examine(&settings, &flags).await?;
    configuration::check_enforceable(&settings, &machine)?;
    let topology = configuration::topology_for(&settings, &machine.capacity.borrow())?;
    csi::share_mounts();
    info!("starting as node {name}, with the {:?} cgroup driver", settings.cgroup_driver);
    // The ports are taken before any pod is touched, so that a second agent or a kubelet stops this one here.
    let listeners = server::Listeners::bind(&settings, &name).await?;

    node::host::prepare(&settings).await?;

    let (known_health, health) = watch::channel(Default::default());
    let (known_abilities, abilities) = watch::channel(abilities);
    parts.spawn(health::monitor(
        runtime.clone(),
        settings.status_update_frequency,
        network,
        known_health,
        known_abilities,
    ));
    parts.spawn(configuration::announce_errors(configuration.clone(), events.clone()));
    #[cfg(target_env = "gnu")]
    parts.spawn(crate::heap::trim());

    let plumbing = Plumbing {
        node: own_node,
        objects: Objects::new(api.clone()).polling(settings.object_poll_interval),
        credential_providers,
        settings: Arc::new(settings),
        machine: Arc::new(machine),
        runtime_name: version.runtime_name,
        configuration,
        api,
        events,
        runtime,
        pacing,
        health,
        abilities,
    };
    plumbing.start_node_agent(topology, listeners, parts)
}
