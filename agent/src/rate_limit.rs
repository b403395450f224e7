//! A limit such as `kubeAPIQPS` with its burst. What is over it waits.

use std::sync::Arc;
use std::time::Duration;

use leaky_bucket::RateLimiter;
use nodectl_cluster::kubelet::Rate;

#[derive(Clone, Default)]
pub struct RateLimit(Option<Arc<RateLimiter>>);

impl RateLimit {
    pub fn new(rate: Option<Rate>) -> Self {
        Self(rate.map(|Rate { per_second, burst }| {
            // The limiter counts in whole milliseconds.
            let (refill, burst) = (per_second.div_ceil(100), burst as usize);
            let interval = Duration::from_secs(refill.into()) / per_second.max(1);
            Arc::new(
                RateLimiter::builder().initial(burst).max(burst).refill(refill as usize).interval(interval).build(),
            )
        }))
    }

    pub async fn turn(&self) {
        if let Some(limiter) = &self.0 {
            limiter.acquire_one().await;
        }
    }
}
