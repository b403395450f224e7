//! The built-in pod network on this host: its CNI plugin, packet filter rules, routes and tunnel.
//!
//! Each part converges on a description that it is given. Working that out from the cluster is the agent's job.

mod attachment;
pub mod clearance;
pub mod cni;
mod echo;
pub mod firewall;
pub mod forwarding;
mod layout;
mod links;
mod namespace;
pub mod plugin;
mod routing;
mod shaping;
pub mod translation;
mod tunnel;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};

pub use self::attachment::{Attachment, AttachmentId, HostPort, PodIdentity};
pub use self::cni::addresses::gateway;
pub use self::cni::foreign_configurations;
pub use self::echo::{Echo, Heard};
pub use self::layout::Layout;
pub use self::links::ensure_bridge;
pub use self::namespace::Namespace;
pub(crate) use self::routing::PROTOCOL as ROUTE_PROTOCOL;
pub use self::routing::{Hop, Routing};
pub use self::shaping::Bandwidth;
pub use self::tunnel::{PORT as TUNNEL_PORT, Tunnel};
use crate::netfilter;
pub use crate::netlink::{Netlink, Uplink};

pub const BRIDGE: &str = "nodectl0";
const TUNNEL: &str = "nodectl-vxlan";
pub const POLICY_TABLE: &str = "nodectl-policy";
/// How the container id of `doctor`'s own attachment begins.
pub const TRIAL_PREFIX: &str = "doctor-";
const RUN_DIR: &str = "/run/nodectl/pod-network";

/// Removes all of the network but its plugin. A part that cannot be removed does not keep the others in place.
pub async fn remove(cni_config_dir: &Path) -> Result<()> {
    let outcomes = [
        cni::remove_list(cni_config_dir),
        Layout::remove(),
        remove_routes_and_devices().await,
        netfilter::remove_table(translation::TABLE),
        netfilter::remove_table(POLICY_TABLE),
        clearance::require(false),
        firewall::remove().await,
        remove_directory(RUN_DIR),
        cni::addresses::forget_all(),
    ];
    let failures: Vec<String> =
        outcomes.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), "cannot remove the pod network: {}", failures.join("; "));
    Ok(())
}

/// The same with the plugin, for a node that goes on with another network.
pub async fn withdraw(cni_config_dir: &Path, cni_bin_dirs: &[PathBuf]) -> Result<()> {
    remove(cni_config_dir).await?;
    cni::remove_plugin(cni_bin_dirs)
}

/// For a sandbox that the runtime has dropped without detaching it.
pub async fn detach_abandoned(id: &AttachmentId) -> Result<()> {
    if id.record().is_ok_and(|record| record.is_none()) {
        // First, since only the address tells of them. They would hide the same ports of the pod's next sandbox.
        firewall::remove_host_ports(&id.container).await?;
    }
    id.detach().await
}

/// What this host lacks to run the network, each as a sentence that names the fix.
pub fn missing_requirements(cni_bin_dirs: &[PathBuf]) -> Vec<String> {
    let no_nftables = netfilter::check_support().err().filter(|error| error.kind() != io::ErrorKind::PermissionDenied);
    let no_nftables = no_nftables.map(|_| "the kernel has no nftables: install its module nf_tables".to_owned());
    cni::obstacle_to_install(cni_bin_dirs).into_iter().chain(no_nftables).collect()
}

async fn remove_routes_and_devices() -> Result<()> {
    let netlink = Netlink::connect()?;
    Routing::default().apply(&netlink).await?;
    netlink.remove_link(BRIDGE).await
}

fn remove_directory(path: &str) -> Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot delete {path}")),
    }
}
