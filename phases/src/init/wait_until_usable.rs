//! Waits for all that the first pod needs: a Ready node, a scheduler, and what each namespace is given.

use anyhow::Result;
use futures::future::{try_join3, try_join5};
use http::StatusCode;
use k8s_openapi::api::core::v1::{ConfigMap, ServiceAccount};
use nodectl_cluster::config::FeatureGate;
use nodectl_cluster::controllers::{DEFAULT_ACCOUNT, DEFAULT_NAMESPACE, ROOT_CA};
use nodectl_cluster::discovery::{self, CLUSTER_INFO};
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_host::control_plane::manifest;
use nodectl_host::health::Prober;

use super::{Init, administrator};
use crate::clients::api::{Api, Typed};
use crate::runner::Step;
use crate::setup::watch::Watch;
use crate::setup::{node, virtual_address};
use crate::waiting::until_well;
use crate::{settings, suspicions};

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    let wait = async {
        let limit = init.setup.timeouts.control_plane_component_health_check;
        // Asking as the operator will also proves those credentials.
        let admin = administrator::api_at(init, &init.kubeconfig_path(), limit).await?;
        let all = try_join5(
            step.marked("node Ready", node::wait_until_ready(&init.setup, init.api(step).await?, step)),
            step.marked(
                "service account",
                appears::<ServiceAccount>(&admin, DEFAULT_NAMESPACE, DEFAULT_ACCOUNT, limit),
            ),
            step.marked("CA for pods", appears::<ConfigMap>(&admin, DEFAULT_NAMESPACE, ROOT_CA, limit)),
            // `init` may have made those two itself, but never this one.
            step.marked("controllers", appears::<ConfigMap>(&admin, discovery::NAMESPACE, ROOT_CA, limit)),
            step.marked("scheduler ready", scheduler_is_ready(init)),
        );
        let watch = Watch::of(&init.setup)?;
        try_join3(watch.guard(step, all), look_from_outside(init, step), note_first_settings(init, step))
            .await
            .map(drop)
    };
    init.setup.environment.act(step, "wait until a pod can run", wait).await
}

async fn note_first_settings(init: &Init, step: &Step) -> Result<()> {
    if init.is_rerun || !init.has_uploaded.get() {
        return Ok(());
    }
    let cluster = init.setup.plan.cluster.at(init.setup.release(step).await?);
    settings::note_reached(&init.setup, init.api(step).await?, init.given.settings.clone().with_cluster(&cluster), step)
        .await
}

/// Finds what the cluster will be like for a node that joins.
async fn look_from_outside(init: &Init, step: &Step) -> Result<()> {
    let (environment, plan) = (&init.setup.environment, &init.setup.plan);
    let url =
        format!("https://{}/api/v1/namespaces/{}/configmaps/{CLUSTER_INFO}", plan.local_api()?, discovery::NAMESPACE);
    init.hides_its_ca.set(Prober::new()?.status(&url).await == Some(StatusCode::UNAUTHORIZED));
    if let Some(address) = init.options.virtual_address.flatten() {
        virtual_address::wait_until_held(&init.setup, init.api(step).await?, address, step).await?;
    }
    if plan.cluster.control_plane_endpoint.is_some() {
        let astray = suspicions::of_endpoint(environment, &init.kubeconfig_path(), plan.local_api()?).await;
        astray.into_iter().for_each(|fault| step.suspect(fault));
    }
    Ok(())
}

async fn appears<K: Typed>(admin: &Api, namespace: &str, name: &str, limit: Duration) -> Result<()> {
    let appeared = admin.watch_until::<K>(Some(namespace), name, limit, |_| None).await?;
    Ok(appeared.map_err(|why| {
        Fault::new(format!("no pod can run after {limit}: {why}"))
            .help("kube-controller-manager makes it: read its log")
    })?)
}

/// A scheduler is alive before it has read the cluster.
async fn scheduler_is_ready(init: &Init) -> Result<()> {
    let (setup, limit) = (&init.setup, init.setup.timeouts.control_plane_component_health_check);
    if !setup.plan.cluster.is_enabled(FeatureGate::WaitForAllControlPlaneComponents) {
        return Ok(());
    }
    let written = manifest(&setup.environment.files, Component::Scheduler)?;
    let Some(url) = written.and_then(|written| written.health_url()) else { return Ok(()) };
    let unready = |why| Fault::new(format!("kube-scheduler is not ready after {limit}: {why}")).help("read its log");
    Ok(until_well(&url, limit).await?.map_err(unready)?)
}
