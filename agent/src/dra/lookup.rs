//! From a pod's claim to the drivers that have devices for it.

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::resource::v1::ResourceClaim;
use kube::api::{ApiResource, DynamicObject};

use super::{Claim, Dra};
use crate::api::explain;
use crate::pod::{Pod, claims};

/// Kubernetes 1.33 has the API only as a beta. What a node reads of it is the same.
pub fn in_version<K: kube::Resource<DynamicType = ()>>(dra: &Dra) -> ApiResource {
    let latest = ApiResource::erase::<K>(&());
    let version = if dra.machine.features.minor < 34 { "v1beta1" } else { "v1" };
    ApiResource { api_version: format!("{}/{version}", latest.group), version: version.into(), ..latest }
}

/// The claim as yet unprepared, if this pod may use it.
pub async fn allocated(
    dra: &Dra,
    pod: &Pod,
    &claims::Claim { name, is_generated }: &claims::Claim<'_>,
) -> Result<Claim> {
    let resource = in_version::<ResourceClaim>(dra);
    let get =
        async |client| kube::Api::<DynamicObject>::namespaced_with(client, &pod.namespace, &resource).get(name).await;
    let found = dra.api.request(get).await.map_err(explain).with_context(|| format!("fetch ResourceClaim {name}"))?;
    let mut owners = found.metadata.owner_references.iter().flatten();
    ensure!(
        !is_generated || owners.any(|owner| owner.controller == Some(true) && owner.uid == pod.uid),
        "ResourceClaim {}/{name} was not created for pod {} (pod is not owner)",
        pod.namespace,
        pod.full_name()
    );
    let status = &found.data["status"];
    let mut consumers = status["reservedFor"].as_array().into_iter().flatten();
    ensure!(
        consumers.any(|consumer| consumer["uid"] == *pod.uid),
        "pod {} ({}) is not allowed to use ResourceClaim {name}",
        pod.name,
        pod.uid
    );
    ensure!(status["allocation"].is_object(), "ResourceClaim {name} is not allocated");
    let results = status["allocation"]["devices"]["results"].as_array().into_iter().flatten();
    Ok(Claim {
        devices: results.filter_map(|result| Some((result["driver"].as_str()?.into(), Vec::new()))).collect(),
        uid: found.metadata.uid.unwrap_or_default(),
        namespace: pod.namespace.clone(),
        prepared_in_boot: None,
    })
}
