//! Where a cluster stands, where it may go from there, and by which steps.

mod etcd;
mod inventory;
mod outlook;
mod skew;
mod undo;

pub use self::etcd::EtcdCourse;
pub use self::inventory::{ControlPlane, Installed, Inventory, some_of};
pub use self::outlook::{Change, Outlook, Stage, Unfinished};
pub use self::skew::{Consent, Obstacle};
pub use self::undo::{AgentUndo, Undo};
use crate::config::ClusterConfiguration;
use crate::images::Images;
use crate::releases::Release;

/// What an upgrade leads to. Nothing turns one into an [`Installed`], so the two cannot be mixed up.
#[derive(Clone, Debug)]
pub struct Target {
    pub release: Release,
    pub cluster: ClusterConfiguration,
    pub upgrades_etcd: bool,
    lacks_etcd_stopover: bool,
}

impl Target {
    pub fn new(cluster: &ClusterConfiguration, release: Release, upgrades_etcd: bool) -> Self {
        Self { cluster: cluster.at(&release), release, upgrades_etcd, lacks_etcd_stopover: false }
    }

    /// The flag that admits it, if it is a pre-release.
    pub fn preview_flag(&self) -> Option<&'static str> {
        match self.release.version.0.pre.as_str() {
            "" => None,
            stage if stage.starts_with("rc") => Some("--allow-release-candidate-upgrades"),
            _ => Some("--allow-experimental-upgrades"),
        }
    }

    pub fn images(&self) -> Images<'_> {
        Images { cluster: &self.cluster, release: &self.release }
    }
}

#[cfg(test)]
impl Target {
    fn example(version: &str) -> Self {
        let release = Release::new(version.parse().unwrap(), crate::version::Channel::Release).unwrap();
        Self::new(&ClusterConfiguration::default(), release, true)
    }
}
