//! The registration sockets on this node, and the driver that serves each name.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;

use super::Csi;
use super::driver::Driver;
use crate::plugins::Socket;

/// A driver that is starting along with its pods is not worth an event.
const QUIET_WAIT: Duration = Duration::from_secs(5);

/// Oldest first. `None` until the directories have been read.
#[derive(Default)]
pub struct DriverRegistry(Option<BTreeMap<Socket, Registration>>);

#[derive(Clone, PartialEq)]
pub enum Registration {
    /// Its first handshake is under way.
    Pending,
    /// It is dead, was refused, or is no plugin's.
    Unused,
    Registered(Arc<Driver>),
}

impl DriverRegistry {
    /// Takes in the sockets that there are now, and says whether they are others than before.
    pub fn replace(&mut self, sockets: impl Iterator<Item = Socket>) -> bool {
        let registration = |socket: &Socket| self.0.as_ref()?.get(socket).cloned();
        let with_registration = |socket| (registration(&socket).unwrap_or(Registration::Pending), socket);
        let next = Some(sockets.map(with_registration).map(|(registration, socket)| (socket, registration)).collect());
        std::mem::replace(&mut self.0, next) != self.0
    }

    /// Says whether that is news. A socket that has gone in the meantime stays gone.
    pub fn set(&mut self, socket: &Socket, registration: Registration) -> bool {
        let known = self.0.as_mut().and_then(|all| all.get_mut(socket));
        known.is_some_and(|known| std::mem::replace(known, registration) != *known)
    }

    /// Of several with one name, that with the highest version, and of those the newest.
    pub fn chosen(&self) -> BTreeMap<&str, &Arc<Driver>> {
        let mut chosen = BTreeMap::<_, &Arc<Driver>>::new();
        for registration in self.0.iter().flat_map(BTreeMap::values) {
            if let Registration::Registered(driver) = registration
                && chosen.get(driver.name.as_str()).is_none_or(|other| other.version <= driver.version)
            {
                chosen.insert(driver.name.as_str(), driver);
            }
        }
        chosen
    }

    /// Whether a driver that is not among the chosen is really not there.
    pub fn is_settled(&self) -> bool {
        self.0.as_ref().is_some_and(|all| !all.values().any(|registration| *registration == Registration::Pending))
    }
}

pub fn find(csi: &Csi, name: &str) -> Option<Arc<Driver>> {
    csi.registry.borrow().chosen().get(name).copied().cloned()
}

/// Waits a little for one that is not there.
pub async fn expect(csi: &Csi, name: &str) -> Result<Arc<Driver>> {
    let mut registry = csi.registry.subscribe();
    drop(timeout(QUIET_WAIT, registry.wait_for(|registry| registry.chosen().contains_key(name))).await);
    find(csi, name).with_context(|| format!("driver name {name} not found in the list of registered CSI drivers"))
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::super::version::Version;
    use super::*;

    fn socket(age: u64) -> Socket {
        Socket { made: SystemTime::UNIX_EPOCH + Duration::from_secs(age), path: age.to_string().into(), inode: 1 }
    }

    #[test]
    fn the_highest_version_serves_and_then_the_newest() {
        let mut registry = DriverRegistry::default();
        assert!(!registry.is_settled());
        assert!(registry.replace([1, 2, 3].map(socket).into_iter()));
        for (number, version) in [(1, "1.10.0"), (2, "1.10.0"), (3, "1.9.0")] {
            assert!(!registry.is_settled());
            let (version, endpoint) = (Version::choose(&[version.into()]).unwrap(), socket(number).path);
            let driver = Driver { name: "disks".into(), version, endpoint, info: Default::default() };
            assert!(registry.set(&socket(number), Registration::Registered(driver.into())));
        }
        assert!(registry.is_settled());
        for (left, serving) in [(&[1, 2, 3][..], Some("2")), (&[2, 3], Some("2")), (&[3], Some("3")), (&[], None)] {
            registry.replace(left.iter().copied().map(socket));
            assert_eq!(registry.chosen().get("disks").and_then(|driver| driver.endpoint.to_str()), serving);
        }
        assert!(!registry.set(&socket(1), Registration::Unused));
    }
}
