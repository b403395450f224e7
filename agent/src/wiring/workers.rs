//! Builds all that the workers of pods share.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::watch;

use super::node_agent::Plumbing;
use crate::allocation::Allocator;
use crate::cgroups::PodCgroups;
use crate::containers::{self, Containers};
use crate::csi::Csi;
use crate::dra::Dra;
use crate::images::{CredentialProviders, Images};
use crate::machine::{Topology, user_ids};
use crate::pod_cache::PodCache;
use crate::pods::{Checkpoint, Executor, PodHandles, StartOrder, StatusManager, WorkerDeps};
use crate::probes::Probes;
use crate::sandboxes::Sandboxes;
use crate::volumes::Volumes;

impl Plumbing {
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
            trust_bundles: Default::default(),
            disks: Default::default(),
        })
    }

    pub fn worker_deps(
        &self,
        topology: Topology,
        services: watch::Receiver<containers::Services>,
    ) -> Result<Arc<WorkerDeps>> {
        let Self { settings, machine, api, node, events, objects, runtime, pacing, abilities, .. } = self;
        let (pods, cache, features) = (PodHandles::default(), PodCache::default(), &machine.features);
        let user_ids = user_ids::for_pods(settings.ids_per_pod).map_err(|error| format!("{error:#}"));
        let allocator = Arc::new(Allocator::new(settings, features.clone(), topology, user_ids));
        allocator.set_machine_capacity(&machine.capacity.borrow());
        let (checkpoint, device_plugins) = Checkpoint::restore(allocator.clone(), &machine.identity.boot_id)?;
        let containers = Containers {
            settings: settings.clone(),
            machine: machine.clone(),
            runtime: runtime.clone(),
            objects: objects.clone(),
            abilities: abilities.clone(),
            device_plugins: Arc::new(device_plugins),
            services,
        };
        let probes = Arc::new(Probes::new(runtime.clone(), events.clone(), &machine.info.kubelet_version));
        let providers = CredentialProviders::new(api.clone(), events.clone(), &self.credential_providers, features)?;
        let executor = Executor {
            runtime: runtime.clone(),
            events: events.clone(),
            cgroups: PodCgroups::new(settings),
            sandboxes: Sandboxes {
                settings: settings.clone(),
                runtime: runtime.clone(),
                api: api.clone(),
                events: events.clone(),
                features: features.clone(),
                abilities: abilities.clone(),
            },
            allocator,
            checkpoint: Arc::new(checkpoint),
            dra: Arc::new(Dra::new(api.clone(), node.clone(), machine.clone())),
            images: Images::new(runtime.clone(), events.clone(), objects.clone(), providers, settings, features),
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
        Ok(Arc::new(WorkerDeps {
            settings: settings.clone(),
            node: node.clone(),
            events: events.clone(),
            machine: machine.clone(),

            runtime: runtime.clone(),
            probes,
            health: self.health.clone(),
            pods,
            executor: Arc::new(executor),
            status: Arc::new(status),
            volumes: self.volumes(self.csi()),
        }))
    }
}
