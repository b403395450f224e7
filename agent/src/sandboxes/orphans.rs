//! Clears away what belonged to a sandbox that the runtime does not have.
//!
//! containerd does not detach a sandbox from the network if it was killed while attaching it, and may forget the shim
//! of a start that was cancelled. A power cut may empty the record of an address.

use std::time::Duration;

use anyhow::{Result, ensure};
use nodectl_host::pod_network::cni::Reservation;
use nodectl_host::pod_network::firewall;
use nodectl_host::runtime::Runtime;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::info;

use super::shims::Shim;
use crate::backoff::Backoff;

const INTERVAL: Duration = Duration::from_secs(30);
/// Time for a sandbox that someone else is making to be listed.
const SECOND_LOOK: Duration = Duration::from_secs(5);

pub async fn clear_orphans(runtime: Runtime) {
    let mut backoff = Backoff::new("cannot clear away stray addresses and shims");
    // What a killed agent had begun ends meanwhile.
    sleep(SECOND_LOOK).await;
    loop {
        match clear(&runtime).await {
            Ok(()) => backoff.reset(),
            Err(error) => _ = backoff.failed(&error),
        }
        sleep(INTERVAL).await;
    }
}

async fn clear(runtime: &Runtime) -> Result<()> {
    let mut orphans = Orphans { reservations: Reservation::all()?, shims: spawn_blocking(Shim::abandoned).await?? };
    orphans.reservations.retain(|reservation| may_be_of_sandbox(&reservation.holder));
    orphans.spare_owned(runtime).await?;
    if orphans.reservations.is_empty() && orphans.shims.is_empty() {
        return Ok(());
    }
    sleep(SECOND_LOOK).await;
    // The runtime lists a sandbox only once it has started.
    ensure!(!runtime.is_starting(), "a sandbox may be starting");
    orphans.spare_owned(runtime).await?;
    for reservation in orphans.reservations {
        info!("freeing the address {}, which no sandbox has", reservation.address);
        // First, since only the reservation tells of them. They would hide the same ports of the pod's next sandbox.
        firewall::remove_host_ports(&reservation.holder).await?;
        reservation.release()?;
    }
    for shim in orphans.shims {
        info!("ending the shim of the sandbox {}, which the runtime has forgotten", shim.sandbox);
        shim.end()?;
    }
    Ok(())
}

/// `ctr` and `nerdctl` can use the network too, and put their namespace before the id.
fn may_be_of_sandbox(holder: &str) -> bool {
    holder.bytes().all(|digit| digit.is_ascii_hexdigit())
}

struct Orphans {
    reservations: Vec<Reservation>,
    shims: Vec<Shim>,
}

impl Orphans {
    async fn spare_owned(&mut self, runtime: &Runtime) -> Result<()> {
        let sandboxes = runtime.sandboxes(&[]).await?;
        let is_unknown = |id: &str| sandboxes.iter().all(|sandbox| sandbox.id != id);
        self.reservations.retain(|reservation| is_unknown(&reservation.holder));
        self.shims.retain(|shim| is_unknown(&shim.sandbox));
        Ok(())
    }
}
