//! Serves gRPC on a socket of the node's.

use std::convert::Infallible;
use std::path::Path;

use anyhow::{Context, Result};
use http::{Request, Response, Uri};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::service::TowerToHyperService;
use nodectl_host::durable;
use tokio::io;
use tokio::net::UnixListener;
use tokio::task::JoinSet;
use tonic::body::Body;
use tonic::codegen::Service;
use tracing::debug;

use super::authority;
use crate::backoff::Backoff;

const BUFFER_BYTES: usize = 4096;

/// In place of any socket that is there, in a directory that only root can enter.
pub fn listen(socket: &Path) -> Result<UnixListener> {
    socket.parent().map(|directory| durable::make_directory(directory, 0o750)).transpose()?;
    durable::remove(socket)?;
    UnixListener::bind(socket).with_context(|| format!("cannot listen on {}", socket.display()))
}

/// `aliases` has older paths of its methods, each with the present one.
pub async fn serve<S>(listener: UnixListener, service: S, aliases: &'static [(&str, &str)]) -> Infallible
where
    S: Service<Request<Incoming>, Response = Response<Body>, Error = Infallible, Future: Send> + Clone + Send + 'static,
{
    let mut connections = JoinSet::new();
    loop {
        let (stream, _) = Backoff::new("cannot accept a connection").until(|| listener.accept()).await;
        while connections.try_join_next().is_some() {}
        let ((requests, answers), (inlet, outlet)) = (stream.into_split(), io::duplex(BUFFER_BYTES));
        let (stream, service) = (TokioIo::new(io::join(outlet, answers)), TowerToHyperService::new(service.clone()));
        let service = service_fn(move |mut request: Request<Incoming>| {
            if let Some((_, present)) = aliases.iter().find(|(older, _)| *older == request.uri().path()) {
                *request.uri_mut() = Uri::from_static(present);
            }
            hyper::service::Service::call(&service, request)
        });
        let served = http2::Builder::new(TokioExecutor::new()).serve_connection(stream, service);
        connections.spawn(async move {
            tokio::select! {
                _ = served => {}
                Err(error) = authority::drop_from(requests, inlet) => debug!("a gRPC connection has ended: {error:#}"),
            }
        });
    }
}
