//! `nodectl cluster`, through the life of a cluster.

mod adoption;
mod changes;
mod interruptions;
mod refusals;
mod upgrade;

use crate::harness::Host;

/// The Inventory's `hosts`, where a name that begins with `cp` makes a control plane.
fn listing(hosts: &[&Host]) -> String {
    hosts.iter().fold("hosts:\n".into(), |text, host| text + &line(host))
}

fn line(host: &Host) -> String {
    let role = if host.name.starts_with("cp") { "control-plane" } else { "worker" };
    format!("- {{ssh: root@{}, role: {role}}}\n", host.address)
}
