//! `agent switch`: changes a node between the stock kubelet and nodectl's agent, in place.

use std::rc::Rc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{Node, Pod};
use kube::ResourceExt;
use kube::api::ListParams;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::upgrade::{Installed, some_of};
use nodectl_cluster::version::{VersionRequest, Wanted};
use nodectl_cluster::{paths, yaml};
use nodectl_host::services::{self, KubeletState};
use serde_json::Value;

use crate::clients::api::Api;
use crate::converge::agent::{is_unproven, replace};
use crate::environment::Environment;
use crate::local::Local;
use crate::preflight::{Checks, confirm, kubelet, machine, manifests, runtime};
use crate::request::Request;
use crate::runner::{Flag, Step};
use crate::settings::{rerun, store};
use crate::setup::agent::{self, Instructions};
use crate::setup::stored::Stored;
use crate::setup::{Setup, node};
use crate::waiting::{Poll, until};
use crate::{converge, relocation};

const NAMES_SHOWN: usize = 7;

/// `refusal` says why a pod could not carry on under the `wanted` agent.
pub async fn run(request: &Request, wanted: NodeAgent, refusal: fn(&Pod) -> Option<String>, step: &Step) -> Result<()> {
    let environment = Rc::new(Environment::new(&request.options));
    environment.permit("change this node's agent")?;
    let local = Local::examine(&environment)?;
    environment.lock().await?;
    relocation::refuse_unsettled(&environment)?;
    let (files, timeouts, name) = (&environment.files, request.configuration.init.timeouts, local.name.clone());
    let setup = local.setup_alone_for(&environment, request).await?;
    if is_unproven(files) {
        // The node may have neither agent, and so no API server to ask.
        step.notice("an earlier run stopped while it was changing the agent");
        replace(&setup, &[], async || take_over(&setup, step).await, step).await?;
    }
    let local = Local::examine(&environment)?;
    if local.agent() == wanted {
        step.output(format!("{name} runs {}.", title(wanted)));
        return Ok(());
    }
    rerun::resume(&setup, step).await?;

    let api = local.api(&environment, timeouts.kubernetes_api_call).await?;
    let (mut cluster, version) = (Stored::read(&api, step).await?.cluster, version(&local, &api, step).await?);
    cluster.kubernetes_version = VersionRequest { wanted: version, ..cluster.kubernetes_version };
    let mut setup = local.setup(&environment, cluster, &request.options).await?;
    (setup.timeouts, setup.choices.agent) = (timeouts, wanted);
    setup.plan.registration.kubelet_extra_args = local.flags_for(setup.release(step).await?);
    // The node's own configuration, with its patches and edits, and not the cluster's.
    let written: Value =
        yaml::from_bytes(&files.require(paths::KUBELET_CONFIG)?).map_err(|it| it.at(paths::KUBELET_CONFIG))?;
    let instructions = Instructions::new(&setup, &written, step).await?;
    let mut checks = Checks::new(step, &request.configuration.init.node_registration.ignore_preflight_errors);
    check(&mut checks, &setup, &instructions).await?;
    check_pods(&mut checks, &local, &api, refusal).await?;
    checks.conclude()?;
    instructions.warn(step);
    if !request.options.is_confirmed {
        let question = format!("Every container on {name} may restart once. Switch to {}?", title(wanted));
        confirm(&environment, step, &question, "switch", Flag::Yes).await?;
    }

    if local.is_control_plane() {
        store::admit_own_keys(&api, step).await?;
    }
    let new = [&instructions.files[..], &[setup.record(step).await?]].concat();
    replace(&setup, &new, async || take_over(&setup, step).await, step).await?;
    step.output(format!("{name} runs {}.", title(wanted)));
    Ok(())
}

fn title(agent: NodeAgent) -> &'static str {
    match agent {
        NodeAgent::Embedded => "nodectl's agent",
        NodeAgent::Kubelet => "the stock kubelet",
    }
}

/// The node stays at the version that it has, which may be behind the cluster's.
async fn version(local: &Local, api: &Api, step: &Step) -> Result<Wanted> {
    let node = api.get::<Node>(step, None, local.name.as_str()).await?;
    let info = node.and_then(|node| node.status?.node_info);
    let reported = info.and_then(|info| Installed::reported(&info.kubelet_version).version().cloned());
    let version = reported.or(local.record.as_ref().map(|record| record.kubernetes_version.clone()));
    Ok(Wanted::Exact(version.with_context(|| format!("the Node {} does not say which version it has", local.name))?))
}

async fn check(checks: &mut Checks<'_>, setup: &Setup, instructions: &Instructions) -> Result<()> {
    machine::fit_for(checks, setup.choices.agent);
    if services::kubelet_state().await? == KubeletState::Absent {
        let unstoppable = Fault::new("this node's kubelet is not systemd's kubelet.service, so nodectl cannot stop it");
        match setup.choices.agent {
            NodeAgent::Kubelet => checks.refuse("Service-Kubelet", machine::no_kubelet("")),
            NodeAgent::Embedded => checks.fail("Service-Kubelet", unstoppable.help("stop it for good first")),
        }
    }
    manifests::check(checks, &setup.environment.files, setup.choices.agent)?;
    kubelet::check_demands(checks, setup, instructions).await?;
    if let Some(runtime_info) = runtime::check(checks, &setup.environment, &setup.plan.runtime_socket()).await? {
        kubelet::check_cgroup_driver(checks, setup, instructions, &runtime_info).await?;
    }
    Ok(())
}

async fn check_pods(
    checks: &mut Checks<'_>,
    local: &Local,
    api: &Api,
    refusal: fn(&Pod) -> Option<String>,
) -> Result<()> {
    let running = format!("spec.nodeName={},status.phase!=Succeeded,status.phase!=Failed", local.name);
    let pods = api.list::<Pod>(checks.step(), None, &ListParams::default().fields(&running)).await?;
    let refused = |pod: &Pod| Some(format!("{}/{} ({})", pod.namespace()?, pod.name_any(), refusal(pod)?));
    let refused: Vec<_> = pods.iter().filter_map(refused).collect();
    if !refused.is_empty() {
        let (problem, help) = match local.agent() {
            NodeAgent::Kubelet => {
                ("nodectl's agent does not support these pods", "move them to a node that keeps the stock kubelet")
            }
            NodeAgent::Embedded => ("the kubelet would not know what these pods were given", "drain the node first"),
        };
        checks.fail("Pods", Fault::new(format!("{problem}: {}", some_of(&refused, NAMES_SHOWN))).help(help));
    }
    Ok(())
}

/// Starts whichever agent the node's record names, in place of the other, and waits until the node works under it.
async fn take_over(setup: &Setup, step: &Step) -> Result<()> {
    let local = Local::examine(&setup.environment)?;
    let mut setup = setup.in_cluster(setup.plan.cluster.clone());
    setup.choices.agent = local.agent();
    // Under no record, a node is kubeadm's, with its kubelet alone.
    services::remove_agent().await?;
    match local.agent() {
        NodeAgent::Embedded if services::kubelet_state().await? == KubeletState::Absent => {}
        NodeAgent::Embedded => services::mask_kubelet().await?,
        NodeAgent::Kubelet => drop(services::unmask_kubelet().await?),
    }
    let since = Timestamp::now();
    match local.record {
        Some(_) => agent::launch(local.agent(), true, step).await?,
        None => services::restart_kubelet().await?,
    }
    agent::wait_until_healthy(&setup, step).await?;
    let api = local.api(&setup.environment, setup.timeouts.control_plane_component_health_check).await?;
    if local.is_control_plane() {
        converge::wait_until_whole(&setup, &api, step).await?;
    }
    wait_for_lease(&setup, &api, since, step).await?;
    node::wait_until_ready(&setup, &api, step).await
}

/// Until then, the Node's status may be that of the agent before.
async fn wait_for_lease(setup: &Setup, api: &Api, since: Timestamp, step: &Step) -> Result<()> {
    let (name, limit) = (&setup.plan.name, setup.timeouts.kubelet_health_check);
    let look = async || {
        let lease = api.get::<Lease>(step, Some("kube-node-lease"), name.as_str()).await?;
        let is_renewed = lease.and_then(|lease| lease.spec?.renew_time).is_some_and(|time| time.0 > since);
        Ok(if is_renewed { Poll::Done(()) } else { Poll::NotYet(String::new()) })
    };
    match until(limit, look).await? {
        Ok(()) => Ok(()),
        Err(_) => Err(agent::blame(setup.choices.agent, format!("{name} has not reported for {limit}")).await.into()),
    }
}
