//! Makes room for a critical pod, at the least cost to the others.

use std::collections::HashSet;
use std::sync::Arc;

use nodectl_cluster::quantity::Quantity;

use super::ledger::Ledger;
use super::shortage::Shortage;
use crate::pod::resources::{QosClass, qos_class};
use crate::pod::{Grant, Pod};

/// The uids of the pods that must have stopped first. `None` if the pod has no right to it, or would not fit even then.
pub fn plan(ledger: &Ledger, pod: &Arc<Pod>, leaving: &HashSet<String>) -> Option<Vec<String>> {
    if !pod.is_critical() {
        return None;
    }
    let (leaving, staying): (Vec<_>, Vec<_>) =
        ledger.others(pod).into_iter().partition(|other| leaving.contains(&other.pod.uid));
    let (_, shortages) = ledger.offer(pod, &staying);
    let victims = choose(Shortfall(shortages.iter().filter_map(Shortage::lack).collect()), staying)?;
    Some(victims.iter().chain(&leaving).map(|victim| victim.pod.uid.clone()).collect())
}

/// A class gives up only what the classes below it cannot, and those then give up only what is still lacking.
fn choose(mut shortfall: Shortfall, mut lesser: Vec<&Grant>) -> Option<Vec<&Grant>> {
    lesser.retain(|other| !other.pod.is_critical());
    let mut victims = Vec::new();
    for class in [QosClass::Guaranteed, QosClass::Burstable, QosClass::BestEffort] {
        let of_class = lesser.extract_if(.., |other| qos_class(&other.pod) == class).collect();
        let chosen = shortfall.without(&lesser).cover(of_class)?;
        shortfall = shortfall.without(&chosen);
        victims.extend(chosen);
    }
    Some(victims)
}

/// How much is lacking of each resource.
struct Shortfall(Vec<(String, Quantity)>);

impl Shortfall {
    fn without(&self, grants: &[&Grant]) -> Self {
        let left = self.0.iter().map(|(resource, lack)| {
            (resource.clone(), lack.saturating_sub(grants.iter().map(|grant| grant.amount(resource)).sum()))
        });
        Self(left.filter(|(_, lack)| *lack > Quantity::ZERO).collect())
    }

    /// Takes the pod that comes closest to covering it, and of equals the smallest, until nothing is lacking.
    fn cover(mut self, mut candidates: Vec<&Grant>) -> Option<Vec<&Grant>> {
        let mut chosen = Vec::new();
        while !self.0.is_empty() {
            let size = |grant: &Grant| (grant.amount("memory"), grant.amount("cpu"), grant.pod.spec.priority);
            let (best, _) = candidates.iter().enumerate().min_by(|(_, one), (_, other)| {
                self.distance(one).total_cmp(&self.distance(other)).then_with(|| size(one).cmp(&size(other)))
            })?;
            self = self.without(&candidates[best..=best]);
            chosen.push(candidates.swap_remove(best));
        }
        Some(chosen)
    }

    fn distance(&self, grant: &Grant) -> f64 {
        let share_left = |(resource, lack): &(String, Quantity)| {
            lack.saturating_sub(grant.amount(resource)).millis() as f64 / lack.millis() as f64
        };
        self.0.iter().map(|lack| share_left(lack).powi(2)).sum()
    }
}
