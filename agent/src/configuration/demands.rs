//! What a configuration asks of this machine.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubelet::{Rule, Settings, Signal};
use nodectl_cluster::pki::Certificate;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::files::{self, names_in};
use nodectl_host::runtime::Runtime;
use nodectl_host::{cgroups, kernel};

use crate::machine::{Capacity, Machine};

const RUNTIME_ANSWER: Duration = Duration::from_secs(5);

pub fn check_host(settings: &Settings) -> Result<()> {
    let told = |fault: Fault| format!("{}: {}", fault.message, fault.help.unwrap_or_default());
    let unmet: Vec<_> = kernel::unmet(settings.demands).into_iter().map(told).collect();
    ensure!(unmet.is_empty(), unmet.join("; "));
    Ok(())
}

pub fn check_enforceable(settings: &Settings, machine: &Machine) -> Result<()> {
    let missing = cgroups::missing_controllers();
    ensure!(
        missing.is_empty(),
        "cannot enforce the pods' limits, as these cgroup controllers are missing: {}; enable them on the kernel's \
         command line, as in cgroup_enable=memory",
        missing.join(", ")
    );
    check_reservations(settings, &machine.capacity.borrow(), machine.most_processes)
}

/// Reservations and eviction thresholds must leave something for pods.
pub fn check_reservations(settings: &Settings, capacity: &Capacity, most_processes: Quantity) -> Result<()> {
    for (resource, reserved) in &settings.reserved {
        let whole = if resource == "pid" { Some(&most_processes) } else { capacity.whole.get(resource) };
        if let Some(whole) = whole.filter(|whole| reserved >= whole) {
            bail!("kubeReserved and systemReserved take {reserved} of {resource}, and the node has only {whole}");
        }
    }
    for Rule { signal, least, .. } in settings.eviction_rules() {
        let whole = match signal {
            Signal::Memory => capacity.whole.get("memory"),
            Signal::NodeBytes => capacity.whole.get("ephemeral-storage"),
            Signal::Pids => Some(&most_processes),
            _ => None,
        };
        if let Some(whole) =
            whole.filter(|whole| least.of(whole.units().unsigned_abs()) >= whole.units().unsigned_abs())
        {
            bail!("the threshold {least} on {} would evict every pod, as the node has only {whole}", signal.name());
        }
    }
    Ok(())
}

/// What an edit newly names must be there. The agent would wait for a mistyped socket or CA for ever, and take a
/// mistyped directory of static pods as the order to stop them all.
pub async fn check_newly_named(edited: &Settings, good: &Settings) -> Result<()> {
    for (field, new, old) in [
        ("staticPodPath", &edited.static_pod_path, &good.static_pod_path),
        ("resolvConf", &edited.resolv_conf, &good.resolv_conf),
    ] {
        if let Some(path) = new.as_ref().filter(|_| new != old) {
            fs::metadata(path).with_context(|| format!("cannot use {field} {}", path.display()))?;
        }
    }
    if let (None, Some(old)) = (&edited.static_pod_path, &good.static_pod_path) {
        let message = format!("staticPodPath is gone or misspelt, and {} still has manifests", old.display());
        ensure!(names_in(old)?.iter().all(|name| name.starts_with('.')), message);
    }
    if edited.pod_logs_dir != good.pod_logs_dir {
        names_in(&edited.pod_logs_dir).context("cannot use podLogsDir")?;
    }
    let (new, old) = (&edited.authentication.client_ca_file, &good.authentication.client_ca_file);
    if let Some(path) = new.as_deref().filter(|_| new != old) {
        read_authority(path).with_context(|| format!("cannot use clientCAFile {}", path.display()))?;
    }
    if let Some(endpoint) =
        edited.image_service_endpoint.as_ref().filter(|&it| Some(it) != good.image_service_endpoint.as_ref())
    {
        let cannot = "cannot use imageServiceEndpoint";
        Runtime::connect(endpoint)
            .context(cannot)?
            .with_timeout(RUNTIME_ANSWER)
            .file_systems()
            .await
            .context(cannot)?;
    }
    if edited.runtime_endpoint != good.runtime_endpoint {
        let cannot = "cannot use containerRuntimeEndpoint";
        let runtime = Runtime::connect(&edited.runtime_endpoint).context(cannot)?;
        runtime.with_timeout(RUNTIME_ANSWER).version().await.context(cannot)?;
    }
    Ok(())
}

fn read_authority(path: &Path) -> Result<Certificate> {
    Ok(Certificate::from_pem(files::read(path)?)?)
}
