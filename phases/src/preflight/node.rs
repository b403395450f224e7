//! The checks that `init` and `join` share, once the cluster's configuration is known.

use anyhow::Result;
use nodectl_cluster::record::PodNetwork;

use super::firewall::{self, Listeners};
use super::runtime::RuntimeInfo;
use super::{Checks, kernel, kubelet, machine, ranges};
use crate::setup::agent::Instructions;
use crate::setup::{Setup, surroundings};

/// `working` is the runtime, unless that has failed its own check.
pub async fn check(
    checks: &mut Checks<'_>,
    setup: &Setup,
    instructions: &Instructions,
    runtime_info: Option<&RuntimeInfo>,
    is_rerun: bool,
) -> Result<()> {
    let (plan, networking) = (&setup.plan, &setup.plan.cluster.networking);
    machine::agent_ports(checks, instructions.ports(), is_rerun).await;
    kernel::check(checks, setup).await?;
    kubelet::check_demands(checks, setup, instructions).await?;
    let has_add_on = surroundings::other_pod_network(&setup.environment, &plan.runtime_socket()).await.is_some();
    let is_builtin = setup.choices.pod_network == PodNetwork::Builtin && !has_add_on;
    ranges::check_each_other(checks, networking, is_builtin);
    ranges::check_host(checks, networking, is_builtin).await?;
    firewall::check(checks, &Listeners::of(setup, instructions.port()), networking).await;
    if let Some(runtime_info) = runtime_info {
        if is_builtin {
            runtime_info.check_pod_network(checks);
        }
        kubelet::check_cgroup_driver(checks, setup, instructions, runtime_info).await?;
        runtime_info.check_sandbox_image(checks, plan, plan.images(setup.release(checks.step()).await?));
    }
    Ok(())
}
