//! Device plugins: which devices each has, and what a container needs in order to use some.
//!
//! Who has which device is the business of `allocation`.

mod kubelet_checkpoint;
mod plugin;
mod registration;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result};
use nodectl_cluster::kubelet::IdSet;
use tokio::sync::{OwnedMutexGuard, watch};
use tokio::time::{Instant, timeout};

pub use self::kubelet_checkpoint::{KUBELET_CHECKPOINT, left_by_kubelet};
pub use self::plugin::Plugin;
use crate::turns::Turns;
use crate::waiting::{changed, found, sleep_or_park};

mod wire {
    tonic::include_proto!("v1beta1");
}

/// So long the devices of a plugin that has gone count as unhealthy. Then they count no more.
const GRACE_PERIOD: Duration = Duration::from_secs(300);
/// A plugin that restarts is back sooner than this.
const RETURN_TIMEOUT: Duration = Duration::from_secs(10);

/// By the name of the resource.
pub type Inventory = BTreeMap<String, DevicesById>;
pub type DevicesById = BTreeMap<String, Device>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Device {
    pub is_healthy: bool,
    pub numa_nodes: IdSet,
}

/// The devices among which a plugin may choose for one container.
#[derive(Debug, PartialEq)]
pub struct Choice {
    pub available: BTreeSet<String>,
    pub must_include: BTreeSet<String>,
    pub size: usize,
}

#[derive(Default)]
pub struct DevicePlugins {
    resources: watch::Sender<BTreeMap<String, Resource>>,
    turns: Turns<String>,
}

pub struct Resource {
    /// Each with its latest list. The newest counts: there are two while a plugin is being replaced.
    plugins: Vec<(Plugin, DevicesById)>,
    /// What the last of them left, and when.
    orphans: (Vec<String>, Instant),
}

impl Device {
    pub fn is_on(&self, numa_nodes: &IdSet) -> bool {
        !self.numa_nodes.is_disjoint(numa_nodes)
    }
}

impl Resource {
    fn without_plugin(ids: Vec<String>) -> Self {
        Self { plugins: Vec::new(), orphans: (ids, Instant::now()) }
    }

    fn devices(&self) -> DevicesById {
        let unhealthy = || self.orphans.0.iter().map(|id| (id.clone(), Device::default())).collect();
        self.plugins.last().map_or_else(unhealthy, |(_, devices)| devices.clone())
    }
}

impl DevicePlugins {
    /// The devices that an earlier run of the agent knew, by resource, are unhealthy until their plugin is back.
    pub fn recalling(known: BTreeMap<String, Vec<String>>) -> Self {
        let resources = known.into_iter().map(|(name, ids)| (name, Resource::without_plugin(ids)));
        Self { resources: watch::Sender::new(resources.collect()), ..Self::default() }
    }

    pub async fn run(&self) -> Result<()> {
        tokio::select! {
            error = registration::serve(self) => Err(error),
            () = self.expire() => Ok(()),
        }
    }

    pub fn inventory(&self) -> Inventory {
        self.resources.borrow().iter().map(|(name, resource)| (name.clone(), resource.devices())).collect()
    }

    pub fn changes(&self) -> watch::Receiver<BTreeMap<String, Resource>> {
        self.resources.subscribe()
    }

    /// Gives up the names of the resources that have neither a plugin nor a device, once the Node shows that.
    pub fn forget(&self, is_shown_empty: impl Fn(&str) -> bool) {
        self.resources.send_if_modified(|resources| {
            let is_over = |name: &String, it: &mut Resource| {
                it.plugins.is_empty() && it.orphans.0.is_empty() && is_shown_empty(name)
            };
            resources.extract_if(.., is_over).count() > 0
        });
    }

    /// One container at a time chooses among the devices of a resource.
    pub async fn turn(&self, resource: &str) -> OwnedMutexGuard<()> {
        self.turns.take(resource.into()).await
    }

    pub async fn plugin(&self, resource: &str) -> Result<Plugin> {
        let newest = |all: &BTreeMap<String, Resource>| Some(all.get(resource)?.plugins.last()?.0.clone());
        let plugin = timeout(RETURN_TIMEOUT, found(&mut self.changes(), newest)).await;
        plugin.ok().with_context(|| format!("the device plugin of {resource} is not registered"))
    }

    fn note(&self, plugin: &Plugin, devices: DevicesById) {
        self.resources.send_modify(|resources| {
            let resource =
                resources.entry(plugin.resource.clone()).or_insert_with(|| Resource::without_plugin(Vec::new()));
            match resource.plugins.iter_mut().find(|(known, _)| known.is_same(plugin)) {
                Some((_, known)) => *known = devices,
                None => resource.plugins.push((plugin.clone(), devices)),
            }
        });
    }

    fn note_loss(&self, plugin: &Plugin) {
        self.resources.send_modify(|resources| {
            if let Some(resource) = resources.get_mut(&plugin.resource) {
                for (_, devices) in resource.plugins.extract_if(.., |(known, _)| known.is_same(plugin)) {
                    resource.orphans = (devices.into_keys().collect(), Instant::now());
                }
            }
        });
    }

    async fn expire(&self) {
        let left =
            |it: &Resource| (!it.orphans.0.is_empty()).then(|| GRACE_PERIOD.saturating_sub(it.orphans.1.elapsed()));
        let mut changes = self.changes();
        loop {
            let next = changes.borrow_and_update().values().filter_map(left).min();
            tokio::select! {
                () = changed(&mut changes) => {}
                () = sleep_or_park(next) => self.resources.send_modify(|resources| {
                    resources.values_mut().filter(|it| left(it) == Some(Duration::ZERO)).for_each(|it| it.orphans.0.clear());
                }),
            }
        }
    }
}
