//! From a claim to the PersistentVolume that this pod may use on this node. The errors are the kubelet's.

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};

use super::Claim;
use crate::api::explain;
use crate::pod::{Pod, affinity};
use crate::volumes::Volumes;

/// A node may read claims and volumes, but not watch them.
pub async fn persistent_volume(volumes: &Volumes, pod: &Pod, claim: &Claim) -> Result<PersistentVolume> {
    let find = async {
        let get = async |client| kube::Api::namespaced(client, &pod.namespace).get(&claim.name).await;
        let found = volumes.api.request(get).await.map_err(explain).context("failed to fetch PVC from API server")?;
        let name = bound_name(pod, claim, &found)?;
        let get = async |client| kube::Api::<PersistentVolume>::all(client).get(name).await;
        let volume = volumes.api.request(get).await.map_err(explain);
        let volume = volume.with_context(|| format!("failed to fetch PV {name} from API server"))?;
        let holder = volume.spec.as_ref().and_then(|spec| spec.claim_ref.as_ref()?.uid.as_ref());
        ensure!(holder == found.metadata.uid.as_ref(), "PV {name} is not bound to this claim");
        Ok(volume)
    };
    let volume = find.await.with_context(|| {
        format!("Unable to attach or mount volumes: error processing PVC {}/{}", pod.namespace, claim.name)
    })?;
    if let Some(required) = volume.spec.as_ref().and_then(|spec| spec.node_affinity.as_ref()?.required.as_ref()) {
        ensure!(
            affinity::selects(required, &*volumes.node.registered().await),
            "MountVolume.NodeAffinity check failed for volume {:?} : no matching NodeSelectorTerms",
            volume.metadata.name.as_deref().unwrap_or_default()
        );
    }
    Ok(volume)
}

fn bound_name<'a>(pod: &Pod, claim: &Claim, found: &'a PersistentVolumeClaim) -> Result<&'a str> {
    ensure!(found.metadata.deletion_timestamp.is_none(), "PVC is being deleted");
    let is_bound = found.status.as_ref().is_some_and(|status| status.phase.as_deref() == Some("Bound"));
    let name = found.spec.as_ref().and_then(|spec| spec.volume_name.as_deref());
    let name = name.filter(|_| is_bound).context("PVC is not bound")?;
    let mut owners = found.metadata.owner_references.iter().flatten();
    ensure!(
        !claim.is_ephemeral || owners.any(|owner| owner.controller == Some(true) && owner.uid == pod.uid),
        "PVC {}/{} was not created for pod {} (pod is not owner)",
        pod.namespace,
        claim.name,
        pod.full_name()
    );
    Ok(name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_ephemeral_claim_must_be_bound_alive_and_the_pods_own() {
        let pod = Pod::example(json!({"volumes": [{"name": "v", "ephemeral": {}}]}));
        let claim = Claim::of(&pod, &pod.spec.volumes.as_ref().unwrap()[0]).unwrap();
        let owner = |uid| json!({"apiVersion": "v1", "kind": "Pod", "name": "web", "uid": uid, "controller": true});
        let owned = |uid| json!({"ownerReferences": [owner(uid)]});
        let cases = [
            (owned("u1"), "Bound", Ok("disk")),
            (owned("u1"), "Pending", Err("PVC is not bound")),
            (owned("u2"), "Bound", Err("PVC space/web-v was not created for pod space/web (pod is not owner)")),
            (json!({"deletionTimestamp": "2025-01-01T00:00:00Z"}), "Bound", Err("PVC is being deleted")),
        ];
        for (metadata, phase, expected) in cases {
            let found = json!({"metadata": metadata, "spec": {"volumeName": "disk"}, "status": {"phase": phase}});
            let found = serde_json::from_value(found).unwrap();
            assert_eq!(bound_name(&pod, &claim, &found).map_err(|it| it.to_string()), expected.map_err(String::from));
        }
    }
}
