//! The client with which `init` fills a new cluster.

use std::path::Path;

use anyhow::Result;
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use nodectl_cluster::access::{self, ADMINISTRATORS};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::pki::Identity;
use nodectl_host::control_plane::manifest;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Init;
use crate::clients::api::{Api, Refusal};
use crate::preflight::BRIEFLY;
use crate::runner::Step;
use crate::waiting::{Poll, until};

/// `admin.conf` has no rights in a new cluster until `super-admin.conf` has bound its group.
pub async fn connect(init: &Init, step: &Step) -> Result<Api> {
    let retry_for = init.setup.timeouts.kubernetes_api_call;
    let super_admin = async || api_at(init, &init.setup.pki().kubeconfig_path(Identity::SuperAdmin), retry_for).await;
    if init.is_founding {
        let founder = super_admin().await?;
        founder.apply(step, &access::administrators()).await?;
        return Ok(founder);
    }
    let admin = api_at(init, &init.kubeconfig_path(), retry_for).await?;
    if init.options.kubeconfig.is_some() {
        return Ok(admin);
    }
    let binding = async || match admin.get::<ClusterRoleBinding>(step, None, ADMINISTRATORS).await {
        Err(error) if Refusal::code_of(&error) == Some(403) => Ok(Poll::NotYet(format!("{error:#}"))),
        result => result.map(Poll::Done),
    };
    match binding().await? {
        Poll::Done(Some(_)) => {}
        Poll::Done(None) => drop(admin.apply(step, &access::administrators()).await?),
        Poll::NotYet(_) => {
            super_admin().await?.apply(step, &access::administrators()).await?;
            until(retry_for, binding).await?.map_err(Fault::new)?;
        }
    }
    Ok(admin)
}

/// The API through the kubeconfig at `path`. One of nodectl's own goes to this node's API server while that listens,
/// since a load balancer may be set up only after `init`.
pub async fn api_at(init: &Init, path: &Path, retry_for: Duration) -> Result<Api> {
    let environment = &init.setup.environment;
    let is_usual = init.options.kubeconfig.is_none() && !init.options.dry_run && environment.is_this_machine();
    let written = manifest(&environment.files, Component::ApiServer).ok().flatten().filter(|_| is_usual);
    if let Some(own) = written.and_then(|written| written.api_endpoint())
        && matches!(timeout(BRIEFLY, TcpStream::connect(own)).await, Ok(Ok(_)))
    {
        return environment.api_through(path, &Endpoint::from(own).url(), retry_for).await;
    }
    environment.api_at(path, retry_for).await
}
