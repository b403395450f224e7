//! Keeps the limits of the cgroups above the pods' own.

use std::sync::Arc;
use std::time::Duration;

use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::cgroups::{FEWEST_SHARES, Limits};
use tokio::time::sleep;

use crate::allocation::Allocator;
use crate::api::Events;
use crate::backoff::Backoff;
use crate::cgroups::{self, PodCgroups};
use crate::machine::Capacity;
use crate::pod::resources::{QosClass, qos_class};
use crate::pod::size::shares;
use crate::waiting::changed;

/// Pods come and go in bursts, and a class's share matters only under contention.
const SETTLE: Duration = Duration::from_secs(1);

/// Keeps all pods within what the node leaves them, and gives the Burstable ones the processor share that they request.
pub async fn maintain(settings: Arc<Settings>, most_processes: Quantity, allocator: Arc<Allocator>, events: Events) {
    let (cgroups, mut changes, mut known) = (PodCgroups::new(&settings), allocator.changes(), [None; 3]);
    loop {
        let of_all = of_all_pods(&settings, &allocator.capacity().borrow(), most_processes);
        let share = |cpu_shares| Limits { cpu_shares, ..Limits::default() };
        let wanted = [
            (QosClass::BestEffort, share(FEWEST_SHARES), "cannot limit the pods as a whole"),
            (QosClass::Guaranteed, of_all, "cannot limit the pods as a whole"),
            (
                QosClass::Burstable,
                share(shares(burstable_request(&allocator))),
                "cannot set the share of Burstable pods",
            ),
        ];
        for ((class, limits, complaint), known) in wanted.into_iter().zip(&mut known) {
            if known.replace(limits) != Some(limits) {
                let cgroup = cgroups.of_class(class);
                Backoff::new(complaint).until(|| cgroups::set(&cgroup, &limits)).await;
                if class == QosClass::Guaranteed {
                    events.normal(
                        events.node(),
                        "NodeAllocatableEnforced",
                        "Updated Node Allocatable limit across pods",
                    );
                }
            }
        }
        changed(&mut changes).await;
        sleep(SETTLE).await;
    }
}

fn burstable_request(allocator: &Allocator) -> Quantity {
    let burstable = allocator.grants().into_iter().filter(|grant| qos_class(&grant.pod) == QosClass::Burstable);
    burstable.map(|grant| grant.amount("cpu")).sum()
}

fn of_all_pods(settings: &Settings, capacity: &Capacity, most_processes: Quantity) -> Limits {
    let reserved = |resource| settings.reserved.get(resource).copied().filter(|_| settings.enforces_allocatable);
    let left = |resource, whole: Quantity| whole.saturating_sub(reserved(resource).unwrap_or_default());
    Limits {
        cpu_shares: shares(left("cpu", capacity.whole("cpu"))),
        cpu_quota: None,
        memory: Some(left("memory", capacity.whole("memory")).units()),
        processes: reserved("pid").map(|_| left("pid", most_processes).units()),
    }
}
