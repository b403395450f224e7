//! Rotates the logs of whatever runs. It asks the runtime, so it needs no API server to know of a container.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use jiff::Timestamp;
use nodectl_cluster::kubelet::LogRetention;
use nodectl_host::runtime::{self, Runtime, cri, labels};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::{debug, warn};

use super::archive;

pub async fn keep_rotating(runtime: Runtime, retention: LogRetention) {
    let (runtime, retention) = (&runtime, &retention);
    let Some(max_size) = retention.max_size.map(|size| size.units().unsigned_abs()) else { return };
    let mut logs = HashMap::new();
    loop {
        sleep(retention.interval).await;
        if let Err(error) = find_logs(runtime, &mut logs).await {
            debug!("cannot list the logs to rotate: {error}");
            continue;
        }
        let tend = |(id, log): (String, PathBuf)| async move {
            if let Err(error) = tend(runtime, &id, &log, max_size, retention.max_files).await {
                warn!("cannot rotate {}: {error:#}", log.display());
            }
        };
        stream::iter(logs.clone()).for_each_concurrent(retention.workers, tend).await;
    }
}

/// Keeps `logs` to those of the pods' running containers, by id.
async fn find_logs(runtime: &Runtime, logs: &mut HashMap<String, PathBuf>) -> runtime::Result<()> {
    let containers = runtime.containers(&[]).await?;
    let mut earlier = std::mem::take(logs);
    for container in containers {
        if container.state() == cri::ContainerState::ContainerRunning && container.labels.contains_key(labels::POD_UID)
        {
            let log = match earlier.remove(&container.id) {
                Some(log) => log,
                None => runtime.container_status(&container.id).await?.log_path.into(),
            };
            logs.extend(log.is_absolute().then_some((container.id, log)));
        }
    }
    Ok(())
}

async fn tend(runtime: &Runtime, id: &str, log: &Path, max_size: u64, max_files: usize) -> Result<()> {
    match fs::metadata(log) {
        Ok(file) if file.len() < max_size => return Ok(()),
        Ok(_) => rotate(runtime, id, log).await?,
        // Somebody has deleted it, or the agent was stopped in the middle of a rotation.
        Err(error) if error.kind() == io::ErrorKind::NotFound => runtime.reopen_log(id).await?,
        Err(error) => return Err(error.into()),
    }
    let log = log.to_owned();
    spawn_blocking(move || archive::trim(&log, max_files - 1).and_then(|()| archive::compress_older(&log))).await?
}

async fn rotate(runtime: &Runtime, id: &str, log: &Path) -> Result<()> {
    let rotated = log.with_added_extension(Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string());
    ensure!(!rotated.exists(), "{} is there already", rotated.display());
    fs::rename(log, &rotated)?;
    let reopened = runtime.reopen_log(id).await;
    // A call that failed may still have taken effect, and then the new file must stay.
    if reopened.is_err()
        && let Err(error) = renameat_with(CWD, &rotated, CWD, log, RenameFlags::NOREPLACE)
    {
        debug!("{} keeps its name: {error}", rotated.display());
    }
    reopened.context("the runtime did not open a new file")
}
