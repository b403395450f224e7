//! How soon a plugin is called again after it has failed a call.

use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::RpcError;
use crate::backoff::Backoff;

/// The kubelet's, which drivers and the storage behind them are written to.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(122);

/// Each pause after a failed call is twice the last. Other failures cost the plugin nothing, and pass sooner.
#[derive(Default)]
pub struct CallBackoff(Option<Duration>);

impl CallBackoff {
    pub fn after(&mut self, error: &anyhow::Error) -> Option<Duration> {
        let next = self.0.map_or(FIRST_PAUSE, |last| (last * 2).min(LONGEST_PAUSE));
        error.is::<RpcError>().then(|| *self.0.insert(next))
    }
}

pub async fn until_done<F: Future<Output = Result<()>>>(mut backoff: Backoff, mut attempt: impl FnMut() -> F) {
    let mut calls = CallBackoff::default();
    while let Err(error) = attempt().await {
        let sooner = backoff.failed(&error);
        sleep(calls.after(&error).unwrap_or(sooner)).await;
    }
}

#[cfg(test)]
mod tests {
    use tonic::Status;

    use super::*;
    use crate::plugins::call;

    #[tokio::test]
    async fn only_a_failed_call_doubles_the_pause() {
        let refused = call((), |_| async { Err::<tonic::Response<()>, _>(Status::internal("")) }).await.unwrap_err();
        let (refused, mut backoff) = (anyhow::Error::from(refused).context("SetUp"), CallBackoff::default());
        assert_eq!(backoff.after(&anyhow::anyhow!("no such driver")), None);
        let pauses: Vec<_> = (0..10).map(|_| backoff.after(&refused).unwrap().as_secs()).collect();
        assert_eq!(pauses, [0, 1, 2, 4, 8, 16, 32, 64, 122, 122]);
    }
}
