//! `/containerLogs`, which `kubectl logs` reaches through the API server.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use futures::stream;
use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{ContainerState, ContainerStatus};
use nodectl_host::runtime::{Runtime, cri};
use serde::Deserialize;
use tokio::time::sleep;

use super::Refusal;
use crate::Agent;
use crate::logs::{Reader, Selection};

const FOLLOW_PAUSE: Duration = Duration::from_millis(200);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    follow: bool,
    previous: bool,
    timestamps: bool,
    since_seconds: Option<u32>,
    since_time: Option<Timestamp>,
    tail_lines: Option<u64>,
    limit_bytes: Option<usize>,
    stream: Option<String>,
}

pub async fn serve(
    State(agent): State<Arc<Agent>>,
    Path((namespace, pod, container)): Path<(String, String, String)>,
    Query(options): Query<Options>,
) -> Result<Body, Refusal> {
    if !agent.settings.enable_debugging_handlers {
        return Err((StatusCode::METHOD_NOT_ALLOWED, "Debug endpoints are disabled.".into()));
    }
    if options.stream.as_deref().is_some_and(|stream| stream != "All") {
        return Err((StatusCode::NOT_IMPLEMENTED, "nodectl's agent does not split logs by stream".into()));
    }
    let absent = |message| (StatusCode::NOT_FOUND, message);
    let view = agent.pods.find(&namespace, &pod).ok_or_else(|| absent(format!("pod {pod:?} does not exist")))?;
    let lists = [&view.status.init_container_statuses, &view.status.container_statuses];
    let status = lists.into_iter().flatten().flatten().find(|status| status.name == container);
    let status = status.ok_or_else(|| absent(format!("container {container:?} not found in pod {pod:?}")))?;
    let id = instance(status, &pod, options.previous).map_err(|message| (StatusCode::BAD_REQUEST, message))?;

    let unreadable =
        |error: &dyn std::error::Error| absent(format!("unable to retrieve container logs for {id}: {error}"));
    let path = agent.runtime.container_status(id).await.map_err(|error| unreadable(&error))?.log_path;
    let ago = |seconds: u32| Timestamp::now().checked_sub(SignedDuration::from_secs(seconds.into())).ok();
    let selection = Selection {
        tail_lines: options.tail_lines,
        since: options.since_time.or(options.since_seconds.and_then(ago)),
        limit_bytes: options.limit_bytes,
        timestamps: options.timestamps,
    };
    let reader = Reader::open(path, selection).await.map_err(|error| unreadable(&error))?;
    let output = Output { reader, runtime: agent.runtime.clone(), following: options.follow.then(|| id.to_owned()) };
    Ok(Body::from_stream(stream::try_unfold(output, Output::next)))
}

/// The id of the run whose log is meant. While a container waits to be restarted, that is its last run.
fn instance<'a>(status: &'a ContainerStatus, pod: &str, previous: bool) -> Result<&'a str, String> {
    let name = &status.name;
    let last = status.last_state.as_ref().and_then(|state| state.terminated.as_ref()?.container_id.as_deref());
    let id = if previous {
        last.ok_or_else(|| format!("previous terminated container {name:?} in pod {pod:?} not found"))?
    } else {
        status.container_id.as_deref().ok_or_else(|| {
            let reason = |state: &'a ContainerState| state.waiting.as_ref()?.reason.as_deref();
            let reason = status.state.as_ref().and_then(reason).unwrap_or("unknown");
            format!("container {name:?} in pod {pod:?} is waiting to start: {reason}")
        })?
    };
    Ok(id.split_once("://").map_or(id, |(_runtime, id)| id))
}

struct Output {
    reader: Reader,
    runtime: Runtime,
    /// The container, for as long as more may come from it.
    following: Option<String>,
}

impl Output {
    async fn next(mut self) -> io::Result<Option<(Vec<u8>, Self)>> {
        loop {
            if let Some(piece) = self.reader.next().await? {
                return Ok(Some((piece, self)));
            }
            let Some(id) = self.following.as_ref().filter(|_| !self.reader.reached_limit()) else { return Ok(None) };
            let status = self.runtime.container_status(id).await;
            if !status.is_ok_and(|status| status.state() == cri::ContainerState::ContainerRunning) {
                // One more pass picks up its last words.
                self.following = None;
            }
            sleep(FOLLOW_PAUSE).await;
        }
    }
}
