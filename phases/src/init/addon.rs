//! Installs CoreDNS and kube-proxy. Neither phase waits for pods, which may need a network that comes later.

use anyhow::Result;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ConfigMap;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::addons::{coredns, kube_proxy};
use nodectl_cluster::yaml;
use serde_json::Value;

use super::Init;
use super::upload_config::is_a_right;
use crate::runner::Step;

/// An operator's Corefile and number of replicas stay.
pub async fn coredns(init: &Init, step: &Step) -> Result<()> {
    let (plan, patches) = (&init.setup.plan, &init.setup.patches);
    if plan.cluster.dns.disabled {
        step.note("leaving out CoreDNS, as dns.disabled says");
        return Ok(());
    }
    let release = init.setup.release(step).await?;
    let (mut has_corefile, mut replicas) = (false, None);
    if !init.options.print_manifest {
        let (api, namespace) = (init.api(step).await?, Some(SYSTEM_NAMESPACE));
        has_corefile = api.get::<ConfigMap>(step, namespace, coredns::NAME).await?.is_some();
        replicas = api.get::<Deployment>(step, namespace, coredns::NAME).await?.and_then(|found| found.spec.replicas);
    }
    let mut objects = Vec::from_iter((!has_corefile).then(|| coredns::configuration(plan, release)));
    objects.extend(coredns::objects(plan, release, patches, replicas.unwrap_or(coredns::DEFAULT_REPLICAS))?);
    install(init, "CoreDNS", &objects, step).await
}

pub async fn kube_proxy(init: &Init, step: &Step) -> Result<()> {
    let plan = &init.setup.plan;
    if plan.cluster.proxy.disabled {
        step.note("leaving out kube-proxy, as proxy.disabled says");
        return Ok(());
    }
    let objects = kube_proxy::objects(plan, init.setup.release(step).await?, Some(&init.kube_proxy))?;
    install(init, "kube-proxy", &kube_proxy::patched(objects, &init.setup.patches)?, step).await
}

async fn install(init: &Init, name: &str, objects: &[Value], step: &Step) -> Result<()> {
    if init.options.print_manifest {
        for object in objects {
            step.output(format!("---\n{}", yaml::to_string(object)?.trim_end()));
        }
        return Ok(());
    }
    // What a pod needs goes first: a controller that finds it missing backs off.
    let (workloads, rest): (Vec<_>, Vec<_>) =
        objects.iter().cloned().partition(|object| object["apiVersion"] == "apps/v1");
    let api = init.api(step).await?;
    if init.is_rerun {
        return keep(init, name, &workloads, rest, step).await;
    }
    step.note(format!("installing {name}"));
    api.apply_all(step, &rest).await?;
    api.apply_all(step, &workloads).await
}

/// Makes only what is missing. A workload that an earlier run finished with, and that is gone, was deleted on purpose.
async fn keep(init: &Init, name: &str, workloads: &[Value], rest: Vec<Value>, step: &Step) -> Result<()> {
    let (api, earlier) = (init.api(step).await?, &init.given.earlier);
    for workload in workloads.iter().filter(|_| earlier.given.is_some() && earlier.reached.is_some()) {
        if api.find(step, workload).await?.is_none() {
            let phase = format!("nodectl init phase addon {}", name.to_lowercase());
            step.notice(format!(
                "{name} has been deleted, and stays so; `{phase}` with this run's settings installs it"
            ));
            return Ok(());
        }
    }
    step.note(format!("keeping {name}"));
    let (rights, others): (Vec<_>, Vec<_>) = rest.into_iter().partition(is_a_right);
    api.apply_all(step, &rights).await?;
    api.create_missing(step, &[&others, workloads].concat()).await
}
