//! The client with which `init` fills a new cluster.

use anyhow::Result;
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use nodectl_cluster::access::{self, ADMINISTRATORS};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pki::Identity;
use tokio::time::Instant;

use super::Init;
use crate::clients::api::{Api, Refusal};
use crate::runner::Step;
use crate::waiting::{Look, until};

const USUAL_WAIT: Duration = Duration::seconds(3);

/// `admin.conf` has no rights in a new cluster until `super-admin.conf` has bound its group.
pub async fn connect(init: &Init, step: &Step) -> Result<Api> {
    let (environment, patience) = (&init.setup.environment, init.setup.timeouts.kubernetes_api_call);
    let super_admin =
        async || environment.api_at(&init.setup.pki().kubeconfig_path(Identity::SuperAdmin), patience).await;
    if init.is_founding {
        let founder = super_admin().await?;
        await_endpoint(init, &founder, step).await?;
        founder.apply(step, &access::administrators()).await?;
        return Ok(founder);
    }
    let admin = environment.api_at(&init.kubeconfig_path(), patience).await?;
    if init.options.kubeconfig.is_some() {
        return Ok(admin);
    }
    await_endpoint(init, &admin, step).await?;
    let binding = async || match admin.get::<ClusterRoleBinding>(step, None, ADMINISTRATORS).await {
        Err(error) if Refusal::code_of(&error) == Some(403) => Ok(Look::NotYet(format!("{error:#}"))),
        result => result.map(Look::Done),
    };
    match binding().await? {
        Look::Done(Some(_)) => {}
        Look::Done(None) => drop(admin.apply(step, &access::administrators()).await?),
        Look::NotYet(_) => {
            super_admin().await?.apply(step, &access::administrators()).await?;
            until(patience, binding).await?.map_err(Fault::new)?;
        }
    }
    Ok(admin)
}

/// A load balancer may come up late, and until then anything or nothing may answer at its address.
async fn await_endpoint(init: &Init, admin: &Api, step: &Step) -> Result<()> {
    let (plan, limit) = (&init.setup.plan, init.setup.timeouts.kubernetes_api_call);
    let Some(endpoint) = plan.cluster.control_plane_endpoint.as_ref().filter(|_| !step.is_alone()) else {
        return Ok(());
    };
    let astray = Fault::new(format!("the control-plane endpoint {endpoint} does not lead to this API server"))
        .help(format!("have it forward TCP to {}", plan.local_api()?));
    let (briefly, began) = (admin.with_patience(USUAL_WAIT), Instant::now());
    let look = async || {
        let Err(error) = briefly.version(step).await else { return Ok(Look::Done(())) };
        if began.elapsed() >= USUAL_WAIT.0 {
            step.suspect(astray.clone());
        }
        Ok(Look::NotYet(Fault::from_text(&error.root_cause().to_string()).message))
    };
    let unreached = |why| Fault::new(format!("cannot reach the cluster after {limit}")).evidence(vec![why]);
    Ok(until(limit, look).await?.map_err(unreached)?)
}
