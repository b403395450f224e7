//! Counters, gauges and histograms that can be statics. Each is made when it is first used.

use std::sync::OnceLock;
use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Opts};
use tracing::error;

pub type Counter = Family<IntCounterVec>;
pub type Gauge = Family<IntGaugeVec>;
pub type Histogram = Family<HistogramVec>;

pub struct Family<T> {
    name: &'static str,
    help: &'static str,
    labels: &'static [&'static str],
    buckets: &'static [f64],
    made: OnceLock<Option<T>>,
}

impl<T: Collector + Clone + 'static> Family<T> {
    pub const fn new(name: &'static str, help: &'static str, labels: &'static [&'static str]) -> Self {
        Self::with_buckets(name, help, labels, prometheus::DEFAULT_BUCKETS)
    }

    pub const fn with_buckets(
        name: &'static str,
        help: &'static str,
        labels: &'static [&'static str],
        buckets: &'static [f64],
    ) -> Self {
        Self { name, help, labels, buckets, made: OnceLock::new() }
    }

    fn get(&self, make: impl FnOnce(Opts) -> prometheus::Result<T>) -> Option<&T> {
        let register = || {
            let made = make(Opts::new(self.name, self.help))?;
            prometheus::register(Box::new(made.clone())).map(|()| made)
        };
        self.made.get_or_init(|| register().inspect_err(|error| error!("{}: {error}", self.name)).ok()).as_ref()
    }
}

impl Counter {
    /// To add 0 makes the series, so that its first rise can be seen.
    pub fn add(&self, labels: &[&str], count: u64) {
        let all = self.get(|options| IntCounterVec::new(options, self.labels));
        all.and_then(|all| all.get_metric_with_label_values(labels).ok()).inspect(|series| series.inc_by(count));
    }

    pub fn forget(&self, labels: &[&str]) {
        self.made.get().and_then(|all| all.as_ref()?.remove_label_values(labels).ok());
    }
}

impl Gauge {
    /// Counts one, until the result is dropped.
    pub fn hold(&self, labels: &[&str]) -> Held {
        let all = self.get(|options| IntGaugeVec::new(options, self.labels));
        Held(all.and_then(|all| all.get_metric_with_label_values(labels).ok()).inspect(IntGauge::inc))
    }
}

impl Histogram {
    pub fn observe(&self, labels: &[&str], took: Duration) {
        let all = self
            .get(|options| HistogramVec::new(HistogramOpts::from(options).buckets(self.buckets.into()), self.labels));
        all.and_then(|all| all.get_metric_with_label_values(labels).ok()).inspect(|it| it.observe(took.as_secs_f64()));
    }

    pub fn forget(&self, labels: &[&str]) {
        self.made.get().and_then(|all| all.as_ref()?.remove_label_values(labels).ok());
    }
}

pub struct Held(Option<IntGauge>);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.iter().for_each(IntGauge::dec);
    }
}
