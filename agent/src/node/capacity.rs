//! Notices processors or memory that are added or taken away, and a disk that has been grown.

use anyhow::Result;
use nodectl_cluster::kubelet::Settings;
use tokio::time::sleep;
use tracing::info;

use crate::allocation::Allocator;
use crate::backoff::Backoff;
use crate::configuration::check_reservations;
use crate::machine::{Capacity, Machine};

pub async fn follow(machine: &Machine, settings: &Settings, allocator: &Allocator) {
    let mut backoff = Backoff::new("keeping to the node's earlier capacity");
    loop {
        sleep(settings.status_update_frequency).await;
        match update(machine, settings, allocator) {
            Ok(()) => backoff.reset(),
            Err(error) => _ = backoff.failed(&error),
        }
    }
}

fn update(machine: &Machine, settings: &Settings, allocator: &Allocator) -> Result<()> {
    let capacity = Capacity::measure(settings)?;
    if capacity.differs_much_from(&machine.capacity.borrow()) {
        // With nothing left for pods, their cgroup would get a limit that kills them all.
        check_reservations(settings, &capacity, machine.most_processes)?;
        let amounts: Vec<_> = capacity.whole.iter().map(|(resource, amount)| format!("{resource} {amount}")).collect();
        info!("the node's capacity is now {}", amounts.join(", "));
        allocator.set_machine_capacity(&capacity);
        machine.capacity.send_replace(capacity);
    }
    Ok(())
}
