//! Whether the runtime and the pod network work, and what the runtime can do, by the runtime's own word.

use std::time::Duration;

use nodectl_host::runtime::{Abilities, Conditions, Runtime};
use tokio::sync::watch;
use tokio::time::sleep;

use crate::backoff::Backoff;
use crate::network::{State, Withdrawal};
use crate::waiting::{changed, tell};

/// A CNI add-on may arrive at any time, and nothing announces it.
const LONGEST_PAUSE_WHILE_UNREADY: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Health {
    /// `None` until the runtime has been asked.
    pub conditions: Option<Conditions>,
    pub withdrawal: Option<Withdrawal>,
}

impl Health {
    pub fn network_is_ready(&self) -> bool {
        self.conditions.as_ref().is_some_and(|conditions| conditions.network_problem.is_none())
    }

    /// Why the node is not Ready.
    pub fn problem(&self) -> Option<String> {
        match &self.conditions {
            None => Some("container runtime status check may not have completed yet".into()),
            Some(Conditions { runtime_problem: Some(why), .. }) => Some(format!("container runtime is down: {why}")),
            Some(Conditions { network_problem: Some(why), .. }) => {
                Some(format!("container runtime network not ready: {why}"))
            }
            Some(_) => None,
        }
    }
}

pub async fn monitor(
    runtime: Runtime,
    interval: Duration,
    mut network: watch::Receiver<State>,
    reports: watch::Sender<Health>,
    abilities: watch::Sender<Abilities>,
) {
    let mut backoff = Backoff::new("the node is not ready");
    let mut withdrawal = None;
    loop {
        // It is remembered even if the network comes back, which may be before a pod has been made anew.
        if let State::Off(latest) = &*network.borrow_and_update()
            && !latest.cidrs.is_empty()
        {
            withdrawal = Some(latest.clone());
        }
        let told = runtime.status().await.map(|(conditions, latest)| {
            tell(&abilities, latest);
            conditions
        });
        let conditions = told.unwrap_or_else(|error| Conditions {
            runtime_problem: Some(error.to_string()),
            network_problem: Some(error.to_string()),
        });
        let health = Health { conditions: Some(conditions), withdrawal: withdrawal.clone() };
        let pause = match health.problem() {
            Some(problem) => backoff.failed(&problem).min(LONGEST_PAUSE_WHILE_UNREADY),
            None => {
                backoff.reset();
                interval
            }
        };
        tell(&reports, health);
        tokio::select! {
            () = sleep(pause) => {}
            () = changed(&mut network) => backoff.reset(),
        }
    }
}
