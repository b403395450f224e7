//! Which path leads where.

use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::{Query, Request, State};
use axum::middleware::{from_fn_with_state, map_request};
use axum::routing::{any, get};
use axum::{Json, Router};
use http::{StatusCode, Uri};
use k8s_openapi::List;
use k8s_openapi::api::core::v1;
use serde::Deserialize;
use serde_json::Value;

use super::{Refusal, Server, access, configz, container_logs, endpoint, metrics, streams, system_logs};
use crate::metrics::HEALTH_CHECKS;
use crate::stats::Stats;

/// No route reads a body. One of unknown length is left unread, which ends its connection.
const LARGEST_BODY: u64 = 64 << 10;
/// What `enableDebuggingHandlers: false` turns off, besides `/configz`.
const DEBUGGING: [&str; 8] = ["attach", "containerLogs", "debug", "exec", "logs", "portForward", "run", "runningpods"];
/// What only the kubelet serves.
const NOT_SERVED: [&str; 4] = ["/checkpoint", "/debug", "/run", "/runningpods"];

pub fn health() -> Router {
    let ping = get(async || {
        HEALTH_CHECKS.add(&["ping", "success", "healthz"], 1);
        "ok"
    });
    Router::new().route("/healthz", ping.clone()).route("/healthz/ping", ping)
}

/// What `readOnlyPort` shows to anybody.
pub fn read_only(server: &Arc<Server>, stats: &Arc<Stats>) -> Router {
    reports(server, stats).layer(map_request(bound_body)).layer(from_fn_with_state("readonly", metrics::count))
}

fn reports(server: &Arc<Server>, stats: &Arc<Stats>) -> Router {
    health()
        .route("/pods", get(pods).with_state(server.clone()))
        .route("/pods/", get(pods).with_state(server.clone()))
        .route("/stats/summary", get(summary).post(summary).with_state(stats.clone()))
        .route("/metrics", any(metrics::of_agent).with_state((server.clone(), stats.clone())))
        .route("/metrics/cadvisor", any(metrics::of_containers).with_state((server.clone(), stats.clone())))
        .route("/metrics/probes", any(metrics::of_probes))
        .route("/metrics/resource", any(metrics::of_resources).with_state(stats.clone()))
        .route("/metrics/slis", any(metrics::of_health))
}

pub fn api(server: &Arc<Server>, stats: &Arc<Stats>) -> Router {
    let debugging_is_on = server.settings.enable_debugging_handlers;
    reports(server, stats)
        .merge(if debugging_is_on { debugging(server) } else { Router::new() })
        .fallback(move |uri: Uri| async move { no_route(uri.path(), debugging_is_on) })
        .layer(from_fn_with_state(
            Arc::new(access::Gate::new(server.api.limited_to(None), server.node.name.clone(), server.settings.clone())),
            access::guard,
        ))
        .layer(map_request(bound_body))
        .layer(from_fn_with_state("readwrite", metrics::count))
}

fn debugging(server: &Arc<Server>) -> Router {
    let mut routes = Router::new()
        .route("/configz", get(Json(configz::in_force(&server.settings))))
        .route("/logs/", get(system_logs::serve))
        .route("/logs/{*path}", get(system_logs::serve))
        .route("/containerLogs/{namespace}/{pod}/{container}", get(container_logs::serve));
    for pod in ["{namespace}/{pod}", "{namespace}/{pod}/{uid}"] {
        routes = routes
            .route(&format!("/exec/{pod}/{{container}}"), get(streams::exec).post(streams::exec))
            .route(&format!("/attach/{pod}/{{container}}"), get(streams::attach).post(streams::attach))
            .route(&format!("/portForward/{pod}"), get(streams::port_forward).post(streams::port_forward));
    }
    routes.with_state(server.clone())
}

async fn bound_body(request: Request) -> Result<Request, Refusal> {
    if request.body().size_hint().lower() > LARGEST_BODY {
        return Err((StatusCode::PAYLOAD_TOO_LARGE, format!("a request's body may have {LARGEST_BODY} bytes")));
    }
    Ok(request)
}

async fn pods(State(server): State<Arc<Server>>) -> Json<List<v1::Pod>> {
    Json(List { items: server.pods.all().iter().map(|view| view.to_api()).collect(), metadata: Default::default() })
}

#[derive(Deserialize)]
struct SummaryOptions {
    only_cpu_and_memory: Option<String>,
}

async fn summary(
    State(stats): State<Arc<Stats>>,
    Query(options): Query<SummaryOptions>,
) -> Result<Json<Value>, Refusal> {
    let summary = match options.only_cpu_and_memory.as_deref() {
        Some("true") => stats.cpu_and_memory().await,
        _ => stats.everything().await,
    };
    let json = summary.and_then(|summary| Ok(summary.to_json()?));
    json.map(Json).map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, format!("Internal Error: {error:#}")))
}

fn no_route(path: &str, debugging_is_on: bool) -> Refusal {
    if !debugging_is_on && DEBUGGING.contains(&endpoint(path)) {
        return (StatusCode::METHOD_NOT_ALLOWED, "Debug endpoints are disabled.".into());
    }
    let leads_to = |known: &&str| path.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    match NOT_SERVED.into_iter().find(leads_to) {
        Some(known) => (
            StatusCode::NOT_IMPLEMENTED,
            format!("nodectl's agent does not serve {known}; a node set up with --node-agent=kubelet does"),
        ),
        None => (StatusCode::NOT_FOUND, "404 page not found".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_without_a_route_is_told_why() {
        for (path, with_debugging, without) in [
            ("/exec/n/p", 404, 405),
            ("/run/n/p/c", 501, 405),
            ("/checkpoint", 501, 501),
            ("/runs", 404, 404),
            ("/", 404, 404),
        ] {
            assert_eq!(
                [true, false].map(|is_on| no_route(path, is_on).0.as_u16()),
                [with_debugging, without],
                "{path}"
            );
        }
    }
}
