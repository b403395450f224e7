//! The parts that take the kubelet's place.

use std::sync::Arc;

use nodectl_cluster::kubelet::Settings;
use nodectl_host::runtime::Runtime;
use serde_json::Value;
use tokio::sync::watch;

use super::Parts;
use crate::allocation::Allocator;
use crate::api::{Api, Events, Objects, OwnNode};
use crate::cgroups::PodCgroups;
use crate::containers::{self, Containers};
use crate::csi::Csi;
use crate::eviction::{EvictionManager, ImageGc, Signals};
use crate::health::Health;
use crate::images::Images;
use crate::machine::Machine;
use crate::node::NodeManager;
use crate::pacing::Pacing;
use crate::pod_cache::PodCache;
use crate::pods::{Executor, Manager, PodHandles, StartOrder, StatusManager, SyncLoop, WorkerDeps, qos_cgroups};
use crate::probes::Probes;
use crate::sandboxes::{self, Sandboxes};
use crate::server::{self, Listeners, Server};
use crate::volumes::Volumes;
use crate::{configuration, logs, plugins, stats};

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
    pub pacing: Arc<Pacing>,
    pub health: watch::Receiver<Health>,
}

impl Plumbing {
    pub fn start_node_agent(self, listeners: Listeners, document: Value, parts: &mut Parts) {
        let (handles, cache) = (PodHandles::default(), PodCache::default());
        let (known_pressures, pressures) = watch::channel(None);
        let (known_services, services) = watch::channel(Default::default());
        parts.spawn(containers::follow_services(self.api.clone(), known_services));

        let csi = self.csi();
        parts.spawn(csi.clone().run());
        parts.spawn_fallible(plugins::run(Arc::new([csi.clone() as Arc<dyn plugins::Handler>])));

        let sysctls = self.settings.allowed_unsafe_sysctls.clone();
        let allocator = Arc::new(Allocator::new(&self.machine.capacity.borrow(), sysctls));
        parts.spawn(qos_cgroups::maintain(self.settings.clone(), self.machine.most_processes, allocator.clone()));

        let manager = Manager::new(allocator.clone(), pressures.clone(), handles.clone(), cache.clone());
        let deps = self.worker_deps(&handles, &cache, csi.clone(), services);
        parts.spawn_fallible(
            SyncLoop {
                settings: self.settings.clone(),
                api: self.api.clone(),
                node: self.node.clone(),
                runtime: self.runtime.clone(),
                deps,
            }
            .run(manager),
        );
        parts.spawn(sandboxes::clear_orphans(self.runtime.clone()));
        parts.spawn(logs::keep_rotating(self.runtime.clone(), self.settings.logs.clone()));

        let Self { settings, configuration, machine, api, node, events, runtime, runtime_name, health, .. } = self;
        let stats = Arc::new(stats::Sources {
            node: node.name.clone(),
            settings: settings.clone(),
            runtime: runtime.clone(),
            pods: cache.clone(),
            csi,
        });
        let eviction = EvictionManager {
            signals: Signals::new(runtime.clone(), PodCgroups(settings.cgroup_driver)),
            images: ImageGc::new(settings.clone(), runtime.clone(), runtime_name, events.clone(), handles.clone()),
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
            events,
            allocator,
            health,
            pressures,
        };
        let server = Server { settings, configuration, machine, api, node, runtime, pods: cache, stats };
        parts.spawn(eviction.run());
        parts.spawn(node_manager.run());
        parts.spawn_fallible(server::run(Arc::new(server), listeners, document));
    }

    pub fn csi(&self) -> Arc<Csi> {
        Arc::new(Csi::new(self.api.clone(), self.node.clone(), self.events.clone(), self.objects.clone()))
    }

    pub fn volumes(&self, csi: Arc<Csi>) -> Arc<Volumes> {
        Arc::new(Volumes {
            settings: self.settings.clone(),
            machine: self.machine.clone(),
            api: self.api.clone(),
            node: self.node.clone(),
            events: self.events.clone(),
            objects: self.objects.clone(),
            csi,
        })
    }

    pub fn worker_deps(
        &self,
        pods: &PodHandles,
        cache: &PodCache,
        csi: Arc<Csi>,
        services: watch::Receiver<containers::Services>,
    ) -> Arc<WorkerDeps> {
        let Self { settings, machine, api, node, events, objects, runtime, pacing, .. } = self;
        let volumes = self.volumes(csi);
        let containers = Containers {
            settings: settings.clone(),
            machine: machine.clone(),
            runtime: runtime.clone(),
            objects: objects.clone(),

            services,
        };
        let probes = Arc::new(Probes::new(runtime.clone(), events.clone(), &machine.info.kubelet_version));
        let executor = Executor {
            runtime: runtime.clone(),
            events: events.clone(),
            cgroups: PodCgroups(settings.cgroup_driver),
            sandboxes: Sandboxes { settings: settings.clone(), runtime: runtime.clone(), api: api.clone() },
            images: Images::new(runtime.clone(), events.clone(), objects.clone(), settings),
            probes: probes.clone(),
            pacing: pacing.clone(),
            start_order: StartOrder { node: node.name.clone(), pods: pods.clone(), cache: cache.clone() },
            containers,
        };
        let status = StatusManager {
            api: api.clone(),
            node: node.clone(),
            events: events.clone(),
            pacing: pacing.clone(),
            cache: cache.clone(),
            node_addresses: machine.addresses.clone(),
            runtime_name: self.runtime_name.clone(),
        };
        Arc::new(WorkerDeps {
            settings: settings.clone(),
            node: node.clone(),
            events: events.clone(),
            node_addresses: machine.addresses.clone(),
            runtime: runtime.clone(),
            probes,
            health: self.health.clone(),
            pods: pods.clone(),
            executor: Arc::new(executor),
            status: Arc::new(status),
            volumes,
        })
    }
}
