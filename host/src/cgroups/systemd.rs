//! Has systemd start, limit and stop a slice. A machine with no system bus takes `systemctl` for that.

use anyhow::Result;

use super::system_bus::Manager;
use super::{CPU_PERIOD_MICROSECONDS, Limits, is_version_2, or, weight};
use crate::programs;

pub async fn start(unit: &str, limits: &Limits) -> Result<()> {
    let [share, memory, tasks] = properties(Some(limits.cpu_shares), limits.memory, limits.processes);
    let permille = limits.cpu_quota.map(|quota| quota.saturating_mul(1000) / CPU_PERIOD_MICROSECONDS);

    if let Some(manager) = Manager::connect().await {
        let quota = ("CPUQuotaPerSecUSec", permille.map(|permille| permille.saturating_mul(1000)));
        manager.run_job("StartUnit", unit).await?;
        return manager.set_properties(unit, &[share, quota, memory, tasks]).await;
    }
    let [share, memory, tasks] =
        [share, memory, tasks].map(|(name, value)| format!("{name}={}", or(value, "infinity")));
    let quota = format!("CPUQuota={}", permille.map(|it| format!("{}.{}%", it / 10, it % 10)).unwrap_or_default());
    systemctl(&["start", "--", unit]).await?;
    systemctl(&["set-property", "--runtime", "--", unit, &share, &quota, &memory, &tasks]).await
}

/// Leaves the unit's other limits as they are.
pub async fn restrict(unit: &str, shares: Option<i64>, memory: Option<i64>, tasks: Option<i64>) -> Result<()> {
    let given = properties(shares, memory, tasks).into_iter().filter_map(|(name, it)| Some(format!("{name}={}", it?)));
    let given: Vec<_> = given.collect();
    let arguments = ["set-property", "--runtime", "--", unit].into_iter().chain(given.iter().map(String::as_str));
    if given.is_empty() { Ok(()) } else { systemctl(&arguments.collect::<Vec<_>>()).await }
}

fn properties(shares: Option<i64>, memory: Option<i64>, tasks: Option<i64>) -> [(&'static str, Option<i64>); 3] {
    match is_version_2() {
        true => [("CPUWeight", shares.map(weight)), ("MemoryMax", memory), ("TasksMax", tasks)],
        false => [("CPUShares", shares), ("MemoryLimit", memory), ("TasksMax", tasks)],
    }
}

pub async fn stop(unit: &str) -> Result<()> {
    if let Some(manager) = Manager::connect().await {
        return manager.run_job("StopUnit", unit).await;
    }
    systemctl(&["stop", "--", unit]).await
}

async fn systemctl(arguments: &[&str]) -> Result<()> {
    programs::output("systemctl", arguments, "").await.map(drop)
}
