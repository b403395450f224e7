//! Finds a log's files. Rotation renames `0.log` to `0.log.20260131-235959`, then has the runtime make `0.log` anew.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tokio::fs::{self, File};

/// The file that the runtime writes to, which between the two steps is the renamed one.
pub async fn open_latest(path: &Path) -> io::Result<File> {
    if let Some(file) = if_there(File::open(path).await)? {
        return Ok(file);
    }
    File::open(rotated(path).await?.last().map_or(path, |(newest, _)| newest)).await
}

/// The file that came after `current`, if there is one yet. A slow reader may be several files behind.
pub async fn open_successor(path: &Path, current: &File) -> io::Result<Option<File>> {
    let current = current.metadata().await?;
    // Opened before the listing, so that a rotation in between skips no file.
    let live = if_there(File::open(path).await)?;
    if let Some(live) = &live
        && live.metadata().await?.ino() == current.ino()
    {
        return Ok(None);
    }
    let rotated = rotated(path).await?;
    let written = |file: &Metadata| (file.mtime(), file.mtime_nsec());
    let next = match rotated.iter().position(|(_, file)| file.ino() == current.ino()) {
        Some(place) => rotated.get(place + 1),
        None => rotated.iter().find(|(_, file)| written(file) > written(&current)),
    };
    match next {
        Some((next, _)) => Ok(if_there(File::open(next).await)?.or(live)),
        None => Ok(live),
    }
}

/// The renamed files that have not been compressed, oldest first.
async fn rotated(path: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let mut files = Vec::new();
    let Some(mut entries) = if_there(fs::read_dir(path.with_file_name("")).await)? else { return Ok(files) };
    while let Some(entry) = entries.next_entry().await? {
        let file = entry.path();
        if file.extension().is_some()
            && file.with_extension("") == path
            && let Some(metadata) = if_there(entry.metadata().await)?
        {
            files.push((file, metadata));
        }
    }
    files.sort_by(|(one, _), (other, _)| one.cmp(other));
    Ok(files)
}

fn if_there<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
