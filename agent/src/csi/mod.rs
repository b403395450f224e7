//! Volumes that CSI drivers provide.
//!
//! The disk is the truth: a call that may mount something is first noted in [`records`], and what is recorded is torn
//! down whatever became of the call. So a restart of the agent is nothing special.

mod announcement;
mod attachment;
mod driver;
mod expansion;
mod in_use;
mod ledger;
mod policy;
mod publisher;
mod records;
mod registration;
mod requests;
mod roster;
mod teardown;
mod usage;
mod volume;

mod wire {
    tonic::include_proto!("csi.v1");
}

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use nodectl_cluster::paths;
use nodectl_host::mounts;
use tokio::sync::{Mutex, watch};
use tracing::warn;

use self::ledger::Ledger;
use self::policy::Policies;
pub use self::publisher::{Gate, Publisher};
pub use self::records::PLUGIN;
use self::roster::Roster;
pub use self::teardown::unpublish_all;
pub use self::usage::{Usage, usage};
pub use self::volume::Volume;
use crate::Agent;

#[derive(Default)]
pub struct State {
    roster: watch::Sender<Roster>,
    /// `None` until the API server has listed them.
    policies: watch::Sender<Option<Policies>>,
    ledger: Ledger,
    /// Held while the CSINode is being written.
    announcing: Mutex<()>,
}

impl State {
    /// To be made before any pod is started. A driver in a container can hand out its mounts only below a shared one.
    pub fn prepare() -> Self {
        if let Err(error) = mounts::share_if_bare(Path::new(paths::KUBELET_DIR)) {
            warn!("CSI drivers in containers will not work: {error:#}");
        }
        Self::default()
    }
}

pub async fn run(agent: Arc<Agent>) -> Result<()> {
    let upkeep = async {
        tokio::join!(
            policy::follow(&agent),
            announcement::maintain(&agent),
            in_use::report(&agent),
            teardown::unstage_unused(&agent),
        );
    };
    tokio::select! {
        outcome = registration::run(&agent) => outcome,
        () = upkeep => Ok(()),
    }
}
