//! What the agent counts as it works, under the kubelet's names, labels and buckets, so that one query serves both.
//! What can be read when it is asked for is not here, but in `server/metrics`.

mod instruments;

use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;

pub use self::instruments::Held;
use self::instruments::{Counter, Gauge, Histogram};

const OPERATION: &[&str] = &["operation_type"];
const REQUEST: &[&str] = &["long_running", "method", "path", "server_type"];

static RUNTIME_OPERATIONS: Counter =
    Counter::new("kubelet_runtime_operations_total", "Calls to the runtime", OPERATION);
static RUNTIME_ERRORS: Counter =
    Counter::new("kubelet_runtime_operations_errors_total", "Calls to the runtime that failed", OPERATION);
static RUNTIME_DURATION: Histogram = Histogram::with_buckets(
    "kubelet_runtime_operations_duration_seconds",
    "How long calls to the runtime took",
    OPERATION,
    &[
        0.005,
        0.0125,
        0.03125,
        0.078125,
        0.1953125,
        0.48828125,
        1.220703125,
        3.0517578125,
        7.62939453125,
        19.073486328125,
        47.6837158203125,
        119.20928955078125,
        298.0232238769531,
        745.0580596923828,
    ],
);

pub static POD_START: Histogram = Histogram::with_buckets(
    "kubelet_pod_start_duration_seconds",
    "From the first sight of a pod until it runs",
    &[],
    &[
        0.5, 1., 2., 3., 4., 5., 6., 8., 10., 20., 30., 45., 60., 120., 180., 240., 300., 360., 480., 600., 900.,
        1200., 1800., 2700., 3600.,
    ],
);
pub static POD_WORKER: Histogram = Histogram::new(
    "kubelet_pod_worker_duration_seconds",
    "From a change to a pod until all is done about it",
    OPERATION,
);
pub static STARTED_PODS: Counter = Counter::new("kubelet_started_pods_total", "Tries to start a sandbox", &[]);
pub static STARTED_PODS_ERRORS: Counter =
    Counter::new("kubelet_started_pods_errors_total", "Tries to start a sandbox that failed", &[]);
pub static RELIST: Histogram =
    Histogram::new("kubelet_pleg_relist_duration_seconds", "How long listing the runtime's pods took", &[]);
pub static RELIST_INTERVAL: Histogram = Histogram::with_buckets(
    "kubelet_pleg_relist_interval_seconds",
    "The time between two lists of the runtime's pods",
    &[],
    // The last three are for an interval that is longer than the kubelet's.
    &[0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 5., 10., 30., 35., 60.],
);
pub static CGROUP_OPERATION: Histogram =
    Histogram::new("kubelet_cgroup_manager_duration_seconds", "How long changes to cgroups took", OPERATION);
pub static EVICTIONS: Counter = Counter::new("kubelet_evictions", "Pods evicted", &["eviction_signal"]);

pub static VOLUME_OPERATION: Histogram = Histogram::with_buckets(
    "storage_operation_duration_seconds",
    "How long mounting and unmounting volumes took",
    &["migrated", "operation_name", "status", "volume_plugin"],
    &[0.1, 0.25, 0.5, 1., 2.5, 5., 10., 15., 25., 50., 120., 300., 600.],
);
pub static VOLUMES: Gauge =
    Gauge::new("volume_manager_total_volumes", "Volumes that pods want, and have", &["plugin_name", "state"]);

pub static PROBES: Counter = Counter::new(
    "prober_probe_total",
    "Probes, by their result",
    &["container", "namespace", "pod", "probe_type", "pod_uid", "result"],
);
pub static PROBE_DURATION: Histogram = Histogram::new(
    "prober_probe_duration_seconds",
    "How long successful probes took",
    &["container", "namespace", "pod", "probe_type"],
);

pub static API_REQUESTS: Counter =
    Counter::new("rest_client_requests_total", "Requests to the API server", &["code", "host", "method"]);
pub static API_DURATION: Histogram = Histogram::with_buckets(
    "rest_client_request_duration_seconds",
    "How long the API server took to answer",
    &["host", "verb"],
    &[0.005, 0.025, 0.1, 0.25, 0.5, 1., 2., 4., 8., 15., 30., 60.],
);
pub static CLIENT_RENEWAL_ERRORS: Counter = Counter::new(
    "kubelet_certificate_manager_client_expiration_renew_errors",
    "Failures to renew the node's client certificate",
    &[],
);
pub static SERVER_RENEWAL_ERRORS: Counter =
    Counter::new("kubelet_server_expiration_renew_errors", "Failures to renew the node's serving certificate", &[]);
/// Of the certificates that the agent rotates.
pub static CLIENT_EXPIRY: Expiry = Expiry(Mutex::new(None));
pub static SERVER_EXPIRY: Expiry = Expiry(Mutex::new(None));

pub static CREDENTIAL_PROVIDER_ERRORS: Counter = Counter::new(
    "kubelet_credential_provider_plugin_errors_total",
    "Runs of a credential provider that failed",
    &["plugin_name"],
);
pub static CREDENTIAL_PROVIDER_DURATION: Histogram = Histogram::new(
    "kubelet_credential_provider_plugin_duration",
    "How long credential providers ran",
    &["plugin_name"],
);

pub static HTTP_REQUESTS: Counter = Counter::new("kubelet_http_requests_total", "Requests received", REQUEST);
pub static HTTP_IN_FLIGHT: Gauge = Gauge::new("kubelet_http_inflight_requests", "Requests not yet answered", REQUEST);
pub static HTTP_DURATION: Histogram =
    Histogram::new("kubelet_http_requests_duration_seconds", "Time until an answer begins", REQUEST);
pub static HEALTH_CHECKS: Counter =
    Counter::new("kubernetes_healthchecks_total", "Health checks, by their result", &["name", "status", "type"]);

pub fn count_runtime_operation(operation: &str, took: Duration, has_failed: bool) {
    RUNTIME_OPERATIONS.add(&[operation], 1);
    RUNTIME_ERRORS.add(&[operation], has_failed.into());
    RUNTIME_DURATION.observe(&[operation], took);
}

pub fn count_volume_operation(operation: &str, plugin: &str, took: Duration, has_failed: bool) {
    VOLUME_OPERATION.observe(&["false", operation, if has_failed { "fail-unknown" } else { "success" }, plugin], took);
}

pub struct Expiry(Mutex<Option<Timestamp>>);

impl Expiry {
    pub fn set(&self, expiry: Option<Timestamp>) {
        self.0.lock().map(|mut known| *known = expiry).ok();
    }

    pub fn seconds_left(&self) -> Option<f64> {
        Some((*self.0.lock().ok()?)?.duration_since(Timestamp::now()).as_secs() as f64)
    }
}
