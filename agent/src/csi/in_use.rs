//! The Node's `volumesInUse`, which keeps the controller from detaching a volume that may be mounted.

use std::collections::BTreeSet;

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;
use kube::api::{Patch, PatchParams};
use serde_json::json;

use super::records::Staging;
use super::{Csi, policy};
use crate::api::explain;
use crate::backoff::Backoff;
use crate::waiting::{changed, sleep_or_park};

pub async fn report(csi: &Csi) {
    let mut changes = csi.volume_use.changes();
    let (mut nodes, mut policies) = (csi.node.watch(), csi.policies.subscribe());
    let mut backoff = Backoff::new("cannot report the volumes in use");
    let mut sent = Some(BTreeSet::new());
    loop {
        let latest = changes.borrow_and_update().latest;
        let pause = match Box::pin(converge(csi, &mut sent)).await {
            Ok(()) => {
                backoff.reset();
                csi.volume_use.reported.send_replace(latest);
                None
            }
            Err(error) => Some(backoff.failed(&error)),
        };
        tokio::select! {
            () = changed(&mut changes) => {}
            () = changed(&mut nodes) => {}
            () = changed(&mut policies) => {}
            () = sleep_or_park(pause) => {}
        }
    }
}

/// `sent` is the latest patch, which the watch may not show yet, or `None` if that may or may not have arrived.
async fn converge(csi: &Csi, sent: &mut Option<BTreeSet<String>>) -> Result<()> {
    let node = csi.node.registered().await;
    let mut volumes = csi.volume_use.wanted()?;
    volumes.extend(Staging::all()?.into_iter().map(|staging| staging.id));
    let mut names = BTreeSet::new();
    for id in volumes {
        if policy::of(csi, &id.driver).await.needs_attachment {
            names.insert(id.unique_name());
        }
    }
    let shown = node.status.iter().flat_map(|status| status.volumes_in_use.iter().flatten());
    if sent.take().as_ref() != Some(&names) || !shown.eq(&names) {
        let (name, patch) = (csi.node.name.as_str(), Patch::Merge(json!({"status": {"volumesInUse": names}})));
        let send =
            async |client| kube::Api::<Node>::all(client).patch_status(name, &PatchParams::default(), &patch).await;
        csi.api.request(send).await.map_err(explain)?;
    }
    *sent = Some(names);
    Ok(())
}
