//! The client with which `init` fills a new cluster.

use anyhow::Result;
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use nodectl_cluster::access::{self, ADMINISTRATORS};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pki::Identity;

use super::Init;
use crate::clients::api::{Api, Refusal};
use crate::runner::Step;
use crate::waiting::{Look, until};

/// `admin.conf` has no rights in a new cluster until `super-admin.conf` has bound its group.
pub async fn connect(init: &Init, step: &Step) -> Result<Api> {
    let (environment, patience) = (&init.setup.environment, init.setup.timeouts.kubernetes_api_call);
    let admin = environment.api_at(&init.kubeconfig_path(), patience).await?;
    if init.options.kubeconfig.is_some() {
        return Ok(admin);
    }
    let binding = async || match admin.get::<ClusterRoleBinding>(step, None, ADMINISTRATORS).await {
        Err(error) if Refusal::code_of(&error) == Some(403) => Ok(Look::NotYet(format!("{error:#}"))),
        result => result.map(Look::Done),
    };
    match binding().await? {
        Look::Done(Some(_)) => {}
        Look::Done(None) => drop(admin.apply(step, &access::administrators()).await?),
        Look::NotYet(_) => {
            let super_admin =
                environment.api_at(&init.setup.pki().kubeconfig_path(Identity::SuperAdmin), patience).await?;
            super_admin.apply(step, &access::administrators()).await?;
            until(patience, binding).await?.map_err(Fault::new)?;
        }
    }
    Ok(admin)
}
