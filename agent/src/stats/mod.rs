//! What the node, its pods and their containers use. Nothing is measured until somebody asks.

mod disks;
pub mod inventory;
mod network;
pub mod own_process;
mod rates;
mod sample;
pub mod summary;
mod volumes;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use nodectl_cluster::kubelet::{Features, Settings};
use nodectl_cluster::names::NodeName;
use nodectl_host::machine;
use nodectl_host::runtime::Runtime;
use procfs::{Current, LoadAverage};
use tokio::sync::{Mutex, OnceCell};
use tokio::task::spawn_blocking;
use tokio::time::sleep;

pub use self::sample::{memory_of_node, memory_of_pods};
use self::summary::{Processes, Summary, now};
use self::volumes::VolumeStats;
use crate::csi::Csi;
use crate::pod_cache::PodCache;

/// Requests within this time share a reading, which also makes it the shortest that a rate is taken over.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
/// A rate over more than this says little about the present.
const LONGEST_INTERVAL: Duration = Duration::from_secs(120);

/// Where the figures come from.
pub struct Sources {
    pub node: NodeName,
    pub features: Features,
    pub settings: Arc<Settings>,
    pub runtime: Runtime,
    pub pods: PodCache,
    pub csi: Arc<Csi>,
}

/// Each reader has its own, so that its rates are over its own intervals.
pub struct Stats {
    sources: Arc<Sources>,
    latest: Mutex<Option<Reading>>,
    volumes: VolumeStats,
    sandbox_image: OnceCell<String>,
}

#[derive(Clone)]
struct Reading {
    taken: Instant,
    has_rates: bool,
    summary: Summary,
}

impl Stats {
    pub fn new(sources: Arc<Sources>) -> Self {
        Self { sources, latest: Mutex::default(), volumes: VolumeStats::new(), sandbox_image: OnceCell::new() }
    }

    /// Processor time and memory, with no promise of rates.
    pub async fn counters(&self) -> Result<Summary> {
        Ok(self.read().await?.summary)
    }

    /// Takes two readings if nobody has asked lately.
    pub async fn cpu_and_memory(&self) -> Result<Summary> {
        let reading = self.read().await?;
        if reading.has_rates {
            return Ok(reading.summary);
        }
        sleep(SHORTEST_INTERVAL.saturating_sub(reading.taken.elapsed())).await;
        self.counters().await
    }

    pub async fn everything(&self) -> Result<Summary> {
        let mut summary = self.with_disks(self.cpu_and_memory().await?).await?;
        network::fill_in(&mut summary, &self.sources.runtime).await?;
        summary.node.rlimit = Some(processes()?);
        Ok(summary)
    }

    pub async fn with_disks(&self, mut summary: Summary) -> Result<Summary> {
        self.volumes.fill_in(&mut summary, &self.sources).await;
        let (sources, of_runtime) = (self.sources.clone(), self.sources.runtime.file_systems().await?);
        let filled = spawn_blocking(move || {
            disks::fill_in(&mut summary, &sources, &of_runtime);
            summary
        });
        Ok(filled.await?)
    }

    async fn read(&self) -> Result<Reading> {
        let mut latest = self.latest.lock().await;
        if let Some(fresh) = latest.as_ref().filter(|reading| reading.taken.elapsed() < SHORTEST_INTERVAL) {
            return Ok(fresh.clone());
        }
        let (sources, containers) = (self.sources.clone(), self.sources.runtime.container_stats().await?);
        let mut summary = spawn_blocking(move || sample::take(&sources, containers)).await??;
        let mut earlier = latest.take().filter(|reading| reading.taken.elapsed() < LONGEST_INTERVAL);
        if let Some(earlier) = &mut earlier {
            rates::fill_in(&mut summary, &mut earlier.summary);
        }
        Ok(latest.insert(Reading { taken: Instant::now(), has_rates: earlier.is_some(), summary }).clone())
    }
}

/// Every thread takes an id, so the lower of the two limits is the one that holds.
pub fn processes() -> Result<Processes> {
    let limit = |name| anyhow::Ok(machine::sysctl(name)?.parse::<u64>()?);
    let maxpid = limit("kernel/pid_max")?.min(limit("kernel/threads-max")?);
    Ok(Processes { time: now(), maxpid, curproc: LoadAverage::current()?.max.into() })
}
