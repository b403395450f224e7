//! Volumes that CSI drivers provide.
//!
//! The disk is the truth: a call that may mount something is first noted in [`records`], and what is recorded is torn
//! down whatever became of the call. So a restart of the agent is nothing special.

mod announcement;
mod attachment;
mod driver;
mod expansion;
mod in_use;
mod policy;
mod publisher;
mod records;
mod registration;
mod registry;
mod requests;
mod teardown;
#[cfg(test)]
mod tests;
mod usage;
mod version;
mod volume;
mod volume_use;

mod wire {
    tonic::include_proto!("csi.v1");
}

use std::sync::Arc;

use nodectl_host::mounts;
use tokio::sync::{Mutex, watch};
use tracing::warn;

use self::policy::Policies;
pub use self::publisher::{Gate, Publisher};
pub use self::records::PLUGIN;
use self::registry::DriverRegistry;
pub use self::teardown::unpublish_all;
pub use self::usage::{Usage, usage};
pub use self::volume::Volume;
use self::volume_use::VolumeUse;
use crate::api::{Api, Events, Objects, OwnNode};
use crate::root_dir;

pub struct Csi {
    api: Api,
    node: OwnNode,
    events: Events,
    objects: Objects,
    registry: watch::Sender<DriverRegistry>,
    /// `None` until the API server has listed them.
    policies: watch::Sender<Option<Policies>>,
    volume_use: VolumeUse,
    /// Held while the CSINode is being written.
    announcing: Mutex<()>,
}

impl Csi {
    pub fn new(api: Api, node: OwnNode, events: Events, objects: Objects) -> Self {
        let (registry, policies, volume_use, announcing) = Default::default();
        Self { api, node, events, objects, registry, policies, volume_use, announcing }
    }

    pub async fn run(self: Arc<Self>) {
        tokio::join!(
            policy::follow(&self),
            announcement::maintain(&self),
            in_use::report(&self),
            teardown::unstage_unused(&self)
        );
    }
}

/// To be done before any pod is started. A driver in a container can hand out its mounts only below a shared one.
pub fn share_mounts() {
    if let Err(error) = mounts::share_if_bare(root_dir::path()) {
        warn!("CSI drivers in containers will not work: {error:#}");
    }
}
