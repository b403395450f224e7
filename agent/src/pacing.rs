//! Lets only a few sandboxes and containers start at once. More would finish no sooner, for they contend for the
//! processors and the kernel's locks, and the first of them would be Ready as late as the last.

use std::pin::pin;
use std::thread::available_parallelism;
use std::time::Duration;

use tokio::sync::{Semaphore, watch};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

/// A start that takes longer is waiting for something, such as a CNI plugin's server, and gives up its turn.
const LONGEST_TURN: Duration = Duration::from_secs(1);
/// How long news that nobody waits for may be put off in favour of starts.
const LONGEST_DEFERRAL: Duration = Duration::from_secs(10);

/// Two queues, so that a pod that has its sandbox does not wait behind those that have none.
pub struct Pacing {
    pub sandboxes: Queue,
    pub containers: Queue,
    /// It has a receiver for each start that waits for its turn, or is in it.
    under_way: watch::Sender<()>,
}

pub struct Queue {
    turns: Semaphore,
    under_way: watch::Sender<()>,
}

impl Pacing {
    pub fn for_this_machine() -> Self {
        Self::new(2 * available_parallelism().map_or(1, usize::from))
    }

    fn new(width: usize) -> Self {
        let under_way = watch::Sender::new(());
        let queue = || Queue { turns: Semaphore::new(width), under_way: under_way.clone() };
        Self { sandboxes: queue(), containers: queue(), under_way }
    }

    /// Puts off news of what happened at `time`, until nothing is starting.
    pub async fn defer(&self, time: Instant) {
        timeout_at(time + LONGEST_DEFERRAL, self.under_way.closed()).await.ok();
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
        let under_way = self.under_way.subscribe();
        let turn = if is_urgent { None } else { Some(cancel.run_until_cancelled(self.turns.acquire()).await?) };
        let mut start = pin!(start);
        let in_turn = timeout(LONGEST_TURN, &mut start).await;
        drop((turn, under_way));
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
        let pacing = Pacing::new(1);
        let (queue, now, cancel) = (&pacing.sandboxes, Instant::now(), CancellationToken::new());
        let is_deferred = || pacing.defer(now).now_or_never().is_none();
        assert!(!is_deferred());
        let mut stuck = pin!(queue.pass(false, &cancel, pending::<()>()));
        assert!(stuck.as_mut().now_or_never().is_none());

        assert!(queue.pass(false, &cancel, ready(())).now_or_never().is_none());
        assert!(queue.pass(true, &cancel, ready(())).now_or_never().is_some());
        assert!(pacing.containers.pass(false, &cancel, ready(())).now_or_never().is_some());
        assert!(is_deferred());
        pacing.defer(now - LONGEST_DEFERRAL).await;
        assert!(is_deferred());
        tokio::select! {
            _ = stuck => unreachable!(),
            _ = queue.pass(false, &cancel, ready(())) => assert!(!is_deferred()),
        }
    }
}
