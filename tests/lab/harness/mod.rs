//! Drives nodectl on lab hosts from outside, as an operator would.

mod cluster;
mod desk;
mod for_kubeadm;
mod host;
mod lab;
mod namespace;
mod packets;
mod pod;

use std::cell::Cell;
use std::fmt::Debug;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

pub use cluster::{Cluster, shared};
pub use desk::Desk;
pub use for_kubeadm::{FOR_KUBEADM, LENIENT, with_other_network};
pub use host::{Host, INIT, KUBECTL, Outcome};
pub use lab::{Lab, Trait, script};
pub use namespace::Namespace;
pub use packets::Inside;
pub use pod::Pod;

thread_local! {
    /// Enough for a loaded machine with two cores. A passing test never waits this long.
    static PATIENCE: Cell<Duration> = const { Cell::new(Duration::from_secs(180)) };
}
const PATIENCE_WITH_EMULATION: Duration = Duration::from_secs(900);

/// Observes until `holds` is true of the observation, and returns it. A failure shows the last one.
#[track_caller]
pub fn eventually<T: Debug>(what: &str, mut observe: impl FnMut() -> T, holds: impl Fn(&T) -> bool) -> T {
    let deadline = Instant::now() + PATIENCE.get();
    loop {
        let seen = observe();
        if holds(&seen) {
            return seen;
        }
        assert!(Instant::now() < deadline, "waited in vain until {what}; last seen: {seen:?}");
        // An emulated machine that is asked more often has no time left for its work.
        let is_emulated = PATIENCE.get() == PATIENCE_WITH_EMULATION;
        sleep(Duration::from_millis(if is_emulated { 4000 } else { 250 }));
    }
}

/// Whether a Node or a pod says that it is Ready.
pub fn is_ready(object: &Value) -> bool {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
}
