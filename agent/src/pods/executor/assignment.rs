//! Has the plugins allocate a pod's devices, and stores all that the pod has of its own.

use anyhow::Result;

use super::{ActionTask, Executor};
use crate::allocation::{Slot, allocation_failure};
use crate::devices::Plugin;
use crate::pod::{Failure, Grant, resources};

impl ActionTask {
    /// The manager passes on the grant that comes of it. A plugin that is away is waited for, as after a reboot.
    pub(super) async fn settle_assignment(&self) -> Result<(), Failure> {
        let (Executor { containers, checkpoint, .. }, Grant { pod, assignment, .. }) = (&*self.executor, &*self.grant);
        for (_, container) in pod.members() {
            for (resource, _) in assignment.devices_of(&container.name).filter(|(_, share)| share.edits.is_none()) {
                self.await_earlier_users(resource).await;
                let plugin = containers.device_plugins.plugin(resource).await;
                let plugin = plugin.map_err(|error| self.warn("WaitingForDevicePlugin", format!("{error:#}")))?;
                let slot = Slot { uid: &pod.uid, container: &container.name, resource };
                self.allocate(&plugin, slot).await.map_err(allocation_failure)?;
            }
        }
        let saved = checkpoint.clone().save().await;
        saved.map_err(|error| self.warn("FailedToStoreAllocation", format!("{error:#}")))
    }

    /// A pod that was deleted by force has given up its devices, and may still be using them.
    async fn await_earlier_users(&self, resource: &str) {
        for other in self.executor.start_order.pods.all() {
            let pod = other.pod();
            // One that went while the agent was away has no spec to tell which.
            if other.is_removed() && (pod.spec.containers.is_empty() || resources::named_by(&pod).contains(resource)) {
                other.until_stopped().await;
            }
        }
    }

    /// Does nothing for a pod that has been released meanwhile.
    async fn allocate(&self, plugin: &Plugin, slot: Slot<'_>) -> Result<()> {
        let Executor { allocator, containers, .. } = &*self.executor;
        let _turn = containers.device_plugins.turn(slot.resource).await;
        let Some(choice) = allocator.device_choice(slot) else { return Ok(()) };
        let Some(ids) = allocator.prefer_devices(slot, &plugin.preferred(choice).await?) else { return Ok(()) };
        allocator.settle_devices(slot, plugin.allocate(ids).await?);
        Ok(())
    }
}
