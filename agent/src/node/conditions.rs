//! The Node's conditions: Ready, and whether memory, disk or process ids are running out.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::NodeCondition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use nodectl_cluster::kubelet::Threshold;
use nodectl_cluster::paths;
use nodectl_host::machine;

/// How much is left of something, and of how much, by the name of its eviction signal.
pub type Supplies = [(&'static str, u64, u64); 4];

pub fn measure() -> Result<Supplies> {
    let disk = rustix::fs::statvfs(paths::KUBELET_DIR).context("cannot examine the kubelet's directory")?;
    let memory = fs::read_to_string("/proc/meminfo").context("cannot read /proc/meminfo")?;
    let available = memory.lines().find_map(|line| line.strip_prefix("MemAvailable:")?.strip_suffix("kB"));
    let available: u64 = available.context("/proc/meminfo has no MemAvailable")?.trim().parse()?;
    let pids: u64 = machine::sysctl("kernel/pid_max")?.parse()?;
    Ok([
        ("memory.available", available * 1024, machine::memory_bytes()),
        ("nodefs.available", disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize),
        ("nodefs.inodesFree", disk.f_favail, disk.f_files),
        ("pid.available", pids.saturating_sub(rustix::system::sysinfo().procs.into()), pids),
    ])
}

/// The conditions without their times, so that two sets compare equal when nothing has happened.
pub fn assess(problem: Option<String>, supplies: &Supplies, least: &BTreeMap<String, Threshold>) -> Vec<NodeCondition> {
    let short_of = |prefix: &str| {
        let mut relevant = supplies.iter().filter(|(signal, ..)| signal.starts_with(prefix));
        relevant.any(|&(signal, left, whole)| least.get(signal).is_some_and(|least| left < least.of(whole)))
    };
    let condition = |kind: &str, holds: bool, (reason, message): (&str, &str)| NodeCondition {
        type_: kind.into(),
        status: if holds { "True" } else { "False" }.into(),
        reason: Some(reason.into()),
        message: Some(message.into()),
        ..Default::default()
    };
    let pressure =
        |kind, prefix, short, enough| condition(kind, short_of(prefix), if short_of(prefix) { short } else { enough });
    vec![
        pressure(
            "MemoryPressure",
            "memory",
            ("KubeletHasInsufficientMemory", "kubelet has insufficient memory available"),
            ("KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
        ),
        pressure(
            "DiskPressure",
            "nodefs",
            ("KubeletHasDiskPressure", "kubelet has disk pressure"),
            ("KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
        ),
        pressure(
            "PIDPressure",
            "pid",
            ("KubeletHasInsufficientPID", "kubelet has insufficient PID available"),
            ("KubeletHasSufficientPID", "kubelet has sufficient PID available"),
        ),
        match &problem {
            None => condition("Ready", true, ("KubeletReady", "kubelet is posting ready status")),
            Some(problem) => condition("Ready", false, ("KubeletNotReady", problem)),
        },
    ]
}

/// Gives each condition its heartbeat, and its transition time: the earlier one, if its status has not changed.
pub fn date(conditions: &mut [NodeCondition], earlier: &[NodeCondition], now: Timestamp) {
    for condition in conditions {
        let unchanged = earlier.iter().find(|old| old.type_ == condition.type_ && old.status == condition.status);
        condition.last_transition_time = unchanged.and_then(|old| old.last_transition_time.clone()).or(Some(Time(now)));
        condition.last_heartbeat_time = Some(Time(now));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_signal_below_its_threshold_is_pressure() {
        let supplies = [
            ("memory.available", 50, 100),
            ("nodefs.available", 90, 100),
            ("nodefs.inodesFree", 4, 100),
            ("pid.available", 0, 100),
        ];
        let least = ["memory.available", "nodefs.inodesFree"].map(|signal| (signal.into(), Threshold::Percent(5.0)));
        let conditions = assess(Some("down".into()), &supplies, &least.into());
        let statuses: Vec<_> = conditions.iter().map(|condition| condition.status.as_str()).collect();
        assert_eq!(statuses, ["False", "True", "False", "False"]);
    }
}
