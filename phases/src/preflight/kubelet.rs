//! What the node's agent asks of a host. nodectl's takes the runtime's cgroup driver, on either version.

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubelet::CgroupDriver;
use nodectl_cluster::record::NodeAgent;
use nodectl_host::{cgroups, kernel};

use super::Checks;
use super::runtime::RuntimeInfo;
use crate::setup::Setup;
use crate::setup::agent::Instructions;

/// From this minor on, `failCgroupV1` is true by default.
const REFUSES_CGROUP_V1: u64 = 35;

pub async fn check_demands(checks: &mut Checks<'_>, setup: &Setup, instructions: &Instructions) -> Result<()> {
    for fault in instructions.demands().into_iter().flat_map(kernel::unmet) {
        checks.fail("SystemVerification", fault);
    }
    let version = &setup.release(checks.step()).await?.version;
    let refuses = instructions.setting("failCgroupV1").is_null() && version.minor() >= REFUSES_CGROUP_V1;
    if setup.choices.agent == NodeAgent::Kubelet && refuses && !cgroups::is_version_2() {
        let help =
            "boot with systemd.unified_cgroup_hierarchy=1, or set failCgroupV1: false in the KubeletConfiguration";
        let fault = Fault::new(format!("this host has cgroup v1, on which the kubelet {version} will not start"));
        checks.fail("SystemVerification", fault.help(help));
    }
    Ok(())
}

/// A runtime that announces its driver overrules the kubelet's configuration.
pub async fn check_cgroup_driver(
    checks: &mut Checks<'_>,
    setup: &Setup,
    instructions: &Instructions,
    runtime_info: &RuntimeInfo,
) -> Result<()> {
    if setup.choices.agent != NodeAgent::Kubelet || runtime_info.runtime.announced_cgroup_driver().await?.is_some() {
        return Ok(());
    }
    let of_kubelet = instructions.setting("cgroupDriver").as_str().unwrap_or("cgroupfs");
    let (of_runtime, other_way) = match runtime_info.settings.cgroup_driver {
        Some(CgroupDriver::Cgroupfs) => ("cgroupfs", true),
        Some(CgroupDriver::Systemd) => ("systemd", false),
        None => return Ok(()),
    };
    if of_kubelet != of_runtime {
        let fault =
            Fault::new(format!("the kubelet's cgroup driver is {of_kubelet}, and the runtime's is {of_runtime}"));
        let help = format!(
            "set SystemdCgroup = {other_way} in runc's options in /etc/containerd/config.toml and restart containerd, \
             or set cgroupDriver: {of_runtime} in the KubeletConfiguration"
        );
        checks.fail("CgroupDriver", fault.help(help));
    }
    Ok(())
}
