//! The kubelet's API, over TLS and behind the cluster's authorization, and a plain health endpoint beside it.

mod access;
mod configz;
mod container_logs;
mod log_options;
mod metrics;
pub mod pod_resources;
mod routes;
mod streams;
mod system_logs;
mod tls;
mod tunnel;

use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::{Extension, Router};
use http::StatusCode;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::names::NodeName;
use nodectl_host::runtime::Runtime;
use rustix::net::sockopt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::debug;

use crate::api::{Api, OwnNode};
use crate::backoff::Backoff;
use crate::credentials::Serving;
use crate::machine::Machine;
use crate::pod_cache::PodCache;
use crate::{configuration, stats};

/// For the handshake, and again for a request's headers.
const SLOW_CLIENT: Duration = Duration::from_secs(30);
const LARGEST_HEADERS: usize = 64 << 10;
const KEEPALIVE: Duration = Duration::from_secs(15);

/// A status code, and a sentence for whoever asked.
type Refusal = (StatusCode, String);

/// What the routes read.
pub struct Server {
    pub settings: Arc<Settings>,
    pub configuration: watch::Receiver<configuration::Status>,
    pub machine: Arc<Machine>,
    pub api: Api,
    pub node: OwnNode,
    pub runtime: Runtime,
    pub pods: PodCache,
    pub stats: Arc<stats::Sources>,
}

pub struct Listeners {
    api: Option<(TcpListener, Arc<Serving>)>,
    health: Option<TcpListener>,
    read_only: Option<TcpListener>,
}

impl Listeners {
    pub async fn bind(settings: &Settings, node: &NodeName) -> Result<Self> {
        let mut listeners = Self { api: None, health: None, read_only: None };
        if settings.enable_server {
            listeners.api = Some((listen(settings.address, settings.port).await?, Serving::load(settings, node)?));
        }
        if let Some(port) = settings.read_only_port {
            listeners.read_only = Some(listen(settings.address, port).await?);
        }
        if settings.healthz_port != 0 {
            listeners.health = Some(listen(settings.healthz_address, settings.healthz_port).await?);
        }
        Ok(listeners)
    }
}

/// As for the kubelet, `0.0.0.0` means both families where the kernel has both.
async fn listen(address: IpAddr, port: u16) -> Result<TcpListener> {
    let both = address.is_unspecified().then_some(Ipv6Addr::UNSPECIFIED.into());
    let candidates: Vec<_> = both.into_iter().chain([address]).map(|address| SocketAddr::new(address, port)).collect();
    let bound = TcpListener::bind(candidates.as_slice()).await;
    bound.with_context(|| format!("cannot listen on {}", SocketAddr::new(address, port)))
}

pub async fn run(server: Arc<Server>, listeners: Listeners) -> Result<()> {
    let stats = Arc::new(stats::Stats::new(server.stats.clone()));
    let plainly = async |listener: Option<TcpListener>, routes: Router| {
        if let Some(listener) = listener {
            accept(listener, |stream| serve(stream, routes.clone())).await;
        }
        Ok(())
    };
    let health = plainly(listeners.health, routes::health());
    let read_only = plainly(listeners.read_only, routes::read_only(&server, &stats));
    let api = async {
        if let Some((listener, serving)) = listeners.api {
            let (acceptor, routes) =
                (tls::acceptor(&server.settings, serving.clone()).await?, routes::api(&server, &stats));
            let connection = |stream| {
                let (handshake, routes) = (acceptor.accept(stream), routes.clone());
                async move {
                    let stream = timeout(SLOW_CLIENT, handshake).await??;
                    let peer = tls::peer(&stream);
                    serve(stream, routes.layer(Extension(peer))).await
                }
            };
            tokio::join!(accept(listener, connection), serving.maintain(&server.settings, &server.node, &server.api));
        }
        Ok(())
    };
    tokio::try_join!(health, read_only, api).map(drop)
}

/// The first part of a path.
fn endpoint(path: &str) -> &str {
    path.split('/').nth(1).unwrap_or_default()
}

/// Gives each connection a task of its own, so that a slow client holds up nobody else.
async fn accept<F>(listener: TcpListener, handle: impl Fn(TcpStream) -> F)
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let mut connections = JoinSet::new();
    loop {
        let (stream, peer) = Backoff::new("cannot accept a connection").until(|| listener.accept()).await;
        while connections.try_join_next().is_some() {}
        let connection = tune(&stream).map(|()| handle(stream));
        connections.spawn(async move {
            if let Err(error) = async { connection?.await }.await {
                debug!("connection from {peer}: {error:#}");
            }
        });
    }
}

/// Without keepalives, a quiet stream whose client has vanished would be held for ever.
fn tune(stream: &TcpStream) -> io::Result<()> {
    sockopt::set_socket_keepalive(stream, true)?;
    sockopt::set_tcp_keepidle(stream, KEEPALIVE)?;
    sockopt::set_tcp_keepintvl(stream, KEEPALIVE)?;
    stream.set_nodelay(true)
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, routes: Router) -> Result<()> {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SLOW_CLIENT).max_header_size(LARGEST_HEADERS);
    Ok(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)).with_upgrades().await?)
}
