//! HTTP/2 to the API server. The library's own client speaks HTTP/1, which costs both ends a TLS connection for each
//! watch, and cannot tell a quiet watch from a dead one.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use http_body_util::BodyExt;
use hyper_rustls::{DefaultServerNameResolver, FixedServerNameResolver, HttpsConnector, ResolveServerName};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::{self, Builder};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use kube::{Client, Config};
use tower::{BoxError, ServiceBuilder};

/// A peer that loses power closes no connection. One that is silent for this long is pinged, and has as long to answer.
const PING: Duration = Duration::from_secs(10);
/// Well below the 100 that an API server allows by default. A stream past its limit would wait for a watch to end.
const STREAMS_PER_CONNECTION: usize = 32;
const STREAM_WINDOW: u32 = 1 << 20;

type Connection = legacy::Client<HttpsConnector<HttpConnector>, Body>;

pub fn client(settings: &Config) -> Result<Client> {
    let connector = connector(settings)?;
    // Each open stream holds a reference to its connection, which counts it.
    let mut connections: Vec<Arc<Connection>> = Vec::new();
    let send = move |request| {
        let has_room = |connection: &&Arc<Connection>| Arc::strong_count(connection) <= STREAMS_PER_CONNECTION;
        let connection = connections.iter().find(has_room).cloned().unwrap_or_else(|| {
            let another = Arc::new(connection(connector.clone()));
            connections.push(another.clone());
            another
        });
        let answer = connection.request(request);
        async move {
            let counted = move |frame| {
                let _open = &connection;
                frame
            };
            Ok::<_, BoxError>(answer.await?.map(|body| body.map_frame(counted)))
        }
    };
    let service = ServiceBuilder::new()
        .layer(settings.base_uri_layer())
        .option_layer(settings.auth_layer()?)
        .layer(settings.extra_headers_layer()?)
        .service(tower::buffer::Buffer::new(tower::service_fn(send), STREAMS_PER_CONNECTION));
    Ok(Client::new(service, settings.default_namespace.clone()))
}

fn connection(connector: HttpsConnector<HttpConnector>) -> Connection {
    Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        .pool_timer(TokioTimer::new())
        .http2_keep_alive_interval(PING)
        .http2_keep_alive_timeout(PING)
        .http2_keep_alive_while_idle(true)
        .http2_initial_stream_window_size(STREAM_WINDOW)
        // So that watches which nobody is reading cannot hold up the others.
        .http2_initial_connection_window_size(STREAM_WINDOW * STREAMS_PER_CONNECTION as u32)
        .build(connector)
}

fn connector(settings: &Config) -> Result<HttpsConnector<HttpConnector>> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(settings.connect_timeout);
    // For a server that has HTTP/2 turned off.
    tcp.set_keepalive(Some(PING));
    tcp.set_keepalive_interval(Some(PING));
    tcp.set_keepalive_retries(Some(2));
    let mut tls = settings.rustls_client_config()?;
    tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    let name: Arc<dyn ResolveServerName + Send + Sync> = match &settings.tls_server_name {
        Some(name) => Arc::new(FixedServerNameResolver::new(name.clone().try_into()?)),
        None => Arc::new(DefaultServerNameResolver::default()),
    };
    Ok(HttpsConnector::new(tcp, tls, false, name))
}
