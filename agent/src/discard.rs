//! Deleting a directory in which something may be mounted.

use anyhow::Result;
use nodectl_host::mounts;
use std::path::PathBuf;
use tokio::task::spawn_blocking;

/// What is still mounted after the first step fails the second, and is not entered.
pub async fn discard(directory: PathBuf) -> Result<()> {
    spawn_blocking(move || mounts::unmount_beneath(&directory).and_then(|()| mounts::remove_tree(&directory))).await?
}
