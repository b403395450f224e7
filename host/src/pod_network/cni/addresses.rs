//! Which sandbox holds which address: a file for each, in host-local's format and under its lock.
//!
//! Nothing here is synced. A power cut that loses a record has also ended the pod.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ipnet::IpNet;

use crate::files::names_in;
use crate::pod_network::{AttachmentId, remove_directory};

const DIRECTORY: &str = "/var/lib/cni/networks/nodectl";

/// The addresses that pods hold from this network.
pub fn addresses_in_use() -> Result<Vec<IpAddr>> {
    addresses_in(Path::new(DIRECTORY))
}

/// An address that has been handed out.
#[derive(Debug, PartialEq, Eq)]
pub struct Reservation {
    pub address: IpAddr,
    /// The id of a sandbox. Empty where a power cut has lost the file's content.
    pub holder: String,
}

impl Reservation {
    pub fn all() -> Result<Vec<Self>> {
        let holder = |(address, id): (_, AttachmentId)| Self { address, holder: id.container };
        Ok(holders_in(Path::new(DIRECTORY))?.into_iter().map(holder).collect())
    }

    /// Does nothing if the address has passed to another holder.
    pub fn release(&self) -> Result<()> {
        let Some(store) = Store::lock_if_present()? else { return Ok(()) };
        store.release(|address, id| address == self.address && id.container == self.holder)
    }
}

/// It is locked for as long as this lives.
pub struct Store {
    directory: PathBuf,
    _lock: File,
}

impl Store {
    pub fn lock() -> Result<Self> {
        Self::lock_at(Path::new(DIRECTORY))
    }

    pub fn lock_if_present() -> Result<Option<Self>> {
        Path::new(DIRECTORY).exists().then(Self::lock).transpose()
    }

    fn lock_at(directory: &Path) -> Result<Self> {
        let lock = fs::create_dir_all(directory)
            .and_then(|()| File::options().create(true).append(true).open(directory.join("lock")))
            .and_then(|file| file.lock().map(|()| file));
        Ok(Self {
            _lock: lock.with_context(|| format!("cannot lock {}", directory.display()))?,
            directory: directory.into(),
        })
    }

    /// One address from each range. They are taken in turn, so that one which was freed rests as long as it can.
    pub fn reserve(&self, id: &AttachmentId, ranges: &[IpNet]) -> Result<Vec<IpNet>> {
        let mut used = addresses_in(&self.directory)?;
        used.sort_unstable();
        let reserve = |(index, range): (usize, &IpNet)| {
            let turn = self.directory.join(format!("last_reserved_ip.{index}"));
            let last = fs::read_to_string(&turn).ok().and_then(|text| text.parse().ok());
            let free = candidates(*range, last).find(|address| used.binary_search(address).is_err());
            let address = free.with_context(|| format!("all addresses of {range} are in use"))?;
            fs::write(self.directory.join(address.to_string()), format!("{}\r\n{}", id.container, id.interface))
                .and_then(|()| overwrite(&turn, &address.to_string()))
                .with_context(|| format!("cannot write in {}", self.directory.display()))?;
            Ok(IpNet::new(address, range.prefix_len())?)
        };
        ranges.iter().enumerate().map(reserve).collect()
    }

    pub fn holders(&self) -> Result<Vec<(IpAddr, AttachmentId)>> {
        holders_in(&self.directory)
    }

    pub fn release(&self, is_chosen: impl Fn(IpAddr, &AttachmentId) -> bool) -> Result<()> {
        for (address, _) in self.holders()?.into_iter().filter(|(address, id)| is_chosen(*address, id)) {
            fs::remove_file(self.directory.join(address.to_string()))
                .with_context(|| format!("cannot free {address}"))?;
        }
        Ok(())
    }
}

pub fn forget_all() -> Result<()> {
    remove_directory(DIRECTORY)
}

/// The bridge's address in a node's range.
pub fn gateway(range: IpNet) -> IpAddr {
    like(range, number(range.network()).saturating_add(1))
}

/// Every address that a pod may have, beginning after `last`.
fn candidates(range: IpNet, last: Option<IpAddr>) -> impl Iterator<Item = IpAddr> {
    let (first, broadcast) = (number(gateway(range)).saturating_add(1), number(range.broadcast()));
    let next = last.filter(|last| range.contains(last)).map_or(first, |last| number(last).saturating_add(1).max(first));
    (next..broadcast).chain(first..next.min(broadcast)).map(move |number| like(range, number))
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

fn like(range: IpNet, number: u128) -> IpAddr {
    match range {
        IpNet::V4(_) => Ipv4Addr::from_bits(number as u32).into(),
        IpNet::V6(_) => Ipv6Addr::from_bits(number).into(),
    }
}

/// ext4 writes a file out at once if it was emptied first, which the pod would wait for.
fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::options().create(true).write(true).truncate(false).open(path)?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)
}

fn addresses_in(directory: &Path) -> Result<Vec<IpAddr>> {
    Ok(names_in(directory)?.iter().filter_map(|name| name.parse().ok()).collect())
}

fn holders_in(directory: &Path) -> Result<Vec<(IpAddr, AttachmentId)>> {
    let holder = |address: IpAddr| {
        let text = fs::read_to_string(directory.join(address.to_string())).ok()?;
        let [container, interface] = [0, 1].map(|line| text.lines().nth(line).unwrap_or_default().into());
        Some((address, AttachmentId { container, interface }))
    };
    Ok(addresses_in(directory)?.into_iter().filter_map(holder).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn reserve(directory: &Path, holder: &str, range: &str) -> Result<String> {
        let id = AttachmentId { container: holder.into(), interface: "eth0".into() };
        Ok(Store::lock_at(directory)?.reserve(&id, &[range.parse()?])?[0].addr().to_string())
    }

    #[test]
    fn addresses_are_taken_in_turn_until_none_is_left() {
        let scratch = tempfile::tempdir().unwrap();
        let next = |holder| reserve(scratch.path(), holder, "10.0.0.8/29");
        assert_eq!(["a", "b", "c"].map(|it| next(it).unwrap()), ["10.0.0.10", "10.0.0.11", "10.0.0.12"]);
        Store::lock_at(scratch.path()).unwrap().release(|_, id| id.container == "a").unwrap();
        assert_eq!(["d", "e", "f"].map(|it| next(it).unwrap()), ["10.0.0.13", "10.0.0.14", "10.0.0.10"]);
        assert_eq!(next("g").unwrap_err().to_string(), "all addresses of 10.0.0.8/29 are in use");
        assert!(reserve(scratch.path(), "h", "10.0.1.1/32").is_err());
    }

    #[test]
    fn it_goes_on_where_host_local_stopped() {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join("fd44::3"), "old\r\neth0").unwrap();
        fs::write(scratch.path().join("last_reserved_ip.0"), "fd44::2").unwrap();
        assert_eq!(reserve(scratch.path(), "new", "fd44::/64").unwrap(), "fd44::4");
        assert_eq!(fs::read_to_string(scratch.path().join("fd44::4")).unwrap(), "new\r\neth0");
        assert_eq!(
            holders_in(scratch.path()).unwrap()[0].1,
            AttachmentId { container: "old".into(), interface: "eth0".into() }
        );
    }

    #[test]
    fn callers_at_the_same_time_get_different_addresses() {
        let scratch = tempfile::tempdir().unwrap();
        let addresses: BTreeSet<_> = std::thread::scope(|scope| {
            let callers = [(); 50].map(|()| scope.spawn(|| reserve(scratch.path(), "any", "10.0.0.0/24").unwrap()));
            callers.map(|caller| caller.join().unwrap()).into()
        });
        assert_eq!(addresses.len(), 50);
    }
}
