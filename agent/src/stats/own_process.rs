//! What the agent itself uses. Without systemd it has no cgroup of its own, so the figures are its process's.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use procfs::WithCurrentSystemInfo;
use procfs::process::{Process, Stat};

use super::summary::{Container, Cpu, Memory, Usage, now};

pub fn cpu_time(stat: &Stat) -> Duration {
    ticks(stat.utime + stat.stime)
}

pub fn start(stat: &Stat) -> Result<Timestamp> {
    Ok(boot()?.checked_add(ticks(stat.starttime))?)
}

pub(super) fn boot() -> Result<Timestamp> {
    Ok(Timestamp::from_second(procfs::boot_time_secs()?.try_into()?)?)
}

/// Under the name that dashboards look for.
pub(super) fn as_system_container() -> Result<Container> {
    let stat = Process::myself()?.stat()?;
    let resident = stat.rss_bytes().get();
    let memory = Memory {
        time: now(),
        available_bytes: None,
        usage_bytes: resident,
        working_set_bytes: resident,
        rss_bytes: resident,
        page_faults: stat.minflt + stat.majflt,
        major_page_faults: stat.majflt,
        psi: None,
    };
    let cpu = Cpu::new(now(), cpu_time(&stat).as_nanos().try_into()?);
    Ok(Container::new(
        "kubelet",
        Time(start(&stat)?),
        Usage { cpu: Some(cpu), memory: Some(memory), swap: None, io: None },
    ))
}

fn ticks(count: u64) -> Duration {
    Duration::from_millis(count.saturating_mul(1000) / procfs::ticks_per_second())
}
