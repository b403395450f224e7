//! A container's last words: the file that it may write, or else the end of its log.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use nodectl_host::runtime::cri;

use super::annotations::{MESSAGE_PATH, MESSAGE_POLICY};
use crate::logs::{Reader, Selection};
use crate::pod::Pod;

const FILE_BYTES: u64 = 4096;
const LOG_BYTES: usize = 2048;
const LOG_LINES: u64 = 80;

pub fn file(pod: &Pod, container: &str, attempt: u32) -> PathBuf {
    pod.directory().join("containers").join(container).join(attempt.to_string())
}

/// Any user of the container may write it.
pub fn make_file(pod: &Pod, container: &str, attempt: u32) -> Result<PathBuf> {
    let path = file(pod, container, attempt);
    fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| File::create(&path)?.set_permissions(PermissionsExt::from_mode(0o666)))
        .with_context(|| format!("cannot make {}", path.display()))?;
    Ok(path)
}

/// The runtime's own message, followed by the container's. What cannot be read is no message.
pub async fn termination_message(status: &cri::ContainerStatus) -> String {
    let path = status.annotations.get(MESSAGE_PATH);
    let mount = status.mounts.iter().rfind(|mount| Some(&mount.container_path) == path);
    let mut own = mount.and_then(|mount| end_of_file(&mount.host_path).ok()).unwrap_or_default();
    let falls_back = status.annotations.get(MESSAGE_POLICY).is_some_and(|policy| policy == "FallbackToLogsOnError");
    if own.is_empty() && falls_back && status.exit_code != 0 {
        own = end_of_log(&status.log_path).await.unwrap_or_default();
    }
    let separator = if status.message.is_empty() || own.is_empty() { "" } else { ": " };
    format!("{}{separator}{}", status.message, String::from_utf8_lossy(&own))
}

fn end_of_file(path: &str) -> io::Result<Vec<u8>> {
    let (mut file, mut end) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(FILE_BYTES)))?;
    file.take(FILE_BYTES).read_to_end(&mut end)?;
    Ok(end)
}

async fn end_of_log(path: &str) -> io::Result<Vec<u8>> {
    let mut reader = Reader::open(path, Selection { tail_lines: Some(LOG_LINES), ..Default::default() }).await?;
    let mut end = Vec::new();
    while let Some(piece) = reader.next().await? {
        end.extend(piece);
        end.drain(..end.len().saturating_sub(LOG_BYTES));
    }
    Ok(end)
}
