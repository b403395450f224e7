//! Tells when a few files are worth reading again.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use futures::StreamExt;
use inotify::{EventStream, Inotify, WatchMask};
use tokio::time::timeout;
use tracing::warn;

pub struct FileWatch {
    /// Editors replace a file, so it is these that are watched.
    directories: Vec<PathBuf>,
    names: Vec<OsString>,
    /// Without it, a change is only noticed later.
    events: Option<EventStream<Vec<u8>>>,
}

impl FileWatch {
    pub fn new<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        let split = |file| {
            let file = path::absolute(file).ok()?;
            Some((file.parent()?.to_owned(), file.file_name()?.to_owned()))
        };
        let (directories, names) = files.into_iter().filter_map(split).unzip();
        let events = Inotify::init().and_then(|inotify| inotify.into_event_stream(vec![0; 1024]));
        let events = events.inspect_err(|error| warn!("changes to files will be noticed late: inotify: {error}")).ok();
        let watch = Self { directories, names, events };
        watch.renew();
        watch
    }

    /// Whether one of the files was saved within `limit`. inotify does not see through links, so read them either way.
    pub async fn saved_within(&mut self, limit: Duration) -> bool {
        self.renew();
        let saved = async {
            while let Some(events) = &mut self.events
                && let Some(Ok(event)) = events.next().await
            {
                if event.name.is_some_and(|name| self.names.contains(&name)) {
                    return;
                }
            }
            std::future::pending().await
        };
        timeout(limit, saved).await.is_ok()
    }

    /// A directory that is missing now may be there next time.
    fn renew(&self) {
        let Some(events) = &self.events else { return };
        for directory in &self.directories {
            events.watches().add(directory, WatchMask::CLOSE_WRITE | WatchMask::MOVED_TO).ok();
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
