//! Clears away what belonged to a sandbox that the runtime does not have.
//!
//! containerd does not detach a sandbox from the network if it was killed while attaching it, and may forget the shim
//! of a start that was cancelled. A power cut may empty the record of an address.

use std::time::Duration;

use anyhow::{Result, ensure};
use nodectl_host::pod_network::{self, AttachmentId, Netlink, TRIAL_PREFIX};
use nodectl_host::runtime::Runtime;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::info;

use super::shims::Shim;
use crate::backoff::Backoff;

const INTERVAL: Duration = Duration::from_secs(30);
/// Time for a sandbox that someone else is making to be listed.
const SECOND_LOOK: Duration = Duration::from_secs(5);
/// The kubelet gives up on a sandbox after four minutes.
const LONGEST_START: Duration = Duration::from_secs(300);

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

/// The kubelet does not say when it is making a sandbox, so an address must have been astray for longer than that may take.
pub async fn free_addresses_beside_kubelet(runtime: Runtime) {
    let (mut backoff, mut earlier) = (Backoff::new("cannot free stray addresses"), Vec::new());
    loop {
        let free = async {
            let mut orphans = Orphans { attachments: AttachmentId::all()?, shims: Vec::new() };
            orphans.spare_owned(&runtime).await?;
            let (stray, suspect) = orphans.attachments.into_iter().partition(|id| earlier.contains(id));
            earlier = suspect;
            Orphans { attachments: stray, shims: Vec::new() }.clear().await
        };
        match free.await {
            Ok(()) => backoff.reset(),
            Err(error) => _ = backoff.failed(&error),
        }
        sleep(LONGEST_START).await;
    }
}

async fn clear(runtime: &Runtime) -> Result<()> {
    let mut orphans = Orphans { attachments: AttachmentId::all()?, shims: spawn_blocking(Shim::abandoned).await?? };
    orphans.spare_owned(runtime).await?;
    if orphans.attachments.is_empty() && orphans.shims.is_empty() {
        return Ok(());
    }
    sleep(SECOND_LOOK).await;
    // The runtime lists a sandbox only once it has started.
    ensure!(!runtime.is_starting(), "a sandbox may be starting");
    orphans.spare_owned(runtime).await?;
    orphans.clear().await
}

struct Orphans {
    attachments: Vec<AttachmentId>,
    shims: Vec<Shim>,
}

impl Orphans {
    async fn spare_owned(&mut self, runtime: &Runtime) -> Result<()> {
        let sandboxes = runtime.sandboxes(&[]).await?;
        let is_unknown = |id: &str| sandboxes.iter().all(|sandbox| sandbox.id != id);
        self.shims.retain(|shim| is_unknown(&shim.sandbox));
        for id in std::mem::take(&mut self.attachments) {
            let is_stray = match id.container.starts_with(TRIAL_PREFIX) {
                // The link goes with a `doctor` that is killed.
                true => !id.is_connected(&Netlink::connect()?).await?,
                // `ctr` and `nerdctl` can use the network too, and put their namespace before the id.
                false => id.container.bytes().all(|digit| digit.is_ascii_hexdigit()) && is_unknown(&id.container),
            };
            self.attachments.extend(is_stray.then_some(id));
        }
        Ok(())
    }

    async fn clear(self) -> Result<()> {
        for id in self.attachments {
            info!("freeing the address of {:?}, which is no sandbox", id.container);
            pod_network::detach_abandoned(&id).await?;
        }
        for shim in self.shims {
            info!("ending the shim of the sandbox {}, which the runtime has forgotten", shim.sandbox);
            shim.end()?;
        }
        Ok(())
    }
}
