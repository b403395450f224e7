//! A cluster outlasts a control plane: by its virtual address, or by nodes that fail over.

mod failover;
mod virtual_address;

use serde_json::Value;

use crate::harness::Host;

/// Runs `init` on the first with these flags, and has the others join as control planes.
fn control_planes([first, others @ ..]: [&Host; 3], init: &str) {
    let made: Value = serde_json::from_str(&first.sh(&format!("{init} --upload-certs -o json"))).expect("JSON");
    for host in others {
        host.sh(made["controlPlaneJoinCommand"].as_str().expect("a command"));
    }
}
