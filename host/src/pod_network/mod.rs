//! The built-in pod network on this host: its CNI configuration, packet filter rules, routes and tunnel.
//!
//! Each part converges on a description that it is given. Working that out from the cluster is the agent's job.

pub mod cni;
pub mod firewall;
pub mod forwarding;
mod routing;
mod tunnel;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use cni::foreign_configurations;
pub(crate) use routing::PROTOCOL as ROUTE_PROTOCOL;
pub use routing::{Hop, Routing};
pub use tunnel::{PORT as TUNNEL_PORT, Tunnel};

pub use crate::netlink::{Netlink, Uplink};
use crate::programs;

const BRIDGE: &str = "nodectl0";
const TUNNEL: &str = "nodectl-vxlan";

/// Removes every trace of the network. A part that cannot be removed does not keep the others in place.
pub async fn remove(cni_config_dir: &Path) -> Result<()> {
    let outcomes = [
        cni::remove_configuration(cni_config_dir),
        remove_routes_and_devices().await,
        firewall::remove().await,
        cni::forget_addresses(),
    ];
    let failures: Vec<String> =
        outcomes.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), "cannot remove the pod network: {}", failures.join("; "));
    Ok(())
}

/// What this host lacks to run the network, each as a sentence that names the fix.
pub fn missing_requirements(cni_bin_dirs: &[PathBuf]) -> Vec<String> {
    let no_iptables = programs::find("iptables").is_none().then(|| "iptables is missing: install it".to_owned());
    cni::missing_plugins(cni_bin_dirs).into_iter().chain(no_iptables).collect()
}

async fn remove_routes_and_devices() -> Result<()> {
    let netlink = Netlink::connect()?;
    Routing::default().apply(&netlink).await?;
    netlink.remove_link(BRIDGE).await
}
