//! Counts the requests to the node's API.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tokio::time::Instant;

use crate::metrics::{HTTP_DURATION, HTTP_IN_FLIGHT, HTTP_REQUESTS};
use crate::server::endpoint;

/// Strangers are counted too, so a label takes only known values.
const METHODS: [&str; 5] = ["GET", "HEAD", "POST", "PUT", "DELETE"];
const PATHS: [&str; 14] = [
    "attach",
    "configz",
    "containerLogs",
    "exec",
    "healthz",
    "logs",
    "metrics",
    "metrics/cadvisor",
    "metrics/probes",
    "metrics/resource",
    "metrics/slis",
    "pods",
    "portForward",
    "stats",
];

pub async fn count(State(server_type): State<&'static str>, request: Request, next: Next) -> Response {
    let method = METHODS.into_iter().find(|known| request.method() == known).unwrap_or("other");
    let path = request.uri().path();
    let path = if endpoint(path) == "metrics" { path.trim_start_matches('/') } else { endpoint(path) };
    let path = PATHS.into_iter().find(|&known| known == path).unwrap_or("other");
    let labels = [if matches!(path, "exec" | "attach") { "true" } else { "false" }, method, path, server_type];
    HTTP_REQUESTS.add(&labels, 1);
    // A request whose client leaves is dropped where it stands.
    let (began, _in_flight) = (Instant::now(), HTTP_IN_FLIGHT.hold(&labels));
    let response = next.run(request).await;
    HTTP_DURATION.observe(&labels, began.elapsed());
    response
}
