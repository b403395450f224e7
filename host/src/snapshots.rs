//! The scheduled snapshots that a control plane keeps. A snapshot has its name only once it is whole and checked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::paths::{KUBELET_KUBECONFIG, SNAPSHOTS_DIR};
use nodectl_cluster::settings::short_hash;

use crate::files::Files;
use crate::machine::{self, Room};
use crate::pki::{read_kubeconfig, trusted_by};

const TIME: &str = "%Y%m%dT%H%M%SZ";
/// On a large disk, this much is room enough, whatever share of it that is.
const AMPLE_BYTES: u64 = 20 << 30;

/// Those of the cluster that this node is in now. An earlier cluster's, and any other file, are never touched.
pub struct Snapshots {
    prefix: String,
    /// The oldest first.
    pub all: Vec<Snapshot>,
}

pub struct Snapshot {
    pub path: PathBuf,
    pub taken: Timestamp,
}

impl Snapshots {
    pub fn find() -> Result<Self> {
        let files = Files::default();
        let own = read_kubeconfig(&files, KUBELET_KUBECONFIG)?.context("this host is not a node")?;
        let authority = trusted_by(own.cluster()?)?.first().map(|authority| authority.pin().to_string());
        let prefix = format!("cluster-{}-", &short_hash(&authority.unwrap_or_default())[..8]);
        let snapshot = |name: String| {
            let time = DateTime::strptime(TIME, name.strip_prefix(&prefix)?.strip_suffix(".tar")?).ok()?;
            Some(Snapshot { taken: TimeZone::UTC.to_timestamp(time).ok()?, path: Path::new(SNAPSHOTS_DIR).join(name) })
        };
        let mut all: Vec<_> = files.list(SNAPSHOTS_DIR)?.into_iter().filter_map(snapshot).collect();
        // One from a time when the clock was ahead must not pass for the newest, and outlive the others.
        let now = Timestamp::now();
        all.sort_by_key(|snapshot| (snapshot.taken <= now, snapshot.taken));
        Ok(Self { prefix, all })
    }

    /// That of the newest.
    pub fn age(&self) -> Option<SignedDuration> {
        Some(Timestamp::now().duration_since(self.all.last()?.taken)).filter(|age| !age.is_negative())
    }

    pub fn next_path(&self) -> PathBuf {
        Path::new(SNAPSHOTS_DIR).join(format!("{}{}.tar", self.prefix, Timestamp::now().strftime(TIME)))
    }

    /// The oldest that must go before one of this size is written. The newest never does.
    pub fn in_the_way_of(&self, bytes: u64) -> Result<&[Snapshot]> {
        let sizes = self.all.iter().map(|snapshot| snapshot.path.metadata().map_or(0, |found| found.len()));
        let count = how_many_must_go(&machine::room(Path::new(SNAPSHOTS_DIR))?, &sizes.collect::<Vec<_>>(), bytes)?;
        Ok(&self.all[..count])
    }
}

/// A node evicts pods, by default, once less than 15% of a disk is free.
fn how_many_must_go(room: &Room, sizes: &[u64], bytes: u64) -> Result<usize, Fault> {
    let needed = bytes.saturating_add((room.bytes / 100 * 15).min(AMPLE_BYTES));
    let is_enough = |&count: &usize| room.free_bytes + sizes[..count].iter().sum::<u64>() >= needed;
    (0..sizes.len().max(1)).find(is_enough).ok_or_else(|| {
        let (free, needed) = (room.free_bytes >> 20, needed.div_ceil(1 << 20));
        Fault::new(format!("{SNAPSHOTS_DIR} has {free} MiB free, and a snapshot is taken only with {needed} MiB"))
            .help("make room on its file system, or mount another disk there")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_snapshots_go_only_if_that_makes_room_and_never_the_newest() {
        let must_go = |free_bytes, sizes: &[u64]| {
            how_many_must_go(&Room { bytes: 1000, free_bytes, free_inodes: None }, sizes, 50).ok()
        };
        assert_eq!([must_go(200, &[]), must_go(199, &[])], [Some(0), None]);
        assert_eq!([160, 120, 119].map(|free| must_go(free, &[40, 40, 40])), [Some(1), Some(2), None]);
    }
}
