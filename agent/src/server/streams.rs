//! `/exec`, `/attach` and `/portForward`: asks the runtime for a stream, and hands the request to the [`tunnel`].

use std::sync::Arc;

use axum::extract::{Path, Query, Request, State};
use axum::response::Response;
use http::StatusCode;
use nodectl_host::runtime::{cri, labels};
use serde::Deserialize;

use super::{Refusal, Server, tunnel};
use crate::pod::Pod;

/// A name may be repeated.
type Parameters = Vec<(String, String)>;

#[derive(Deserialize)]
pub struct Target {
    namespace: String,
    pod: String,
    uid: Option<String>,
    #[serde(default)]
    container: String,
}

#[derive(Debug, PartialEq)]
struct Channels {
    stdin: bool,
    stdout: bool,
    stderr: bool,
    tty: bool,
}

pub async fn exec(
    State(server): State<Arc<Server>>,
    Path(target): Path<Target>,
    Query(parameters): Query<Parameters>,
    request: Request,
) -> Result<Response, Refusal> {
    let Channels { stdin, stdout, stderr, tty } = channels(&parameters)?;
    let container_id = running_container(&server, &*target.find_pod(&server)?, &target.container).await?;
    let cmd = values(&parameters, "command").map(String::from).collect();
    let url = server.runtime.exec_url(cri::ExecRequest { container_id, cmd, tty, stdin, stdout, stderr });
    tunnel::open(request, &url.await.map_err(failed)?, &server.machine.addresses).await
}

pub async fn attach(
    State(server): State<Arc<Server>>,
    Path(target): Path<Target>,
    Query(parameters): Query<Parameters>,
    request: Request,
) -> Result<Response, Refusal> {
    let Channels { stdin, stdout, stderr, tty: _ } = channels(&parameters)?;
    let pod = target.find_pod(&server)?;
    let container_id = running_container(&server, &pod, &target.container).await?;
    // Whether there is a terminal was settled when the container started.
    let tty = pod.container(&target.container).is_some_and(|container| container.tty == Some(true));
    let url = server.runtime.attach_url(cri::AttachRequest { container_id, stdin, tty, stdout, stderr });
    tunnel::open(request, &url.await.map_err(failed)?, &server.machine.addresses).await
}

pub async fn port_forward(
    State(server): State<Arc<Server>>,
    Path(target): Path<Target>,
    Query(parameters): Query<Parameters>,
    request: Request,
) -> Result<Response, Refusal> {
    let port = ports(&parameters)?;
    if port.is_empty() && tunnel::is_websocket(request.headers()) {
        return Err((StatusCode::BAD_REQUEST, "query parameter \"port\" is required".into()));
    }
    let pod = target.find_pod(&server)?;
    let sandboxes = server.runtime.sandboxes(&[(labels::POD_UID, &pod.uid)]).await.map_err(failed)?;
    let ready = sandboxes.into_iter().find(|sandbox| sandbox.state() == cri::PodSandboxState::SandboxReady);
    let pod_sandbox_id = ready.ok_or_else(|| failed(format!("pod {:?} is not running", pod.name)))?.id;
    let url = server.runtime.port_forward_url(cri::PortForwardRequest { pod_sandbox_id, port });
    tunnel::open(request, &url.await.map_err(failed)?, &server.machine.addresses).await
}

impl Target {
    fn find_pod(&self, server: &Server) -> Result<Arc<Pod>, Refusal> {
        let pod = server.pods.find(&self.namespace, &self.pod).map(|view| view.pod);
        let pod = pod.filter(|pod| self.uid.as_ref().is_none_or(|uid| *uid == pod.uid));
        pod.ok_or((StatusCode::NOT_FOUND, "pod does not exist".into()))
    }
}

async fn running_container(server: &Server, pod: &Pod, name: &str) -> Result<String, Refusal> {
    let runs = server.runtime.containers(&[(labels::POD_UID, &pod.uid), (labels::CONTAINER_NAME, name)]).await;
    let running = runs.map_err(failed)?.into_iter().find(|run| run.state() == cri::ContainerState::ContainerRunning);
    Ok(running.ok_or_else(|| failed(format!("container not found ({name:?})")))?.id)
}

fn failed(why: impl ToString) -> Refusal {
    (StatusCode::INTERNAL_SERVER_ERROR, why.to_string())
}

fn values<'a>(parameters: &'a Parameters, name: &'a str) -> impl Iterator<Item = &'a str> {
    parameters.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
}

fn channels(parameters: &Parameters) -> Result<Channels, Refusal> {
    let [stdin, stdout, stderr, tty] =
        ["input", "output", "error", "tty"].map(|name| values(parameters, name).next() == Some("1"));
    // A terminal has one output.
    let stderr = stderr && !tty;
    if !(stdin || stdout || stderr) {
        return Err((StatusCode::BAD_REQUEST, "you must specify at least 1 of stdin, stdout, stderr".into()));
    }
    Ok(Channels { stdin, stdout, stderr, tty })
}

/// Only a WebSocket names its ports beforehand; SPDY names one with each stream.
fn ports(parameters: &Parameters) -> Result<Vec<i32>, Refusal> {
    let parse = |text: &str| match text.parse::<u16>() {
        Ok(port @ 1..) => Ok(port.into()),
        _ => Err((StatusCode::BAD_REQUEST, format!("{text:?} is not a port"))),
    };
    values(parameters, "port").flat_map(|list| list.split(',')).map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn query(text: &str) -> Parameters {
        Query::try_from_uri(&format!("/?{text}").parse().unwrap()).unwrap().0
    }

    #[test]
    fn a_terminal_has_no_standard_error() {
        let expected = Channels { stdin: true, stdout: true, stderr: false, tty: true };
        assert_eq!(channels(&query("input=1&output=1&error=1&tty=1")), Ok(expected));
        assert_eq!(channels(&query("error=1&tty=1")).unwrap_err().0, StatusCode::BAD_REQUEST);
    }

    #[test]
    fn ports_may_be_listed_or_repeated() {
        assert_eq!(ports(&query("port=80,443&port=53")), Ok(vec![80, 443, 53]));
        for bad in ["port=", "port=0", "port=65536", "port=80,x"] {
            assert_eq!(ports(&query(bad)).unwrap_err().0, StatusCode::BAD_REQUEST, "{bad}");
        }
    }
}
