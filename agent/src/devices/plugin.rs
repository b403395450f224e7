//! The calls to one device plugin.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;
use tonic::transport::Channel;
use tracing::info;

use super::wire::device_plugin_client::DevicePluginClient;
use super::{Choice, Device, DevicePlugins, wire};
use crate::backoff::Backoff;
use crate::plugins::{call_within, dial};
use crate::pod::assignment::{ContainerEdits, DeviceNode, HostMount};

/// Some plugins register a moment before they listen.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The kubelet's for `PreStartContainer`. It has none for the others, and admits no pod while they hang.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Plugin {
    pub resource: String,
    client: Arc<DevicePluginClient<Channel>>,
    options: wire::Options,
}

/// Takes the plugin's devices back, however its watch ends.
struct Presence<'a>(&'a DevicePlugins, &'a Plugin);

impl Drop for Presence<'_> {
    fn drop(&mut self) {
        self.0.note_loss(self.1);
    }
}

impl Plugin {
    pub(super) async fn connect(resource: String, socket: &Path) -> Result<Self> {
        let channel = timeout(CONNECT_TIMEOUT, Backoff::new(&resource).until(|| dial(socket))).await;
        let channel = channel.ok().with_context(|| format!("nothing listens on {}", socket.display()))?;
        let mut client = DevicePluginClient::new(channel);
        let options = call_within(CALL_TIMEOUT, wire::Nothing {}, |it| client.get_device_plugin_options(it)).await;
        Ok(Self { resource, options: options.context("GetDevicePluginOptions")?, client: Arc::new(client) })
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.client, &other.client)
    }

    /// Passes on each list of devices, until the plugin hangs up.
    pub(super) async fn watch(&self, all: &DevicePlugins) -> Result<()> {
        info!("registered the device plugin of {}", self.resource);
        let _presence = Presence(all, self);
        let mut lists = self.client().list_and_watch(wire::Nothing {}).await?.into_inner();
        while let Some(wire::DeviceList { devices }) = lists.message().await? {
            let device = |wire::Device { id, health, topology }| {
                let nodes = topology.into_iter().flat_map(|topology| topology.nodes);
                let numa_nodes = nodes.filter_map(|node| u16::try_from(node.id).ok()).collect();
                (id, Device { is_healthy: health == "Healthy", numa_nodes })
            };
            all.note(self, devices.into_iter().map(device).collect());
        }
        Ok(())
    }

    /// Empty where the plugin has no preference, or there is no choice.
    pub async fn preferred(&self, Choice { available, must_include, size }: Choice) -> Result<BTreeSet<String>> {
        if !self.options.get_preferred_allocation_available || must_include.len() == size {
            return Ok(BTreeSet::new());
        }
        let [available, must_include] = [available, must_include].map(Vec::from_iter);
        let request =
            wire::Choices { containers: vec![wire::Choice { available, must_include, size: size.try_into()? }] };
        let mut client = self.client();
        let answer = call_within(CALL_TIMEOUT, request, |it| client.get_preferred_allocation(it)).await;
        let answer = answer.context("device plugin GetPreferredAllocation rpc failed with err")?;
        Ok(answer.containers.into_iter().take(1).flat_map(|devices| devices.ids).collect())
    }

    pub async fn allocate(&self, ids: BTreeSet<String>) -> Result<ContainerEdits> {
        let request = wire::DevicesByContainer { containers: vec![wire::DeviceIds { ids: Vec::from_iter(ids) }] };
        let mut client = self.client();
        let answer = call_within(CALL_TIMEOUT, request, |it| client.allocate(it)).await?.containers.into_iter().next();
        let edits = answer.context("no containers return in allocation response")?.into();
        Ok(ContainerEdits { needs_pre_start: self.options.pre_start_required, ..edits })
    }

    pub async fn pre_start(&self, ids: &BTreeSet<String>) -> Result<()> {
        if self.options.pre_start_required {
            let (request, mut client) = (wire::DeviceIds { ids: ids.iter().cloned().collect() }, self.client());
            let answer = call_within(CALL_TIMEOUT, request, |it| client.pre_start_container(it)).await;
            answer.context("device plugin PreStartContainer rpc failed with err")?;
        }
        Ok(())
    }

    fn client(&self) -> DevicePluginClient<Channel> {
        (*self.client).clone()
    }
}

impl From<wire::ContainerEdits> for ContainerEdits {
    fn from(wire::ContainerEdits { envs, mounts, devices, annotations, cdi_devices }: wire::ContainerEdits) -> Self {
        let mount = |wire::Mount { container_path, host_path, read_only }| HostMount {
            host_path,
            container_path,
            is_read_only: read_only,
        };
        let node = |wire::DeviceSpec { container_path, host_path, permissions }| DeviceNode {
            host_path,
            container_path,
            permissions,
        };
        Self {
            variables: envs,
            annotations,
            mounts: mounts.into_iter().map(mount).collect(),
            device_nodes: devices.into_iter().map(node).collect(),
            cdi_devices: cdi_devices.into_iter().map(|device| device.name).collect(),
            needs_pre_start: false,
        }
    }
}
