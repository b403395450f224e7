//! Grows a volume on the node once the controller has grown its disk, and says so in its claim.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::apimachinery::pkg::api::resource;
use kube::ResourceExt;
use kube::api::{Patch, PatchParams};
use nodectl_cluster::quantity::Quantity;
use serde_json::{Value, json};
use tonic::Code;

use super::driver::Driver;
use super::publisher::Gate;
use super::requests::Requests;
use super::wire::Ability;
use crate::api::explain;
use crate::plugins::call;

const STORAGE: &str = "storage";
const IN_PROGRESS: &str = "NodeResizeInProgress";
const NOT_REQUIRED: &str = "volume.kubernetes.io/node-expansion-not-required";
const RESIZE_CONDITIONS: [&str; 4] =
    ["Resizing", "FileSystemResizePending", "ControllerResizeError", "NodeResizeError"];

#[derive(Default)]
pub struct Expansion {
    /// The driver that was last asked, and whether it can.
    asked: Option<(Arc<Driver>, bool)>,
    /// The claim's capacity when the volume on this node was last known to match it.
    size: Option<Quantity>,
    /// The size that the driver has refused with a code after which CSI forbids another try.
    refused: Option<Quantity>,
}

impl Expansion {
    /// A failure leaves the volume usable.
    pub async fn follow(&mut self, requests: &Requests<'_>, driver: &Arc<Driver>, gate: &Gate) {
        if let Some(claim) = &requests.volume.claim
            && !requests.volume.is_read_only
            && self.can(driver).await.unwrap_or(false)
            && let Err(error) = self.converge(requests, claim, driver, gate).await
        {
            let message =
                format!("MountVolume.NodeExpandVolume failed for volume {:?} : {error:#}", requests.volume.name);
            requests.csi.events.warning(requests.pod.reference(), "VolumeResizeFailed", message);
        }
    }

    async fn can(&mut self, driver: &Arc<Driver>) -> Result<bool> {
        if let Some((_, can)) = self.asked.as_ref().filter(|(asked, _)| Arc::ptr_eq(asked, driver)) {
            return Ok(*can);
        }
        let can = driver.connect().await?.can(Ability::ExpandVolume);
        (self.asked, self.refused) = (Some((driver.clone(), can)), None);
        Ok(can)
    }

    async fn converge(&mut self, requests: &Requests<'_>, name: &str, driver: &Driver, gate: &Gate) -> Result<()> {
        let Requests { csi, pod, volume } = *requests;
        let get = async |client| kube::Api::namespaced(client, &pod.namespace).get(name).await;
        // An API server that is away says nothing about the volume.
        let Ok(mut claim): kube::Result<PersistentVolumeClaim> = csi.api.request(get).await else { return Ok(()) };
        let Some(capacity) = storage(claim.status.as_ref().and_then(|it| it.capacity.as_ref())) else { return Ok(()) };
        let known = *self.size.get_or_insert(capacity);
        // Each node that has a shared volume grows it, and the first has completed the claim.
        let is_behind =
            known < capacity && volume.allows("ReadWriteMany") && !claim.annotations().contains_key(NOT_REQUIRED);
        let is_awaited = awaits_node(&claim);
        if !is_awaited && !is_behind {
            return Ok(());
        }
        let get = async |client| kube::Api::<PersistentVolume>::all(client).get(&volume.name).await;
        let disk = csi.api.request(get).await.map_err(explain)?.spec.and_then(|spec| spec.capacity);
        let size = storage(disk.as_ref()).context("the PersistentVolume has no capacity")?;
        if self.refused == Some(size) {
            return Ok(());
        }

        let _turn = csi.volume_use.turn(&volume.id).await;
        let _pass = gate.pass().await;
        let mut driver = driver.connect().await?;
        let request = requests.expand(&driver, size.units()).await?;
        if is_awaited && resize_status(&claim).is_some() {
            claim = update(requests, &claim, json!({"allocatedResourceStatuses": {STORAGE: IN_PROGRESS}})).await?;
        }
        if let Err(failure) = call(request, |request| driver.client.node_expand_volume(request)).await {
            self.refused = matches!(failure.code(), Code::FailedPrecondition | Code::Unimplemented).then_some(size);
            if is_awaited && matches!(failure.code(), Code::InvalidArgument | Code::OutOfRange | Code::NotFound) {
                update(requests, &claim, json!({"allocatedResourceStatuses": {STORAGE: "NodeResizeInfeasible"}}))
                    .await?;
            }
            return Err(failure.into());
        }
        if is_awaited {
            update(requests, &claim, finished(&claim, size)).await?;
        }
        self.size = Some(size);
        let message = format!("MountVolume.NodeExpandVolume succeeded for volume {:?} {}", volume.name, csi.node.name);
        csi.events.normal(pod.reference(), "FileSystemResizeSuccessful", message);
        Ok(())
    }
}

/// An older resizer sets only the condition.
fn awaits_node(claim: &PersistentVolumeClaim) -> bool {
    let mut conditions = claim.status.iter().flat_map(|status| status.conditions.iter().flatten());
    match resize_status(claim) {
        Some(status) => ["NodeResizePending", IN_PROGRESS].contains(&status),
        None => conditions.any(|condition| condition.type_ == "FileSystemResizePending"),
    }
}

fn resize_status(claim: &PersistentVolumeClaim) -> Option<&str> {
    claim.status.as_ref()?.allocated_resource_statuses.as_ref()?.get(STORAGE).map(String::as_str)
}

fn storage(resources: Option<&BTreeMap<String, resource::Quantity>>) -> Option<Quantity> {
    resources?.get(STORAGE)?.try_into().ok()
}

fn finished(claim: &PersistentVolumeClaim, size: Quantity) -> Value {
    let conditions = claim.status.iter().flat_map(|status| status.conditions.iter().flatten());
    let others: Vec<_> = conditions.filter(|it| !RESIZE_CONDITIONS.contains(&it.type_.as_str())).collect();
    let size = resource::Quantity::from(size);
    json!({"capacity": {STORAGE: size}, "conditions": others, "allocatedResourceStatuses": {STORAGE: null}})
}

/// It fails if the claim has changed since it was read, as when it has been enlarged again.
async fn update(
    requests: &Requests<'_>,
    claim: &PersistentVolumeClaim,
    status: Value,
) -> Result<PersistentVolumeClaim> {
    let patch = Patch::Merge(json!({"metadata": {"resourceVersion": claim.resource_version()}, "status": status}));
    let send = async |client| {
        let claims = kube::Api::namespaced(client, &requests.pod.namespace);
        claims.patch_status(&claim.name_any(), &PatchParams::default(), &patch).await
    };
    requests.csi.api.request(send).await.map_err(explain).context("cannot update the claim's status")
}
