//! Removes containers with their logs and termination messages.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use nodectl_cluster::paths::CONTAINER_LOGS_DIR;
use nodectl_host::durable;
use nodectl_host::files::names_in;
use nodectl_host::runtime::labels;

use super::{Containers, log_name, termination};
use crate::discard::discard;
use crate::logs;
use crate::pod::Pod;

impl Containers {
    /// Removes a run with its files. They go first, since the container is what marks an unfinished removal.
    pub async fn remove(&self, pod: &Pod, name: &str, id: &str, attempt: u32) -> Result<()> {
        let log = logs::directory(&self.settings, pod).join(log_name(name, attempt));
        logs::remove_rotated(&log)?;
        for file in [logs::link(pod, name, id), log, termination::file(pod, name, attempt)] {
            match fs::remove_file(&file) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                removed => removed.with_context(|| format!("cannot delete {}", file.display()))?,
            }
        }
        Ok(self.runtime.remove_container(id).await?)
    }

    pub async fn remove_all(&self, pod: &Pod) -> Result<()> {
        for container in self.runtime.containers(&[(labels::POD_UID, &pod.uid)]).await? {
            let metadata = container.metadata.unwrap_or_default();
            self.remove(pod, &metadata.name, &container.id, metadata.attempt).await?;
        }
        let logs = logs::directory(&self.settings, pod);
        unlink_logs(&logs)?;
        discard(logs).await
    }
}

/// A container that was removed behind our back has left its link.
fn unlink_logs(logs: &Path) -> Result<()> {
    let directory = Path::new(CONTAINER_LOGS_DIR);
    let links = names_in(directory)?.into_iter().map(|name| directory.join(name));
    let mut own = links.filter(|link| link.read_link().is_ok_and(|target| target.starts_with(logs)));
    own.try_for_each(|link| durable::remove(link).map(drop))
}
