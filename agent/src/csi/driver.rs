//! A driver's node service.

use std::error::Error as _;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};

use super::registration::Version;
use super::wire::node_client::NodeClient;
use super::wire::{self, Ability, Nothing};

/// The kubelet's, which drivers are written to.
const CALL_TIMEOUT: Duration = Duration::from_secs(120);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq)]
pub struct Driver {
    pub name: String,
    pub version: Version,
    pub endpoint: PathBuf,
    pub info: wire::NodeInfo,
}

/// It lasts for one operation, so a driver that was replaced in between is asked anew what it can do.
pub struct Connection {
    pub client: NodeClient<Channel>,
    abilities: Vec<Ability>,
}

impl Driver {
    pub async fn connect(&self) -> Result<Connection> {
        let mut client = NodeClient::new(dial(&self.endpoint).await?);
        let told = call(Nothing {}, |request| client.node_get_capabilities(request)).await;
        let told = told.context("NodeGetCapabilities failed")?.capabilities;
        Ok(Connection { client, abilities: told.iter().filter_map(|it| Some(it.rpc?.r#type())).collect() })
    }

    pub fn topology(&self) -> impl Iterator<Item = (&String, &String)> {
        self.info.accessible_topology.iter().flat_map(|topology| &topology.segments)
    }
}

impl Connection {
    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }
}

pub async fn node_info(endpoint: &Path) -> Result<wire::NodeInfo> {
    let mut client = NodeClient::new(dial(endpoint).await?);
    call(Nothing {}, |request| client.node_get_info(request)).await.context("NodeGetInfo failed")
}

pub async fn dial(socket: &Path) -> Result<Channel> {
    let endpoint = Endpoint::from_shared(format!("unix://{}", socket.display()))?;
    let connected = async { anyhow::Ok(timeout(CONNECT_TIMEOUT, endpoint.connect()).await??) };
    let connected = connected.await.map_err(|error| anyhow::anyhow!("{}", error.root_cause()));
    connected.with_context(|| format!("cannot connect to {}", socket.display()))
}

/// The deadline goes with the request, so that the driver gives up when we do.
pub async fn call<M, T, F>(message: M, send: impl FnOnce(Request<M>) -> F) -> Result<T, Failure>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    let mut request = Request::new(message);
    request.set_timeout(CALL_TIMEOUT);
    let answer = timeout(CALL_TIMEOUT, Box::pin(send(request))).await;
    let answer = answer.unwrap_or_else(|_| Err(Status::deadline_exceeded("the driver did not answer in time")));
    answer.map(Response::into_inner).map_err(Failure)
}

#[derive(Debug)]
pub struct Failure(Status);

impl Failure {
    pub fn code(&self) -> Code {
        self.0.code()
    }

    /// Whether the call may have taken effect, or may yet. A status with a source is not the driver's answer.
    pub fn is_uncertain(&self) -> bool {
        use Code::{Aborted, Cancelled, DeadlineExceeded, ResourceExhausted, Unavailable};
        self.0.source().is_some()
            || matches!(self.code(), Aborted | Cancelled | DeadlineExceeded | ResourceExhausted | Unavailable)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "rpc error: code = {:?} desc = {}", self.code(), self.0.message())
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_drivers_own_refusal_is_certain() {
        let broken = Status::from_error(Box::new(std::io::Error::from(std::io::ErrorKind::BrokenPipe)));
        let statuses =
            [Status::not_found(""), Status::internal(""), Status::aborted(""), Status::cancelled(""), broken];
        assert_eq!(statuses.map(|status| Failure(status).is_uncertain()), [false, false, true, true, true]);
    }
}
