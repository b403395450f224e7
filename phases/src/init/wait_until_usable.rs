//! Waits for all that the first pod needs: a Ready node, and what the controller-manager puts in each namespace.

use anyhow::Result;
use futures::future::try_join3;
use k8s_openapi::api::core::v1::{ConfigMap, ServiceAccount};
use nodectl_cluster::fault::Fault;

use super::Init;
use crate::clients::api::Typed;
use crate::runner::Step;
use crate::setup::node;
use crate::setup::watch::Watch;

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    let wait = async {
        let ready = node::wait_until_ready(&init.setup, init.api(step).await?, step);
        let account = appears::<ServiceAccount>(init, "default", step);
        let all = try_join3(ready, account, appears::<ConfigMap>(init, "kube-root-ca.crt", step));
        Watch::of(&init.setup)?.guard(step, all).await.map(drop)
    };
    init.setup.environment.act(step, "wait until a pod can run", wait).await
}

async fn appears<K: Typed>(init: &Init, name: &str, step: &Step) -> Result<()> {
    let limit = init.setup.timeouts.control_plane_component_health_check;
    let appeared = init.api(step).await?.watch_until::<K>(Some("default"), name, limit, |_| None).await?;
    Ok(appeared.map_err(|why| {
        Fault::new(format!("no pod can run after {limit}: {why}"))
            .help("kube-controller-manager makes it: read its log")
    })?)
}
