//! Calls to a plugin, over its socket.

use anyhow::{Context, Result};
use std::error::Error as _;
use std::fmt;
use std::path::Path;
use std::time::Duration;
use tokio::time::timeout;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};

/// The kubelet's, which plugins are written to.
const CALL_TIMEOUT: Duration = Duration::from_secs(120);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn dial(socket: &Path) -> Result<Channel> {
    let endpoint = Endpoint::from_shared(format!("unix://{}", socket.display()))?;
    let connected = async { anyhow::Ok(timeout(CONNECT_TIMEOUT, endpoint.connect()).await??) };
    let connected = connected.await.map_err(|error| anyhow::anyhow!("{}", error.root_cause()));
    connected.with_context(|| format!("cannot connect to {}", socket.display()))
}

/// The deadline goes with the request, so that the plugin gives up when we do.
pub async fn call<M, T, F>(message: M, send: impl FnOnce(Request<M>) -> F) -> Result<T, RpcError>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    call_within(CALL_TIMEOUT, message, send).await
}

pub async fn call_within<M, T, F>(
    limit: Duration,
    message: M,
    send: impl FnOnce(Request<M>) -> F,
) -> Result<T, RpcError>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    let mut request = Request::new(message);
    request.set_timeout(limit);
    let answer = timeout(limit, Box::pin(send(request))).await;
    let answer = answer.unwrap_or_else(|_| Err(Status::deadline_exceeded("the driver did not answer in time")));
    answer.map(Response::into_inner).map_err(RpcError)
}

#[derive(Debug)]
pub struct RpcError(Status);

impl RpcError {
    pub fn code(&self) -> Code {
        self.0.code()
    }

    /// Whether the call may have taken effect, or may yet. A status with a source is not the plugin's answer.
    pub fn is_uncertain(&self) -> bool {
        use Code::{Aborted, Cancelled, DeadlineExceeded, ResourceExhausted, Unavailable};
        self.0.source().is_some()
            || matches!(self.code(), Aborted | Cancelled | DeadlineExceeded | ResourceExhausted | Unavailable)
    }
}

impl fmt::Display for RpcError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "rpc error: code = {:?} desc = {}", self.code(), self.0.message())
    }
}

impl std::error::Error for RpcError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_drivers_own_refusal_is_certain() {
        let broken = Status::from_error(Box::new(std::io::Error::from(std::io::ErrorKind::BrokenPipe)));
        let statuses =
            [Status::not_found(""), Status::internal(""), Status::aborted(""), Status::cancelled(""), broken];
        assert_eq!(statuses.map(|status| RpcError(status).is_uncertain()), [false, false, true, true, true]);
    }
}
