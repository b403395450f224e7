//! Finds out whether the link to each neighbour passes packets with pods' addresses, by pings between the two bridges.
//!
//! Both ends must take the same path, or a strict reverse-path filter drops their packets. They do, since a ping and its
//! reply test both ways, and a node that hears a ping on a path it has given up tries that path at once.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use futures::future::select_all;
use ipnet::IpNet;
use nodectl_host::pod_network::{Echo, Heard, gateway};
use tokio::time::{Instant, sleep_until};

const TRIES: u8 = 5;
const BETWEEN_TRIES: Duration = Duration::from_millis(200);
const WHILE_DIRECT: Duration = Duration::from_secs(10);
const FIRST_REST: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Prober {
    sockets: Vec<(IpNet, Echo)>,
    /// By the address that is pinged.
    paths: BTreeMap<IpAddr, Path>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Path {
    is_direct: bool,
    unanswered: u8,
    due: Instant,
    /// How long it rests after the next silence. A short one may have passed, and the far end not have noticed it.
    rest: Duration,
}

impl Prober {
    /// None for a range that is not probed yet.
    pub fn is_direct(&self, cidr: IpNet) -> Option<bool> {
        self.paths.get(&gateway(cidr)).map(|path| path.is_direct)
    }

    /// Probes these ranges from now on. Each comes with whether its path is direct at present.
    pub fn follow(&mut self, own_cidrs: &[IpNet], ranges: &BTreeMap<IpNet, bool>) -> Result<()> {
        let path = |(&cidr, &is_direct): (&IpNet, &bool)| {
            let new = Path { is_direct, unanswered: 0, due: Instant::now(), rest: FIRST_REST };
            (gateway(cidr), self.paths.get(&gateway(cidr)).copied().unwrap_or(new))
        };
        self.paths = ranges.iter().map(path).collect();
        let wanted = if self.paths.is_empty() { &[] } else { own_cidrs };
        if !self.sockets.iter().map(|(cidr, _)| cidr).eq(wanted) {
            self.sockets.clear();
            self.sockets = wanted.iter().map(|&cidr| Ok((cidr, Echo::bind(gateway(cidr))?))).collect::<Result<_>>()?;
        }
        Ok(())
    }

    /// Probes until a path should change. It may be dropped at any time.
    pub async fn changed(&mut self) {
        loop {
            let due = self.paths.values().map(|path| path.due).min().filter(|_| !self.sockets.is_empty());
            let Some(due) = due else { return std::future::pending().await };
            let heard = tokio::select! {
                // A reply that waits is no silence.
                biased;
                (heard, ..) = select_all(self.sockets.iter().map(|(_, echo)| echo.hear().boxed())) => Some(heard),
                () = sleep_until(due) => None,
            };
            let now = Instant::now();
            let has_changed = match heard {
                None => self.ping_those_due(now),
                Some(Ok(Heard::Reply { from, .. })) => self.paths.get_mut(&from).is_some_and(|path| path.answered(now)),
                Some(Ok(Heard::Request { from })) => {
                    self.paths.entry(from).and_modify(|path| path.heard_of(now));
                    false
                }
                Some(Err(_)) => false,
            };
            if has_changed {
                return;
            }
        }
    }

    fn ping_those_due(&mut self, now: Instant) -> bool {
        let mut has_changed = false;
        // Those that are nearly due go along, so that an idle node wakes once for all.
        let is_due = |path: &Path| {
            let is_steady = path.unanswered == 0 && (path.is_direct || path.rest == LONGEST_REST);
            path.due <= if is_steady { now + WHILE_DIRECT / 2 } else { now }
        };
        for (&address, path) in self.paths.iter_mut().filter(|(_, path)| is_due(path)) {
            if path.unanswered == TRIES {
                has_changed |= path.is_direct;
                *path = Path {
                    is_direct: false,
                    unanswered: 0,
                    due: now + path.rest,
                    rest: LONGEST_REST.min(2 * path.rest),
                };
                continue;
            }
            (path.unanswered, path.due) = (path.unanswered + 1, now + BETWEEN_TRIES);
            for (_, echo) in self.sockets.iter().filter(|(own, _)| own.addr().is_ipv4() == address.is_ipv4()) {
                // One that cannot be sent is not answered.
                echo.send(address, 0, 0).ok();
            }
        }
        has_changed
    }
}

impl Path {
    /// Says whether that is news.
    fn answered(&mut self, now: Instant) -> bool {
        !std::mem::replace(self, Self { is_direct: true, unanswered: 0, due: now + WHILE_DIRECT, rest: FIRST_REST })
            .is_direct
    }

    fn heard_of(&mut self, now: Instant) {
        if !self.is_direct && self.unanswered == 0 {
            self.due = now;
        }
    }
}
