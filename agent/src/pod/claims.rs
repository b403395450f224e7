//! The ResourceClaims that a pod names, and what each container uses of them.

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{Container, ContainerExtendedResourceRequest, PodResourceClaim};

use super::Pod;

pub struct Claim<'a> {
    /// That of the ResourceClaim.
    pub name: &'a str,
    /// It was made for this pod, and must name the pod as its owner.
    pub is_generated: bool,
}

/// What a container uses of one claim.
pub struct Use<'a> {
    /// As the pod's spec calls the claim. `None` for the one that stands for extended resources.
    pub alias: Option<&'a str>,
    pub claim: &'a str,
    /// `None` for all of its devices.
    pub request: Option<&'a str>,
}

pub fn has_any(pod: &Pod) -> bool {
    pod.spec.resource_claims.iter().flatten().next().is_some()
        || pod.api_status.extended_resource_claim_status.is_some()
}

/// Fails while one has yet to be made from its template.
pub fn of_pod(pod: &Pod) -> Result<Vec<Claim<'_>>> {
    let named = pod.spec.resource_claims.iter().flatten().filter_map(|claim| resolve(pod, claim).transpose());
    let extended = pod.api_status.extended_resource_claim_status.iter();
    named.chain(extended.map(|status| Ok(Claim { name: &status.resource_claim_name, is_generated: true }))).collect()
}

pub fn of_container<'a>(pod: &'a Pod, container: &'a Container) -> impl Iterator<Item = Use<'a>> {
    let named = container.resources.iter().flat_map(|resources| resources.claims.iter().flatten()).filter_map(|used| {
        let claim = pod.spec.resource_claims.iter().flatten().find(|claim| claim.name == used.name)?;
        let request = used.request.as_deref().filter(|request| !request.is_empty());
        Some(Use { alias: Some(&used.name), claim: resolve(pod, claim).ok()??.name, request })
    });
    let extended = mappings(pod, container);
    named.chain(extended.map(|(claim, mapping)| Use { alias: None, claim, request: Some(&mapping.request_name) }))
}

/// Whether the scheduler has met the container's request for an extended resource with a claim.
pub fn stands_for(pod: &Pod, container: &Container, resource: &str) -> bool {
    mappings(pod, container).any(|(_, mapping)| mapping.resource_name == resource)
}

/// Each with the name of its claim.
fn mappings<'a>(
    pod: &'a Pod,
    container: &'a Container,
) -> impl Iterator<Item = (&'a str, &'a ContainerExtendedResourceRequest)> {
    pod.api_status.extended_resource_claim_status.iter().flat_map(|status| {
        let own = status.request_mappings.iter().filter(|mapping| mapping.container_name == container.name);
        own.map(|mapping| (status.resource_claim_name.as_str(), mapping))
    })
}

/// `None` where the controller has found that the pod needs no claim after all.
fn resolve<'a>(pod: &'a Pod, claim: &'a PodResourceClaim) -> Result<Option<Claim<'a>>> {
    if let Some(name) = &claim.resource_claim_name {
        return Ok(Some(Claim { name, is_generated: false }));
    }
    let status = pod.api_status.resource_claim_statuses.iter().flatten().find(|status| status.name == claim.name);
    let status = status.with_context(|| format!("the ResourceClaim for {:?} has not been created yet", claim.name))?;
    Ok(status.resource_claim_name.as_deref().map(|name| Claim { name, is_generated: true }))
}
