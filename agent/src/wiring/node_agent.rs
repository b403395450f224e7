//! The parts that take the kubelet's place.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use nodectl_cluster::kubelet::credential_providers::Provider;
use nodectl_cluster::kubelet::{Feature, Settings};
use nodectl_host::runtime::{Abilities, Runtime};
use tokio::sync::watch;

use super::Parts;
use crate::api::{Api, Events, Objects, OwnNode};
use crate::cgroups::PodCgroups;
use crate::eviction::{EvictionManager, ImageGc, Signals};
use crate::health::Health;
use crate::machine::{Machine, Topology};
use crate::node::NodeManager;
use crate::pacing::Pacing;
use crate::pods::{Manager, NodeState, SyncLoop, WorkerDeps, qos_cgroups};
use crate::server::{self, Listeners, Server};
use crate::shutdown::Shutdown;
use crate::{configuration, containers, logs, plugins, sandboxes, stats};

/// The handles from which they take theirs.
pub struct Plumbing {
    pub settings: Arc<Settings>,
    pub configuration: watch::Receiver<configuration::Status>,
    pub machine: Arc<Machine>,
    pub api: Api,
    pub node: OwnNode,
    pub events: Events,
    pub objects: Objects,
    pub runtime: Runtime,
    pub runtime_name: String,
    /// Each with its program.
    pub credential_providers: Vec<(Provider, PathBuf)>,
    pub pacing: Arc<Pacing>,
    pub health: watch::Receiver<Health>,
    pub abilities: watch::Receiver<Abilities>,
}

impl Plumbing {
    pub fn start_node_agent(self, topology: Topology, listeners: Listeners, parts: &mut Parts) -> Result<()> {
        let (known_pressures, pressures) = watch::channel(None);
        let (is_under_way, is_shutting_down) = watch::channel(false);
        let (known_services, services) = watch::channel(Default::default());
        parts.spawn(containers::follow_services(self.api.clone(), known_services));
        let deps = self.worker_deps(topology, services)?;
        Self::start_plugins(&deps, parts);

        let (allocator, handles, cache) =
            (deps.executor.allocator.clone(), deps.pods.clone(), deps.status.cache.clone());
        let state = NodeState {
            pressures: pressures.clone(),
            runtime: self.abilities.clone(),
            is_shutting_down: is_shutting_down.clone(),
        };
        let manager = Manager::new(allocator.clone(), state, handles.clone(), cache.clone());
        let Self {
            settings, configuration, machine, api, node, events, runtime, runtime_name, health, abilities, ..
        } = self;
        let sync_loop = SyncLoop {
            settings: settings.clone(),
            api: api.clone(),
            node: node.clone(),
            runtime: runtime.clone(),
            deps: deps.clone(),
        };
        parts.spawn_fallible(sync_loop.run(manager));
        parts.spawn(deps.executor.checkpoint.clone().keep_current());
        if settings.cgroups.are_per_pod {
            parts.spawn(qos_cgroups::maintain(
                settings.clone(),
                machine.most_processes,
                allocator.clone(),
                events.clone(),
            ));
        }
        parts.spawn(sandboxes::clear_orphans(runtime.clone()));
        parts.spawn(logs::keep_rotating(runtime.clone(), settings.logs.clone()));
        if !settings.shutdown.is_empty() && machine.features.has(Feature::GracefulNodeShutdown) {
            let (stages, pods, events) = (settings.shutdown.clone(), handles.clone(), events.clone());
            parts.spawn_fallible(Shutdown { stages, pods, events, is_under_way }.run());
        }

        let stats = Arc::new(stats::Sources {
            node: node.name.clone(),
            features: machine.features.clone(),
            settings: settings.clone(),
            runtime: runtime.clone(),
            pods: cache.clone(),
            csi: deps.volumes.csi.clone(),
        });
        let verification = deps.executor.images.verification();
        let eviction = EvictionManager {
            signals: Signals::new(runtime.clone(), PodCgroups::new(&settings)),
            images: ImageGc::new(
                settings.clone(),
                runtime.clone(),
                runtime_name,
                events.clone(),
                handles.clone(),
                verification,
            ),
            settings: settings.clone(),
            events: events.clone(),
            pods: handles,
            cache: cache.clone(),
            stats: stats.clone(),
            pressures: known_pressures,
        };
        let node_manager = NodeManager {
            settings: settings.clone(),
            machine: machine.clone(),
            api: api.clone(),
            node: node.clone(),
            runtime: runtime.clone(),
            images: eviction.images.reported(),
            allocator: allocator.clone(),
            device_plugins: deps.executor.containers.device_plugins.clone(),
            events,
            health,
            abilities,
            is_shutting_down,
            pressures,
        };
        let server = Server { settings, configuration, machine, api, node, runtime, pods: cache, stats };
        parts.spawn(eviction.run());
        parts.spawn(node_manager.run());
        parts.spawn_fallible(server::run(Arc::new(server), listeners));
        parts.spawn_fallible(server::pod_resources::serve(allocator));
        Ok(())
    }

    fn start_plugins(WorkerDeps { volumes, executor, .. }: &WorkerDeps, parts: &mut Parts) {
        let (csi, devices, dra) =
            (volumes.csi.clone(), executor.containers.device_plugins.clone(), executor.dra.clone());
        parts.spawn_fallible(plugins::run(Arc::new([
            csi.clone() as Arc<dyn plugins::Handler>,
            devices.clone(),
            dra.clone(),
        ])));
        parts.spawn(csi.run());
        parts.spawn_fallible(async move { devices.run().await });
        parts.spawn(async move { dra.run().await });
    }
}
