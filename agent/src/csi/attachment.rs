//! Waits until the controller has attached a volume to this node.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Node;
use k8s_openapi::api::storage::v1::VolumeAttachment;
use tokio::time::timeout;

use super::Csi;
use super::volume::VolumeId;
use super::volume_use::Reservation;
use crate::api::explain;

/// Attaching a disk takes a while, which is not worth an event.
const QUIET_WAIT: Duration = Duration::from_secs(30);

/// What the driver's controller has to tell its node service, such as the device's path.
pub type PublishContext = BTreeMap<String, String>;

/// The volume is reported as in use first: an attachment that is seen after that will not be taken away.
pub async fn wait(csi: &Csi, id: &VolumeId, reservation: &Reservation) -> Result<PublishContext> {
    let mut reported = csi.volume_use.reported.subscribe();
    let is_reported = timeout(QUIET_WAIT, reported.wait_for(|&number| number >= reservation.number)).await.is_ok();
    ensure!(is_reported, "the volume is not yet among the node's volumesInUse");

    // A node may read its VolumeAttachments but not watch them. The controller notes each in the Node as well.
    let (name, unique_name) = (id.attachment_name(csi.node.name.as_str()), id.unique_name());
    let has_it = |node: &Node| {
        let attached = node.status.iter().flat_map(|status| status.volumes_attached.iter().flatten());
        attached.map(|volume| &volume.name).any(|name| *name == unique_name)
    };
    let mut nodes = csi.node.watch();
    drop(timeout(QUIET_WAIT, nodes.wait_for(|node| node.as_deref().is_some_and(has_it))).await);
    // The watch may still show an attachment that the controller has since begun to take away.
    let node = csi.node.fetch().await.map_err(explain).context("cannot read the Node")?;
    ensure!(has_it(&node), "the volume is not attached to the node yet: see the VolumeAttachment {name}");

    let get = async |client| kube::Api::<VolumeAttachment>::all(client).get(&name).await;
    let found = csi.api.request(get).await.map_err(explain);
    let found = found.with_context(|| format!("cannot read the VolumeAttachment {name}"))?;
    ensure!(found.metadata.deletion_timestamp.is_none(), "the VolumeAttachment {name} is being deleted");
    let status = found.status.filter(|status| status.attached);
    let status = status.with_context(|| format!("the VolumeAttachment {name} is not attached"))?;
    Ok(status.attachment_metadata.unwrap_or_default())
}
