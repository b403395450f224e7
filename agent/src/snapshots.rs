//! Has a control plane take snapshots on the cluster's schedule. Each is the work of a short process of its own, so that
//! the agent's memory does not grow with etcd.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nodectl_cluster::manifests::Component;
use nodectl_cluster::settings::SnapshotSchedule;
use nodectl_host::files::Files;
use nodectl_host::snapshots::Snapshots;
use tokio::process::Command;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tracing::{info, warn};

use crate::api::Events;
use crate::cluster_settings::Keys;
use crate::waiting::{changed, found};

/// After a start, when the control plane has better things to do, and after a failure.
const REST: Duration = Duration::from_secs(5 * 60);
/// How soon a clock that jumped, or a snapshot that was deleted, is noticed.
const REREAD: Duration = Duration::from_secs(10 * 60);
const LONGEST_SNAPSHOT: Duration = Duration::from_secs(60 * 60);

pub struct Scheduler {
    pub events: Events,
    pub keys: watch::Receiver<Keys>,
}

impl Scheduler {
    pub async fn run(mut self) {
        let mut last_try = Instant::now();
        loop {
            let schedule = found(&mut self.keys, |keys| keys.as_ref().map(SnapshotSchedule::of)).await;
            let schedule = schedule.inspect_err(|fault| warn!("no snapshots are taken: {fault}")).ok().flatten();
            let mut pause = REREAD;
            if let Some(schedule) = schedule.filter(|_| is_control_plane()) {
                let interval = schedule.interval.0;
                let age = age().map_or(Duration::MAX, |age| age.unsigned_abs());
                pause = interval.saturating_sub(age).max(REST.min(interval).saturating_sub(last_try.elapsed()));
                if pause.is_zero() {
                    self.take(schedule).await;
                    last_try = Instant::now();
                }
            }
            timeout(pause.min(REREAD), changed(&mut self.keys)).await.ok();
        }
    }

    async fn take(&self, schedule: SnapshotSchedule) {
        match in_own_process(schedule).await {
            Ok(path) => info!("saved the snapshot {path}"),
            Err(error) => {
                warn!("cannot take a snapshot: {error:#}");
                self.events.warning(self.events.node(), "SnapshotFailed", format!("{error:#}"));
            }
        }
    }
}

/// That of the last good snapshot.
pub fn age() -> Option<jiff::SignedDuration> {
    Snapshots::find().ok()?.age()
}

fn is_control_plane() -> bool {
    Files::default().exists(Component::ApiServer.manifest_path())
}

async fn in_own_process(schedule: SnapshotSchedule) -> Result<String> {
    // The file may have been replaced by another release since this one started.
    let mut command = Command::new("/proc/self/exe");
    command.args(["etcd", "scheduled-snapshot", "--kept", &schedule.kept.to_string()]).kill_on_drop(true);
    let output = timeout(LONGEST_SNAPSHOT, command.output()).await.context("it has not finished in an hour")??;
    let (said, complained) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let cause = complained.split_once("error: ").map_or(output.status.to_string(), |(_, cause)| cause.trim().into());
    ensure!(output.status.success(), cause.split_whitespace().collect::<Vec<_>>().join(" "));
    Ok(said.trim().into())
}
