//! One Node, one machine. The Node's status names its machine, and changes hands only by a write that is conditional
//! on what was read. Another machine gives way by falling silent, and this one only to a heartbeat that it has seen.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Node;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::names::NodeName;
use nodectl_host::files::Files;
use nodectl_host::machine::displacement;
use tokio::time::{Instant, sleep};
use tracing::{error, warn};

use crate::api::{Events, OwnNode, Ownership};
use crate::machine::Machine;
use crate::waiting::found;

/// The first may be a renewal of our own that was still under way.
const HEARTBEATS_AS_PROOF: u8 = 2;
const USUAL_LEASE_SECONDS: u32 = 40;
/// Well within the hour for which events are kept.
const REMINDER: Duration = Duration::from_secs(600);

pub fn at_start(node: &NodeName) -> Ownership {
    let recalled = displacement::recall(&Files::default(), node).inspect_err(|error| warn!("{error:#}"));
    recalled.ok().flatten().map_or(Ownership::Unconfirmed, Ownership::Lost)
}

pub(super) fn give_up(node: &OwnNode, stranger: &str) {
    if let Err(error) = displacement::record(&Files::default(), stranger) {
        warn!("cannot note that another machine runs this Node: {error:#}");
    }
    node.give_up(displacement::explain(&node.name, stranger));
}

pub(super) fn stranger_behind(machine: &Machine, node: &Node) -> Option<String> {
    machine.identity.stranger_behind(node, &machine.addresses)
}

/// Tells the log and the cluster, for as long as the agent runs.
pub(super) async fn announce_loss(node: &OwnNode, machine: &Machine, events: &Events) {
    let loss = |ownership: &Ownership| if let Ownership::Lost(fault) = ownership { Some(fault.clone()) } else { None };
    let Fault { message, help, .. } = found(&mut node.ownership(), loss).await;
    let addresses: Vec<_> = machine.addresses.iter().map(ToString::to_string).collect();
    let text = format!("on {}: {message}; {}", addresses.join(", "), help.unwrap_or_default());
    loop {
        error!("{text}");
        events.warning(events.node(), "DuplicateNodeName", &text);
        sleep(REMINDER).await;
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Pulse {
    Undecided,
    Beating,
    Silent,
}

/// Another machine's Lease over an unbroken run of looks. Only our own clock is used, as the two may differ.
pub(super) struct Heartbeats {
    latest: Option<MicroTime>,
    since: Instant,
    count: u8,
}

impl Heartbeats {
    pub fn starting_at(lease: Option<&Lease>, now: Instant) -> Self {
        Self { latest: renewal(lease), since: now, count: 0 }
    }

    pub fn observe(&mut self, lease: Option<&Lease>, now: Instant) -> Pulse {
        let latest = renewal(lease);
        if latest.is_some() && latest != self.latest {
            *self = Self { latest, since: now, count: self.count.saturating_add(1) };
        }
        let seconds = lease.and_then(|lease| lease.spec.as_ref()?.lease_duration_seconds?.try_into().ok());
        // Three missed renewals. A fourth would let the Node turn NotReady, though the stranger may be our own past.
        let longest_silence = Duration::from_secs(seconds.unwrap_or(USUAL_LEASE_SECONDS).into()) * 3 / 4;
        if self.count >= HEARTBEATS_AS_PROOF {
            Pulse::Beating
        } else if now - self.since > longest_silence {
            Pulse::Silent
        } else {
            Pulse::Undecided
        }
    }
}

fn renewal(lease: Option<&Lease>) -> Option<MicroTime> {
    lease?.spec.as_ref()?.renew_time.clone()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_takes_two_heartbeats_to_give_way_and_three_missed_ones_to_take_over() {
        let lease = |second: u8| -> Lease {
            let spec =
                json!({"renewTime": format!("2001-01-01T00:00:{second:02}.000000Z"), "leaseDurationSeconds": 40});
            serde_json::from_value(json!({"spec": spec})).unwrap()
        };
        // Each look is the second at which it is taken, and that of the renewal which it finds.
        for (looks, expected) in [
            (&[(29, 0)][..], Pulse::Undecided),
            (&[(31, 0)], Pulse::Silent),
            (&[(10, 10), (39, 10)], Pulse::Undecided),
            (&[(10, 10), (41, 10)], Pulse::Silent),
            (&[(10, 10), (20, 20)], Pulse::Beating),
        ] {
            let start = Instant::now();
            let mut heartbeats = Heartbeats::starting_at(Some(&lease(0)), start);
            let mut look = |&(at, found)| heartbeats.observe(Some(&lease(found)), start + Duration::from_secs(at));
            assert_eq!(looks.iter().map(&mut look).collect::<Vec<_>>().pop(), Some(expected), "{looks:?}");
        }
    }
}
