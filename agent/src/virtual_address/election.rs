//! What a control plane does about the Lease that it sees. It goes by its own clock alone, so no two need agree.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use nodectl_cluster::names::NodeName;
use tokio::time::Instant;

/// A Lease that has not changed for this long may be taken.
pub const LEASE: Duration = Duration::from_secs(6);
/// How long a renewal lets the holder keep the address. The rest of [`LEASE`] is for the kernel, which counts an
/// address's lifetime in whole seconds.
pub const TERM: Duration = Duration::from_millis(4500);
/// Every other tick.
const RENEWAL: Duration = Duration::from_millis(900);
/// One that has passed the address on gives the others this long to take it.
const HEAD_START: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The address is not this node's.
    Follow,
    Take,
    Renew,
    /// It is, and was renewed a moment ago.
    Stay,
}

pub struct Election {
    node: String,
    is_founding: bool,
    /// The version of the Lease, if there is one, and since when it has been seen.
    seen: Option<(Option<String>, Instant)>,
    claimed: Option<Instant>,
    aside_until: Option<Instant>,
}

impl Election {
    pub fn new(node: &NodeName, is_founding: bool) -> Self {
        Self { node: node.to_string(), is_founding, seen: None, claimed: None, aside_until: None }
    }

    /// A new cluster's first control plane holds the address without a Lease until there is one.
    pub fn is_unopposed(&self) -> bool {
        self.is_founding
    }

    pub fn decide(&mut self, lease: Option<&Lease>, has_address: bool, now: Instant) -> Move {
        self.is_founding &= lease.is_none();
        let version = lease.and_then(|lease| lease.metadata.resource_version.clone());
        let seen = self.seen.take().filter(|(seen, _)| *seen == version).unwrap_or((version, now));
        let has_lapsed = now - self.seen.insert(seen).1 >= LEASE;
        let holder = lease.map(holder_of);
        let is_open = match holder {
            Some(Some(holder)) => holder == self.node,
            Some(None) => true,
            // Somebody may have deleted it under its holder.
            None => has_address || self.is_founding,
        };
        match (has_address, holder) {
            (true, Some(Some(_))) if is_open && self.claimed.is_some_and(|at| now - at < RENEWAL) => Move::Stay,
            (true, _) if is_open => Move::Renew,
            _ if self.aside_until.is_some_and(|until| now < until) => Move::Follow,
            _ if is_open || has_lapsed => Move::Take,
            _ => Move::Follow,
        }
    }

    pub fn has_claimed(&mut self, at: Instant) {
        (self.claimed, self.is_founding) = (Some(at), false);
    }

    pub fn stand_aside(&mut self, now: Instant) {
        self.aside_until = Some(now + HEAD_START);
    }
}

pub fn holder_of(lease: &Lease) -> Option<&str> {
    lease.spec.as_ref()?.holder_identity.as_deref().filter(|holder| !holder.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lease(holder: &str, version: u32) -> Option<Lease> {
        let metadata = json!({"resourceVersion": version.to_string()});
        serde_json::from_value(json!({"metadata": metadata, "spec": {"holderIdentity": holder}})).ok()
    }

    fn election(is_founding: bool) -> (Election, impl Fn(u64) -> Instant) {
        let start = Instant::now();
        (Election::new(&"cp1".parse().unwrap(), is_founding), move |ms| start + Duration::from_millis(ms))
    }

    #[test]
    fn a_lease_is_taken_only_once_it_has_stood_still_for_its_whole_length() {
        let (mut election, at) = election(false);
        assert_eq!(election.decide(lease("cp2", 1).as_ref(), false, at(0)), Move::Follow);
        assert_eq!(election.decide(lease("cp2", 2).as_ref(), false, at(5000)), Move::Follow);
        assert_eq!(election.decide(lease("cp2", 2).as_ref(), false, at(10_999)), Move::Follow);
        assert_eq!(election.decide(lease("cp2", 2).as_ref(), false, at(11_000)), Move::Take);
    }

    #[test]
    fn the_kernel_drops_the_address_before_another_takes_the_lease() {
        let (rounding, timer_slack) = (Duration::from_secs(1), Duration::from_millis(250));
        assert!(TERM + rounding + timer_slack < LEASE);
    }

    #[test]
    fn a_free_lease_is_taken_at_once_but_not_by_the_one_that_passed_it_on() {
        let (mut election, at) = election(false);
        assert_eq!(election.decide(lease("", 1).as_ref(), false, at(0)), Move::Take);
        election.stand_aside(at(0));
        assert_eq!(election.decide(lease("", 1).as_ref(), false, at(2999)), Move::Follow);
        assert_eq!(election.decide(lease("", 1).as_ref(), false, at(3000)), Move::Take);
    }

    #[test]
    fn the_holder_renews_and_gives_way_to_a_successor() {
        let (mut election, at) = election(false);
        election.has_claimed(at(0));
        assert_eq!(election.decide(lease("cp1", 1).as_ref(), true, at(500)), Move::Stay);
        assert_eq!(election.decide(lease("cp1", 1).as_ref(), true, at(1000)), Move::Renew);
        assert_eq!(election.decide(lease("cp2", 2).as_ref(), true, at(1500)), Move::Follow);
    }

    #[test]
    fn a_deleted_lease_is_made_again_by_its_holder_before_any_other() {
        let (mut election, at) = election(false);
        assert_eq!(election.decide(None, true, at(0)), Move::Renew);
        assert_eq!(election.decide(None, false, at(5999)), Move::Follow);
        assert_eq!(election.decide(None, false, at(6000)), Move::Take);
    }

    #[test]
    fn a_founder_is_unopposed_until_it_sees_a_lease() {
        let (mut election, at) = election(true);
        assert_eq!(election.decide(None, false, at(0)), Move::Take);
        assert!(election.is_unopposed());
        assert_eq!(election.decide(lease("cp2", 1).as_ref(), true, at(500)), Move::Follow);
        assert!(!election.is_unopposed());
    }
}
