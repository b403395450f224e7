//! Retries that are quick while something is coming up, and slow once it is plainly down.

use std::fmt::Display;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tracing::{debug, warn};

const SHORTEST: Duration = Duration::from_millis(20);
const LONGEST: Duration = Duration::from_secs(10);
/// A pause is this fraction of the time waited so far, so recovery is noticed at most 4% late.
const FRACTION: u32 = 25;
/// Failures that pass sooner than this are part of any start.
const FIRST_COMPLAINT: Duration = Duration::from_secs(10);

pub struct Backoff {
    task: String,
    since: Option<Instant>,
    complain_after: Duration,
}

impl Backoff {
    pub fn new(task: impl Into<String>) -> Self {
        Self { task: task.into(), since: None, complain_after: FIRST_COMPLAINT }
    }

    /// The first success of `attempt`.
    pub async fn until<T, E: Display, F: Future<Output = Result<T, E>>>(mut self, mut attempt: impl FnMut() -> F) -> T {
        loop {
            let pause = match attempt().await {
                Ok(value) => return value,
                Err(error) => self.failed(&error),
            };
            sleep(pause).await;
        }
    }

    /// Logs a failure, ever more rarely, and says how long to pause.
    pub fn failed(&mut self, error: &dyn Display) -> Duration {
        if self.waited() >= self.complain_after {
            self.complain_after = self.waited() * 2;
            warn!("{}: {error:#}", self.task);
        } else {
            debug!("{}: {error:#}", self.task);
        }
        self.pause()
    }

    pub fn pause(&mut self) -> Duration {
        self.since.get_or_insert_with(Instant::now);
        pause_after(self.waited())
    }

    /// The time since the first failure in a row.
    pub fn waited(&self) -> Duration {
        self.since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn reset(&mut self) {
        (self.since, self.complain_after) = (None, FIRST_COMPLAINT);
    }
}

pub fn pause_after(waited: Duration) -> Duration {
    (waited / FRACTION).clamp(SHORTEST, LONGEST)
}
