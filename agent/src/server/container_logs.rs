//! `/containerLogs`, which `kubectl logs` reaches through the API server.

use std::error::Error;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use futures::stream;
use http::StatusCode;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ContainerState, ContainerStatus};

use super::log_options::Options;
use super::{Refusal, Server};
use crate::logs::{Follower, Reader};
use crate::pod::statuses;

pub async fn serve(
    State(server): State<Arc<Server>>,
    Path((namespace, pod, container)): Path<(String, String, String)>,
    Query(options): Query<Options>,
) -> Result<Body, Refusal> {
    let selection = options.selection(Timestamp::now())?;
    let absent = |message| (StatusCode::NOT_FOUND, message);
    let view = server.pods.find(&namespace, &pod).ok_or_else(|| absent(format!("pod {pod:?} does not exist")))?;
    let Some(status) = statuses::of_containers(&view.status).find(|status| status.name == container) else {
        return Err(match view.pod.container(&container) {
            Some(_) => (StatusCode::BAD_REQUEST, format!("container {container:?} in pod {pod:?} is not available")),
            None => absent(format!("container {container:?} not found in pod {pod:?}")),
        });
    };
    let id = instance(status, &pod, options.previous).map_err(|message| (StatusCode::BAD_REQUEST, message))?;

    let unreadable =
        |error: &dyn Error| (StatusCode::BAD_REQUEST, format!("unable to retrieve container logs for {id}: {error}"));
    let path = server.runtime.container_status(id).await.map_err(|error| unreadable(&error))?.log_path;
    let reader = Reader::open(path, selection).await.map_err(|error| unreadable(&error))?;
    Ok(if options.follow {
        let follower = Follower::new(reader, server.runtime.clone(), id);
        Body::from_stream(stream::try_unfold(follower, |mut follower| async {
            follower.next().await.map(|piece| piece.zip(Some(follower)))
        }))
    } else {
        Body::from_stream(stream::try_unfold(reader, |mut reader| async {
            reader.next().await.map(|piece| piece.zip(Some(reader)))
        }))
    })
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
    Ok(statuses::runtime_id(id))
}
