//! Keeps a control plane's certificates from running out, and warns of those that it may not renew.

mod turn;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::pki::{Identity, Issued};
use nodectl_host::control_plane::{self, ControlPlane};
use nodectl_host::files::Files;
use nodectl_host::health::Prober;
use nodectl_host::lock::Lock;
use nodectl_host::pki::{Expiration, Installed};
use nodectl_host::runtime::cri::Container;
use nodectl_host::{node_record, services};
use tokio::time::{Instant, sleep, timeout_at};
use tracing::{info, warn};

use self::turn::Turn;
use crate::api::Events;
use crate::backoff::Backoff;

/// How soon a clock that jumped, or a kubeconfig that somebody else replaced, is noticed.
const REREAD: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_secs(5);
/// The cluster keeps an event for an hour.
const REMIND_AFTER: Duration = Duration::from_secs(50 * 60);
/// For all components together, so that it ends within a turn.
const RESTART_LIMIT: Duration = Duration::from_secs(4 * 60);

pub struct Renewal {
    pub control_plane: ControlPlane,
    pub events: Events,
    pub is_beside_kubelet: bool,
}

impl Renewal {
    pub async fn run(self) {
        let (mut backoff, mut reminded) = (Backoff::new("cannot renew the certificates"), BTreeMap::new());
        loop {
            let pause = match self.converge(&mut reminded).await {
                Ok(pause) => {
                    backoff.reset();
                    pause
                }
                Err(error) => backoff.failed(&error).max(RETRY),
            };
            sleep(pause).await;
        }
    }

    /// Takes the next step, and says how long nothing more needs doing.
    async fn converge(&self, reminded: &mut BTreeMap<String, Instant>) -> Result<Duration> {
        let node = &self.control_plane.node;
        let found = lives(node)?;
        let (outcome, present) = match self.time_to_rest(&found).await.transpose() {
            Some(rest) => (rest, found),
            None => (self.renew_in_turn(&found).await.map(|()| RETRY), lives(node).unwrap_or_default()),
        };
        self.remind(present, reminded);
        outcome
    }

    /// `None` when there is something to renew or to restart.
    async fn time_to_rest(&self, lives: &[Expiration]) -> Result<Option<Duration>> {
        if !is_on()? {
            return Ok(Some(REREAD));
        }
        let (due, now) = (renewable(lives).map(|life| life.due).min().unwrap_or(Timestamp::MAX), Timestamp::now());
        let is_current = due > now && self.outdated().await?.is_empty();
        Ok(is_current.then(|| due.duration_since(now).unsigned_abs().min(REREAD)))
    }

    async fn renew_in_turn(&self, lives: &[Expiration]) -> Result<()> {
        // The turn must not be held for as long as an upgrade takes.
        drop(Lock::take()?);
        // There may be no API server to ask, and an outage is worse than two restarts at once.
        let is_urgent =
            |life: &Expiration| life.has_lapsed || life.expires.duration_since(Timestamp::now()) < life.leeway / 2;
        let turn =
            if renewable(lives).any(is_urgent) { None } else { Some(Turn::take(&self.control_plane.node).await?) };
        let lock = Lock::take()?;
        let (renewed, restarted) = (self.renew().await, self.restart_outdated().await);
        drop(lock);
        // A control plane that does not come back keeps its turn until that lapses.
        let deadline = Instant::now() + RESTART_LIMIT;
        for &component in restarted.iter().flatten() {
            let healthy = timeout_at(deadline, until_healthy(component)).await;
            healthy.with_context(|| format!("{component} is not healthy after its restart"))??;
        }
        if let Some(turn) = turn {
            turn.give_up().await?;
        }
        renewed.and(restarted).map(drop)
    }

    async fn renew(&self) -> Result<()> {
        let outcomes = Installed::find(&self.control_plane.node)?.renew_due();
        let renewed: Vec<_> = outcomes.iter().flatten().copied().collect();
        if !renewed.is_empty() {
            let message = format!("Renewed {}", renewed.iter().map(|it| it.name()).collect::<Vec<_>>().join(", "));
            info!("{message}");
            self.events.normal(self.events.node(), "CertificatesRenewed", message);
        }
        if self.is_beside_kubelet && renewed.contains(&Issued::Kubeconfig(Identity::Kubelet)) {
            services::restart_kubelet().await?;
        }
        outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))
    }

    async fn restart_outdated(&self) -> Result<Vec<Component>> {
        let outdated = self.outdated().await?;
        for (component, containers) in &outdated {
            info!("restarting {component}, to give it new credentials");
            self.control_plane.stop(containers).await?;
        }
        Ok(outdated.into_keys().collect())
    }

    /// Read from the runtime, so that a stop between a renewal and its restarts loses nothing.
    async fn outdated(&self) -> Result<BTreeMap<Component, Vec<Container>>> {
        let mut outdated = BTreeMap::new();
        for component in Component::ALL {
            outdated.insert(component, self.control_plane.with_old_credentials(component).await?);
        }
        outdated.retain(|_, containers| !containers.is_empty());
        Ok(outdated)
    }

    fn remind(&self, lives: Vec<Expiration>, reminded: &mut BTreeMap<String, Instant>) {
        let is_renewing = is_on().unwrap_or(false);
        let is_late = |life: &Expiration| {
            let overdue = Timestamp::now().duration_since(life.due);
            overdue.is_positive() && (overdue > life.leeway || life.renewable.is_none() || !is_renewing)
        };
        for life in lives.into_iter().filter(is_late) {
            if reminded.get(&life.name).is_none_or(|last| last.elapsed() > REMIND_AFTER) {
                let message = format!("{} is valid only until {}: {}", life.name, life.expires, life.advice());
                warn!("{message}");
                self.events.warning(self.events.node(), "CertificateExpiring", message);
                reminded.insert(life.name, Instant::now());
            }
        }
    }
}

/// None on a worker, whose one certificate is rotated through the cluster.
pub fn lives(node: &NodeName) -> Result<Vec<Expiration>> {
    let installed = Installed::find(node)?;
    Ok(if installed.is_control_plane() { installed.lives() } else { Vec::new() })
}

fn renewable(lives: &[Expiration]) -> impl Iterator<Item = &Expiration> {
    lives.iter().filter(|life| life.renewable.is_some())
}

/// A record that cannot be read may be one that forbids renewal.
fn is_on() -> Result<bool> {
    Ok(node_record::read(&Files::default())?.is_none_or(|record| !record.renews_by_hand))
}

async fn until_healthy(component: Component) -> Result<()> {
    let Some(url) = control_plane::manifest(&Files::default(), component)?.and_then(|it| it.health_url()) else {
        return Ok(());
    };
    let prober = Prober::new()?;
    while prober.problem(&url).await.is_some() {
        sleep(Duration::from_secs(1)).await;
    }
    Ok(())
}
