//! Makes room for a critical pod, at the least cost to the others.

use std::collections::BTreeMap;
use std::sync::Arc;

use nodectl_cluster::quantity::Quantity;

use super::fit::{check_room, need};
use crate::pod::resources::{QosClass, qos_class};
use crate::pod::{Failure, Pod};
use crate::pods::{Eviction, Progress, Tenant};

/// The pods that must have stopped before another starts.
#[derive(Default)]
pub struct Preemption(Vec<Tenant>);

impl Preemption {
    /// `None` if the pod has no right to it, or would not fit even then.
    pub fn plan(pod: &Pod, others: &[Tenant], allocatable: &BTreeMap<String, Quantity>) -> Option<Self> {
        let pods = |tenants: &[Tenant]| tenants.iter().map(Tenant::pod).collect::<Vec<_>>();
        if check_room(pod, &pods(others), allocatable).is_ok() {
            return Some(Self::default());
        }
        let (leaving, staying): (Vec<_>, Vec<_>) = others.iter().cloned().partition(Tenant::is_leaving);
        let victims = choose(pod, &pods(&staying), allocatable)?;
        let chosen = staying.into_iter().filter(|other| victims.iter().any(|victim| victim.uid == other.pod().uid));
        Some(Self(chosen.chain(leaving).collect()))
    }

    pub async fn carry_out(self) {
        for victim in self.0.iter().filter(|victim| !victim.is_leaving()) {
            victim.evict(Eviction::for_room(Failure::new("Preempting", "A critical pod needed its room on the node")));
        }
        for victim in &self.0 {
            victim.reach(Progress::Stopped).await;
        }
    }
}

/// A class gives up only what the classes below it cannot, and those then give up only what is still lacking.
fn choose(pod: &Pod, others: &[Arc<Pod>], allocatable: &BTreeMap<String, Quantity>) -> Option<Vec<Arc<Pod>>> {
    if !pod.is_critical() {
        return None;
    }
    let lack = |(resource, &room): (&'_ String, &Quantity)| {
        let used: Quantity = others.iter().map(|other| need(other, resource)).sum();
        (need(pod, resource) > Quantity::ZERO)
            .then(|| (resource.clone(), (used + need(pod, resource)).saturating_sub(room)))
    };
    let mut shortfall = Shortfall(allocatable.iter().filter_map(lack).collect());
    let mut lesser: Vec<_> = others.iter().filter(|other| !other.is_critical()).cloned().collect();
    let mut victims = Vec::new();
    for class in [QosClass::Guaranteed, QosClass::Burstable, QosClass::BestEffort] {
        let of_class = lesser.extract_if(.., |other| qos_class(other) == class).collect();
        let chosen = shortfall.without(&lesser).cover(of_class)?;
        shortfall = shortfall.without(&chosen);
        victims.extend(chosen);
    }
    Some(victims)
}

/// How much is lacking of each resource.
struct Shortfall(Vec<(String, Quantity)>);

impl Shortfall {
    fn without(&self, pods: &[Arc<Pod>]) -> Self {
        let left = self.0.iter().map(|(resource, lack)| {
            (resource.clone(), lack.saturating_sub(pods.iter().map(|pod| need(pod, resource)).sum()))
        });
        Self(left.filter(|(_, lack)| *lack > Quantity::ZERO).collect())
    }

    /// Takes the pod that comes closest to covering it, and of equals the smallest, until nothing is lacking.
    fn cover(mut self, mut candidates: Vec<Arc<Pod>>) -> Option<Vec<Arc<Pod>>> {
        let mut chosen = Vec::new();
        while !self.0.is_empty() {
            let size = |pod: &Pod| (need(pod, "memory"), need(pod, "cpu"), pod.spec.priority);
            let (best, _) = candidates.iter().enumerate().min_by(|(_, one), (_, other)| {
                self.distance(one).total_cmp(&self.distance(other)).then_with(|| size(one).cmp(&size(other)))
            })?;
            self = self.without(&candidates[best..=best]);
            chosen.push(candidates.swap_remove(best));
        }
        Some(chosen)
    }

    fn distance(&self, pod: &Pod) -> f64 {
        let share_left = |(resource, lack): &(String, Quantity)| {
            lack.saturating_sub(need(pod, resource)).millis() as f64 / lack.millis() as f64
        };
        self.0.iter().map(|lack| share_left(lack).powi(2)).sum()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const CRITICAL: i32 = 2_000_000_000;

    fn pod(name: &str, class: &str, cpu: u32, priority: i32) -> Arc<Pod> {
        let container = json!({"name": "c", "resources": {"requests": {"cpu": cpu.to_string()}}});
        let mut pod = Pod::example(json!({"containers": [container], "priority": priority}));
        (pod.name, pod.reported.qos_class) = (name.into(), Some(class.into()));
        Arc::new(pod)
    }

    #[test]
    fn the_fewest_and_least_pods_make_room() {
        let others = [
            pod("idle", "BestEffort", 0, 0),
            pod("small", "Burstable", 1, 0),
            pod("large", "Burstable", 3, 0),
            pod("sure", "Guaranteed", 4, 0),
            pod("vital", "Burstable", 2, CRITICAL),
        ];
        let cases = [
            (0, 9, CRITICAL, Some("")),
            (0, 5, CRITICAL, Some("idle")),
            (1, 5, CRITICAL, Some("small")),
            (2, 9, CRITICAL, Some("large")),
            (4, 9, CRITICAL, Some("large small")),
            (5, 9, CRITICAL, Some("sure small")),
            (9, 9, CRITICAL + 1000, None),
            (1, 9, CRITICAL - 1, None),
        ];
        for (cpu, most_pods, priority, expected) in cases {
            let allocatable =
                [("cpu", 10), ("pods", most_pods)].map(|(name, n)| (name.into(), Quantity::from_units(n)));
            let victims = choose(&pod("new", "Burstable", cpu, priority), &others, &allocatable.into());
            let names = victims.map(|victims| victims.iter().map(|pod| &*pod.name).collect::<Vec<_>>().join(" "));
            assert_eq!(names.as_deref(), expected, "{cpu} processors, {most_pods} pods");
        }
    }
}
