//! This machine: its addresses, identity and resources. Only the last change while the agent runs.

mod capacity;
mod topology;
pub mod user_ids;

use std::collections::BTreeMap;
use std::fs;
use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::NodeSystemInfo;
use nodectl_cluster::kubelet::{Features, Flags, Settings};
use nodectl_cluster::paths;
use nodectl_cluster::quantity::Quantity;
use nodectl_cluster::version::KubernetesVersion;
use nodectl_host::files::Files;
use nodectl_host::machine::Identity;
use nodectl_host::{addresses, cgroups, node_record};
use tokio::sync::watch;

pub use self::capacity::Capacity;
pub use self::topology::{Cpu, Topology};

#[cfg(test)]
pub use self::topology::NumaNode;

pub struct Machine {
    /// At least one, and at most one of each family. The first is the primary one.
    pub addresses: Vec<IpAddr>,
    pub identity: Identity,
    pub capacity: watch::Sender<Capacity>,
    /// All but the runtime's version, which can change.
    pub info: NodeSystemInfo,
    pub extra_labels: BTreeMap<String, String>,
    pub most_processes: Quantity,
    /// A cloud's controller initialises the Node, and tells its addresses.
    pub is_in_cloud: bool,
    /// Whether the operator has named the addresses.
    pub has_given_addresses: bool,
    pub has_cgroup_v2: bool,
    /// Without it, a runtime refuses a limit on swap.
    pub accounts_for_swap: bool,
    pub has_selinux: bool,
    pub features: Features,
}

impl Machine {
    pub async fn examine(settings: &Settings, flags: &Flags) -> Result<Self> {
        let has_cgroup_v2 = cgroups::is_version_2();
        let most_processes =
            fs::read_to_string("/proc/sys/kernel/pid_max").context("cannot read the kernel's pid_max")?;
        let identity = Identity::of_this_machine();
        let record = node_record::read(&Files::default())?;
        let record =
            record.with_context(|| format!("there is no {}, which init or join writes", paths::NODE_RECORD))?;
        Ok(Self {
            addresses: node_addresses(&flags.node_ips).await?,
            capacity: watch::Sender::new(Capacity::measure(settings)?),
            info: system_info(&identity, &record.kubernetes_version),
            features: Features::new(record.kubernetes_version.minor(), &settings.feature_gates),
            has_selinux: ["/sys/fs/selinux/enforce", "/etc/selinux/config"].iter().all(|path| Path::new(path).exists()),
            identity,
            extra_labels: flags.node_labels.clone(),
            most_processes: most_processes.trim().parse()?,
            is_in_cloud: flags.has_external_cloud,
            has_given_addresses: flags.node_ips.iter().any(|address| !address.is_unspecified()),
            has_cgroup_v2,
            accounts_for_swap: has_cgroup_v2 || Path::new("/sys/fs/cgroup/memory/memory.memsw.limit_in_bytes").exists(),
        })
    }
}

/// `0.0.0.0` or `::` asks for the default address of that family. An isolated network has no default route.
async fn node_addresses(given: &[IpAddr]) -> Result<Vec<IpAddr>> {
    if given.first().is_none_or(IpAddr::is_unspecified) {
        let mut candidates =
            addresses::default_addresses().await?.into_iter().chain(addresses::global_addresses().await?);
        let found = candidates.find(|address| given.first().is_none_or(|wanted| wanted.is_ipv4() == address.is_ipv4()));
        return Ok(vec![found.context("this machine has no address at which others could reach it: set --node-ip")?]);
    }
    let own = addresses::all_addresses().await?;
    for address in given {
        ensure!(own.contains(address), "--node-ip {address} is not an address of this machine");
    }
    Ok(given.to_vec())
}

/// It is read each time, since swap may be turned on after the agent has started.
pub fn swap_bytes() -> u64 {
    let system = rustix::system::sysinfo();
    u64::from(system.mem_unit).saturating_mul(system.totalswap as _)
}

fn system_info(identity: &Identity, version: &KubernetesVersion) -> NodeSystemInfo {
    let version = version.to_string();
    let separator = if version.contains('+') { '.' } else { '+' };
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let os_image = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")).unwrap_or("Unknown");
    NodeSystemInfo {
        architecture: go_architecture().into(),
        boot_id: identity.boot_id.clone(),
        kernel_version: rustix::system::uname().release().to_string_lossy().into(),
        kubelet_version: format!("{version}{separator}nodectl"),
        machine_id: identity.machine_id.clone(),
        operating_system: "linux".into(),
        os_image: os_image.trim_matches('"').into(),
        system_uuid: identity.system_uuid.clone(),
        ..Default::default()
    }
}

fn go_architecture() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "powerpc64" => "ppc64le",
        same => same,
    }
}
