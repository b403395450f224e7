//! Takes on the drivers that register as plugins.

use std::collections::BTreeSet;
use std::convert::Infallible;

use anyhow::{Context, Result, ensure};
use futures::FutureExt;
use futures::future::BoxFuture;
use tracing::{info, warn};

use super::driver::{Driver, node_info};
use super::registry::Registration;
use super::version::Version;
use super::{Csi, announcement, policy};
use crate::plugins::{Handler, Plugin, Refusal, Socket, Upkeep};
use crate::waiting::{changed, sleep_or_park};

impl Handler for Csi {
    fn plugin_type(&self) -> &'static str {
        "CSIPlugin"
    }

    fn noun(&self) -> &'static str {
        "CSI driver"
    }

    fn note_sockets(&self, sockets: &BTreeSet<Socket>) {
        self.registry.send_if_modified(|registry| registry.replace(sockets.iter().cloned()));
    }

    fn register<'a>(&'a self, socket: &'a Socket, plugin: Plugin) -> BoxFuture<'a, Result<Upkeep<'a>, Refusal>> {
        Box::pin(async move {
            let version = validate(&plugin).map_err(Refusal::Unsuitable)?;
            let driver = introduce(self, plugin, version).await.map_err(Refusal::Failed)?;
            set(self, socket, Registration::Registered(driver.clone().into()));
            let upkeep = async move {
                info!(
                    "registered the CSI driver {} (CSI {}) at {}",
                    driver.name,
                    driver.version,
                    socket.path.display()
                );
                follow_limit(self, socket, driver).await
            };
            Ok(upkeep.boxed())
        })
    }

    fn deregister(&self, socket: &Socket) {
        set(self, socket, Registration::Unused);
    }
}

/// Gives the version to speak.
fn validate(Plugin { name, supported_versions, .. }: &Plugin) -> Result<Version> {
    let is_label = |label: &str| {
        let is_inner = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        !label.is_empty() && label.bytes().all(is_inner) && label.trim_matches('-') == label
    };
    ensure!(name.len() <= 63 && name.split('.').all(is_label), "{name:?} is not a valid name for a CSI driver");
    Version::choose(supported_versions).with_context(|| format!("the CSI driver {name} is refused"))
}

async fn introduce(csi: &Csi, Plugin { name, endpoint, .. }: Plugin, version: Version) -> Result<Driver> {
    let driver = Driver { info: node_info(&endpoint).await?, name, version, endpoint };
    ensure!(!driver.info.node_id.is_empty(), "NodeGetInfo gave no node id");
    announcement::introduce(csi, &driver).await?;
    Ok(driver)
}

/// Asks again how many volumes the node can take, as often as the CSIDriver says.
async fn follow_limit(csi: &Csi, socket: &Socket, mut driver: Driver) -> Infallible {
    let mut policies = csi.policies.subscribe();
    loop {
        let period = policy::of(csi, &driver.name).await.limit_period;
        tokio::select! {
            () = changed(&mut policies) => continue,
            () = sleep_or_park(period) => {}
        }
        match Box::pin(node_info(&driver.endpoint)).await {
            Ok(info) => driver.info.max_volumes_per_node = info.max_volumes_per_node,
            Err(error) => warn!("cannot update the volume limit of {}: {error:#}", driver.name),
        }
        set(csi, socket, Registration::Registered(driver.clone().into()));
    }
}

fn set(csi: &Csi, socket: &Socket, registration: Registration) {
    csi.registry.send_if_modified(|registry| registry.set(socket, registration));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drivers_name_is_a_dns_name_in_any_case() {
        for (name, is_valid) in [("Disks.example-1.test", true), ("a/b", false), ("..", false), ("", false)] {
            let plugin =
                Plugin { name: name.into(), endpoint: "/csi.sock".into(), supported_versions: vec!["1.0.0".into()] };
            assert_eq!(validate(&plugin).is_ok(), is_valid, "{name}");
        }
    }
}
