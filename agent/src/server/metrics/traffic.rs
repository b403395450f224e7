//! Counts the requests to the node's API.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use prometheus::proto::MetricFamily;
use prometheus::{HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Registry, histogram_opts, opts};

use crate::server::endpoint;

/// Strangers are counted too, so a label takes only known values.
const METHODS: [&str; 5] = ["GET", "HEAD", "POST", "PUT", "DELETE"];
const PATHS: [&str; 10] = [
    "attach",
    "configz",
    "containerLogs",
    "exec",
    "healthz",
    "metrics",
    "metrics/resource",
    "pods",
    "portForward",
    "stats",
];

pub struct Traffic {
    registry: Registry,
    total: IntCounterVec,
    in_flight: IntGaugeVec,
    durations: HistogramVec,
}

impl Traffic {
    pub fn new() -> prometheus::Result<Self> {
        let labels = &["long_running", "method", "path", "server_type"];
        let total = IntCounterVec::new(opts!("kubelet_http_requests_total", "Requests received"), labels)?;
        let in_flight = IntGaugeVec::new(opts!("kubelet_http_inflight_requests", "Requests not yet answered"), labels)?;
        let durations = histogram_opts!("kubelet_http_requests_duration_seconds", "Time until an answer begins");
        let durations = HistogramVec::new(durations, labels)?;
        let registry = Registry::new();
        registry.register(Box::new(total.clone()))?;
        registry.register(Box::new(in_flight.clone()))?;
        registry.register(Box::new(durations.clone()))?;
        Ok(Self { registry, total, in_flight, durations })
    }

    pub fn gather(&self) -> Vec<MetricFamily> {
        self.registry.gather()
    }
}

pub async fn count(State(traffic): State<Arc<Traffic>>, request: Request, next: Next) -> Response {
    let method = METHODS.into_iter().find(|known| request.method() == known).unwrap_or("other");
    let path = request.uri().path();
    let path = if endpoint(path) == "metrics" { path.trim_start_matches('/') } else { endpoint(path) };
    let path = PATHS.into_iter().find(|&known| known == path).unwrap_or("other");
    let labels = [if matches!(path, "exec" | "attach") { "true" } else { "false" }, method, path, "readwrite"];
    traffic.total.with_label_values(&labels).inc();
    let _timer = traffic.durations.with_label_values(&labels).start_timer();
    let _in_flight = InFlight::new(traffic.in_flight.with_label_values(&labels));
    next.run(request).await
}

/// A request whose client leaves is dropped where it stands.
struct InFlight(IntGauge);

impl InFlight {
    fn new(gauge: IntGauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.dec();
    }
}
