//! Tells how far a long transfer has come.

use std::time::{Duration, Instant};

use crate::runner::Step;

const INTERVAL: Duration = Duration::from_millis(250);

pub struct Meter<'a> {
    step: &'a Step,
    what: String,
    total: u64,
    pub done: u64,
    told: Instant,
}

impl<'a> Meter<'a> {
    pub fn new(step: &'a Step, what: impl Into<String>, total: u64) -> Self {
        Self { step, what: what.into(), total, done: 0, told: Instant::now() }
    }

    /// Also gives Ctrl-C its chance, which work on local files would never do.
    pub async fn advance(&mut self, bytes: usize) {
        self.done += bytes as u64;
        if self.told.elapsed() >= INTERVAL {
            self.told = Instant::now();
            self.step.waiting(format!("{}: {} of {}", self.what, size(self.done), size(self.total)));
            tokio::task::yield_now().await;
        }
    }
}

pub fn size(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}
