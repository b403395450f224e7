//! Tells when files and directories are worth reading again.

use std::ffi::OsString;
use std::io;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use inotify::{EventStream, Inotify, WatchMask};
use tokio::time::timeout;
use tracing::warn;

pub struct DirectoryWatch(EventStream<Vec<u8>>);

impl DirectoryWatch {
    pub fn new() -> io::Result<Self> {
        Inotify::init()?.into_event_stream(vec![0; 1024]).map(Self)
    }

    /// To add one again does no harm.
    pub fn add(&self, directory: &Path, changes: WatchMask) -> io::Result<()> {
        self.0.watches().add(directory, changes).map(drop)
    }

    /// Waits for a change, and gives the name of the entry if it is about one. A broken watch waits for ever.
    pub async fn changed(&mut self) -> Option<OsString> {
        match self.0.next().await {
            Some(Ok(event)) => event.name,
            _ => std::future::pending().await,
        }
    }

    /// Drops the changes so far, for a caller that is about to read everything.
    pub fn catch_up(&mut self) {
        while self.changed().now_or_never().is_some() {}
    }
}

pub struct FileWatch {
    /// Editors replace a file, so it is these that are watched.
    directories: Vec<PathBuf>,
    names: Vec<OsString>,
    /// Without it, a change is only noticed later.
    events: Option<DirectoryWatch>,
}

impl FileWatch {
    pub fn new<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        let split = |file| {
            let file = path::absolute(file).ok()?;
            Some((file.parent()?.to_owned(), file.file_name()?.to_owned()))
        };
        let (directories, names) = files.into_iter().filter_map(split).unzip();
        let events = DirectoryWatch::new();
        let events = events.inspect_err(|error| warn!("changes to files will be noticed late: inotify: {error}")).ok();
        let watch = Self { directories, names, events };
        watch.renew();
        watch
    }

    /// Whether one of the files was saved within `limit`. inotify does not see through links, so read them either way.
    pub async fn saved_within(&mut self, limit: Duration) -> bool {
        self.renew();
        let saved = async {
            let Some(events) = &mut self.events else { return std::future::pending().await };
            while !events.changed().await.is_some_and(|name| self.names.contains(&name)) {}
        };
        timeout(limit, saved).await.is_ok()
    }

    /// A directory that is missing now may be there next time.
    fn renew(&self) {
        let Some(events) = &self.events else { return };
        for directory in &self.directories {
            events.add(directory, WatchMask::CLOSE_WRITE | WatchMask::MOVED_TO).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[tokio::test]
    async fn only_the_named_file_counts() {
        let scratch = tempfile::tempdir().unwrap();
        let (file, other) = (scratch.path().join("file"), scratch.path().join("other"));
        let mut watch = FileWatch::new([&*file]);
        fs::write(&other, "").unwrap();
        assert!(!watch.saved_within(Duration::from_millis(50)).await);
        fs::rename(&other, &file).unwrap();
        assert!(watch.saved_within(Duration::from_secs(60)).await);
    }
}
