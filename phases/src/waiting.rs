//! Waiting, with a deadline, for what sends no event.

use std::time::Duration;

use anyhow::Result;
use nodectl_host::health::Prober;
use tokio::time::{Instant, sleep, timeout_at};

/// The outcome of one look.
pub enum Poll<T> {
    Done(T),
    /// For this reason.
    NotYet(String),
}

/// Looks until it is done or fails. At the deadline, the inner error is the last reason why it was not.
///
/// Looks come quickly at first, when success is likeliest, and then thin out to one a second.
pub async fn until<T>(
    limit: impl Into<Duration>,
    mut look: impl AsyncFnMut() -> Result<Poll<T>>,
) -> Result<Result<T, String>> {
    let began = Instant::now();
    let deadline = began + limit.into();
    let mut reason = "there was no answer".to_owned();
    while Instant::now() < deadline {
        match timeout_at(deadline, look()).await {
            Ok(look) => match look? {
                Poll::Done(value) => return Ok(Ok(value)),
                Poll::NotYet(why) => reason = why,
            },
            Err(_) => break,
        }
        sleep((began.elapsed() / 100).clamp(Duration::from_millis(15), Duration::from_secs(1))).await;
    }
    Ok(Err(reason))
}

/// Probes `url` until it says that all is well. At the deadline, the inner error is its last problem.
pub async fn until_well(url: &str, limit: impl Into<Duration>) -> Result<Result<(), String>> {
    let prober = Prober::new()?;
    until(limit, async || Ok(prober.problem(url).await.map_or(Poll::Done(()), Poll::NotYet))).await
}
