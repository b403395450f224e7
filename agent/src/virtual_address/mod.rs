//! Keeps the cluster's virtual address on the control plane that has its Lease.
//!
//! Each asks only its own API server. So none needs the address to find out who is to hold it, and one whose API server
//! is down, or is cut off from etcd's quorum, can neither take the Lease nor keep it.

mod election;
mod lease;

use std::time::Duration;

use anyhow::{Result, ensure};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;
use nodectl_cluster::virtual_address::{Candidacy, VirtualAddress};
use nodectl_host::durable::{self, PUBLIC};
use nodectl_host::files::Files;
use nodectl_host::virtual_address::{self, Link};
use tokio::sync::watch;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use self::election::{Election, Move, TERM};
use self::lease::Leases;
use crate::backoff::Backoff;
use crate::cluster_settings::Keys;
use crate::waiting::{changed, found, tell};

const TICK: Duration = Duration::from_millis(500);
/// etcd drops what it is sent while it replaces a lost leader, and takes up to this long for that.
const ANSWER_LIMIT: Duration = Duration::from_secs(2);
/// An announcement may be lost, so the first few renewals each send one, and later every thirtieth.
const FIRST_ANNOUNCEMENTS: u64 = 5;
const RENEWALS_PER_ANNOUNCEMENT: u64 = 30;

/// What the node knew when the agent last ran.
pub fn remembered() -> Option<Candidacy> {
    virtual_address::candidacy(&Files::default()).inspect_err(|error| warn!("{error:#}")).ok().flatten()
}

/// Passes on the address that the cluster has stored, and keeps it for the next boot.
pub async fn follow(mut keys: watch::Receiver<Keys>, candidacy: watch::Sender<Option<Candidacy>>) {
    loop {
        let is_founding = candidacy.borrow().is_some_and(|it| it.is_founding);
        match found(&mut keys, |keys| keys.as_ref().map(VirtualAddress::of)).await {
            Ok(None) if is_founding => {}
            Ok(address) => {
                // The manifest may have been moved aside for a restart.
                let is_control_plane =
                    candidacy.borrow().is_some() || Files::default().exists(Component::ApiServer.manifest_path());
                let address = address.filter(|_| is_control_plane);
                let stored = address.map(|address| Candidacy { address, is_founding: false });
                if tell(&candidacy, stored) {
                    remember(stored).unwrap_or_else(|error| warn!("{error:#}"));
                }
            }
            Err(fault) => warn!("the virtual address stays as it is: {fault}"),
        }
        changed(&mut keys).await;
    }
}

fn remember(candidacy: Option<Candidacy>) -> Result<()> {
    match candidacy {
        Some(candidacy) => durable::write(paths::VIRTUAL_ADDRESS, candidacy.to_json(), PUBLIC),
        None => durable::remove(paths::VIRTUAL_ADDRESS).map(drop),
    }
}

/// Runs until `stop`, and then passes the address on.
pub async fn keep(node: NodeName, mut candidacy: watch::Receiver<Option<Candidacy>>, stop: CancellationToken) {
    while let Some(own) = stop.run_until_cancelled(found(&mut candidacy, |it| *it)).await {
        let mut candidate = Box::new(Candidate::new(&node, own));
        tokio::select! {
            () = candidate.campaign() => {}
            () = found(&mut candidacy, |it| (it.map(|it| it.address) != Some(own.address)).then_some(())) => {}
            () = stop.cancelled() => {}
        }
        candidate.resign("it is no longer to hold it").await;
    }
}

struct Candidate {
    address: VirtualAddress,
    election: Election,
    leases: Leases,
    term: Option<Term>,
}

/// The time for which this node has the address.
struct Term {
    until: Instant,
    renewals: u64,
}

impl Candidate {
    fn new(node: &NodeName, Candidacy { address, is_founding }: Candidacy) -> Self {
        Self { address, election: Election::new(node, is_founding), leases: Leases::new(node), term: None }
    }

    async fn campaign(&mut self) {
        let mut backoff = Backoff::new(format!("cannot stand for the virtual address {}", self.address));
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let end = self.term.as_ref().map(|term| term.until);
            let round = async {
                ticks.tick().await;
                self.round().await
            };
            tokio::select! {
                biased;
                () = sleep_until(end.unwrap_or_else(Instant::now)), if end.is_some() => {
                    self.lower("its Lease could not be renewed").await;
                }
                outcome = round => match outcome {
                    Ok(()) => backoff.reset(),
                    Err(error) => drop(backoff.failed(&format!("{error:#}"))),
                },
            }
        }
    }

    async fn round(&mut self) -> Result<()> {
        if Files::default().exists(paths::HANDOVER_REQUEST) {
            self.resign("its control plane is about to stop").await;
            self.election.stand_aside(Instant::now());
            return durable::remove(paths::HANDOVER_REQUEST).map(drop);
        }
        let began = Instant::now();
        let outcome = timeout(ANSWER_LIMIT, self.bid(began)).await;
        let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow::anyhow!("its API server does not answer"))) else {
            return Ok(());
        };
        self.leases.disconnect();
        if self.election.is_unopposed() {
            return self.raise(&self.link().await?, Instant::now()).await;
        }
        if lease::is_refused(&error) {
            self.resign("its API server has stopped").await;
        }
        Err(error)
    }

    async fn bid(&mut self, began: Instant) -> Result<()> {
        let lease = self.leases.read().await?;
        let next = self.election.decide(lease.as_ref(), self.term.is_some(), Instant::now());
        match next {
            Move::Stay => return Ok(()),
            Move::Follow => {
                self.lower("another control plane has its Lease").await;
                return Ok(());
            }
            Move::Take => self.leases.require_ready().await?,
            Move::Renew => {}
        }
        let link = match self.link().await {
            Ok(link) => link,
            Err(error) => {
                self.resign("its link is down").await;
                return Err(error);
            }
        };
        self.leases.claim(lease).await?;
        self.election.has_claimed(began);
        self.raise(&link, began).await
    }

    async fn link(&self) -> Result<Link> {
        let link = Link::of(self.address).await?;
        ensure!(link.has_carrier, "its link has no carrier");
        Ok(link)
    }

    /// The term counts from before the Lease was written, since the others count from after.
    async fn raise(&mut self, link: &Link, from: Instant) -> Result<()> {
        let (until, renewals) = (from + TERM, self.term.as_ref().map_or(0, |term| term.renewals + 1));
        self.term = Some(Term { until, renewals });
        if let Err(error) = link.raise(until.saturating_duration_since(Instant::now())).await {
            self.resign("the kernel refuses it").await;
            self.election.stand_aside(Instant::now());
            return Err(error);
        }
        if renewals == 0 {
            info!("holding the virtual address {}", self.address);
        }
        if renewals < FIRST_ANNOUNCEMENTS || renewals % RENEWALS_PER_ANNOUNCEMENT == 0 {
            link.announce().unwrap_or_else(|error| warn!("{error:#}"));
        }
        Ok(())
    }

    async fn lower(&mut self, why: &str) {
        if self.term.is_some() {
            virtual_address::lower(self.address).await.unwrap_or_else(|error| warn!("{error:#}"));
            info!("gave up the virtual address {}: {why}", self.address);
            self.term = None;
        }
    }

    /// The address goes first, as another takes it the moment that the Lease is free.
    async fn resign(&mut self, why: &str) {
        if self.term.is_some() {
            self.lower(why).await;
            // Otherwise it runs out.
            timeout(ANSWER_LIMIT, self.leases.release()).await.ok();
        }
    }
}
