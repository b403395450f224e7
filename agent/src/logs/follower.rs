//! Reads a log for as long as its container runs.

use std::io;
use std::time::Duration;

use nodectl_host::runtime::{Error, Runtime, cri};
use tokio::time::{Instant, sleep};

use super::Reader;

const PAUSE: Duration = Duration::from_millis(200);
const BETWEEN_CHECKS: Duration = Duration::from_secs(1);

pub struct Follower {
    reader: Reader,
    runtime: Runtime,
    container: String,
    /// When to ask whether the container still runs, or `None` once it has stopped.
    next_check: Option<Instant>,
}

impl Follower {
    pub fn new(reader: Reader, runtime: Runtime, container: &str) -> Self {
        Self { reader, runtime, container: container.into(), next_check: Some(Instant::now()) }
    }

    /// Waits for the next piece of output. `None` is the end.
    pub async fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            let piece = self.reader.next().await?;
            if piece.is_some() || self.reader.reached_limit() {
                return Ok(piece);
            }
            if !self.reader.notice_rotation().await? {
                let Some(due) = self.next_check else { return Ok(None) };
                if due <= Instant::now() {
                    self.next_check = self.may_write_more().await.then(|| Instant::now() + BETWEEN_CHECKS);
                }
            }
            // Also after a rotation or an exit: the runtime may still be writing the file's last lines.
            sleep(PAUSE).await;
        }
    }

    async fn may_write_more(&self) -> bool {
        match self.runtime.container_status(&self.container).await {
            Ok(status) => status.state() == cri::ContainerState::ContainerRunning,
            // Containers outlive a restart of the runtime.
            Err(error) => matches!(error, Error::Unreachable { .. } | Error::TimedOut),
        }
    }
}
