//! Waits until the control plane is whole. The scheduler and the controller-manager exit when their API server stays
//! away for seconds, so replacing it restarts them even where it changes nothing of theirs.

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;

use super::static_pod::{NotHealthy, StaticPod};
use crate::clients::api::Api;
use crate::local;
use crate::runner::Step;
use crate::setup::Setup;
use crate::waiting::{Poll, until};

pub async fn wait(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let since = Timestamp::now();
    for component in setup.components() {
        let Some(manifest) = local::manifest(&setup.environment.files, component)? else { continue };
        let pod = StaticPod::new(setup, component)?;
        let is_healthy = async || pod.prove(&manifest, None, since, step).await.map_err(NotHealthy::into_error);
        is_healthy().await?;
        // One that is about to give up its lease still looks healthy. By the next renewal it has either exited or not.
        if component.kubeconfig().is_some() && manifest.flag("leader-elect") != Some("false") {
            wait_for_leader(setup, api, component, step).await?;
            is_healthy().await?;
        }
    }
    Ok(())
}

async fn wait_for_leader(setup: &Setup, api: &Api, component: Component, step: &Step) -> Result<()> {
    let renewal = async || {
        let lease = api.get::<Lease>(step, Some(SYSTEM_NAMESPACE), component.name()).await?;
        anyhow::Ok(lease.map(|lease| lease.spec.and_then(|spec| spec.renew_time)))
    };
    // A lease of another name is the operator's to watch.
    let Some(first) = renewal().await? else { return Ok(()) };
    let look = async || {
        step.waiting(format!("waiting for a {component} to lead"));
        Ok(if renewal().await? == Some(first.clone()) { Poll::NotYet(String::new()) } else { Poll::Done(()) })
    };
    let limit = setup.timeouts.control_plane_component_health_check;
    let leaderless =
        |_| Fault::new(format!("no {component} has renewed its lease within {limit}")).help("read its log");
    Ok(until(limit, look).await?.map_err(leaderless)?)
}
