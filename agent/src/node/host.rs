//! What a kubelet does to its host besides running pods: kernel settings, cgroups for the system, and iptables chains.

use std::time::Duration;

use anyhow::{Context, Result};
use nodectl_cluster::kubelet::{Reservation, Settings};
use nodectl_cluster::quantity::Quantity;
use nodectl_host::cgroups::NamedCgroup;
use nodectl_host::{kernel, kubelet_chains};
use tokio::time::sleep;
use tracing::warn;

use crate::pod::size::shares;

const INTERVAL: Duration = Duration::from_secs(60);

pub async fn prepare(settings: &Settings) -> Result<()> {
    // A host that is itself a container may forbid them. The agent works all the same.
    for error in kernel::kubelet_settings().iter().filter_map(|setting| setting.apply().err()) {
        warn!("{error:#}");
    }
    for Reservation { field, cgroup, amounts } in settings.cgroups.limited() {
        let [memory, processes] = ["memory", "pid"].map(|resource| amounts.get(resource).copied().map(Quantity::units));
        let cgroup = NamedCgroup::new(settings.cgroup_driver, &cgroup.unwrap_or_default());
        let restricted = cgroup.restrict(amounts.get("cpu").copied().map(shares), memory, processes).await;
        restricted.with_context(|| format!("cannot enforce {field} on {field}Cgroup"))?;
    }
    // One that names a service means the kubelet's own. The agent has its own, and systemd must find it there.
    let is_service = |path: &&std::path::PathBuf| path.extension().is_some_and(|kind| kind == "service");
    if let Some(path) = settings.cgroups.of_agent.as_ref().filter(|path| !is_service(path)) {
        let moved = NamedCgroup::new(settings.cgroup_driver, path).admit(std::process::id());
        moved.unwrap_or_else(|error| warn!("cannot move the agent to kubeletCgroups: {error:#}"));
    }
    Ok(())
}

/// A firewall's reload removes the chains, and processes keep starting outside any cgroup.
pub(super) async fn maintain(settings: &Settings) {
    let of_system = settings.cgroups.of_system.as_ref().map(|path| NamedCgroup::new(settings.cgroup_driver, path));
    let (mut is_first, mut last_complaint) = (true, String::new());
    while settings.makes_iptables_chains || of_system.is_some() {
        let mut outcome = of_system.iter().try_for_each(NamedCgroup::admit_strays).context("cannot fill systemCgroups");
        if settings.makes_iptables_chains && (std::mem::take(&mut is_first) || !kubelet_chains::are_in_place().await) {
            outcome = outcome.and(kubelet_chains::ensure().await.context("cannot make the kubelet's iptables chains"));
        }
        let complaint = outcome.err().map(|error| format!("{error:#}")).unwrap_or_default();
        if !complaint.is_empty() && complaint != last_complaint {
            warn!("{complaint}");
        }
        last_complaint = complaint;
        sleep(INTERVAL).await;
    }
}
