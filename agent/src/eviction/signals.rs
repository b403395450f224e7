//! How much the node has left of each thing that it can run out of.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nodectl_cluster::kubelet::Signal;
use nodectl_host::runtime::{Runtime, cri};
use procfs::{Current, Meminfo};
use tokio::sync::OnceCell;
use tokio::time::timeout;

use crate::allocation::Pressure;
use crate::cgroups::PodCgroups;
use crate::root_dir;
use crate::stats;
use crate::stats::summary::Memory;

/// The default threshold of `memory.available`.
const LAST_MEMORY_BYTES: u64 = 100 << 20;

/// A runtime that hangs, as it may on a node that is short, must not keep the other signals from being read.
const RUNTIME_LIMIT: Duration = Duration::from_secs(2);

/// What a signal counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    Memory,
    Storage,
    Inodes,
    Pids,
}

impl Resource {
    pub fn of(signal: Signal) -> Self {
        match signal {
            Signal::Memory | Signal::AllocatableMemory => Self::Memory,
            Signal::NodeBytes | Signal::ImageBytes | Signal::ContainerBytes => Self::Storage,
            Signal::NodeInodes | Signal::ImageInodes | Signal::ContainerInodes => Self::Inodes,
            Signal::Pids => Self::Pids,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Storage => "ephemeral-storage",
            Self::Inodes => "inodes",
            Self::Pids => "pids",
        }
    }

    pub fn condition(self) -> Pressure {
        match self {
            Self::Memory => Pressure::Memory,
            Self::Storage | Self::Inodes => Pressure::Disk,
            Self::Pids => Pressure::Pids,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SignalObservation {
    pub left: u64,
    pub whole: u64,
}

/// A directory on each of the runtime's file systems, as far as it has told.
#[derive(Clone, Default)]
pub struct Disks {
    images: Option<PathBuf>,
    layers: Option<PathBuf>,
}

/// What lies on the file system that a signal measures, and so could make room on it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Contents {
    pub images: bool,
    pub layers: bool,
    pub logs: bool,
    pub volumes: bool,
}

impl Disks {
    fn measured_by(&self, signal: Signal) -> Option<&Path> {
        match signal {
            Signal::NodeBytes | Signal::NodeInodes => Some(root_dir::path()),
            Signal::ImageBytes | Signal::ImageInodes => self.images.as_deref(),
            Signal::ContainerBytes | Signal::ContainerInodes => self.layers.as_deref(),
            Signal::Memory | Signal::AllocatableMemory | Signal::Pids => None,
        }
    }

    pub fn contents(&self, signal: Signal, logs: &Path) -> Contents {
        let device = |path: Option<&Path>| Some(path?.metadata().ok()?.dev());
        let Some(short) = device(self.measured_by(signal)) else { return Contents::default() };
        let [images, layers, logs, volumes] =
            [self.images.as_deref(), self.layers.as_deref(), Some(logs), Some(root_dir::path())]
                .map(|path| device(path) == Some(short));
        Contents { images, layers, logs, volumes }
    }
}

pub struct Signals {
    runtime: Runtime,
    cgroups: PodCgroups,
    disks: OnceCell<Disks>,
}

impl Signals {
    pub fn new(runtime: Runtime, cgroups: PodCgroups) -> Self {
        Self { runtime, cgroups, disks: OnceCell::new() }
    }

    /// Asks the runtime until it has answered once: it adds up all its snapshots for each answer.
    pub async fn disks(&self) -> Disks {
        let ask = || async {
            let told = self.runtime.file_systems().await?;
            let first = |all: &[cri::FilesystemUsage]| Some(PathBuf::from(&all.first()?.fs_id.as_ref()?.mountpoint));
            let images = first(&told.image_filesystems);
            anyhow::Ok(Disks { layers: first(&told.container_filesystems).or(images.clone()), images })
        };
        let disks = timeout(RUNTIME_LIMIT, self.disks.get_or_try_init(ask)).await;
        disks.ok().and_then(Result::ok).cloned().unwrap_or_default()
    }

    /// `None` where it cannot be measured, as inodes on a file system that has no fixed number of them.
    pub fn read(&self, signal: Signal, disks: &Disks) -> Option<SignalObservation> {
        let disk = || rustix::fs::statvfs(disks.measured_by(signal)?).ok();
        let (left, whole) = match Resource::of(signal) {
            Resource::Memory => {
                let Memory { available_bytes, working_set_bytes, .. } = match signal {
                    Signal::Memory => stats::memory_of_node()?,
                    _ => stats::memory_of_pods(&self.cgroups)?,
                };
                let whole = available_bytes?.saturating_add(working_set_bytes);
                let by_the_kernel = || Meminfo::current().ok()?.mem_available;
                (memory_left(available_bytes?, (signal == Signal::Memory).then(by_the_kernel).flatten()), whole)
            }
            Resource::Storage => {
                disk().map(|it| (it.f_bavail.saturating_mul(it.f_frsize), it.f_blocks.saturating_mul(it.f_frsize)))?
            }
            Resource::Inodes => disk().map(|it| (it.f_ffree, it.f_files))?,
            Resource::Pids => stats::processes().ok().map(|it| (it.maxpid.saturating_sub(it.curproc), it.maxpid))?,
        };
        (whole > 0).then_some(SignalObservation { left, whole })
    }
}

/// The working set leaves out the kernel's own memory and reserves, which can be more than the default threshold, so that
/// the OOM killer comes first. The kernel's estimate has them. It counts only when memory is nearly gone, because it also
/// takes caches such as that of ZFS for used.
fn memory_left(beside_working_set: u64, by_the_kernel: Option<u64>) -> u64 {
    by_the_kernel.filter(|&bytes| bytes < LAST_MEMORY_BYTES).map_or(beside_working_set, |it| it.min(beside_working_set))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernels_estimate_counts_once_memory_is_nearly_gone() {
        let left = |beside_working_set: u64, by_the_kernel: u64| {
            memory_left(beside_working_set << 20, Some(by_the_kernel << 20)) >> 20
        };
        assert_eq!([left(900, 300), left(900, 99), left(50, 99)], [900, 99, 50]);
        assert_eq!(memory_left(7, None), 7);
    }
}
