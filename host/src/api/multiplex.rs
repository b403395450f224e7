//! HTTP/2 to the API server. The library's own client speaks HTTP/1, which costs both ends a TLS connection for each
//! watch, and cannot tell a quiet watch from a dead one.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::BodyExt;
use http_body_util::combinators::BoxBody;
use hyper_rustls::{DefaultServerNameResolver, FixedServerNameResolver, HttpsConnector, ResolveServerName};
use hyper_timeout::TimeoutConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::{self, Builder};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use kube::{Client, Config};
use tokio::time::timeout;
use tower::{BoxError, ServiceBuilder};

use super::answers::Limited;

/// A peer that loses power closes no connection. One that is silent for this long is pinged, and has as long to answer.
const PING: Duration = Duration::from_secs(10);
/// Well below the 100 that an API server allows by default. A stream past its limit would wait for a watch to end.
const STREAMS_PER_CONNECTION: usize = 32;
const STREAM_WINDOW: u32 = 1 << 20;
/// A server that is this slow to answer may be wedged, and a load balancer may have a better one.
const SLOW: Duration = Duration::from_secs(5);

type Connector = TimeoutConnector<HttpsConnector<HttpConnector>>;

pub fn client(settings: &Config) -> Result<Client> {
    let mut pool = Pool { connector: connector(settings)?, open: Vec::new() };
    let transport = tower::service_fn(move |request| pool.with_room().send(request));
    let service = ServiceBuilder::new()
        .layer(settings.base_uri_layer())
        .option_layer(settings.auth_layer()?)
        .layer(settings.extra_headers_layer()?)
        .buffer(STREAMS_PER_CONNECTION)
        .service(transport);
    Ok(Client::new(Limited(service), settings.default_namespace.clone()))
}

struct Pool {
    connector: Connector,
    open: Vec<Arc<PooledConnection>>,
}

/// One connection, made anew when it breaks. Each of its streams holds a reference, and so is counted.
struct PooledConnection {
    client: legacy::Client<Connector, Body>,
    was_slow: AtomicBool,
}

impl Pool {
    fn with_room(&mut self) -> Arc<PooledConnection> {
        self.open.retain(|pooled| !pooled.was_slow.load(Relaxed));
        let roomy = self.open.iter().find(|pooled| Arc::strong_count(pooled) <= STREAMS_PER_CONNECTION).cloned();
        roomy.unwrap_or_else(|| {
            let another = Arc::new(PooledConnection::new(self.connector.clone()));
            self.open.push(another.clone());
            another
        })
    }
}

impl PooledConnection {
    fn new(connector: Connector) -> Self {
        let client = Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .pool_timer(TokioTimer::new())
            .http2_keep_alive_interval(PING)
            .http2_keep_alive_timeout(PING)
            .http2_keep_alive_while_idle(true)
            .http2_initial_stream_window_size(STREAM_WINDOW)
            // So that watches which nobody is reading cannot hold up the others.
            .http2_initial_connection_window_size(STREAM_WINDOW * STREAMS_PER_CONNECTION as u32)
            .build(connector);
        Self { client, was_slow: AtomicBool::new(false) }
    }

    async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<BoxBody<Bytes, BoxError>>, BoxError> {
        let mut answer = self.client.request(request);
        let response = match timeout(SLOW, &mut answer).await {
            Ok(response) => response,
            Err(_) => {
                self.was_slow.store(true, Relaxed);
                answer.await
            }
        };
        let while_counted = move |error| {
            let _stream = &self;
            BoxError::from(error)
        };
        Ok(response?.map(|body| body.map_err(while_counted).boxed()))
    }
}

fn connector(settings: &Config) -> Result<Connector> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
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
    let mut connector = TimeoutConnector::new(HttpsConnector::new(tcp, tls, false, name));
    connector.set_connect_timeout(settings.connect_timeout);
    Ok(connector)
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_connection_is_left_once_its_server_has_been_slow() {
        let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url: http::Uri = format!("http://{}", mute.local_addr().unwrap()).parse().unwrap();
        let mut settings = Config::new(url.clone());
        (settings.accept_invalid_certs, settings.root_cert) = (true, Some(Vec::new()));
        let mut pool = Pool { connector: connector(&settings).unwrap(), open: Vec::new() };
        let first = pool.with_room();
        assert!(Arc::ptr_eq(&pool.with_room(), &first));

        let unanswered = first.clone().send(Request::get(url).body(Body::empty()).unwrap());
        assert!(timeout(SLOW + Duration::from_secs(1), unanswered).await.is_err());
        assert!(!Arc::ptr_eq(&pool.with_room(), &first));
    }
}
