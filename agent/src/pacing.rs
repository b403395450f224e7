//! Lets only a few sandboxes and containers start at once. More would finish no sooner, for they contend for the
//! processors and the kernel's locks, and the first of them would be Ready as late as the last.

use std::pin::pin;
use std::thread::available_parallelism;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

/// A start that takes longer is waiting for something, such as a CNI plugin's server, and gives up its turn.
const LONGEST_TURN: Duration = Duration::from_secs(1);
/// How long news that nobody waits for may be put off in favour of starts.
const LONGEST_DEFERRAL: Duration = Duration::from_secs(10);
const GLANCE: Duration = Duration::from_millis(250);

/// Two queues, so that a pod that has its sandbox does not wait behind those that have none.
pub struct Pacing {
    pub sandboxes: Queue,
    pub containers: Queue,
}

pub struct Queue(Semaphore);

impl Pacing {
    pub fn for_this_machine() -> Self {
        let width = 2 * available_parallelism().map_or(1, usize::from);
        Self { sandboxes: Queue(Semaphore::new(width)), containers: Queue(Semaphore::new(width)) }
    }

    /// How long to put off news of what happened at `time`, before asking again. None once it should go.
    pub fn deferral(&self, time: Instant) -> Option<Duration> {
        let is_crowded = [&self.sandboxes, &self.containers].iter().any(|queue| queue.0.available_permits() == 0);
        (is_crowded && time.elapsed() < LONGEST_DEFERRAL).then_some(GLANCE)
    }

    pub async fn defer(&self, time: Instant) {
        while let Some(pause) = self.deferral(time) {
            sleep(pause).await;
        }
    }
}

impl Queue {
    /// Does `start` in its turn, or at once if it `is_urgent`. A cancellation ends the wait, but never the start.
    pub async fn pass<T>(
        &self,
        is_urgent: bool,
        cancel: &CancellationToken,
        start: impl Future<Output = T>,
    ) -> Option<T> {
        if cancel.is_cancelled() {
            return None;
        }
        let turn = if is_urgent { None } else { Some(cancel.run_until_cancelled(self.0.acquire()).await?) };
        let mut start = pin!(start);
        let in_turn = timeout(LONGEST_TURN, &mut start).await;
        drop(turn);
        Some(match in_turn {
            Ok(outcome) => outcome,
            Err(_) => start.await,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_stuck_start_holds_up_only_ordinary_ones_and_not_for_ever() {
        let pacing = Pacing { sandboxes: Queue(Semaphore::new(1)), containers: Queue(Semaphore::new(1)) };
        let (queue, now, cancel) = (&pacing.sandboxes, Instant::now(), CancellationToken::new());
        assert_eq!(pacing.deferral(now), None);
        let mut stuck = pin!(queue.pass(false, &cancel, pending::<()>()));
        assert!(stuck.as_mut().now_or_never().is_none());

        assert!(queue.pass(false, &cancel, ready(())).now_or_never().is_none());
        assert!(queue.pass(true, &cancel, ready(())).now_or_never().is_some());
        assert!(pacing.containers.pass(false, &cancel, ready(())).now_or_never().is_some());
        assert!(pacing.deferral(now).is_some());
        assert_eq!(pacing.deferral(now - LONGEST_DEFERRAL), None);
        tokio::select! {
            _ = stuck => unreachable!(),
            _ = queue.pass(false, &cancel, ready(())) => assert_eq!(pacing.deferral(now), None),
        }
    }
}
