//! What a container gets from its device plugins and its claims.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use nodectl_host::runtime::cri;

use super::Launch;
use crate::dra;
use crate::pod::assignment::{DeviceNode, DeviceShare, HostMount};

#[derive(Default)]
pub struct Devices {
    pub variables: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub mounts: Vec<cri::Mount>,
    pub nodes: Vec<cri::Device>,
    pub cdi_ids: BTreeSet<String>,
}

impl Launch<'_> {
    /// Also tells the plugins that want to know of each start. Where two give the same thing, the first wins.
    pub(super) async fn devices(&self) -> Result<Devices> {
        let (Self { containers, grant, container, .. }, mut all) = (self, Devices::default());
        for (resource, DeviceShare { ids, edits }) in grant.assignment.devices_of(&container.name) {
            let edits = edits.clone().with_context(|| format!("the devices of {resource} have not been allocated"))?;
            if edits.needs_pre_start {
                Box::pin(async { containers.device_plugins.plugin(resource).await?.pre_start(ids).await }).await?;
            }
            all.variables = edits.variables.into_iter().chain(all.variables).collect();
            all.annotations = edits.annotations.into_iter().chain(all.annotations).collect();
            all.cdi_ids.extend(edits.cdi_devices);
            for HostMount { host_path, container_path, is_read_only: readonly } in edits.mounts {
                if all.mounts.iter().all(|mount| mount.container_path != container_path) {
                    all.mounts.push(cri::Mount { host_path, container_path, readonly, ..Default::default() });
                }
            }
            for DeviceNode { host_path, container_path, permissions } in edits.device_nodes {
                if all.nodes.iter().all(|node| node.container_path != container_path) {
                    all.nodes.push(cri::Device { host_path, container_path, permissions });
                }
            }
        }
        let claimed = dra::devices_of(&grant.pod, container)?.into_iter().flat_map(|(_, devices)| devices);
        all.cdi_ids.extend(claimed.flat_map(|used| used.device.cdi_ids));
        Ok(all)
    }
}
